package sys

func prefetch(address, size uintptr)

//go:noescape
func follow(h *Hint)

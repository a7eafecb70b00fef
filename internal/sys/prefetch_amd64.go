package sys

func prefetch(address, size uintptr)

func prefetchBeyond(address uintptr)

//go:noescape
func follow(h *Hint)

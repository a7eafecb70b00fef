//go:build !amd64

package sys

// These do nothing where their gain has not been measured.
func prefetch(_, _ uintptr)  {}
func prefetchBeyond(uintptr) {}
func follow(*Hint)           {}

package sys

import "unsafe"

//go:noescape
func prefetch(p unsafe.Pointer, size uintptr)

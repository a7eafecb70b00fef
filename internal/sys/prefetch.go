package sys

import "unsafe"

// Prefetch has the CPU start to load s into its caches, and does not wait for it.
func Prefetch[T any](s []T) {
	var element T
	prefetch(unsafe.Pointer(unsafe.SliceData(s)), uintptr(len(s))*unsafe.Sizeof(element))
}

// PrefetchAt is Prefetch for *p, if p is not nil.
func PrefetchAt[T any](p *T) {
	if p != nil {
		prefetch(unsafe.Pointer(p), unsafe.Sizeof(*p))
	}
}

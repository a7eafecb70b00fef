package sys

import "unsafe"

// Prefetch has the CPU start to load s into its caches, and does not wait for it.
// It asks for at most 4 KiB: after that, the CPU sees for itself what is coming.
func Prefetch[T any](s []T) {
	var element T
	prefetch(unsafe.Pointer(unsafe.SliceData(s)), min(uintptr(len(s))*unsafe.Sizeof(element), 4<<10))
}

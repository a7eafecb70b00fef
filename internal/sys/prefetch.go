package sys

import "unsafe"

// mostPrefetched bounds each request. Beyond it, the CPU sees for itself what is coming.
const mostPrefetched = 4 << 10

// Prefetch has the CPU start to load s into its caches, and does not wait for it.
func Prefetch[T any](s []T) {
	var element T
	prefetch(uintptr(unsafe.Pointer(unsafe.SliceData(s))), min(uintptr(len(s))*unsafe.Sizeof(element), mostPrefetched))
}

// PrefetchBeyond prefetches a few lines some way past *p, where Go's allocator has
// mostly put the things of its size that were made next. A walk over many small
// things follows more such runs at once than the CPU does by itself.
func PrefetchBeyond[T any](p *T) { prefetchBeyond(uintptr(unsafe.Pointer(p))) }

// A Hint names memory to prefetch later, and does not keep it alive: one cache line,
// a run of three, and perhaps some more bytes. Any goroutine may set or follow it at
// any time, since a stale or torn one does no harm.
type Hint struct {
	line, threeLines uintptr
	more             uint64 // an address, and above it a size
}

const sizeShift = 48

// Set makes h name the given memory.
func (h *Hint) Set(line, threeLines uint64, more []byte) {
	if plainStores {
		*h = Hint{uintptr(line), uintptr(threeLines), Address(more) | uint64(min(len(more), mostPrefetched))<<sizeShift}
	}
}

// Follow prefetches what h names.
func (h *Hint) Follow() { follow(h) }

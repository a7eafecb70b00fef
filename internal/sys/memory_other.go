//go:build !unix && !windows

package sys

import "sync"

// With no mmap, memory comes from Go's heap, which does not move. mapped keeps
// it alive for those who hold only its address.
var mapped sync.Map

// MapAt is Map with a wish for the address, which is ignored here.
func MapAt(_ uint64, size int) ([]byte, error) {
	b := make([]byte, size)
	mapped.Store(&b[0], nil)
	return b, nil
}

// Unmap leaves memory from Map to Go's collector.
func Unmap(b []byte) error {
	mapped.Delete(&b[0])
	return nil
}

// Guard does nothing: only portable code runs here, and it checks its own stack.
func Guard([]byte) error { return nil }

// Discard does nothing: the memory cannot be given back in part.
func Discard([]byte) {}

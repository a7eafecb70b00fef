package nmethod

import (
	"runtime"
	"sync"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// Loan keeps Go memory alive and in place while compiled code has its address.
// Go's collector sees no guest frame, so a bare address would not. The code must
// not store Go pointers there. The zero Loan is ready, and End must be called.
type Loan struct{ pinner runtime.Pinner }

// End ends all that was lent. The Loan can be used again.
func (l *Loan) End() { l.pinner.Unpin() }

// Lend returns p's address, as a long.
func Lend[T any](l *Loan, p *T) guest.Value {
	if p != nil {
		l.pinner.Pin(p)
	}
	return guest.Long(int64(sys.AddressOf(p)))
}

// LendSlice returns the address of s's first element, or 0 if it has none.
func LendSlice[T any](l *Loan, s []T) guest.Value {
	if len(s) == 0 {
		return guest.Long(0)
	}
	return Lend(l, &s[0])
}

// LendString returns the address of s's bytes, which the code must not change.
func LendString(l *Loan, s string) guest.Value { return LendSlice(l, sys.StringBytes(s)) }

// Handles gives Go values numbers that compiled code can keep for any time and
// pass to host functions. No number is 0 or is used twice, so a stale one is
// found out. The zero Handles is ready, and it is safe for concurrent use.
type Handles[T any] struct {
	mu     sync.RWMutex
	values map[int64]T
	last   int64
}

// New keeps v alive until the handle is deleted.
func (h *Handles[T]) New(v T) int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.values == nil {
		h.values = map[int64]T{}
	}
	h.last++
	h.values[h.last] = v
	return h.last
}

// Value returns what handle stands for, if it is still good.
func (h *Handles[T]) Value(handle int64) (v T, ok bool) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	v, ok = h.values[handle]
	return v, ok
}

// Delete ends a handle.
func (h *Handles[T]) Delete(handle int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.values, handle)
}

package codestream

// An arena hands out slices of a block that it reuses. They are not zeroed.
type arena[T any] struct {
	block []T
	used  int
}

// take returns n elements, or nil for none.
func (a *arena[T]) take(n int) []T {
	if n == 0 {
		return nil
	}
	if n > len(a.block)-a.used {
		// Earlier slices keep the old block alive.
		a.block, a.used = make([]T, max(n, 2*len(a.block), 8)), 0
	}
	a.used += n
	return a.block[a.used-n : a.used : a.used]
}

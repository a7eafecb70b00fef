package vm

import "sync/atomic"

// table numbers things from 1, so that machine code and stack frames can name
// them. Anyone may read it while one writer changes it.
type table[T any] struct {
	slots atomic.Pointer[[]atomic.Pointer[T]]
	last  uint32
	free  []uint32
}

// at returns thing id, which must have been given out, or nil if it was removed.
func (t *table[T]) at(id uint32) *T { return (*t.slots.Load())[id].Load() }

// reserve returns an unused number.
func (t *table[T]) reserve() uint32 {
	if n := len(t.free); n > 0 {
		id := t.free[n-1]
		t.free = t.free[:n-1]
		return id
	}
	t.last++
	if old := t.slots.Load(); old == nil || int(t.last) == len(*old) {
		grown := make([]atomic.Pointer[T], max(16, 2*t.last))
		for id := uint32(1); id < t.last; id++ {
			grown[id].Store(t.at(id))
		}
		t.slots.Store(&grown)
	}
	return t.last
}

func (t *table[T]) set(id uint32, v *T) { (*t.slots.Load())[id].Store(v) }

func (t *table[T]) remove(id uint32) {
	t.set(id, nil)
	t.free = append(t.free, id)
}

// count and all are for the writer.
func (t *table[T]) count() int { return int(t.last) - len(t.free) }

func (t *table[T]) all() []*T {
	things := make([]*T, 0, t.count())
	for id := uint32(1); id <= t.last; id++ {
		if v := t.at(id); v != nil {
			things = append(things, v)
		}
	}
	return things
}

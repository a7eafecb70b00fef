package vm

import (
	"math/bits"
	"slices"
)

// granule is the unit in which the code cache is given out and indexed.
const granule = 64

// extent is a range of the code cache, in bytes.
type extent struct{ offset, size int }

// allocator hands out extents. Its records lie outside the memory that it manages.
type allocator struct {
	capacity int
	top      int          // all from here on is free
	holes    [32][]extent // the free extents below top, by the bit length of their size
	used     int
}

func bin(size int) int { return bits.Len(uint(size)) }

// allocate returns an extent of at least size bytes, from a hole if it can.
func (a *allocator) allocate(size int) (extent, bool) {
	size = alignUp(size, granule)
	if size > a.capacity {
		return extent{}, false
	}
	// Every hole in a higher bin fits. In size's own bin only the last is tried,
	// unless there is no other room.
	for b := bin(size); b < len(a.holes); b++ {
		if last := len(a.holes[b]) - 1; last >= 0 && a.holes[b][last].size >= size {
			return a.carve(b, last, size), true
		}
	}
	if a.top+size <= a.capacity {
		a.top += size
		a.used += size
		return extent{a.top - size, size}, true
	}
	if i := slices.IndexFunc(a.holes[bin(size)], func(e extent) bool { return e.size >= size }); i >= 0 {
		return a.carve(bin(size), i, size), true
	}
	return extent{}, false
}

func (a *allocator) carve(b, i, size int) extent {
	hole := a.holes[b][i]
	a.holes[b] = slices.Delete(a.holes[b], i, i+1)
	a.addHole(extent{hole.offset + size, hole.size - size})
	a.used += size
	return extent{hole.offset, size}
}

func (a *allocator) addHole(e extent) {
	if e.offset+e.size == a.top {
		a.top = e.offset
	} else if e.size > 0 {
		a.holes[bin(e.size)] = append(a.holes[bin(e.size)], e)
	}
}

func (a *allocator) free(e extent) {
	a.used -= e.size
	a.addHole(e)
}

// merge joins neighbouring holes. Frees come in batches, and so does this.
func (a *allocator) merge() {
	var holes []extent
	for b := range a.holes {
		holes = append(holes, a.holes[b]...)
		a.holes[b] = a.holes[b][:0]
	}
	// From the top down, so that the lowest holes are reused first.
	slices.SortFunc(holes, func(x, y extent) int { return y.offset - x.offset })
	for len(holes) > 0 {
		e := holes[0]
		for holes = holes[1:]; len(holes) > 0 && holes[0].offset+holes[0].size == e.offset; holes = holes[1:] {
			e = extent{holes[0].offset, holes[0].size + e.size}
		}
		a.addHole(e)
	}
}

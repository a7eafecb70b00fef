package debuginfo

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/jitkit/jitkit/internal/branchless"
	"github.com/jitkit/jitkit/internal/valuekey"
)

// intern takes the Builder's data with a new record appended. It returns the
// offset of that record or, after dropping it, of an equal one.
func (b *Builder) intern(data []byte) int {
	start, end := len(b.data), len(data)
	data = binary.LittleEndian.AppendUint64(data, 0) // so that it can be hashed by words
	var hash uint64
	for at := start; at < end; at += 8 {
		hash = (hash>>32 ^ hash ^ binary.LittleEndian.Uint64(data[at:at+8:at+8])) * 0x9E3779B97F4A7C15
	}
	recent := &b.recent[hash>>(64-recentBits)]
	if old := int(*recent); old != 0 && old+end-start <= start && bytes.Equal(data[old:old+end-start], data[start:end]) {
		b.data = data[:start]
		return old
	}
	b.data, *recent = data[:end], uint32(start)
	return start
}

func (b *Builder) oops(oops []Oop) int {
	if len(oops) == 0 {
		return 0
	}
	data, derived := b.plainOops(appendInt(b.data, 2*len(oops)), oops)
	if derived == 0 {
		return b.intern(data)
	}
	data = appendInt(appendInt(data[:len(b.data)], 2*(len(oops)-derived)+1), derived)
	for _, oop := range oops {
		if oop.Derived {
			if oop.Size != 8 || !fits(oop.At) || !fits(oop.Base) {
				b.fail("a derived oop's size, offset or register is out of range")
			}
			data = binary.AppendUvarint(binary.AppendUvarint(data, packLocation(oop.At)), packLocation(oop.Base))
		}
	}
	data, _ = b.plainOops(data, oops)
	return b.intern(data)
}

// plainOops appends the oops that are not derived, and counts the others.
func (b *Builder) plainOops(data []byte, oops []Oop) (_ []byte, derived int) {
	valid := true
	for i := range oops {
		oop := &oops[i]
		if oop.Derived {
			derived++
			continue
		}
		if (oop.Size-4)&^4 != 0 || !fits(oop.At) {
			valid = false
		}
		data = appendInt(data, int(packLocation(oop.At)|uint64(branchless.BitIf(oop.Size == 4, oopNarrow))))
	}
	if !valid {
		b.fail("an oop's size, offset or register is out of range")
	}
	return data, derived
}

func fits(l Location) bool { return l.Offset&(math.MinInt32|3) == 0 && l.Register+1 <= 1<<laneShift }

// inlining adds scopes that have only positions, and returns the innermost.
func (b *Builder) inlining(frames []Frame) (scope int) {
	for i := range frames {
		f := &frames[i]
		if i >= len(b.positions) || b.positions[i].method != f.Method || b.positions[i].bci != f.BCI {
			b.positions = append(b.positions[:i], filedPosition{f.Method, f.BCI, b.intern(b.scopeHead(f, scope, 0))})
		}
		scope = b.positions[i].offset
	}
	return scope
}

func (b *Builder) scopeHead(f *Frame, caller int, flags byte) []byte {
	method := b.symbols.Method(f.Method)
	return append(appendInt(appendInt(appendInt(b.data, caller), method), int(f.BCI)-InvalidBCI), flags)
}

func (b *Builder) scope(f *Frame, caller int) int {
	data := b.scopeHead(f, caller, branchless.BitIf(f.DuringCall, duringCallFlag)|branchless.BitIf(f.Rethrow, rethrowFlag)|
		branchless.BitIf(len(f.Locals) > 0, localsFlag)|branchless.BitIf(len(f.Stack) > 0, stackFlag)|branchless.BitIf(len(f.Locks) > 0, locksFlag))
	if len(f.Locals) > 0 {
		data = b.values(data, f.Locals)
	}
	if len(f.Stack) > 0 {
		data = b.values(data, f.Stack)
	}
	if len(f.Locks) > 0 {
		data = appendInt(data, len(f.Locks))
		for _, lock := range f.Locks {
			data = b.value(b.value(append(data, branchless.BitIf(lock.Eliminated, 1)), lock.Owner), lock.Slot)
		}
	}
	return b.intern(data)
}

func (b *Builder) objects(objects []VirtualObject) int {
	if len(objects) == 0 {
		return 0
	}
	data := appendInt(b.data, len(objects))
	for i := range objects {
		o := &objects[i]
		data = b.values(append(appendInt(data, b.symbols.Class(o.Class)), branchless.BitIf(o.AutoBox, 1)), o.Values)
	}
	return b.intern(data)
}

func (b *Builder) saved(saved []SavedRegister) int {
	if len(saved) == 0 {
		return 0
	}
	data := appendInt(b.data, len(saved))
	for _, s := range saved {
		data = appendInt(appendInt(data, int(s.Register)), int(s.Slot))
	}
	return b.intern(data)
}

func (b *Builder) values(data []byte, values []Value) []byte {
	for data = appendInt(data, len(values)); ; values = values[1:] {
		data = slices.Grow(data, 2*len(values))
		done, end := packShortValues(data, len(data), values, b.frameSize)
		if data = data[:end]; done == len(values) {
			return data
		}
		values = values[done:]
		data = b.value(data, values[0])
	}
}

// packShortValues does what Builder.value does, from data[at] on and with no branch
// on a value's form, up to the first value that needs more than two bytes.
func packShortValues(data []byte, at int, values []Value, frameSize int64) (done, end int) {
	table := &shortPackings
	for i, v := range valuekey.View(values) {
		p := &table[v.Key.Index()]
		n := v.Bits + int64(p.bias) + frameSize&int64(p.frameSize)
		if p.key != v.Key || n&int64(p.tooLong) != 0 {
			return i, at
		}
		binary.LittleEndian.PutUint16(data[at:at+2:at+2], p.head|uint16(n)*p.scale)
		at += int(p.size)
	}
	return len(values), at
}

func (b *Builder) value(data []byte, v Value) []byte {
	switch {
	case v.Form == Handle:
		v.Form, v.Bits = Pooled, int64(b.symbols.Handle(uint64(v.Bits)))
	case v.Form == OnStack && v.AddFrameSize:
		v.Bits += b.frameSize
	}
	place, ok := placeOf(v)
	if !ok {
		b.fail(fmt.Sprintf("there is no value %q", v))
		return data
	}
	data = append(data, byte(place)<<4|byte(v.Kind%16))
	if p := &packings[place]; p.size > 0 {
		data = binary.AppendUvarint(data, p.pack(v.Bits))
	}
	return data
}

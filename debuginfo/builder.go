package debuginfo

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// Symbols gives the indexes that take the place of addresses in a [Table].
type Symbols interface {
	Method(address uint64) int
	Class(address uint64) int
	// Handle returns the Bits of the Pooled value that stands for a handle.
	Handle(handle uint64) int
}

// NoHandler is the handler of a site that has none.
const NoHandler = -1

// A Builder makes one [Table] after another, reusing its memory. Each starts with
// [Builder.Reset].
type Builder struct {
	frameSize int64
	symbols   Symbols
	index     []slot
	data      []byte
	// recent has the offsets of records, by hash. One that is evicted by another
	// costs only a second copy.
	recent [1 << recentBits]uint32
	pc     int
	err    error
}

const recentBits = 10

// Reset starts the table of a method whose frame has the given size.
func (b *Builder) Reset(frameSize int, symbols Symbols) {
	b.frameSize, b.symbols, b.err = int64(frameSize), symbols, nil
	b.index, b.data = b.index[:0], append(b.data[:0], 0, 0)
	clear(b.recent[:])
}

// Add files info under pc and role, with the pc that [Entry.Handler] is to return,
// or [NoHandler]. Entries may come in any order. Of several positions at one pc,
// the last is kept.
func (b *Builder) Add(pc int, role Role, info *Info, handler int) {
	if b.pc = pc; uint(pc) > MaxPC || role > AtPosition || handler < NoHandler {
		b.fail("pc, role or handler out of range")
		return
	}
	var parts [numParts]int
	var flags byte
	if role == AtPosition {
		for i := range info.Frames {
			f, start := &info.Frames[i], len(b.data)
			parts[scopePart] = b.intern(append(b.position(b.data, f, parts[scopePart]), 0, 0), start)
		}
	} else {
		parts[oopsPart] = b.oops(info.Oops)
		for i := range info.Frames {
			parts[scopePart] = b.scope(&info.Frames[i], parts[scopePart])
		}
		parts[handlerPart] = handler + 1
		parts[objectsPart] = b.objects(info.Objects)
		parts[savedPart] = b.saved(info.CalleeSave)
		flags = flagIf(info.HoldsLocks(), holdsLocksFlag)
	}
	header := len(b.data)
	data := append(b.data, 0)
	for which, n := range &parts {
		if n != 0 {
			flags |= 1 << which
			data = appendInt(data, n)
		}
	}
	data[header] = flags
	b.data, b.index = data, append(b.index, slotAt(pc, role)|slot(uint32(header)))
}

// Table returns the table, which shares no memory with the Builder. It fails if an
// entry could not be held, or if two, other than positions, have one pc and role.
func (b *Builder) Table() (Table, error) {
	if uint64(len(b.data)) > math.MaxUint32 {
		b.fail("the table exceeds 4 GiB")
	}
	if !slices.IsSorted(b.index) {
		slices.Sort(b.index)
	}
	kept := b.index[:0]
	for i, s := range b.index {
		if i+1 == len(b.index) || s.key() != b.index[i+1].key() {
			kept = append(kept, s)
		} else if s.role() != AtPosition {
			b.pc = s.pc()
			b.fail("two entries have the same role")
		}
	}
	if b.index = kept; b.err != nil || len(kept) == 0 {
		return Table{}, b.err
	}
	return Table{slices.Clone(kept), slices.Clone(b.data)}, nil
}

func (b *Builder) fail(cause string) {
	if b.err == nil {
		b.err = fmt.Errorf("debug info at pc %d: %s", b.pc, cause)
	}
}

// intern takes data that ends with a new record, and returns the offset of that
// record or, after dropping it, of an equal one.
func (b *Builder) intern(data []byte, start int) int {
	record := data[start:]
	recent := &b.recent[hash(record)>>(64-recentBits)]
	if old := int(*recent); old != 0 && old+len(record) <= start && bytes.Equal(data[old:old+len(record)], record) {
		b.data = data[:start]
		return old
	}
	b.data, *recent = data, uint32(start)
	return start
}

func hash(record []byte) (h uint64) {
	const odd = 0x9E3779B97F4A7C15
	for ; len(record) >= 8; record = record[8:] {
		h = (h>>32 ^ h ^ binary.LittleEndian.Uint64(record)) * odd
	}
	for _, c := range record {
		h = h*257 + uint64(c)
	}
	return h * odd
}

func (b *Builder) oops(oops []Oop) int {
	if len(oops) == 0 {
		return 0
	}
	derived := 0
	for i := range oops {
		derived += int(flagIf(oops[i].Derived, 1))
	}
	data := appendInt(b.data, derived)
	for i := 0; derived > 0 && i < len(oops); i++ {
		if oop := &oops[i]; oop.Derived {
			if oop.Size != 8 {
				b.fail("a derived oop's size must be 8")
			}
			data = binary.AppendUvarint(binary.AppendUvarint(data, b.location(oop.At)), b.location(oop.Base))
		}
	}
	data = appendInt(data, len(oops)-derived)
	for i := range oops {
		if oop := &oops[i]; !oop.Derived {
			if (oop.Size-4)&^4 != 0 {
				b.fail("an oop's size must be 4 or 8")
			}
			data = binary.AppendUvarint(data, b.location(oop.At)|uint64(flagIf(oop.Size == 4, oopNarrow)))
		}
	}
	return b.intern(data, len(b.data))
}

func (b *Builder) location(l Location) uint64 {
	if l.Offset&(math.MinInt32|3) != 0 || l.Register+1 > 1<<laneShift {
		b.fail("an oop's offset or register is out of range")
	}
	return packLocation(l)
}

func (b *Builder) position(data []byte, f *Frame, caller int) []byte {
	return appendInt(appendInt(appendInt(data, caller), b.symbols.Method(f.Method)), int(f.BCI)-InvalidBCI)
}

func (b *Builder) scope(f *Frame, caller int) int {
	flags := flagIf(f.DuringCall, duringCallFlag) | flagIf(f.Rethrow, rethrowFlag) |
		flagIf(len(f.Stack) > 0, stackFlag) | flagIf(len(f.Locks) > 0, locksFlag)
	data := append(b.position(b.data, f, caller), flags)
	data = b.values(appendInt(data, len(f.Locals)), f.Locals)
	if len(f.Stack) > 0 {
		data = b.values(appendInt(data, len(f.Stack)), f.Stack)
	}
	if len(f.Locks) > 0 {
		data = appendInt(data, len(f.Locks))
		for _, lock := range f.Locks {
			data = b.values(append(data, flagIf(lock.Eliminated, 1)), []Value{lock.Owner, lock.Slot})
		}
	}
	return b.intern(data, len(b.data))
}

func (b *Builder) objects(objects []VirtualObject) int {
	if len(objects) == 0 {
		return 0
	}
	data := appendInt(b.data, len(objects))
	for i := range objects {
		o := &objects[i]
		data = append(appendInt(data, b.symbols.Class(o.Class)), flagIf(o.AutoBox, 1))
		data = b.values(appendInt(data, len(o.Values)), o.Values)
	}
	return b.intern(data, len(b.data))
}

func (b *Builder) saved(saved []SavedRegister) int {
	if len(saved) == 0 {
		return 0
	}
	data := appendInt(b.data, len(saved))
	for _, s := range saved {
		data = appendInt(appendInt(data, int(s.Register)), int(s.Slot))
	}
	return b.intern(data, len(b.data))
}

func (b *Builder) values(data []byte, values []Value) []byte {
	for i := range values {
		v := &values[i]
		place, n := places[v.Form%16][v.Shape%4], v.Bits+b.frameSize*int64(flagIf(v.AddFrameSize && v.Form == OnStack, 1))
		if place == otherPlace {
			if v.Form != Handle {
				b.fail(fmt.Sprintf("no value is %q", v))
			}
			place, n = pooledPlace, int64(b.symbols.Handle(uint64(n)))
		}
		p := &packings[place%16]
		head := byte(v.Kind%16) | place<<4
		if packed := p.pack(n) * uint64(p.size); packed < 0x80 {
			data = append(data, head, byte(packed))[:len(data)+1+int(p.size)]
		} else {
			data = binary.AppendUvarint(append(data, head), packed)
		}
	}
	return data
}

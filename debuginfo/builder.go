package debuginfo

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/jitkit/jitkit/internal/branchless"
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
	index     []filed
	data      []byte
	// recent has the offsets of records, by hash. One that is evicted by another
	// costs only a second copy.
	recent [1 << recentBits]uint32
	// positions are the scopes of the last infopoint. The next is likely to share some.
	positions []filedPosition
	cause     string // of a failure that the next entry gives a pc
	err       error
}

const recentBits = 10

// filed is an entry's key, and in the low half the offset of its header.
type filed uint64

func (f filed) key() key { return key(f >> 32) }

type filedPosition struct {
	method uint64
	bci    int32
	offset int
}

// Reset starts the table of a method whose frame has the given size.
func (b *Builder) Reset(frameSize int, symbols Symbols) {
	b.frameSize, b.symbols, b.cause, b.err = int64(frameSize), symbols, "", nil
	b.index, b.positions, b.data = b.index[:0], b.positions[:0], append(b.data[:0], 0, 0)
	clear(b.recent[:])
}

// Add files info under pc and role, with the pc that [Entry.Handler] is to return,
// or [NoHandler]. Entries may come in any order. Of several positions at one pc,
// the last is kept.
func (b *Builder) Add(pc int, role Role, info *Info, handler int) {
	if role == AtPosition {
		b.AddPacked(pc, role, PackedOopMap{}, PackedScopes{scope: int32(b.inlining(info.Frames))}, NoHandler)
	} else {
		b.AddPacked(pc, role, b.PackOopMap(info), b.PackScopes(info), handler)
	}
}

// PackedOopMap and PackedScopes are the two halves of an [Info], in the table that a Builder is making.
type (
	PackedOopMap struct{ oops, saved int32 }
	PackedScopes struct {
		scope, objects int32
		holdsLocks     bool
	}
)

// HoldsLocks reports whether any of the scopes has a lock that is [Lock.Held].
func (p PackedScopes) HoldsLocks() bool { return p.holdsLocks }

// PackOopMap packs info's Oops and CalleeSave.
func (b *Builder) PackOopMap(info *Info) PackedOopMap {
	return PackedOopMap{int32(b.oops(info.Oops)), int32(b.saved(info.CalleeSave))}
}

// PackScopes packs info's Frames and Objects.
func (b *Builder) PackScopes(info *Info) PackedScopes {
	scope, holdsLocks := 0, false
	for i := range info.Frames {
		f := &info.Frames[i]
		scope, holdsLocks = b.scope(f, scope), holdsLocks || f.HoldsLocks()
	}
	return PackedScopes{int32(scope), int32(b.objects(info.Objects)), holdsLocks}
}

// AddPacked is [Builder.Add] for a caller that packs what several sites share only once.
func (b *Builder) AddPacked(pc int, role Role, oopMap PackedOopMap, scopes PackedScopes, handler int) {
	if uint(pc) > MaxPC || role > AtPosition || handler < NoHandler {
		b.fail("pc, role or handler out of range")
	}
	if b.cause != "" {
		b.failAt(pc, b.cause)
		return
	}
	parts := [numParts]int{
		oopsPart: int(oopMap.oops), savedPart: int(oopMap.saved),
		scopePart: int(scopes.scope), objectsPart: int(scopes.objects), handlerPart: handler + 1,
	}
	b.index = append(b.index, filed(keyOf(pc, role))<<32|filed(uint32(len(b.data))))
	b.data = appendHeader(b.data, branchless.BitIf(scopes.holdsLocks, holdsLocksFlag), &parts)
}

func appendHeader(data []byte, flags byte, parts *[numParts]int) []byte {
	var present byte
	for which, n := range parts {
		present |= branchless.BitIf(n != 0, 1) << which
	}
	for data = append(data, flags|present); present != 0; present &= present - 1 {
		data = appendInt(data, parts[bits.TrailingZeros8(present)])
	}
	return data
}

// Table returns the table, which shares no memory with the Builder. It fails if an
// entry could not be held, or if two, other than positions, have one pc and role.
func (b *Builder) Table() (Table, error) {
	if len(b.data) > math.MaxInt32 {
		return Table{}, errors.New("debug info: the table exceeds 2 GiB")
	}
	if b.sortIndex(); b.err != nil || len(b.index) == 0 {
		return Table{}, b.err
	}
	offsetBits := bits.Len(uint(len(b.data)))
	slotSize := (offsetBits + bits.Len32(uint32(b.index[len(b.index)-1].key())|1) + 7) / 8
	data := b.data
	for _, f := range b.index {
		slot := uint64(f.key())<<offsetBits | uint64(uint32(f))
		data = binary.BigEndian.AppendUint64(data, slot<<(64-8*slotSize))[:len(data)+slotSize]
	}
	data = append(data, 0, 0, 0, 0, 0, 0, 0)
	b.data = data[:len(b.data)]
	return Table{slices.Clone(data), len(b.data), len(b.index), uint8(slotSize), uint8(64 - 8*slotSize + offsetBits)}, nil
}

// sortIndex leaves one entry for each key, in order.
func (b *Builder) sortIndex() {
	if !slices.IsSorted(b.index) {
		slices.Sort(b.index)
	}
	kept := b.index[:0]
	for i, f := range b.index {
		if i+1 == len(b.index) || f.key() != b.index[i+1].key() {
			kept = append(kept, f)
		} else if f.key().role() != AtPosition {
			b.failAt(f.key().pc(), "two entries have the same role")
		}
	}
	b.index = kept
}

func (b *Builder) fail(cause string) { b.cause = cmp.Or(b.cause, cause) }

func (b *Builder) failAt(pc int, cause string) {
	if b.err == nil {
		b.err = fmt.Errorf("debug info at pc %d: %s", pc, cause)
	}
}

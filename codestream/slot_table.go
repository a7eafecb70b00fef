package codestream

import (
	"math"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/valuekey"
)

// slotTables convert nearly all slots with no branch on their tags. They hold
// what packSlot and unpackSlot do, and leave the other slots to them.
type slotTables struct {
	packings   [256 * 2]slotPacking   // by packingIndex
	unpackings [16 * 32]slotUnpacking // by hashSlotHead
	// sizes is by tag number. It is apart because each slot waits for the last one's.
	sizes [256]uint8
}

// A slotPacking writes the values of its key whose Bits+bias is at most mask.
type slotPacking struct {
	word       uint64 // the slot if Bits were 0
	bias, mask uint64
	key        valuekey.Key
	kind       kindSet
	size       uint8
}

// maxPackedSlot is the size of the longest slot that has a slotPacking.
const maxPackedSlot = 6

// A slotUnpacking reads the slots whose first word has the bits of pattern where
// those of mask are set.
type slotUnpacking struct {
	value         debuginfo.Value // but for the next three
	bits, sign    uint64          // masks of the payload
	addFrameSize  uint64          // a mask of the word
	mask, pattern uint64
	kind          kindSet
}

// packingIndex sets 0 apart, since a constant 0 has a tag of its own.
func packingIndex(key valuekey.Key, bits int64) uint {
	return uint(key.Index())*2 + uint(bitIf(bits != 0, 1))
}

// hashSlotHead has no collisions among valid basicTypes and value tags.
func hashSlotHead(basicType, number byte) uint { return uint(basicType%16)*32 + uint(number%32) }

func (g *grammar) fillSlotTables() {
	for i := range g.unpackings {
		g.unpackings[i].pattern = 1 // which no word has under a mask of 0
	}
	for _, tags := range g.tagsOfForm {
		for _, t := range tags {
			g.sizes[g.number[t]] = uint8(2 + valueTags[t].payload.size)
			for kind := range abi.Object + 1 {
				if valueTags[t].kinds.has(kind) {
					g.tabulate(t, kind)
				}
			}
		}
	}
}

func (g *grammar) tabulate(t tag, kind abi.Kind) {
	w := window{typeOfKind(kind), g.number[t]}
	u := slotUnpacking{mask: math.MaxUint16, pattern: w.u8(0), kind: 1 << kind}
	size := g.unpackSlot(&u.value, &w)
	if fields := valueTags[t].payload.fields; len(fields) > 0 {
		u.bits = lowBytes(fields[0].width)
		u.addFrameSize = lowBytes(size) &^ lowBytes(2+fields[0].width)
		if fields[0].signed {
			u.sign = u.bits/2 + 1
		}
	}
	if u.value.Form == debuginfo.InRegister && g.gap != 0 {
		u.bits, u.mask = beforeGap-1, u.mask|(u.bits&^(beforeGap-1))<<16
	}
	g.unpackings[hashSlotHead(w[0], w[1])] = u

	v := u.value
	for _, v.AddFrameSize = range []bool{false, u.addFrameSize != 0} {
		for v.Bits = range 2 {
			if w = (window{}); size <= maxPackedSlot && g.packSlot(&w, v) == size && w[1] == g.number[t] { // the narrowest tag
				key := valuekey.Of(v)
				g.packings[packingIndex(key, v.Bits)] = slotPacking{w.u8(0) &^ (u.bits << 16), u.sign, u.bits, key, u.kind, uint8(size)}
			}
		}
	}
}

// packSlots writes values, for which there must be room, if its table has them all.
func (t *slotTables) packSlots(room *block, values []debuginfo.Value) (size uint8, kinds kindSet, ok bool) {
	for _, v := range valuekey.View(values) {
		p := &t.packings[packingIndex(v.Key, v.Bits)]
		if p.key != v.Key || uint64(v.Bits)+p.bias > p.mask {
			return 0, 0, false
		}
		room.window(size).setU8(0, p.word|uint64(v.Bits)&p.mask<<16)
		size, kinds = size+p.size, kinds|p.kind
	}
	return size, kinds, true
}

// unpackSlots reads values from plain[at] on, up to the first that its table does not have or
// that starts at plainEnd or later. It returns how many it read, where they end, and their kinds.
func (t *slotTables) unpackSlots(values []debuginfo.Value, plain []byte, at, plainEnd int) (done, end int, kinds kindSet) {
	for i := range values {
		if at >= plainEnd {
			return i, at, kinds
		}
		slot := (*window)(plain[at : at+windowSize : at+windowSize])
		word, u := slot.u8(0), &t.unpackings[hashSlotHead(slot[0], slot[1])]
		if word&u.mask != u.pattern {
			return i, at, kinds
		}
		at += int(t.sizes[slot[1]])
		v := &values[i]
		*v = u.value
		v.Bits, v.AddFrameSize = int64(slot.u8(2)&u.bits^u.sign-u.sign), word&u.addFrameSize != 0
		kinds |= u.kind
	}
	return len(values), at, kinds
}

package codestream

import (
	"math"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/branchless"
	"github.com/jitkit/jitkit/internal/inline"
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
	size       uint8
	width      uint8 // its bits in slotWidths
}

// maxPackedSlot is the size of the longest slot that has a slotPacking.
const maxPackedSlot = 6

// slotWidths has two bits for each of some values, the last one's lowest: whether it needs a filler, and whether it is none.
type slotWidths uint64

// mostPacked is how many values a slotWidths has room for, and a block too.
const mostPacked = min(32, blockReach/maxPackedSlot-1)

func widthOf(v debuginfo.Value) uint8 {
	return branchless.BitIf(needsFiller(&v), 2) | branchless.BitIf(v.Form != debuginfo.Dead, 1)
}

// filled reports whether each value that needs a filler has one.
func (w slotWidths) filled() bool { return w&(w<<3|2)&0xAAAAAAAAAAAAAAAA == 0 }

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
	return uint(key.Index())*2 + uint(branchless.BitIf(bits != 0, 1))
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
				g.packings[packingIndex(key, v.Bits)] = slotPacking{w.u8(0) &^ (u.bits << 16), u.sign, u.bits, key, uint8(size), widthOf(v)}
			}
		}
	}
}

// packSlots writes up to mostPacked values from room[at] on, and stops at the first that
// its table does not have. It returns where they end, how many it wrote, and their widths.
func (t *slotTables) packSlots(room *block, at uint8, values []debuginfo.Value) (end uint8, done int, _ slotWidths) {
	return inline.Call3(func() (uint8, int, slotWidths) {
		at, widths, run := at, slotWidths(0), valuekey.View(values[:min(len(values), mostPacked)])
		packings, _ := &t.packings, room[0] // so that the loop checks neither for nil
		for i, v := range run {
			p := &packings[packingIndex(v.Key, v.Bits)]
			if p.key != v.Key || uint64(v.Bits)+p.bias > p.mask {
				return at, i, widths
			}
			room.window(at).setU8(0, p.word|uint64(v.Bits)&p.mask<<16)
			at, widths = at+p.size, widths*4+slotWidths(p.width)
		}
		return at, len(run), widths
	})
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

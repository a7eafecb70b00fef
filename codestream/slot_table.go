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
	packings   [256][2]slotPacking    // by the key's index, and by whether Bits is not 0
	unpackings [16 * 32]slotUnpacking // by hashSlotHead
	// sizes is by tag number. It is apart because each slot waits for the last one's.
	sizes [256]uint8
}

// A slotPacking writes the values of its key whose Bits+bias is at most mask.
type slotPacking struct {
	bias, mask uint64
	key        valuekey.Key
	flag       uint32 // the rest of the payload
	head       uint16
	kind       kindSet
	size       uint8
}

// A slotUnpacking reads the slots whose first word has the bits of pattern where
// those of mask are set.
type slotUnpacking struct {
	value         debuginfo.Value // but for the next three
	bits, sign    uint64          // masks of the payload
	addFrameSize  uint64          // a mask of the word
	mask, pattern uint64
	kind          kindSet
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
			if w = (window{}); g.packSlot(&w, v) == size && w[1] == g.number[t] { // the narrowest tag
				key := valuekey.Of(&v)
				g.packings[key.Index()][v.Bits] = slotPacking{u.sign, u.bits, key, uint32(w.u8(2) &^ u.bits), le.Uint16(w[:]), u.kind, uint8(size)}
			}
		}
	}
}

const maxSlotSize = 10

// packSlots writes values from plain[at] on, up to the first that its table does not have.
// Each needs room for maxSlotSize bytes. It returns how many it wrote, where they end, and their kinds.
func (t *slotTables) packSlots(plain []byte, at int, values []debuginfo.Value) (done, end int, kinds kindSet) {
	for i := range values {
		v := &values[i]
		key, bits := valuekey.Of(v), uint64(v.Bits)
		p := &t.packings[key.Index()][(bits|-bits)>>63]
		if p.key != key || bits+p.bias > p.mask {
			return i, at, kinds
		}
		slot := (*[maxSlotSize]byte)(plain[at : at+maxSlotSize : at+maxSlotSize])
		le.PutUint16(slot[:], p.head)
		le.PutUint64(slot[2:], bits&p.mask|uint64(p.flag))
		kinds |= p.kind
		at += int(p.size)
	}
	return len(values), at, kinds
}

// unpackSlots is the inverse of packSlots. It stops at a slot that starts at or after plainEnd.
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

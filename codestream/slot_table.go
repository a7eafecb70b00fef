package codestream

import (
	"math"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
)

// Slots are most of a stream, and their tags come in no order that a branch
// predictor could learn. So those that fit a word are converted by table. The
// tables hold what packSlot and unpackSlot do, and leave the other slots to them.
type slotTables struct {
	packings   [256]slotPacking                // by hashValueKey
	constants  [abi.Object + 1]constantPacking // by kind
	unpackings [16 * 32]slotUnpacking          // by hashSlotHead
	// sizes is by tag number. It is apart because each slot waits for the last one's.
	sizes [256]uint8
}

// A slotPacking writes the values that have its key, and Bits+bias below count.
type slotPacking struct {
	word        uint64 // the slot if Bits is 0
	bias, count uint64
	key         uint32
	kind        kindSet
	size        uint8
}

// A constantPacking writes the constants of its key that are not 0, if Bits+bias is at most last.
type constantPacking struct {
	bias, last uint64
	key        uint32
	head       uint16
	size       uint8 // 0 if the kind has no constants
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

// valueKey returns all of v but its Bits.
func valueKey(v *debuginfo.Value) uint32 {
	return uint32(v.Kind) | uint32(v.Form)<<8 | uint32(v.Shape)<<16 | uint32(bitIf(v.AddFrameSize, 1))<<24
}

// hashValueKey has no collisions among valid keys.
func hashValueKey(key uint32) uint32 { return key * 0x1D63B297 >> 24 }

// hashSlotHead has none among valid basicTypes and value tags.
func hashSlotHead(basicType, number byte) uint { return uint(basicType%16)*32 + uint(number%32) }

func (g *grammar) fillSlotTables() {
	for i := range g.unpackings {
		g.unpackings[i].pattern = 1 // which no word has under a mask of 0
	}
	for _, tags := range g.tagsOfForm {
		for _, t := range tags {
			g.sizes[g.number[t]] = uint8(2 + valueTags[t].payload.size)
			for kind := range abi.Object + 1 {
				if valueTags[t].kinds.has(kind) && valueTags[t].payload.size < 8 {
					g.tabulate(t, kind)
				}
			}
		}
	}
	for kind := range g.constants {
		var w window
		v := debuginfo.Const(abi.Kind(kind), 1)
		if size := g.packSlot(&w, v); size > 0 {
			last := lowBytes(size - 2)
			g.constants[kind] = constantPacking{last/2 + 1, last, valueKey(&v), le.Uint16(w[:]), uint8(size)}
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

	for _, addFrameSize := range []bool{false, u.addFrameSize != 0} {
		v := u.value
		v.AddFrameSize = addFrameSize
		if w = (window{}); g.packSlot(&w, v) == size && w[1] == g.number[t] { // the narrowest tag
			key := valueKey(&v)
			g.packings[hashValueKey(key)] = slotPacking{w.u8(0), u.sign, u.bits + 1, key, u.kind, uint8(size)}
		}
	}
}

const maxSlotSize = 10

// packShortSlots writes values up to the first that its table does not have. Each
// needs room for maxSlotSize bytes. It returns how many it wrote, their size and their kinds.
func (t *slotTables) packShortSlots(plain []byte, values []debuginfo.Value) (done, size int, kinds kindSet) {
	for i := range values {
		v := &values[i]
		key := valueKey(v)
		p := &t.packings[hashValueKey(key)]
		if p.key != key || uint64(v.Bits)+p.bias >= p.count {
			c := &t.constants[min(v.Kind, abi.Object)]
			if c.key != key || c.size == 0 || uint64(v.Bits)+c.bias > c.last {
				return i, size, kinds
			}
			le.PutUint16(plain[size:], c.head)
			le.PutUint64(plain[size+2:], uint64(v.Bits))
			size, kinds = size+int(c.size), kinds|1<<v.Kind
			continue
		}
		le.PutUint64(plain[size:size+8:size+8], p.word|uint64(uint16(v.Bits))<<16)
		kinds |= p.kind
		size += int(p.size)
	}
	return len(values), size, kinds
}

// unpackShortSlots is the inverse of packShortSlots. It stops a word before the end.
func (t *slotTables) unpackShortSlots(values []debuginfo.Value, plain []byte) (done, size int, kinds kindSet) {
	for i := range values {
		if size+8 > len(plain) {
			return i, size, kinds
		}
		slot := (*[8]byte)(plain[size : size+8 : size+8])
		word, u := le.Uint64(slot[:]), &t.unpackings[hashSlotHead(slot[0], slot[1])]
		if word&u.mask != u.pattern {
			return i, size, kinds
		}
		size += int(t.sizes[slot[1]])
		v := &values[i]
		*v = u.value
		v.Bits, v.AddFrameSize = int64(word>>16&u.bits^u.sign-u.sign), word&u.addFrameSize != 0
		kinds |= u.kind
	}
	return len(values), size, kinds
}

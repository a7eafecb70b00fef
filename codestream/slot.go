package codestream

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/branchless"
)

// packSlot puts v's plain slot into w. It returns the size, or 0 if there is none.
func (g *grammar) packSlot(w *window, v debuginfo.Value) int {
	for _, t := range g.tagsOfForm[v.Form%16] {
		meaning := &valueTags[t]
		if meaning.form != v.Form || meaning.shape != v.Shape || !meaning.kinds.has(v.Kind) {
			continue
		}
		number := v.Bits
		if v.Form == debuginfo.InRegister {
			number = g.gap.close(number)
		}
		w[0], w[1] = typeOfKind(v.Kind), g.number[t]
		le.PutUint64(w[2:], uint64(number))
		if v.Form == debuginfo.OnStack {
			w[1+meaning.payload.size] = branchless.BitIf(v.AddFrameSize, 1)
		}
		if g.bits(t, w) == v.Bits {
			return 2 + meaning.payload.size
		}
	}
	return 0
}

// unpackSlot is the inverse of packSlot.
func (g *grammar) unpackSlot(v *debuginfo.Value, w *window) int {
	kind, t := kindOfType(w[0]), g.tag[w[1]]
	if int(t) >= len(valueTags) || !valueTags[t].kinds.has(kind) {
		return 0
	}
	meaning := &valueTags[t]
	v.Kind, v.Form, v.Shape, v.Bits = kind, meaning.form, meaning.shape, g.bits(t, w)
	v.AddFrameSize = v.Form == debuginfo.OnStack && w.flag(1+meaning.payload.size)
	return 2 + meaning.payload.size
}

// bits returns the Bits of the slot in w, whose tag is t.
func (g *grammar) bits(t tag, w *window) int64 {
	fields := valueTags[t].payload.fields
	if len(fields) == 0 {
		return 0
	}
	number := fields[0].extend(w.u8(2))
	if valueTags[t].form == debuginfo.InRegister {
		return g.gap.open(number)
	}
	return number
}

// illegalType is the basicType of abi.Void. The other kinds have HotSpot's numbers.
const illegalType = 99

func typeOfKind(kind abi.Kind) byte {
	return byte(kind) | branchless.BitIf(kind == abi.Void, illegalType)
}

// kindOfType returns a basicType's kind, which may not be valid.
func kindOfType(basicType byte) abi.Kind {
	switch basicType {
	case illegalType:
		return abi.Void
	case byte(abi.Void):
		return illegalType
	}
	return abi.Kind(basicType)
}

func needsFiller(v *debuginfo.Value) bool { return v.Kind.TwoSlots() && v.Form != debuginfo.Raw }

// missingFiller returns the index of a long or double that no filler follows, or -1.
func missingFiller(values []debuginfo.Value) int {
	for i := range values {
		if needsFiller(&values[i]) && (i+1 == len(values) || values[i+1].Form != debuginfo.Dead) {
			return i
		}
	}
	return -1
}

package codestream

import (
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
)

func (e *encoder) positions(b []byte, info *debuginfo.Info) []byte {
	if info == nil {
		e.refuse(b, "the site needs debug info")
		return b
	}
	if len(info.Frames) == 0 {
		return append(b, 0)
	}
	b = e.u2(append(b, hasFrames), len(info.Frames), "the number of frames")
	for i := range info.Frames {
		b = appendS4(le.AppendUint64(b, info.Frames[i].Method), info.Frames[i].BCI)
	}
	return b
}

func (e *encoder) info(b []byte, info *debuginfo.Info) []byte {
	if info == nil {
		e.refuse(b, "the site needs debug info")
		return b
	}
	b = append(b, hasOopMap|bitIf(info.CalleeSave != nil, hasCalleeSave)|bitIf(len(info.Frames) > 0, hasFrames))
	b = e.u2(b, info.MaxRegisterSize, "MaxRegisterSize")
	b = e.u2(b, len(info.Oops), "the number of oops")
	for i := range info.Oops {
		b = e.oop(b, &info.Oops[i])
	}
	if info.CalleeSave != nil {
		b = e.u2(b, len(info.CalleeSave), "the number of saved registers")
		for _, saved := range info.CalleeSave {
			b = e.u2(e.register(b, saved.Register), int(saved.Slot), "a saved register's slot")
		}
	}
	b = e.u2(b, len(info.Objects), "the number of virtual objects")
	for i := range info.Objects {
		b = appendBool(le.AppendUint64(b, info.Objects[i].Class), info.Objects[i].AutoBox)
	}
	for i := range info.Objects {
		b, _ = e.slots(b, info.Objects[i].Values)
	}
	if len(info.Frames) > 0 {
		b = e.u2(b, len(info.Frames), "the number of frames")
		for i := range info.Frames {
			b = e.frame(b, &info.Frames[i])
		}
	}
	return b
}

func (e *encoder) oop(b []byte, oop *debuginfo.Oop) []byte {
	if oop.Size%4 != 0 {
		e.refuse(b, "an oop's size is %d, which is no multiple of 4", oop.Size)
	}
	b = e.location(le.AppendUint16(appendBool(b, oop.Derived), oop.Size), oop.At)
	if oop.Derived {
		b = e.location(b, oop.Base)
	}
	return b
}

func (e *encoder) location(b []byte, l debuginfo.Location) []byte {
	return e.u2(e.register(b, l.Register), int(l.Offset), "an oop's offset")
}

func (e *encoder) register(b []byte, r abi.Register) []byte {
	number := int64(r)
	if gap := e.grammar.gap; r != abi.NoRegister {
		if number = gap.close(number); gap.open(number) != int64(r) {
			e.refuse(b, "dialect %d has no register r%d", e.grammar.dialect, r)
		}
	}
	return le.AppendUint16(b, uint16(number))
}

func (e *encoder) frame(b []byte, f *debuginfo.Frame) []byte {
	flags := bitIf(len(f.Locals) > 0, hasLocals) | bitIf(len(f.Stack) > 0, hasStack) | bitIf(len(f.Locks) > 0, hasLocks) |
		bitIf(f.DuringCall, duringCall) | bitIf(f.Rethrow, rethrow)
	b = append(appendS4(le.AppendUint64(b, f.Method), f.BCI), flags)
	if len(f.Locals) > 0 {
		b = e.frameSlots(b, f.Locals)
	}
	if len(f.Stack) > 0 {
		b = e.frameSlots(b, f.Stack)
	}
	if len(f.Locks) > 0 {
		b = e.u2(b, len(f.Locks), "the number of locks")
		for i := range f.Locks {
			lock := &f.Locks[i]
			b = e.object(e.object(appendBool(b, lock.Eliminated), lock.Owner), lock.Slot)
		}
	}
	return b
}

func (e *encoder) frameSlots(b []byte, values []debuginfo.Value) []byte {
	b, kinds := e.slots(b, values)
	if kinds&twoSlotKinds != 0 {
		if i := missingFiller(values); i >= 0 {
			e.refuse(b, "no filler follows the %v in slot %d", values[i].Kind, i)
		}
	}
	return b
}

func (e *encoder) slots(b []byte, values []debuginfo.Value) ([]byte, kindSet) {
	const largestSlot = 10
	b = e.u2(b, len(values), "the number of values")
	b = slices.Grow(b, largestSlot*len(values)+windowSize)
	done, size, kinds := e.grammar.packSlots(b[len(b):cap(b)], values)
	b = b[:len(b)+size]
	if done < len(values) {
		e.refuseValue(b, values[done])
	}
	return b, kinds
}

// object writes a Value with no basicType: it is an object, whatever its Kind.
func (e *encoder) object(b []byte, v debuginfo.Value) []byte {
	var slot window
	v.Kind = abi.Object
	done, size, _ := e.grammar.packSlots(slot[:], []debuginfo.Value{v})
	if done == 0 {
		e.refuseValue(b, v)
		return b
	}
	return append(b, slot[1:size]...)
}

func (e *encoder) refuseValue(b []byte, v debuginfo.Value) {
	e.refuse(b, "dialect %d cannot hold the value %q", e.grammar.dialect, v)
}

// packSlots is the inverse of unpackSlots. It needs room for a window at each slot.
func (g *grammar) packSlots(plain []byte, values []debuginfo.Value) (done, size int, kinds kindSet) {
	for done = range values {
		v := &values[done]
		if uint(v.Kind)|uint(v.Form)|uint(v.Shape)<<2 > 15 {
			return done, size, kinds
		}
		number := g.firstRule[valueKey(v.Kind, v.Form, v.Shape)]
		rule := &g.values[number]
		payload := uint64(rule.gap.close(v.Bits)) & rule.mask
		for rule.bits(payload) != v.Bits || number == byte(noTag) {
			if number == byte(noTag) {
				return done, size, kinds
			}
			number = rule.wider
			rule = &g.values[number]
			payload = uint64(v.Bits) & rule.mask
		}
		w := (*window)(plain[size : size+windowSize])
		w[0], w[1] = byte(v.Kind)|bitIf(v.Kind == abi.Void, illegalType), number
		le.PutUint64(w[2:], payload|(rule.mask+1)*uint64(bitIf(v.AddFrameSize, 1)))
		kinds |= 1 << (v.Kind % 16)
		size += 2 + int(rule.size)
	}
	return len(values), size, kinds
}

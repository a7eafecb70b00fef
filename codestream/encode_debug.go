package codestream

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/sys"
)

func (e *encoder) positions(b []byte, info *debuginfo.Info) []byte {
	if info == nil {
		e.refuse(b, "the site needs debug info")
		return b
	}
	if len(info.Frames) == 0 {
		return append(b, 0)
	}
	sys.PrefetchBeyond(info)
	sys.PrefetchBeyond(&info.Frames[0])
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
	sys.PrefetchBeyond(info)
	b = append(b, hasOopMap|bitIf(info.CalleeSave != nil, hasCalleeSave)|bitIf(len(info.Frames) > 0, hasFrames))
	b = e.u2(b, info.MaxRegisterSize, "MaxRegisterSize")
	b = e.u2(b, len(info.Oops), "the number of oops")
	if len(info.Oops) > 0 {
		sys.PrefetchBeyond(&info.Oops[0])
		b = e.oops(b, info.Oops)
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
		b = e.slots(b, info.Objects[i].Values, false)
	}
	if len(info.Frames) > 0 {
		sys.PrefetchBeyond(&info.Frames[0])
		b = e.u2(b, len(info.Frames), "the number of frames")
		for i := range info.Frames {
			b = e.frame(b, &info.Frames[i])
		}
	}
	return b
}

// oops writes them at once if it can, and otherwise by halves.
func (e *encoder) oops(b []byte, oops []debuginfo.Oop) []byte {
	b, room := withBlock(b)
	if len(oops) <= blockReach/oopSize && packSimpleOops(room, oops) {
		return b[:len(b)+oopSize*len(oops)]
	}
	if half := len(oops) / 2; half > 0 {
		return e.oops(e.oops(b, oops[:half]), oops[half:])
	}
	return e.oop(b, &oops[0])
}

// packSimpleOops writes oops, for which there must be room, and reports whether all were simple.
func packSimpleOops(room *block, oops []debuginfo.Oop) bool {
	for i := range oops {
		if !simple(&oops[i]) {
			return false
		}
		room.window(uint8(i*oopSize)).setU8(0, packOop(&oops[i]))
	}
	return true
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
	b, room := withBlock(b)
	w := room.window(0)
	w.setU8(0, f.Method)
	w.setS4(8, f.BCI)
	w[12] = bitIf(len(f.Locals) > 0, hasLocals) | bitIf(len(f.Stack) > 0, hasStack) | bitIf(len(f.Locks) > 0, hasLocks) |
		bitIf(f.DuringCall, duringCall) | bitIf(f.Rethrow, rethrow)
	b = b[:len(b)+13]
	if len(f.Locals) > 0 {
		b = e.slots(b, f.Locals, true)
	}
	if len(f.Stack) > 0 {
		b = e.slots(b, f.Stack, true)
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

func (e *encoder) slots(b []byte, values []debuginfo.Value, needFillers bool) []byte {
	if len(values) > 0 {
		sys.PrefetchBeyond(&values[0])
	}
	b, kinds := e.slotRun(e.u2(b, len(values), "the number of values"), values)
	if kinds&twoSlotKinds != 0 && needFillers {
		if i := missingFiller(values); i >= 0 {
			e.refuse(b, "no filler follows the %v in slot %d", values[i].Kind, i)
		}
	}
	return b
}

// slotRun writes values at once if it can, and otherwise by halves. It returns their kinds.
func (e *encoder) slotRun(b []byte, values []debuginfo.Value) ([]byte, kindSet) {
	b, room := withBlock(b)
	if len(values) <= blockReach/maxPackedSlot {
		if size, kinds, ok := e.grammar.packSlots(room, values); ok {
			return b[:len(b)+int(size)], kinds
		}
	}
	half := len(values) / 2
	if half == 0 {
		return e.slot(b, values[0], 0), 1 << values[0].Kind
	}
	b, first := e.slotRun(b, values[:half])
	b, second := e.slotRun(b, values[half:])
	return b, first | second
}

// object writes a Value with no basicType: it is an object, whatever its Kind.
func (e *encoder) object(b []byte, v debuginfo.Value) []byte {
	v.Kind = abi.Object
	return e.slot(b, v, 1)
}

// slot writes v's slot, without the first skip bytes.
func (e *encoder) slot(b []byte, v debuginfo.Value, skip int) []byte {
	var w window
	size := e.grammar.packSlot(&w, v)
	if size == 0 {
		e.refuse(b, "dialect %d cannot hold the value %q", e.grammar.dialect, v)
		return b
	}
	return append(b, w[skip:size]...)
}

package codestream

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/branchless"
	"github.com/jitkit/jitkit/internal/sys"
)

func (e *encoder) positions(info *debuginfo.Info) {
	if info == nil {
		e.refuse("the site needs debug info")
		return
	}
	if len(info.Frames) == 0 {
		e.u1(0)
		return
	}
	sys.PrefetchBeyond(info)
	sys.PrefetchBeyond(&info.Frames[0])
	e.put(hasFrames|uint64(e.asU2(len(info.Frames), "the number of frames"))<<8, 3)
	for i := range info.Frames {
		setPosition(e.room().window(0), &info.Frames[i])
		e.end += 12
	}
}

func setPosition(w *window, f *debuginfo.Frame) {
	w.setU8(0, f.Method)
	w.setS4(8, f.BCI)
}

func (e *encoder) info(info *debuginfo.Info) {
	if info == nil {
		e.refuse("the site needs debug info")
		return
	}
	sys.PrefetchBeyond(info)
	w := e.room().window(0)
	w[0] = hasOopMap | branchless.BitIf(info.CalleeSave != nil, hasCalleeSave) | branchless.BitIf(len(info.Frames) > 0, hasFrames)
	w.setU2(1, e.asU2(info.MaxRegisterSize, "MaxRegisterSize"))
	w.setU2(3, e.asU2(len(info.Oops), "the number of oops"))
	if e.end += 5; len(info.Oops) > 0 {
		sys.PrefetchBeyond(&info.Oops[0])
		e.oops(info.Oops)
	}
	if info.CalleeSave != nil {
		e.calleeSave(info.CalleeSave)
	}
	e.room().window(0).setU2(0, e.asU2(len(info.Objects), "the number of virtual objects"))
	if e.end += 2; len(info.Objects) > 0 {
		e.virtualObjects(info.Objects)
	}
	if len(info.Frames) > 0 {
		sys.PrefetchBeyond(&info.Frames[0])
		e.frames(info.Frames)
	}
}

// oops writes them at once if it can, and otherwise by halves.
func (e *encoder) oops(oops []debuginfo.Oop) {
	if len(oops) <= blockReach/oopSize && packSimpleOops(e.room(), oops) {
		e.end += oopSize * len(oops)
	} else if half := len(oops) / 2; half > 0 {
		e.oops(oops[:half])
		e.oops(oops[half:])
	} else {
		e.oop(&oops[0])
	}
}

// packSimpleOops writes oops, for which there must be room, and reports whether all were simple.
func packSimpleOops(room *block, oops []debuginfo.Oop) bool {
	var at uint8
	for i := range oops {
		oop := &oops[i]
		if !simple(oop) {
			return false
		}
		packOop(room.window(at), oop)
		at += oopSize
	}
	return true
}

func (e *encoder) oop(oop *debuginfo.Oop) {
	if oop.Size%4 != 0 {
		e.refuse("an oop's size is %d, which is no multiple of 4", oop.Size)
	}
	e.flag(oop.Derived)
	e.put(uint64(oop.Size), 2)
	if e.location(oop.At); oop.Derived {
		e.location(oop.Base)
	}
}

func (e *encoder) location(l debuginfo.Location) {
	e.register(l.Register)
	e.u2(int(l.Offset), "an oop's offset")
}

func (e *encoder) register(r abi.Register) {
	number := int64(r)
	if gap := e.grammar.gap; r != abi.NoRegister {
		if number = gap.close(number); gap.open(number) != int64(r) {
			e.refuse("dialect %d has no register r%d", e.grammar.dialect, r)
		}
	}
	e.put(uint64(number), 2)
}

func (e *encoder) calleeSave(saved []debuginfo.SavedRegister) {
	e.u2(len(saved), "the number of saved registers")
	for _, s := range saved {
		e.register(s.Register)
		e.u2(int(s.Slot), "a saved register's slot")
	}
}

func (e *encoder) virtualObjects(objects []debuginfo.VirtualObject) {
	for i := range objects {
		w := e.room().window(0)
		w.setU8(0, objects[i].Class)
		w[8], e.end = branchless.BitIf(objects[i].AutoBox, 1), e.end+9
	}
	for i := range objects {
		e.slots(objects[i].Values, false)
	}
}

func (e *encoder) frames(frames []debuginfo.Frame) {
	e.room().window(0).setU2(0, e.asU2(len(frames), "the number of frames"))
	e.end += 2
	for i := range frames {
		f, w := &frames[i], e.room().window(0)
		setPosition(w, f)
		w[12] = branchless.BitIf(len(f.Locals) > 0, hasLocals) | branchless.BitIf(len(f.Stack) > 0, hasStack) | branchless.BitIf(len(f.Locks) > 0, hasLocks) |
			branchless.BitIf(f.DuringCall, duringCall) | branchless.BitIf(f.Rethrow, rethrow)
		if e.end += 13; len(f.Locals) > 0 {
			sys.PrefetchBeyond(&f.Locals[0])
			e.slots(f.Locals, true)
		}
		if len(f.Stack) > 0 {
			e.slots(f.Stack, true)
		}
		if len(f.Locks) > 0 {
			e.locks(f.Locks)
		}
	}
}

func (e *encoder) locks(locks []debuginfo.Lock) {
	e.u2(len(locks), "the number of locks")
	for i := range locks {
		e.flag(locks[i].Eliminated)
		e.object(locks[i].Owner)
		e.object(locks[i].Slot)
	}
}

// slots writes a count and that many values.
func (e *encoder) slots(values []debuginfo.Value, needFillers bool) {
	room := e.room()
	room.window(0).setU2(0, uint16(len(values)))
	end, done, widths := e.grammar.packSlots(room, 2, values)
	if e.end += int(end); done < len(values) || !widths.filled() && needFillers {
		e.finishSlots(values, done, needFillers)
	}
}

// finishSlots is the rest of slots, for a list that is long or has something odd.
func (e *encoder) finishSlots(values []debuginfo.Value, done int, needFillers bool) {
	e.asU2(len(values), "the number of values")
	for done < len(values) {
		e.slot(values[done], 0)
		size, more, _ := e.grammar.packSlots(e.room(), 0, values[done+1:])
		e.end, done = e.end+int(size), done+1+more
	}
	if i := missingFiller(values); i >= 0 && needFillers {
		e.refuse("no filler follows the %v in slot %d", values[i].Kind, i)
	}
}

// object writes a Value with no basicType: it is an object, whatever its Kind.
func (e *encoder) object(v debuginfo.Value) {
	v.Kind = abi.Object
	e.slot(v, 1)
}

// slot writes v's slot, without the first skip bytes.
func (e *encoder) slot(v debuginfo.Value, skip int) {
	var w window
	size := e.grammar.packSlot(&w, v)
	if size == 0 {
		e.refuse("dialect %d cannot hold the value %q", e.grammar.dialect, v)
		return
	}
	e.end += copy(e.room()[:], w[skip:size])
}

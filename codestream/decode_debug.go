package codestream

import (
	"fmt"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
)

type debugArenas struct {
	infos   arena[debuginfo.Info]
	oops    arena[debuginfo.Oop]
	saved   arena[debuginfo.SavedRegister]
	objects arena[debuginfo.VirtualObject]
	frames  arena[debuginfo.Frame]
	values  arena[debuginfo.Value]
	locks   arena[debuginfo.Lock]
}

func (a *debugArenas) reset() {
	a.infos.used, a.oops.used, a.saved.used, a.objects.used = 0, 0, 0, 0
	a.frames.used, a.values.used, a.locks.used = 0, 0, 0
}

func (d *Decoder) newInfo() *debuginfo.Info {
	info := &d.debug.infos.take(1)[0]
	*info = debuginfo.Info{}
	return info
}

func (d *Decoder) readPositions() *debuginfo.Info {
	info := d.newInfo()
	switch flags := d.in.read(recInfoFlags)[0]; flags {
	case 0:
	case hasFrames:
		info.Frames = d.newFrames()
		for i := range info.Frames {
			w, f := d.in.read(recPosition), &info.Frames[i]
			*f = debuginfo.Frame{}
			f.Method, f.BCI = w.u8(0), w.s4(8)
		}
	default:
		d.in.reject("debugInfo:flags", "the flags of an infopoint", flags)
	}
	return info
}

func (d *Decoder) newFrames() []debuginfo.Frame {
	depth := d.count(recDepth)
	if depth == 0 {
		d.in.reject("depth", "at least one frame", depth)
	}
	return d.debug.frames.take(d.in.bound(depth, 12))
}

func (d *Decoder) readInfo() *debuginfo.Info {
	info := d.newInfo()
	if d.sharing {
		d.readSharedInfo(info)
	} else {
		d.readScopes(info, d.readOopMap(info))
	}
	return info
}

func (d *Decoder) readOopMap(info *debuginfo.Info) (flags byte) {
	w := d.in.read(recInfo)
	flags = w[0]
	if flags&^(hasCalleeSave|hasFrames) != hasOopMap {
		d.in.reject("debugInfo:flags", "the flags of debug info with a reference map", flags)
	}
	info.MaxRegisterSize = w.u2(1)
	info.Oops = d.readOops(w.u2(3))
	if flags&hasCalleeSave != 0 {
		info.CalleeSave = readList(d, &d.debug.saved, d.count(recNumSaved), 4, (*Decoder).readSaved)
		if info.CalleeSave == nil {
			info.CalleeSave = []debuginfo.SavedRegister{}
		}
	}
	return flags
}

func (d *Decoder) readScopes(info *debuginfo.Info, flags byte) {
	if n := d.count(recNumObjects); n > 0 {
		info.Objects = readList(d, &d.debug.objects, n, 9, (*Decoder).readObjectHeader)
		for i := range info.Objects {
			info.Objects[i].Values = d.readSlots(recNumValues)
		}
	}
	if flags&hasFrames != 0 {
		info.Frames = d.newFrames()
		for i := range info.Frames {
			d.readFrame(&info.Frames[i])
		}
	}
}

func (d *Decoder) readOops(count int) []debuginfo.Oop {
	oops := d.debug.oops.take(d.in.bound(count, oopSize))
	for rest := oops; ; rest = rest[1:] {
		done := unpackSimpleOops(rest, d.in.plain())
		d.in.pos += done * oopSize
		if rest = rest[done:]; len(rest) == 0 {
			return oops
		}
		d.readOop(&rest[0])
	}
}

// unpackSimpleOops fills oops up to the first that is not simple, and returns how many.
func unpackSimpleOops(oops []debuginfo.Oop, plain []byte) int {
	for i := range oops {
		if len(plain) < 8 {
			return i
		}
		if unpackOop(&oops[i], le.Uint64(plain)); !simple(&oops[i]) {
			return i
		}
		plain = plain[oopSize:]
	}
	return len(oops)
}

func (d *Decoder) readOop(oop *debuginfo.Oop) {
	unpackOop(oop, d.in.read(recOop).u8(0))
	oop.At.Register = d.register(int(oop.At.Register))
	if oop.Size%4 != 0 {
		d.in.reject("sizeInBytes", "a multiple of 4", oop.Size)
	}
	if oop.Derived {
		w := d.in.read(recLocation)
		oop.Base = debuginfo.Location{Register: d.register(w.u2(0)), Offset: int32(w.u2(2))}
	}
}

// register renumbers a register, or the stack's number.
func (d *Decoder) register(number int) abi.Register {
	if number == int(abi.NoRegister) {
		return abi.NoRegister
	}
	r := d.grammar.gap.open(int64(number))
	if r >= int64(abi.NoRegister) {
		d.in.reject("register", "a register", number)
	}
	return abi.Register(r)
}

func (d *Decoder) readSaved(s *debuginfo.SavedRegister) {
	w := d.in.read(recSaved)
	s.Register, s.Slot = d.register(w.u2(0)), int32(w.u2(2))
}

func (d *Decoder) readObjectHeader(o *debuginfo.VirtualObject) {
	w := d.in.read(recObject)
	o.Class, o.AutoBox = w.u8(0), w.flag(8)
}

func (d *Decoder) readFrame(f *debuginfo.Frame) {
	w := d.in.read(recFrame)
	flags := w[12]
	*f = debuginfo.Frame{}
	f.Method, f.BCI, f.DuringCall, f.Rethrow = w.u8(0), w.s4(8), flags&duringCall != 0, flags&rethrow != 0
	if flags&^allFrameFlags != 0 {
		d.in.reject("flags", "a frame's flags", flags)
	}
	if flags&hasLocals != 0 {
		f.Locals = d.readSlots(recNumLocals)
	}
	if flags&hasStack != 0 {
		f.Stack = d.readSlots(recNumStack)
	}
	if flags&hasLocks != 0 {
		f.Locks = readList(d, &d.debug.locks, d.count(recNumLocks), 3, (*Decoder).readLock)
	}
}

func (d *Decoder) readLock(l *debuginfo.Lock) {
	l.Eliminated = d.in.read(recLock).flag(0)
	l.Owner, l.Slot = d.readObject(), d.readObject()
}

// readSlots reads a count and that many slots. Only a frame's have fillers.
func (d *Decoder) readSlots(count *record) []debuginfo.Value {
	values := d.debug.values.take(d.in.bound(d.count(count), 2))
	var kinds kindSet
	for rest := values; ; rest = rest[1:] {
		done, end, seen := d.grammar.unpackSlots(rest, d.in.stream, d.in.pos, d.in.plainEnd)
		if d.in.pos, kinds = end, kinds|seen; done == len(rest) || d.in.err != nil {
			break
		}
		rest = rest[done:]
		rest[0] = d.readValue(d.in.read(recBasicType)[0])
		kinds |= 1 << rest[0].Kind
	}
	if kinds&twoSlotKinds != 0 && count != recNumValues {
		if i := missingFiller(values); i >= 0 {
			d.in.reject(count.fields[0].label, fmt.Sprintf("a filler after the %v in slot %d", values[i].Kind, i), "none")
		}
	}
	return values
}

// readObject reads a Value that no basicType precedes.
func (d *Decoder) readObject() debuginfo.Value { return d.readValue(byte(abi.Object)) }

func (d *Decoder) readValue(basicType byte) (value debuginfo.Value) {
	kind := kindOfType(basicType)
	if !kind.Valid() {
		d.in.reject("basicType", "the type of a value", basicType)
	}
	slot := window{basicType, d.in.read(recTag)[0]}
	if t := d.grammar.tag[slot[1]]; int(t) < len(valueTags) {
		le.PutUint64(slot[2:], d.in.read(valueTags[t].payload).u8(0))
	}
	if d.grammar.unpackSlot(&value, &slot) == 0 {
		d.in.reject("tag", "the tag of a value of kind "+kind.String(), slot[1])
	}
	return value
}

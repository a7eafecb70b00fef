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
	w := d.in.read(recInfo)
	flags := w[0]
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
	if n := d.count(recNumObjects); n > 0 {
		info.Objects = readList(d, &d.debug.objects, n, 9, (*Decoder).readObjectHeader)
		for i := range info.Objects {
			info.Objects[i].Values, _ = d.readSlots(d.count(recNumValues))
		}
	}
	if flags&hasFrames != 0 {
		info.Frames = d.newFrames()
		for i := range info.Frames {
			d.readFrame(&info.Frames[i])
		}
	}
	return info
}

func (d *Decoder) readOops(count int) []debuginfo.Oop {
	oops := d.debug.oops.take(d.in.bound(count, 7))
	for i := range oops {
		w, oop := d.in.read(recOop), &oops[i]
		*oop = debuginfo.Oop{}
		oop.Derived, oop.Size = w.flag(0), uint16(w.u2(1))
		oop.At.Register, oop.At.Offset = d.register(w.u2(3)), int32(w.u2(5))
		if oop.Size%4 != 0 {
			d.in.reject("sizeInBytes", "a multiple of 4", oop.Size)
		}
		if oop.Derived {
			w = d.in.read(recLocation)
			oop.Base.Register, oop.Base.Offset = d.register(w.u2(0)), int32(w.u2(2))
		}
	}
	return oops
}

// register renumbers a register, or the stack's number.
func (d *Decoder) register(number int) abi.Register {
	r := d.grammar.gap.open(int64(number))
	if number != int(abi.NoRegister) && r >= int64(abi.NoRegister) {
		d.in.reject("register", "a register", number)
	}
	return abi.Register(min(r, int64(abi.NoRegister)))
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
		f.Locals = d.readFrameSlots(recNumLocals)
	}
	if flags&hasStack != 0 {
		f.Stack = d.readFrameSlots(recNumStack)
	}
	if flags&hasLocks != 0 {
		f.Locks = readList(d, &d.debug.locks, d.count(recNumLocks), 3, (*Decoder).readLock)
	}
}

func (d *Decoder) readLock(l *debuginfo.Lock) {
	l.Eliminated = d.in.read(recLock).flag(0)
	l.Owner, l.Slot = d.readObject(), d.readObject()
}

func (d *Decoder) readFrameSlots(count *record) []debuginfo.Value {
	values, kinds := d.readSlots(d.count(count))
	if kinds&twoSlotKinds != 0 {
		if i := missingFiller(values); i >= 0 {
			d.in.reject(count.fields[0].label, fmt.Sprintf("a filler after the %v in slot %d", values[i].Kind, i), "none")
		}
	}
	return values
}

func (d *Decoder) readSlots(count int) ([]debuginfo.Value, kindSet) {
	in := &d.in
	values := d.debug.values.take(in.bound(count, 2))
	done, size, kinds := 0, 0, kindSet(0)
	if in.pos < in.plainEnd {
		done, size, kinds = d.grammar.unpackSlots(values, in.stream[in.pos:])
		in.pos += size
	}
	for ; done < len(values) && in.err == nil; done++ {
		values[done] = d.readValue(in.read(recBasicType)[0])
		kinds |= 1 << values[done].Kind
	}
	return values[:done], kinds
}

// readObject reads a Value that no basicType precedes.
func (d *Decoder) readObject() debuginfo.Value { return d.readValue(byte(abi.Object)) }

func (d *Decoder) readValue(basicType byte) debuginfo.Value {
	kind := kindOfType[basicType]
	if !kind.Valid() {
		d.in.reject("basicType", "the type of a value", basicType)
	}
	slot := window{basicType, d.in.read(recTag)[0]}
	if t := d.grammar.tag[slot[1]]; int(t) < len(valueTags) {
		copy(slot[2:], d.in.read(valueTags[t].payload)[:8])
	}
	var value [1]debuginfo.Value
	if done, _, _ := d.grammar.unpackSlots(value[:], slot[:]); done == 0 {
		d.in.reject("tag", "the tag of a value of kind "+kind.String(), slot[1])
	}
	return value[0]
}

// unpackSlots fills values from plain slots, until one is malformed or less than
// a window is left. It returns how many it read, their size and their kinds.
func (g *grammar) unpackSlots(values []debuginfo.Value, plain []byte) (done, size int, kinds kindSet) {
	for ; done < len(values) && size+windowSize <= len(plain); done++ {
		w := (*window)(plain[size : size+windowSize])
		kind, rule, payload := kindOfType[w[0]], &g.values[w[1]], w.u8(2)
		bit := kindSet(1) << (kind % 16)
		if rule.kinds&bit == 0 {
			break
		}
		v := &values[done]
		v.Kind, v.Form, v.Shape = kind, rule.form, rule.shape
		v.AddFrameSize, v.Bits = payload&rule.frameSize != 0, rule.bits(payload)
		kinds |= bit
		size += 2 + int(rule.size)
	}
	return done, size, kinds
}

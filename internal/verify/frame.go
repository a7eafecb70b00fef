package verify

import (
	"fmt"
	"math"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
)

const (
	// recordSize is the room that a frame needs for a return address and a saved
	// frame pointer, or for a back chain and a pc.
	recordSize = 16
	// vectorSize is the most bytes of a register that the runtime saves.
	vectorSize = 64
	// maxRegisters is above the number of any general or floating-point register.
	maxRegisters = 128
)

// frameState is what the checks of debug info know of the frame.
type frameState struct {
	walkable bool
	// stackEnd is where the frame and its incoming arguments end.
	stackEnd int64
	ranges   [numValueClasses]valueRange
	// marked has the number of the last oop map with a root at each 4-byte unit of the
	// stack and of the registers. Numbers run on from unit to unit.
	marked []uint64
	oopMap uint64
}

// markedStack is the number of stack units that an oop map can name.
const markedStack = 1 << 16 / 4

func (v *Verifier) checkFrame() {
	size, extension := int64(v.code.FrameSize), int64(v.unit.Conventions.Extension)
	if size < 0 || size > MaxFrameSize || size%8 != 0 {
		v.refuse(onlyHere, "the frame size is %d, want a multiple of 8 in 0..%d", size, MaxFrameSize)
	}
	v.walkable = size%16 == 0 && size >= v.leastFrame()
	v.stackEnd = size + extension
	if !v.hasSignature() {
		v.stackEnd = math.MaxInt32
	} else if n := v.convention.StackBytes(v.unit.Signature); n > 0 {
		v.stackEnd += int64(v.convention.StackArgsAt + n)
	}
	if slot := v.code.RescueSlot; slot != nil {
		offset := int64(slot.Offset)
		if slot.AddFrameSize {
			offset += size
		}
		if offset < 0 || offset+8 > v.stackEnd {
			v.refuse(offset < 0, "the rescue slot at sp%+d is outside the frame of %d bytes", offset, size)
		}
	}
	v.setRanges()
}

func (v *Verifier) leastFrame() int64 {
	if v.unit.Conventions.Extension > 0 {
		return recordSize + 16 // for the size word
	}
	return recordSize
}

// needFrame refuses, once, a frame that the runtime could not walk.
func (v *Verifier) needFrame(site string) {
	if !v.walkable {
		v.walkable = true
		v.refuse(onlyHere, "a frame with a %s must have a multiple of 16 bytes, and at least %d; it has %d", site, v.leastFrame(), v.code.FrameSize)
	}
}

// checkOops checks an oop map. No register but the frame pointer outlives a Java call.
func (v *Verifier) checkOops(oops []debuginfo.Oop, atJavaCall bool) {
	if v.marked == nil {
		v.marked = make([]uint64, markedStack+maxRegisters*vectorSize/4)
	}
	v.oopMap++
	anyDerived := false
	for i := range oops {
		oop := &oops[i]
		if (oop.Size-4)&^4 != 0 || oop.Derived && oop.Size != 8 {
			v.refuse(hotSpotToo, "the oop at %s has size %d; want 8, or 4 if it is not derived", v.describe(oop.At), oop.Size)
			continue
		}
		if unit, ok := v.oopUnit(oop.At, int32(oop.Size), atJavaCall); ok && !oop.Derived {
			v.mark(unit, oop)
		}
		anyDerived = anyDerived || oop.Derived
	}
	if anyDerived {
		v.checkDerived(oops, atJavaCall)
	}
}

func (v *Verifier) mark(unit int, oop *debuginfo.Oop) {
	first, last := &v.marked[unit], &v.marked[unit+int(oop.Size)/8]
	if *first == v.oopMap || *last == v.oopMap {
		v.refuse(onlyHere, "the oop map has %s twice", v.describe(oop.At))
	}
	*first, *last = v.oopMap, v.oopMap
}

// checkDerived needs the roots to be marked, and the derived oops not yet.
func (v *Verifier) checkDerived(oops []debuginfo.Oop, atJavaCall bool) {
	for i := range oops {
		if oop := &oops[i]; oop.Derived {
			if unit, ok := v.oopUnit(oop.Base, 8, atJavaCall); ok && v.marked[unit] != v.oopMap {
				v.refuse(onlyHere, "the base %s of the derived oop at %s has no entry of its own", v.describe(oop.Base), v.describe(oop.At))
			}
		}
	}
	reported := len(v.findings)
	for i := range oops {
		if oop := &oops[i]; oop.Derived && oop.Size == 8 {
			unit, ok := v.oopUnit(oop.At, 8, atJavaCall)
			if v.findings = v.findings[:reported]; ok { // checkOops has refused a bad place
				v.mark(unit, oop)
				reported = len(v.findings)
			}
		}
	}
}

// oopUnit checks a location, and returns its index in v.marked.
func (v *Verifier) oopUnit(l debuginfo.Location, size int32, atJavaCall bool) (unit int, ok bool) {
	target, end := v.port.Target, l.Offset+size
	switch {
	case l.Offset%4 != 0:
		v.refuse(hotSpotToo, "the oop at %s is not 4-byte aligned", v.describe(l))
	case l.OnStack() && int64(end) > v.stackEnd:
		v.refuse(onlyHere, "the oop at %s is outside the frame and its arguments, which end at sp+%d", v.describe(l), v.stackEnd)
	case l.OnStack() && v.overlapsLinkage(l.Offset, end):
		v.refuse(onlyHere, "the oop at %s is where the frame keeps a return address or back chain", v.describe(l))
	case l.OnStack():
		return int(l.Offset / 4), true
	case !target.IsGeneral(l.Register) && !target.IsFloat(l.Register):
		v.refuse(hotSpotToo, "the oop at %s is in no general or floating-point register", v.describe(l))
	case end > vectorSize || end > 8 && target.IsGeneral(l.Register):
		v.refuse(hotSpotToo, "the oop at %s is beyond the end of its register", v.describe(l))
	case l.Register == v.convention.SP || l.Register == v.convention.Thread:
		v.refuse(onlyHere, "the oop at %s is in a reserved register", v.describe(l))
	case atJavaCall && l.Register != v.convention.FP:
		v.refuse(onlyHere, "the oop at %s is in a register that the call does not preserve", v.describe(l))
	default:
		return markedStack + int(l.Register)*vectorSize/4 + int(l.Offset/4), true
	}
	return 0, false
}

func (v *Verifier) overlapsLinkage(start, end int32) bool {
	if v.port.BackChain {
		return start < recordSize
	}
	return start < v.code.FrameSize && end > v.code.FrameSize-8
}

func (v *Verifier) checkCalleeSave(saved []debuginfo.SavedRegister) {
	for _, s := range saved {
		if target := v.port.Target; !target.IsGeneral(s.Register) && !target.IsFloat(s.Register) {
			v.refuse(hotSpotToo, "the saved register %s is no general or floating-point register", target.RegisterName(s.Register))
		} else if 8*s.Slot+8 > v.code.FrameSize {
			v.refuse(onlyHere, "%s is saved at sp+%d, outside the frame of %d bytes", target.RegisterName(s.Register), 8*s.Slot, v.code.FrameSize)
		}
	}
}

// describe returns text such as "sp+16", "rbx" or "xmm0+8".
func (v *Verifier) describe(l debuginfo.Location) string {
	switch name := v.port.Target.RegisterName(l.Register); {
	case l.Register == abi.NoRegister:
		return fmt.Sprintf("sp+%d", l.Offset)
	case l.Offset != 0:
		return fmt.Sprintf("%s+%d", name, l.Offset)
	default:
		return name
	}
}

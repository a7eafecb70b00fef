package verify

import (
	"fmt"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
)

const (
	// vectorSize is the most bytes of a register that the runtime saves.
	vectorSize = 64
	// numHomes covers the stack and every general or floating-point register.
	numHomes = 128
	// stackUnits is the number of 4-byte units of stack that an oop map can reach.
	stackUnits = 1<<16/4 + 1
)

// A home is the stack or a register, as a place for oops.
type home struct {
	size      uint32 // in bytes; 0 if it can hold none
	firstUnit uint32 // in oopState.taken
}

// homes is indexed by register plus 1, which puts the stack at 0.
type homes [numHomes]home

type oopState struct {
	homesOf abi.Target
	// No register but the frame pointer outlives a Java call.
	anyHomes, javaCallHomes homes
	// linkage is where the frame keeps a return address or back chain, in units.
	linkage [2]int
	// taken has, for each unit of each home, the number of the last oop map to use it.
	taken  []uint64
	oopMap uint64
}

func (v *Verifier) setHomes() {
	if target := v.port.Target; v.homesOf != target {
		v.homesOf, v.anyHomes, v.javaCallHomes = target, homes{}, homes{}
		v.taken = resize(v.taken, stackUnits+numHomes*vectorSize/4)
		for r := range abi.Register(numHomes - 1) {
			h := home{firstUnit: stackUnits + uint32(r)*vectorSize/4}
			if target.IsFloat(r) {
				h.size = vectorSize
			} else if target.IsGeneral(r) && !v.reserved(r) {
				h.size = 8
			}
			if v.anyHomes[r+1] = h; r == v.convention.FP {
				v.javaCallHomes[r+1] = h
			}
		}
	}
	stack := home{size: uint32(min(max(v.stackEnd, 0), 4*stackUnits))}
	v.anyHomes[0], v.javaCallHomes[0] = stack, stack
	v.linkage = [2]int{0, recordSize / 4}
	if end := int(v.code.FrameSize) / 4; !v.port.BackChain {
		v.linkage = [2]int{min(max(end-2, 0), stackUnits), min(max(end, 0), stackUnits)}
	}
}

func (v *Verifier) reserved(r abi.Register) bool {
	return r == v.convention.SP || r == v.convention.Thread
}

// units returns the first and last unit of an oop, if it is aligned and in a home.
func (h *homes) units(l debuginfo.Location, size uint16) (first, last uint32, ok bool) {
	home, offset := &h[min(l.Register+1, numHomes-1)], uint32(l.Offset)
	first = home.firstUnit + offset/4
	return first, first + uint32(size)/8, offset%4|uint32(size-4)&^4 == 0 && offset+uint32(size) <= home.size
}

func (v *Verifier) checkOops(oops []debuginfo.Oop, atJavaCall bool) {
	homes := &v.anyHomes
	if atJavaCall {
		homes = &v.javaCallHomes
	}
	v.oopMap++
	for unit := v.linkage[0]; unit < v.linkage[1]; unit++ {
		v.taken[unit] = v.oopMap
	}
	anyDerived := false
	for rest := oops; ; rest = rest[1:] {
		if rest = rest[v.take(rest, homes, false):]; len(rest) == 0 {
			break
		}
		if rest[0].Derived {
			anyDerived = true
		} else {
			v.refuseOop(rest[0].At, rest[0].Size, homes)
		}
	}
	if anyDerived {
		v.checkDerived(oops, homes)
	}
}

// take marks the oops' units as taken. It stops at, and returns the index of, the
// first oop that has no free place, or is not derived as asked.
func (s *oopState) take(oops []debuginfo.Oop, homes *homes, derived bool) int {
	taken, oopMap := s.taken, s.oopMap
	for i := range oops {
		oop := &oops[i]
		first, last, ok := homes.units(oop.At, oop.Size)
		if !ok || oop.Derived != derived || taken[first] == oopMap || taken[last] == oopMap {
			return i
		}
		taken[first], taken[last] = oopMap, oopMap
	}
	return len(oops)
}

func (v *Verifier) checkDerived(oops []debuginfo.Oop, homes *homes) {
	roots := make(map[debuginfo.Location]bool)
	for _, oop := range oops {
		if !oop.Derived && oop.Size == 8 {
			roots[oop.At] = true
		}
	}
	for i, oop := range oops {
		switch {
		case !oop.Derived:
		case oop.Size != 8:
			v.refuse(hotSpotToo, "the derived oop at %s has size %d, want 8", v.describe(oop.At), oop.Size)
		case v.take(oops[i:i+1], homes, true) == 0:
			v.refuseOop(oop.At, oop.Size, homes)
		case !roots[oop.Base]:
			v.refuse(onlyHere, "the base %s of the derived oop at %s has no 8-byte entry of its own", v.describe(oop.Base), v.describe(oop.At))
		}
	}
}

// refuseOop says why an oop could not take its place.
func (v *Verifier) refuseOop(l debuginfo.Location, size uint16, homes *homes) {
	first, last, inHome := homes.units(l, size)
	_, _, inSomeHome := v.anyHomes.units(l, size)
	by, why := onlyHere, ""
	switch {
	case size != 4 && size != 8:
		by, why = hotSpotToo, fmt.Sprintf("has size %d, want 4 or 8", size)
	case l.Offset%4 != 0:
		by, why = hotSpotToo, "is not 4-byte aligned"
	case inHome && int(last) >= v.linkage[0] && int(first) < v.linkage[1]:
		why = "is where the frame keeps a return address or back chain"
	case inHome:
		why = "overlaps another in the same map"
	case inSomeHome:
		why = "is in a register that the call does not preserve"
	case l.OnStack():
		why = fmt.Sprintf("is outside the frame and its arguments, which end at sp+%d", v.stackEnd)
	case v.reserved(l.Register):
		why = "is in a reserved register"
	default:
		by, why = hotSpotToo, "is not within a general or floating-point register"
	}
	v.refuse(by, "the oop at %s %s", v.describe(l), why)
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

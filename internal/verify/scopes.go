package verify

import (
	"fmt"
	"math"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
)

// A valueClass is a set of values whose Bits must lie in the same range. Checking
// by table spares a branch on each value's form, which no predictor could learn.
type valueClass uint8

const (
	refused valueClass = iota
	anyBits
	typedDead // allowed only among an object's fields
	inGeneral
	inFloat
	inEither // its range has the floating-point registers
	onStack4
	onStack8
	virtualID
	poolID
	numValueClasses = 16
)

// A valueRange has count numbers from first on, without those that have a bit of misaligned.
type valueRange struct {
	first, count, misaligned uint64
}

// classOf gives HotSpot's rules for where a value of each kind may be.
func classOf(kind abi.Kind, form debuginfo.Form, shape debuginfo.Shape) valueClass {
	switch {
	case form == debuginfo.Dead && kind != abi.Void:
		return typedDead
	case form == debuginfo.Dead, form == debuginfo.Raw, form == debuginfo.Null, form == debuginfo.Handle:
		return anyBits
	case kind == abi.Void, form == debuginfo.Constant && kind != kind.Widened():
		return refused
	case form == debuginfo.Constant:
		return anyBits
	case form == debuginfo.Virtual:
		return virtualID
	case form == debuginfo.Pooled:
		return poolID
	case form == debuginfo.OnStack && (kind.Size() == 4 || shape == debuginfo.Narrow):
		return onStack4
	case form == debuginfo.OnStack:
		return onStack8
	case kind == abi.Double, shape == debuginfo.Vector:
		return inFloat
	case kind == abi.Float:
		return inEither
	}
	return inGeneral
}

// valueClasses is classOf, by shape, form and kind.
var valueClasses = func() (classes [4][16][16]valueClass) {
	for shape := range debuginfo.Vector + 1 {
		for form := range debuginfo.Handle + 1 {
			for kind := range abi.Object + 1 {
				classes[shape][form][kind] = classOf(kind, form, shape)
			}
		}
	}
	return classes
}()

// registerRanges has each target's general and floating-point registers.
var registerRanges = func() (all [abi.Portable + 1]struct{ general, float valueRange }) {
	for target := abi.AMD64; target.Valid(); target++ {
		ranges := &all[target]
		for ranges.float.first = uint64(target.Float(0)); target.IsFloat(target.Float(int(ranges.float.count))); {
			ranges.float.count++
		}
		for target.IsGeneral(abi.Register(ranges.general.count)) {
			ranges.general.count++
		}
	}
	return all
}()

func (v *Verifier) setRanges() {
	r, registers := &v.ranges, &registerRanges[v.port.Target]
	r[inGeneral], r[inFloat], r[inEither] = registers.general, registers.float, registers.float
	r[onStack4] = valueRange{0, uint64(max(v.stackEnd-3, 0)), 3}
	r[onStack8] = valueRange{0, uint64(max(v.stackEnd-7, 0)), 3}
	r[poolID].count = uint64(v.plan.pooled)
	r[anyBits].count = math.MaxUint64
}

// checkInfo checks all but the addresses in info, which the Builder looks up.
func (v *Verifier) checkInfo(info *debuginfo.Info, atJavaCall bool) (holdsLocks bool) {
	if info.MaxRegisterSize > vectorSize {
		v.refuse(hotSpotToo, "registers of %d bytes are live; the runtime saves %d", info.MaxRegisterSize, vectorSize)
	}
	v.checkOops(info.Oops, atJavaCall)
	v.checkCalleeSave(info.CalleeSave)
	v.ranges[virtualID].count = uint64(len(info.Objects))
	v.ranges[typedDead].count = 1
	for i := range info.Objects {
		v.checkValues(info.Objects[i].Values, "virtual object", i, "field")
	}
	v.ranges[typedDead].count = 0
	for i := range info.Frames {
		f := &info.Frames[i]
		v.checkBCI(f, i)
		v.checkValues(f.Locals, "scope", i, "local")
		if len(f.Stack) > 0 {
			v.checkValues(f.Stack, "scope", i, "stack slot")
		}
		if f.Rethrow && (len(f.Stack) != 1 || f.Stack[0].Kind != abi.Object) {
			v.refuse(onlyHere, "scope %d rethrows, so its stack must hold just the exception", i)
		}
		for j := range f.Locks {
			v.checkLock(&f.Locks[j], i, j)
			holdsLocks = holdsLocks || f.Locks[j].Held()
		}
	}
	return holdsLocks
}

func (v *Verifier) checkPositions(info *debuginfo.Info) {
	for i := range info.Frames {
		v.checkBCI(&info.Frames[i], i)
	}
	if len(info.Frames) > 0 {
		v.builder.Add(v.pc, debuginfo.AtPosition, info, debuginfo.NoHandler)
	}
}

func (v *Verifier) checkBCI(f *debuginfo.Frame, scope int) {
	if f.BCI < debuginfo.InvalidBCI {
		v.refuse(hotSpotToo, "scope %d has bci %d", scope, f.BCI)
	}
}

func (v *Verifier) checkLock(lock *debuginfo.Lock, scope, i int) {
	if lock.Owner.Form == debuginfo.Virtual && !lock.Eliminated {
		v.refuse(onlyHere, "scope %d, lock %d: a lock on a virtual object must be eliminated", scope, i)
	}
	if v.firstOdd([]debuginfo.Value{lock.Owner}) == 0 && !v.excused(lock.Owner) {
		v.refuseValue(lock.Owner, fmt.Sprintf("scope %d, lock %d", scope, i))
	}
	// The runtime does not use the slot, so there need be none.
	if slot := lock.Slot; slot.Form != debuginfo.Dead && (slot.Form != debuginfo.OnStack || v.firstOdd([]debuginfo.Value{slot}) == 0) {
		v.refuse(onlyHere, "scope %d, lock %d: its slot %q is no word of the frame", scope, i, slot)
	}
}

func (v *Verifier) checkValues(values []debuginfo.Value, owner string, n int, item string) {
	for i := v.firstOdd(values); i < len(values) && !v.full(); i += 1 + v.firstOdd(values[i+1:]) {
		if value := values[i]; !v.excused(value) {
			v.refuseValue(value, fmt.Sprintf("%s %d, %s %d", owner, n, item, i))
		}
	}
}

// firstOdd returns the index of the first value outside its class's range, or their number.
func (v *Verifier) firstOdd(values []debuginfo.Value) int {
	frameSize := int64(v.code.FrameSize)
	for i := range values {
		value := &values[i]
		r := &v.ranges[valueClasses[value.Shape%4][value.Form%16][value.Kind%16]%numValueClasses]
		var base int64
		if value.AddFrameSize {
			base = 1
		}
		if n := uint64(value.Bits + base*frameSize); n-r.first >= r.count || n&r.misaligned != 0 {
			return i
		}
	}
	return len(values)
}

// excused reports whether a value outside its class's range is no fault after all.
func (v *Verifier) excused(value debuginfo.Value) bool {
	switch classOf(value.Kind, value.Form, value.Shape) {
	case anyBits:
		return true // the one number that a count cannot cover
	case inEither:
		return v.port.Target.IsGeneral(registerOf(value))
	case poolID:
		v.skippedSymbols = v.skippedSymbols || !v.hasSymbols
		return !v.hasSymbols
	}
	return false
}

func registerOf(value debuginfo.Value) abi.Register {
	return abi.Register(min(value.Bits, int64(abi.NoRegister)))
}

func (v *Verifier) refuseValue(value debuginfo.Value, place string) {
	switch classOf(value.Kind, value.Form, value.Shape) {
	case poolID:
		v.refuse(hotSpotToo, "%s: object id %d is outside the pool of %d", place, value.Bits, v.plan.pooled)
	case virtualID:
		v.refuse(hotSpotToo, "%s: there is no virtual object %d", place, value.Bits)
	case onStack4, onStack8:
		v.refuse(onlyHere, "%s: %q is misaligned, or outside the frame and its arguments, which end at sp+%d", place, value, v.stackEnd)
	case inGeneral, inFloat, inEither:
		v.refuse(hotSpotToo, "%s: a value of kind %v cannot be in %s", place, value.Kind, v.port.Target.RegisterName(registerOf(value)))
	default:
		v.refuse(hotSpotToo, "%s: no scope can have the value %q", place, value)
	}
}

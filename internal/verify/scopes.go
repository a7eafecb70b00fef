package verify

import (
	"fmt"
	"math"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/valuekey"
)

// A valueClass is a set of values whose Bits must lie in the same range.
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
	fromEnd4 // on the stack too, but counted from the frame's end
	fromEnd8
	virtualID
	poolID
	numValueClasses = 16
)

// A valueRange has first+n for each n below count that has no bit of misaligned.
type valueRange struct {
	first, count, misaligned uint64
}

func (r *valueRange) has(bits int64) bool {
	n := uint64(bits) - r.first
	return n < r.count && n&r.misaligned == 0
}

// A keyClass remembers the class of the values with some key.
type keyClass struct {
	key   valuekey.Key
	class valueClass
}

// classOf gives HotSpot's rules for where a value of each kind may be.
func classOf(value debuginfo.Value) valueClass {
	kind, form, shape := value.Kind, value.Form, value.Shape
	small := kind.Size() == 4 || shape == debuginfo.Narrow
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
	case value.AddFrameSize && small:
		return fromEnd4
	case value.AddFrameSize:
		return fromEnd8
	case form == debuginfo.OnStack && small:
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
	r[fromEnd4], r[fromEnd8] = r[onStack4], r[onStack8]
	r[fromEnd4].first, r[fromEnd8].first = -uint64(v.code.FrameSize), -uint64(v.code.FrameSize)
	r[poolID].count = uint64(v.plan.pooled)
	r[anyBits] = valueRange{first: 1 << 63, count: math.MaxUint64} // all but the greatest long
}

// checkScopes checks all but the addresses in them, which the Builder looks up.
func (v *Verifier) checkScopes(info *debuginfo.Info) {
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
		}
	}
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
	if !v.allows(lock.Owner) {
		v.refuseValue(lock.Owner, fmt.Sprintf("scope %d, lock %d", scope, i))
	}
	// The runtime does not use the slot, so there need be none.
	if slot := lock.Slot; slot.Form != debuginfo.Dead && (slot.Form != debuginfo.OnStack || !v.allows(slot)) {
		v.refuse(onlyHere, "scope %d, lock %d: its slot %q is no word of the frame", scope, i, slot)
	}
}

func (v *Verifier) checkValues(values []debuginfo.Value, owner string, n int, item string) {
	for _, value := range valuekey.View(values) {
		if known := &v.classes[value.Key.Index()]; known.key != value.Key || !v.ranges[known.class%numValueClasses].has(value.Bits) {
			v.checkEachValue(values, owner, n, item)
			return
		}
	}
}

// checkEachValue is checkValues for a list with a value that is odd, or the first of its key.
func (v *Verifier) checkEachValue(values []debuginfo.Value, owner string, n int, item string) {
	for i, value := range values {
		key := valuekey.Of(value)
		v.classes[key.Index()] = keyClass{key, classOf(value)}
		if !v.allows(value) && !v.full() {
			v.refuseValue(value, fmt.Sprintf("%s %d, %s %d", owner, n, item, i))
		}
	}
}

func (v *Verifier) allows(value debuginfo.Value) bool {
	class := classOf(value)
	if v.ranges[class].has(value.Bits) {
		return true
	}
	switch class {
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
	switch classOf(value) {
	case poolID:
		v.refuse(hotSpotToo, "%s: object id %d is outside the pool of %d", place, value.Bits, v.plan.pooled)
	case virtualID:
		v.refuse(hotSpotToo, "%s: there is no virtual object %d", place, value.Bits)
	case onStack4, onStack8, fromEnd4, fromEnd8:
		v.refuse(onlyHere, "%s: %q is misaligned, or outside the frame and its arguments, which end at sp+%d", place, value, v.stackEnd)
	case inGeneral, inFloat, inEither:
		v.refuse(hotSpotToo, "%s: a value of kind %v cannot be in %s", place, value.Kind, v.port.Target.RegisterName(registerOf(value)))
	default:
		v.refuse(hotSpotToo, "%s: no scope can have the value %q", place, value)
	}
}

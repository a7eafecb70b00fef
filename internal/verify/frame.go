package verify

import "math"

// recordSize is the room that a frame needs for a return address and a saved
// frame pointer, or for a back chain and a pc.
const recordSize = 16

// frameState is what the checks of debug info know of the frame.
type frameState struct {
	walkable bool
	// stackEnd is where the frame and its incoming arguments end.
	stackEnd int64
	ranges   [numValueClasses]valueRange
	classes  [256]keyClass // by the key's index
}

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
	v.setHomes()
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

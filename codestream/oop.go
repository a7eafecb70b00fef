package codestream

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
)

// oopSize is that of recOop: an oop but for its base.
const oopSize = 7

// simple reports whether oop is valid, and packOop alone writes it in every
// dialect. Nearly all are, and runs of them are converted in loops without calls.
func simple(oop *debuginfo.Oop) bool {
	return !oop.Derived && oop.Size%4 == 0 && uint32(oop.At.Offset) <= MaxCount && unaffected(oop.At.Register)
}

func packOop(w *window, oop *debuginfo.Oop) {
	w[0] = 0 // not derived
	w.setU2(1, oop.Size)
	w.setU2(3, uint16(oop.At.Register))
	w.setU2(5, uint16(oop.At.Offset))
}

func unpackOop(oop *debuginfo.Oop, word uint64) {
	oop.Derived, oop.Size, oop.Base = byte(word) != 0, uint16(word>>8), debuginfo.Location{}
	oop.At.Register, oop.At.Offset = abi.Register(word>>24), int32(uint16(word>>40))
}

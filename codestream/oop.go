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

func packOop(oop *debuginfo.Oop) uint64 {
	return uint64(oop.Size)<<8 | uint64(oop.At.Register)<<24 | uint64(oop.At.Offset)<<40
}

func unpackOop(oop *debuginfo.Oop, word uint64) {
	oop.Derived, oop.Size, oop.Base = byte(word) != 0, uint16(word>>8), debuginfo.Location{}
	oop.At.Register, oop.At.Offset = abi.Register(word>>24), int32(uint16(word>>40))
}

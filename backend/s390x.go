package backend

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
)

// s390x's scratch register is r1.
type s390x struct{ *Builder }

// The last bytes of instructions in the RXY format.
const (
	s390xLG  = 0x04
	s390xCLG = 0x21
	s390xSTG = 0x24
	s390xCLY = 0x55
	s390xLAY = 0x71
)

func (x s390x) rxy(op byte, r, base abi.Register, offset int) {
	x.emit(0xE3, byte(r)<<4, byte(base)<<4|byte(offset>>8)&15, byte(offset), byte(offset>>12), op)
}

// ril appends an instruction of the C0 group, with an immediate of 0.
func (x s390x) ril(op byte, r abi.Register) { x.emit(0xC0, byte(r)<<4|op, 0, 0, 0, 0) }

func (x s390x) probe(extra int) { x.rxy(s390xSTG, 0, 15, -abi.StackShadow-extra) }

func (x s390x) enter() {
	x.rxy(s390xSTG, 14, 15, 8)
	x.rxy(s390xSTG, 15, 15, -x.frameSize)
	x.rxy(s390xLAY, 15, 15, -x.frameSize)
}

func (x s390x) leave() {
	x.rxy(s390xLAY, 15, 15, x.frameSize)
	x.rxy(s390xLG, 14, 15, 8)
}

func (x s390x) returnUnlessArmed() {
	x.rxy(s390xCLG, 15, x.convention.Thread, x.function.Thread.PollingWord)
	x.emit(0x07, 0xCE)       // BCR: to r14 if low or equal
	x.dataAddress(x.scratch) // unpatched, its own pc
}

func (x s390x) poll(site func()) {
	x.rxy(s390xLG, 1, x.convention.Thread, x.function.Thread.PollingPage)
	site()
	x.rxy(s390xLG, 0, 1, 0)
}

func (x s390x) barrier() {
	x.reserveGuard()
	x.mark(codestream.MarkEntryBarrierPatch)
	x.patch(codestream.Ref{Kind: codestream.RefData})
	x.emit(0xC4, 0x1D, 0, 0, 0, 0) // LRL r1, guard
	x.rxy(s390xCLY, 1, x.convention.Thread, x.function.Thread.BarrierGuard)
	x.emit(0xA7, 0x84, 0, byte(4+x.port.CallLength)/2) // BRC: over if equal
}

func (x s390x) callRegister(r abi.Register) { x.emit(0x0D, 0xE0|byte(r)) } // BASR

func (x s390x) word(dst abi.Register) {
	x.ril(0xE, dst) // LLIHF
	x.ril(0x9, dst) // IILF
}

func (x s390x) narrow(dst abi.Register)      { x.ril(0xF, dst) } // LLILF
func (x s390x) dataAddress(dst abi.Register) { x.ril(0x0, dst) } // LARL

func (x s390x) relocation(dst abi.Register) int {
	x.word(dst)
	return x.pc() - 12
}

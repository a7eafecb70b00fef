package s390x

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
)

// assembler implements arch.Assembler.
type assembler struct {
	code    []byte
	address uint64
}

func (a *assembler) Bytes() []byte { return a.code }
func (a *assembler) PC() uint64    { return a.address + uint64(len(a.code)) }

func (a *assembler) emit16(v uint16) { a.code = binary.BigEndian.AppendUint16(a.code, v) }
func (a *assembler) emit32(v uint32) { a.code = binary.BigEndian.AppendUint32(a.code, v) }

func (a *assembler) immediate(op ril, r abi.Register, value uint32) {
	a.emit16(op.with(r))
	a.emit32(value)
}

func (a *assembler) relative(op ril, r abi.Register, target uint64) {
	distance, _ := halfwords(a.PC(), target) // Port.MaxCodeCache sees to the reach
	a.immediate(op, r, distance)
}

// storage emits an instruction on the registers first to last, or first alone if
// last is 0, and on the memory at base+offset. The offset has 20 bits.
func (a *assembler) storage(op long, first, last, base abi.Register, offset int) {
	a.code = append(a.code, byte(op>>8), byte(first<<4|last),
		byte(base<<4)|byte(offset>>8&15), byte(offset), byte(offset>>12), byte(op))
}

func (a *assembler) pad(bytes int) {
	for range bytes / 2 {
		a.emit16(opBCR.with(0, 0))
	}
}

func (a *assembler) Align(n int) { a.pad(int(-a.PC()) & (n - 1)) }

// access emits the instruction that suits r's kind.
func (a *assembler) access(general, floating long, r, base abi.Register, offset int) {
	if abi.S390X.IsFloat(r) {
		a.storage(floating, r-abi.S390X.Float(0), 0, base, offset)
	} else {
		a.storage(general, r, 0, base, offset)
	}
}

func (a *assembler) Load(dst, base abi.Register, offset int) {
	a.access(opLG, opLDY, dst, base, offset)
}

func (a *assembler) Store(src, base abi.Register, offset int) {
	a.access(opSTG, opSTDY, src, base, offset)
}

func (a *assembler) Load32(dst, base abi.Register, offset int) {
	a.storage(opLLGF, dst, 0, base, offset)
}

// StoreConst goes through r0, which cannot be the base.
func (a *assembler) StoreConst(value uint32, base abi.Register, offset int) {
	a.immediate(opLLILF, 0, value)
	a.storage(opSTY, 0, 0, base, offset)
}

func (a *assembler) Const(dst abi.Register, value uint64) {
	switch low := uint32(value); value {
	case uint64(int32(low)):
		a.immediate(opLGFI, dst, low)
	case uint64(low):
		a.immediate(opLLILF, dst, low)
	default:
		a.immediate(opLLIHF, dst, uint32(value>>32))
		a.immediate(opIILF, dst, low)
	}
}

func (a *assembler) AddSP(n int) { a.storage(opLAY, spRegister, 0, spRegister, n) }

func (a *assembler) Jump(target uint64) { a.relative(opBRCL, always, target) }
func (a *assembler) Call(target uint64) { a.relative(opBRASL, linkRegister, target) }

func (a *assembler) JumpFar(target uint64) {
	a.Const(scratchRegister, target)
	a.emit16(opBCR.with(always, scratchRegister))
}

func (a *assembler) JumpVia(base abi.Register, offset int) {
	a.Load(scratchRegister, base, offset)
	a.emit16(opBCR.with(always, scratchRegister))
}

func (a *assembler) CallVia(base abi.Register, offset int) {
	a.Load(scratchRegister, base, offset)
	a.emit16(opBASR.with(linkRegister, scratchRegister))
}

func (a *assembler) link(mask abi.Register, target uint64) {
	a.pad(int(a.PC()+rilBytes) & 3)
	a.relative(opBRCL, mask, target)
}

func (a *assembler) Link(target uint64) { a.link(always, target) }

func (a *assembler) LinkIfEqual(x, y abi.Register, target uint64) {
	a.emit32(0xB9200000 | uint32(x<<4|y)) // cgr
	a.link(ifEqual, target)
}

func (a *assembler) Return()             { a.emit16(opBCR.with(always, linkRegister)) }
func (a *assembler) Suspend()            { a.Store(linkRegister, spRegister, pcOffset) }
func (a *assembler) Unsuspend()          { a.Load(linkRegister, spRegister, pcOffset) }
func (a *assembler) SetReturn(pc uint64) { a.relative(opLARL, linkRegister, pc) }

func (a *assembler) SaveRegisters() {
	a.moveGeneral(opSTMG)
	a.moveVectors(opVST)
}

func (a *assembler) RestoreRegisters() {
	a.moveVectors(opVL)
	a.moveGeneral(opLMG)
}

// moveGeneral skips g: a frame may be resumed by another goroutine than the one that saved it.
func (a *assembler) moveGeneral(op long) {
	a.storage(op, 0, threadRegister-1, threadRegister, Port.RegisterField(0))
	a.storage(op, threadRegister+1, gRegister-1, threadRegister, Port.RegisterField(threadRegister+1))
	a.storage(op, linkRegister, linkRegister, threadRegister, Port.RegisterField(linkRegister))
}

// moveVectors moves v0 to v31, of which the first 16 start with the floating-point
// registers. Their offsets have only 12 bits, so they need a base of their own.
func (a *assembler) moveVectors(op long) {
	first := Port.RegisterField(abi.S390X.Float(0))
	stride := Port.RegisterField(abi.S390X.Float(1)) - first
	a.storage(opLAY, scratchRegister, 0, threadRegister, first)
	for n := range 32 {
		highBit := n >> 4 << 15 // of the register's number, where a long offset has its bit 15
		a.storage(op, abi.Register(n&15), 0, scratchRegister, highBit|n*stride)
	}
}

func (a *assembler) CallGo() {
	a.restoreGo()
	a.JumpVia(threadRegister, arch.CallbackField)
}

func (a *assembler) ReturnToGo() {
	a.restoreGo()
	a.Return()
}

func (a *assembler) restoreGo() {
	a.Load(spRegister, threadRegister, arch.GoSPField)
	a.Load(linkRegister, threadRegister, arch.GoLRField)
}

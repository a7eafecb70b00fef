package arm64

import (
	"encoding/binary"
	"fmt"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
)

const (
	scratchRegister abi.Register = 8
	// wayRegister tells package sys whether to call Go (1) or return to it (0).
	wayRegister    abi.Register = 9
	threadRegister abi.Register = 28
	fpRegister     abi.Register = 29
	linkRegister   abi.Register = 30
	spRegister     abi.Register = 33
)

// Stores with an unsigned, scaled offset, and the bits that make other instructions of them.
const (
	storeW inst = 0xB9000000
	storeX inst = 0xF9000000
	storeD inst = 0xFD000000
	storeQ inst = 0x3D800000

	loadBit   inst = 1 << 22
	scaledBit inst = 1 << 24
)

// assembler implements arch.Assembler.
type assembler struct {
	code    []byte
	address uint64
}

func (a *assembler) Bytes() []byte { return a.code }
func (a *assembler) PC() uint64    { return a.address + uint64(len(a.code)) }

func (a *assembler) emit(i inst) { a.code = binary.LittleEndian.AppendUint32(a.code, uint32(i)) }

func (a *assembler) Align(n int) {
	for range int(-a.PC()) & (n - 1) / 4 {
		a.emit(0xD503201F) // nop
	}
}

// access emits a load or store of r at [base+offset].
func (a *assembler) access(op inst, r, base abi.Register, offset int) {
	op = op.withRegister(rd, r).withRegister(rn, base)
	switch n, size := uint64(offset), op.accessBytes(); {
	case n%size == 0 && n/size < 1<<imm12.width:
		a.emit(op.with(imm12, n/size))
	case fitsSigned(n, imm9.width):
		a.emit(op.with(imm9, n) &^ scaledBit)
	default:
		panic(fmt.Sprintf("arm64: no access of %d bytes has the offset %d", size, offset))
	}
}

func storeOf(r abi.Register) inst {
	if abi.ARM64.IsFloat(r) {
		return storeD
	}
	return storeX
}

// move copies a register to or from sp.
func (a *assembler) move(dst, src abi.Register) {
	a.emit(opADD.withRegister(rd, dst).withRegister(rn, src))
}

func (a *assembler) Load(dst, base abi.Register, offset int) {
	if dst == spRegister {
		a.Load(scratchRegister, base, offset)
		a.move(dst, scratchRegister)
		return
	}
	a.access(storeOf(dst)|loadBit, dst, base, offset)
}

func (a *assembler) Store(src, base abi.Register, offset int) {
	if src == spRegister {
		a.move(scratchRegister, src)
		src = scratchRegister
	}
	a.access(storeOf(src), src, base, offset)
}

func (a *assembler) Load32(dst, base abi.Register, offset int) {
	a.access(storeW|loadBit, dst, base, offset)
}

func (a *assembler) StoreConst(value uint32, base abi.Register, offset int) {
	a.Const(scratchRegister, uint64(value))
	a.access(storeW, scratchRegister, base, offset)
}

// Const starts from all zeros or all ones, as the sign suggests, and sets the halfwords that differ.
func (a *assembler) Const(dst abi.Register, value uint64) {
	first, background := opMOVZ, uint64(int64(value)>>63)
	if background != 0 {
		first = opMOVN
	}
	differing := value ^ background
	a.emit(first.withRegister(rd, dst).with(imm16, differing))
	for h := uint64(1); h < 4; h++ {
		if uint16(differing>>(16*h)) != 0 {
			a.emit(opMOVK.withRegister(rd, dst).with(halfword, h).with(imm16, value>>(16*h)))
		}
	}
}

func (a *assembler) AddSP(n int) {
	const shifted = 1 << 22 // by 12 bits
	op := opADD
	if n < 0 {
		op, n = opSUB, -n
	}
	op = op.withRegister(rd, spRegister).withRegister(rn, spRegister)
	if n>>12 != 0 {
		a.emit(op.with(imm12, uint64(n>>12)) | shifted)
	}
	a.emit(op.with(imm12, uint64(n)))
}

func (a *assembler) branch(op inst, target uint64) {
	op, _ = op.aimed(imm26, target-a.PC()) // Port.MaxCodeCache sees to the reach
	a.emit(op)
}

func (a *assembler) Jump(target uint64) { a.branch(opB, target) }
func (a *assembler) Call(target uint64) { a.branch(opBL, target) }
func (a *assembler) Link(target uint64) { a.Jump(target) }

func (a *assembler) JumpFar(target uint64) {
	a.Const(scratchRegister, target)
	a.emit(opBR.withRegister(rn, scratchRegister))
}

func (a *assembler) via(op inst, base abi.Register, offset int) {
	a.Load(scratchRegister, base, offset)
	a.emit(op.withRegister(rn, scratchRegister))
}

func (a *assembler) JumpVia(base abi.Register, offset int) { a.via(opBR, base, offset) }
func (a *assembler) CallVia(base abi.Register, offset int) { a.via(opBLR, base, offset) }

// LinkIfEqual skips a plain jump: a conditional one reaches only 1 MiB, and may
// not be rewritten while it runs.
func (a *assembler) LinkIfEqual(x, y abi.Register, target uint64) {
	const compare inst = 0xEB00001F
	a.emit(compare.withRegister(rn, x).withRegister(rm, y))
	a.emit(0x54000041) // b.ne over
	a.Link(target)
}

func (a *assembler) Return()    { a.emit(0xD65F03C0) }
func (a *assembler) Suspend()   { a.emit(0xA93F7BFD) } // stp x29, x30, [sp, #-16]
func (a *assembler) Unsuspend() { a.emit(0xA97F7BFD) } // ldp

func (a *assembler) SetReturn(pc uint64) {
	page, _ := opADRP.withRegister(rd, linkRegister).aimedAtPage(a.PC(), pc)
	a.emit(page)
	a.emit(opADD.withRegister(rd, linkRegister).withRegister(rn, linkRegister).with(imm12, pc))
}

func (a *assembler) SaveRegisters()    { a.moveRegisters(0) }
func (a *assembler) RestoreRegisters() { a.moveRegisters(loadBit) }

func (a *assembler) moveRegisters(direction inst) {
	for r := range linkRegister + 1 {
		if r != threadRegister {
			a.access(storeX|direction, r, threadRegister, Port.RegisterField(r))
		}
	}
	for n := range 32 {
		r := abi.ARM64.Float(n)
		a.access(storeQ|direction, r, threadRegister, Port.RegisterField(r))
	}
}

// The thread register is Go's g. Only package sys swaps the two, so that its
// signal handler finds the thread at every instruction of a code cache.

func (a *assembler) CallGo()     { a.toGo(1) }
func (a *assembler) ReturnToGo() { a.toGo(0) }

func (a *assembler) toGo(way uint64) {
	a.Load(spRegister, threadRegister, arch.GoSPField)
	a.Load(fpRegister, threadRegister, arch.GoFPField)
	a.Load(linkRegister, threadRegister, arch.GoLRField)
	a.Const(wayRegister, way)
	a.JumpVia(threadRegister, arch.CallbackField)
}

package amd64

import (
	"encoding/binary"
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/sys"
)

const (
	scratchRegister abi.Register = 0  // rax
	spRegister      abi.Register = 4  // rsp
	fpRegister      abi.Register = 5  // rbp
	threadRegister  abi.Register = 15 // r15
)

// assembler implements arch.Assembler.
type assembler struct {
	code    []byte
	address uint64
}

func (a *assembler) Bytes() []byte { return a.code }
func (a *assembler) PC() uint64    { return a.address + uint64(len(a.code)) }

func (a *assembler) emit(bytes ...byte) { a.code = append(a.code, bytes...) }
func (a *assembler) emit32(v uint32)    { a.code = binary.LittleEndian.AppendUint32(a.code, v) }

// relative ends an instruction with the distance from its end to target.
func (a *assembler) relative(target uint64) { a.emit32(uint32(target - (a.PC() + 4))) }

// rex emits the prefix that holds the operand size and the high bits of two registers.
func (a *assembler) rex(wide bool, reg, rm abi.Register) {
	prefix := 0x40 | byte(reg&8)>>1 | byte(rm&8)>>3
	if wide {
		prefix |= 8
	}
	if prefix != 0x40 {
		a.emit(prefix)
	}
}

// memory emits the operand [base+offset], with reg in the ModRM byte.
func (a *assembler) memory(reg, base abi.Register, offset int) {
	short := offset != 0 && offset == int(int8(offset))
	mode := byte(0x80)
	if short {
		mode = 0x40
	}
	a.emit(mode | byte(reg&7)<<3 | byte(base&7))
	if base&7 == spRegister {
		a.emit(0x24)
	}
	if short {
		a.emit(byte(offset))
	} else {
		a.emit32(uint32(offset))
	}
}

func (a *assembler) general(wide bool, opcode byte, reg, base abi.Register, offset int) {
	a.rex(wide, reg, base)
	a.emit(opcode)
	a.memory(reg, base, offset)
}

// The mandatory prefixes of vector instructions, numbered as in a VEX prefix.
const (
	prefix66 = 1
	prefixF3 = 2
)

// vex emits an instruction of the 0F map. bits holds its W, L and prefix fields.
func (a *assembler) vex(bits, opcode byte, reg, base abi.Register, offset int) {
	a.emit(0xC4, byte(^reg&8)<<4|0x40|byte(^base&8)<<2|1, 0x78|bits, opcode)
	a.memory(reg, base, offset)
}

// sse emits a 128-bit instruction, in its VEX form where the CPU has one, since
// mixing the two forms is slow.
func (a *assembler) sse(prefix, opcode byte, reg, base abi.Register, offset int) {
	if cpu.X86.HasAVX {
		a.vex(prefix, opcode, reg, base, offset)
		return
	}
	a.emit([...]byte{prefix66: 0x66, prefixF3: 0xF3}[prefix])
	a.rex(false, reg, base)
	a.emit(0x0F, opcode)
	a.memory(reg, base, offset)
}

func (a *assembler) Align(n int) { a.pad(int(-a.PC()) & (n - 1)) }

func (a *assembler) pad(n int) {
	nops := [...][]byte{1: {0x90}, 2: {0x66, 0x90}, 3: {0x0F, 0x1F, 0}, 4: {0x0F, 0x1F, 0x40, 0}}
	for ; n > 0; n -= 4 {
		a.emit(nops[min(n, 4)]...)
	}
}

func (a *assembler) Load(dst, base abi.Register, offset int) {
	if abi.AMD64.IsFloat(dst) {
		a.sse(prefixF3, 0x7E, dst, base, offset) // movq
	} else {
		a.general(true, 0x8B, dst, base, offset)
	}
}

func (a *assembler) Store(src, base abi.Register, offset int) {
	if abi.AMD64.IsFloat(src) {
		a.sse(prefix66, 0xD6, src, base, offset) // movq
	} else {
		a.general(true, 0x89, src, base, offset)
	}
}

func (a *assembler) Load32(dst, base abi.Register, offset int) {
	a.general(false, 0x8B, dst, base, offset)
}

func (a *assembler) StoreConst(value uint32, base abi.Register, offset int) {
	a.general(false, 0xC7, 0, base, offset)
	a.emit32(value)
}

func (a *assembler) Const(dst abi.Register, value uint64) {
	wide := value > math.MaxUint32
	a.rex(wide, 0, dst)
	a.emit(0xB8 | byte(dst&7))
	a.emit32(uint32(value))
	if wide {
		a.emit32(uint32(value >> 32))
	}
}

func (a *assembler) AddSP(n int) { a.general(true, 0x8D, spRegister, spRegister, n) } // lea

func (a *assembler) Jump(target uint64) { a.emit(0xE9); a.relative(target) }
func (a *assembler) Call(target uint64) { a.emit(0xE8); a.relative(target) }

func (a *assembler) JumpFar(target uint64) {
	a.emit(0xFF, 0x25, 0, 0, 0, 0) // jmp [rip]
	a.code = binary.LittleEndian.AppendUint64(a.code, target)
}

func (a *assembler) JumpVia(base abi.Register, offset int) { a.general(false, 0xFF, 4, base, offset) }
func (a *assembler) CallVia(base abi.Register, offset int) { a.general(false, 0xFF, 2, base, offset) }

func (a *assembler) Link(target uint64) {
	a.pad(int(-(a.PC() + 1)) & 3)
	a.Jump(target)
}

func (a *assembler) LinkIfEqual(x, y abi.Register, target uint64) {
	a.pad(int(-(a.PC() + 5)) & 3)  // before the compare, which then fuses with the branch
	a.betweenRegisters(0x39, y, x) // cmp
	a.emit(0x0F, 0x84)             // je
	a.relative(target)
}

func (a *assembler) JumpIfNotEqual(x, y abi.Register, target uint64) {
	a.betweenRegisters(0x39, y, x) // cmp
	a.emit(0x0F, 0x85)             // jne
	a.relative(target)
}

func (a *assembler) JumpIfByteIsNot(value uint8, base abi.Register, offset int, target uint64) {
	a.general(false, 0x80, 7, base, offset) // cmp
	a.emit(value, 0x0F, 0x85)               // jne
	a.relative(target)
}

func (a *assembler) Extend32(r abi.Register) { a.betweenRegisters(0x63, r, r) } // movsxd

func (a *assembler) betweenRegisters(opcode byte, reg, rm abi.Register) {
	a.rex(true, reg, rm)
	a.emit(opcode, 0xC0|byte(reg&7)<<3|byte(rm&7))
}

func (a *assembler) Return() { a.emit(0xC3) }

func (a *assembler) Suspend() {
	a.Store(fpRegister, spRegister, -8)
	a.AddSP(8)
}

func (a *assembler) Unsuspend() {
	a.Load(fpRegister, spRegister, -16)
	a.AddSP(-8)
}

func (a *assembler) SetReturn(pc uint64) {
	a.Const(scratchRegister, pc)
	a.emit(0x50 | byte(scratchRegister)) // push
}

// maskField is the offset from the thread register at which the k registers are saved.
const maskField = int(unsafe.Offsetof(sys.State{}.Registers) + unsafe.Offsetof(sys.Registers{}.Mask))

func (a *assembler) SaveRegisters() {
	a.moveRegisters(0x89, 0x7F, 0x91)
	if cpu.X86.HasAVX {
		a.emit(0xC5, 0xF8, 0x77) // vzeroupper: Go's SSE code is slow without it
	}
}

func (a *assembler) RestoreRegisters() { a.moveRegisters(0x8B, 0x6F, 0x90) }

// moveRegisters loads or stores all registers, given the opcodes of mov, movdqu and kmov.
func (a *assembler) moveRegisters(mov, movdqu, kmov byte) {
	for r := range threadRegister {
		if r != spRegister {
			a.general(true, mov, r, threadRegister, Port.RegisterField(r))
		}
	}
	for n := range 32 {
		switch r := abi.AMD64.Float(n); {
		case cpu.X86.HasAVX512BW:
			a.emit(0x62, byte(^r&8)<<4|0x40|byte(^r&16)|1, 0xFE, 0x48, movdqu) // EVEX, 512 bits
			a.memory(r, threadRegister, Port.RegisterField(r))
		case n >= 16:
		case cpu.X86.HasAVX:
			a.vex(4|prefixF3, movdqu, r, threadRegister, Port.RegisterField(r)) // 256 bits
		default:
			a.sse(prefixF3, movdqu, r, threadRegister, Port.RegisterField(r))
		}
	}
	if cpu.X86.HasAVX512BW {
		for k := range abi.Register(8) {
			a.vex(0x80, kmov, k, threadRegister, maskField+8*int(k))
		}
	}
}

func (a *assembler) CallGo() {
	a.restoreGoStack()
	a.JumpVia(threadRegister, arch.CallbackField)
}

func (a *assembler) ReturnToGo() {
	a.restoreGoStack()
	a.Return()
}

func (a *assembler) JumpToGo() {
	a.restoreGoStack()
	a.emit(0x58|byte(scratchRegister), 0xFF, 0xE0|byte(scratchRegister)) // pop, jmp
}

// restoreGoStack restores rbp too, since Go's tracer follows the frame pointers.
func (a *assembler) restoreGoStack() {
	a.Load(spRegister, threadRegister, arch.GoSPField)
	a.Load(fpRegister, threadRegister, arch.GoFPField)
}

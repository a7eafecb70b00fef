package emit

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/abi"
)

type amd64 struct{ code *[]byte }

// The registers that division and shifts need. rcx also holds immediates.
const rax, rcx, rdx abi.Register = 0, 1, 2

// x86 is an opcode: a mandatory prefix, 0x0F and the opcode's own byte, each 0 if absent.
type x86 uint32

const rexW x86 = 1 << 24

// sized returns op for integers of kind k.
func (op x86) sized(k abi.Kind) x86 { return pick(k, op, op|rexW) }

// scalar returns the SSE opcode for floats or doubles.
func scalar(k abi.Kind, op x86) x86 { return pick[x86](k, 0xF30F00, 0xF20F00) | op }

func (e amd64) bytes(b ...byte) { *e.code = append(*e.code, b...) }
func (e amd64) int32(n int)     { *e.code = binary.LittleEndian.AppendUint32(*e.code, uint32(n)) }

// inst emits up to the ModRM byte, whose top bits are mode.
func (e amd64) inst(op x86, mode byte, reg, rm abi.Register) {
	if prefix := byte(op >> 16); prefix != 0 {
		e.bytes(prefix)
	}
	// A byte store needs the prefix to name sil and dil.
	if rex := byte(op>>24)<<3 | byte(reg&8)>>1 | byte(rm&8)>>3; rex != 0 || op == 0x88 {
		e.bytes(0x40 | rex)
	}
	if op&0xFF00 != 0 {
		e.bytes(0x0F)
	}
	e.bytes(byte(op), mode<<6|byte(reg&7)<<3|byte(rm&7))
}

func (e amd64) rr(op x86, reg, rm abi.Register) { e.inst(op, 3, reg, rm) }

func (e amd64) memory(op x86, reg, base abi.Register, offset int) {
	e.inst(op, 2, reg, base)
	if base&7 == 4 {
		e.bytes(0x24)
	}
	e.int32(offset)
}

func (e amd64) register(o Operand) abi.Register {
	if !o.isImm() {
		return o.register
	}
	e.rr(rexW|0xC7, 0, rcx)
	e.int32(int(o.imm))
	return rcx
}

func (e amd64) Move(dst, src abi.Register) {
	if abi.AMD64.IsFloat(dst) {
		e.rr(0x0F28, dst, src)
	} else {
		e.rr(rexW|0x8B, dst, src)
	}
}

var amd64Memory = [...]struct{ load, store x86 }{
	abi.Boolean: {0x0FB6, 0x88}, abi.Byte: {0x0FBE, 0x88}, abi.Char: {0x0FB7, 0x660089}, abi.Short: {0x0FBF, 0x660089},
	abi.Int: {0x8B, 0x89}, abi.Long: {rexW | 0x8B, rexW | 0x89}, abi.Object: {rexW | 0x8B, rexW | 0x89},
	abi.Float: {0xF30F10, 0xF30F11}, abi.Double: {0xF20F10, 0xF20F11},
}

func (e amd64) Load(k abi.Kind, dst, base abi.Register, offset int) {
	e.memory(amd64Memory[k].load, dst, base, offset)
}

func (e amd64) Store(k abi.Kind, src, base abi.Register, offset int) {
	e.memory(amd64Memory[k].store, src, base, offset)
}

func (e amd64) Binary(op Op, k abi.Kind, x abi.Register, operand Operand) {
	switch y := e.register(operand); {
	case k.Floating():
		e.rr(scalar(k, [...]x86{Add: 0x58, Sub: 0x5C, Mul: 0x59, Div: 0x5E}[op]), x, y)
	case op == Div || op == Rem:
		e.Move(rax, x)
		e.bytes(pick(k, []byte{0x99}, []byte{0x48, 0x99})...) // sign of rax into rdx
		e.rr(x86(0xF7).sized(k), 7, y)
		e.Move(x, [...]abi.Register{Div: rax, Rem: rdx}[op])
	case op == Shl || op == Sar || op == Shr:
		if y != rcx {
			e.Move(rcx, y)
		}
		e.rr(x86(0xD3).sized(k), [...]abi.Register{Shl: 4, Shr: 5, Sar: 7}[op], x)
	default:
		e.rr([...]x86{Add: 0x03, Sub: 0x2B, Mul: 0x0FAF, And: 0x23, Or: 0x0B, Xor: 0x33}[op].sized(k), x, y)
	}
}

func (e amd64) Unary(op Op, k abi.Kind, x abi.Register) {
	switch {
	case !k.Floating():
		e.rr(x86(0xF7).sized(k), 3, x)
	case op == Sqrt:
		e.rr(scalar(k, 0x51), x, x)
	default: // clear or flip the sign bit in rax
		e.rr(rexW|0x660F7E, x, rax)
		e.rr(rexW|0x0FBA, [...]abi.Register{Abs: 6, Neg: 7}[op], rax)
		e.bytes(pick[byte](k, 31, 63))
		e.rr(rexW|0x660F6E, x, rax)
	}
}

func (e amd64) Convert(from, to abi.Kind, dst, src abi.Register) {
	switch {
	case from.Floating() && to.Floating():
		e.rr(scalar(from, 0x5A), dst, src)
	case from.Floating():
		e.rr(scalar(from, 0x2C).sized(to), dst, src)
	case to.Floating():
		e.rr(0x0F57, dst, dst) // or the conversion would wait for dst's old value
		e.rr(scalar(to, 0x2A).sized(from), dst, src)
	default:
		e.rr(rexW|0x63, dst, src)
	}
}

func (e amd64) Index(dst, base, i abi.Register, shift int) {
	e.rr(0x8B, rcx, i)
	e.inst(rexW|0x8D, 1, dst, base&8|4) // lea, with a SIB byte and an offset of 0
	e.bytes(byte(shift)<<6|byte(rcx)<<3|byte(base&7), 0)
}

func (e amd64) Branch(cond Cond, k abi.Kind, x abi.Register, y Operand) {
	if k.Floating() {
		// "Above" is false for NaN, so compare the other way round.
		e.rr(pick[x86](k, 0x0F2E, 0x660F2E), y.register, x)
		e.bytes(0x0F, [...]byte{Less: 0x87, LessOrEqual: 0x83}[cond])
	} else {
		e.rr(x86(0x3B).sized(k), x, e.register(y))
		e.bytes(0x0F, [...]byte{0x84, 0x85, 0x8C, 0x8D, 0x8F, 0x8E, 0x83}[cond])
	}
	e.int32(0)
}

func (e amd64) Jump() { e.bytes(0xE9, 0, 0, 0, 0) }

func (e amd64) Aim(end, target int) {
	binary.LittleEndian.PutUint32((*e.code)[end-4:], uint32(target-end))
}

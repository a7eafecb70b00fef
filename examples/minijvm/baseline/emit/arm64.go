package emit

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/abi"
)

type arm64 struct{ code *[]byte }

const x8, x9, xzr abi.Register = 8, 9, 31

// size returns the bit that makes an instruction work on 64 bits of k's class.
func size(k abi.Kind) uint32 {
	if k.Floating() {
		return pick[uint32](k, 0, 1<<22)
	}
	return pick[uint32](k, 0, 1<<31)
}

func arm64Number(r abi.Register) uint32 {
	if abi.ARM64.IsFloat(r) {
		return uint32(r - abi.ARM64.Float(0))
	}
	return uint32(min(r, 31)) // sp and zr share a number
}

func (e arm64) inst(op uint32, d, n, m abi.Register) {
	*e.code = binary.LittleEndian.AppendUint32(*e.code, op|arm64Number(m)<<16|arm64Number(n)<<5|arm64Number(d))
}

func (e arm64) register(o Operand) abi.Register {
	switch {
	case !o.isImm():
		return o.register
	case o.imm < 0:
		e.inst(0x92800000|uint32(^o.imm)<<5, x9, 0, 0) // movn
	default:
		e.inst(0xD2800000|uint32(o.imm)<<5, x9, 0, 0) // movz
	}
	return x9
}

func (e arm64) Move(dst, src abi.Register) {
	if abi.ARM64.IsFloat(dst) {
		e.inst(0x1E604000, dst, src, 0)
	} else {
		e.inst(0x91000000, dst, src, 0) // add #0, which can read sp
	}
}

var arm64Memory = [...]struct{ load, store uint32 }{
	abi.Boolean: {0x39400000, 0x39000000}, abi.Byte: {0x39C00000, 0x39000000},
	abi.Char: {0x79400000, 0x79000000}, abi.Short: {0x79C00000, 0x79000000}, abi.Int: {0xB9400000, 0xB9000000},
	abi.Long: {0xF9400000, 0xF9000000}, abi.Object: {0xF9400000, 0xF9000000},
	abi.Float: {0xBD400000, 0xBD000000}, abi.Double: {0xFD400000, 0xFD000000},
}

// memory scales the offset by the size in op's top two bits.
func (e arm64) memory(op uint32, r, base abi.Register, offset int) {
	e.inst(op|uint32(offset)>>(op>>30)<<10, r, base, 0)
}

func (e arm64) Load(k abi.Kind, dst, base abi.Register, offset int) {
	e.memory(arm64Memory[k].load, dst, base, offset)
}

func (e arm64) Store(k abi.Kind, src, base abi.Register, offset int) {
	e.memory(arm64Memory[k].store, src, base, offset)
}

var arm64Integer = [...]uint32{
	Add: 0x0B000000, Sub: 0x4B000000, Mul: 0x1B007C00, Div: 0x1AC00C00,
	Shl: 0x1AC02000, Sar: 0x1AC02800, Shr: 0x1AC02400, And: 0x0A000000, Or: 0x2A000000, Xor: 0x4A000000,
}

var arm64Floating = [...]uint32{
	Add: 0x1E202800, Sub: 0x1E203800, Mul: 0x1E200800, Div: 0x1E201800, Neg: 0x1E214000, Abs: 0x1E20C000, Sqrt: 0x1E21C000,
}

func (e arm64) Binary(op Op, k abi.Kind, x abi.Register, operand Operand) {
	switch y := e.register(operand); {
	case k.Floating():
		e.inst(arm64Floating[op]|size(k), x, x, y)
	case op == Rem:
		e.inst(arm64Integer[Div]|size(k), x8, x, y)
		e.inst(0x1B008000|size(k)|uint32(x)<<10, x, x8, y) // msub
	default:
		e.inst(arm64Integer[op]|size(k), x, x, y)
	}
}

func (e arm64) Unary(op Op, k abi.Kind, x abi.Register) {
	if k.Floating() {
		e.inst(arm64Floating[op]|size(k), x, x, 0)
	} else {
		e.inst(arm64Integer[Sub]|size(k), x, xzr, x)
	}
}

func (e arm64) Convert(from, to abi.Kind, dst, src abi.Register) {
	switch {
	case from.Floating() && to.Floating():
		e.inst(pick[uint32](to, 0x1E624000, 0x1E22C000), dst, src, 0)
	case from.Floating():
		e.inst(0x1E380000|size(from)|size(to), dst, src, 0)
	case to.Floating():
		e.inst(0x1E220000|size(from)|size(to), dst, src, 0)
	default:
		e.inst(0x93407C00, dst, src, 0)
	}
}

func (e arm64) Index(dst, base, i abi.Register, shift int) {
	e.inst(0x8B204000|uint32(shift)<<10, dst, base, i)
}

func (e arm64) Branch(cond Cond, k abi.Kind, x abi.Register, y Operand) {
	if k.Floating() {
		e.inst(0x1E202000|size(k), 0, x, y.register)
		e.inst(0x54000000|[...]uint32{Less: 0x4, LessOrEqual: 0x9}[cond], 0, 0, 0)
	} else {
		e.inst(0x6B000000|size(k), xzr, x, e.register(y))
		e.inst(0x54000000|[...]uint32{0x0, 0x1, 0xB, 0xA, 0xC, 0xD, 0x2}[cond], 0, 0, 0)
	}
}

// Jump branches on "always", so that Aim knows one form.
func (e arm64) Jump() { e.inst(0x5400000E, 0, 0, 0) }

func (e arm64) Aim(end, target int) {
	branch := (*e.code)[end-4:]
	binary.LittleEndian.PutUint32(branch, binary.LittleEndian.Uint32(branch)|uint32(target-end+4)/4&0x7FFFF<<5)
}

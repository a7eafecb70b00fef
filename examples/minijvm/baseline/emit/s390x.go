package emit

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/abi"
)

// s390x keeps immediates in r1, and divides in the pair r0, r1.
type s390x struct{ code *[]byte }

func (e s390x) bytes(b ...byte) { *e.code = append(*e.code, b...) }

func nibbles(high, low abi.Register) byte { return byte(high)<<4 | byte(low)&15 }

// rr emits an instruction on two registers: op is its first byte, or its first three.
func (e s390x) rr(op uint32, r1, r2 abi.Register) {
	if op > 0xFF {
		e.bytes(byte(op>>16), byte(op>>8))
	}
	e.bytes(byte(op), nibbles(r1, r2))
}

// rxy emits an instruction with a long displacement: op is its first and last byte.
func (e s390x) rxy(op uint16, r1, r2, base abi.Register, offset int) {
	e.bytes(byte(op>>8), nibbles(r1, r2), nibbles(base, abi.Register(offset>>8)), byte(offset), 0, byte(op))
}

// register returns o's register, or temp loaded with its constant.
func (e s390x) register(o Operand, temp abi.Register) abi.Register {
	if !o.isImm() {
		return o.register
	}
	e.bytes(0xA7, nibbles(temp, 9), byte(o.imm>>8), byte(o.imm)) // LGHI
	return temp
}

const lgr, lgfr = 0xB90400, 0xB91400

func (e s390x) Move(dst, src abi.Register) {
	if abi.S390X.IsFloat(dst) {
		e.rr(0x28, dst, src)
	} else {
		e.rr(lgr, dst, src)
	}
}

var s390xMemory = [...]struct{ load, store uint16 }{
	abi.Boolean: {0xE390, 0xE372}, abi.Byte: {0xE377, 0xE372}, abi.Char: {0xE391, 0xE370}, abi.Short: {0xE315, 0xE370},
	abi.Int: {0xE316, 0xE350}, abi.Long: {0xE304, 0xE324}, abi.Object: {0xE304, 0xE324},
	abi.Float: {0xED64, 0xED66}, abi.Double: {0xED65, 0xED67},
}

func (e s390x) Load(k abi.Kind, dst, base abi.Register, offset int) {
	e.rxy(s390xMemory[k].load, dst, 0, base, offset)
}

func (e s390x) Store(k abi.Kind, src, base abi.Register, offset int) {
	e.rxy(s390xMemory[k].store, src, 0, base, offset)
}

func (e s390x) Binary(op Op, k abi.Kind, x abi.Register, y Operand) {
	switch {
	case k.Floating():
		e.rr(pick(k,
			[...]uint32{Add: 0xB30A00, Sub: 0xB30B00, Mul: 0xB31700, Div: 0xB30D00},
			[...]uint32{Add: 0xB31A00, Sub: 0xB31B00, Mul: 0xB31C00, Div: 0xB31D00})[op], x, y.register)
	case op == Div || op == Rem:
		e.rr(pick[uint32](k, lgfr, lgr), 1, x)
		e.rr(pick[uint32](k, 0xB91D00, 0xB90D00), 0, e.register(y, x))
		e.Move(x, [...]abi.Register{Div: 1, Rem: 0}[op])
	case op == Shl || op == Sar || op == Shr:
		if count := e.register(y, 1); count != 1 {
			e.Move(1, count)
		}
		if !wide(k) {
			e.bytes(0xA5, 0x17, 0, 31) // NILL: the machine takes 6 bits of the count
		}
		e.rxy(pick(k,
			[...]uint16{Shl: 0xEBDF, Sar: 0xEBDC, Shr: 0xEBDE},
			[...]uint16{Shl: 0xEB0D, Sar: 0xEB0A, Shr: 0xEB0C})[op], x, x, 1, 0)
	default:
		e.rr([...]uint32{Add: 0xB90800, Sub: 0xB90900, Mul: 0xB90C00, And: 0xB98000, Or: 0xB98100, Xor: 0xB98200}[op], x, e.register(y, 1))
	}
}

func (e s390x) Unary(op Op, k abi.Kind, x abi.Register) {
	if k.Floating() {
		e.rr([...]uint32{Neg: 0xB37300, Abs: 0xB37000, Sqrt: 0xB31500}[op], x, x)
	} else {
		e.rr(0xB90300, x, x)
	}
}

func (e s390x) Convert(from, to abi.Kind, dst, src abi.Register) {
	// Each conversion has one bit for a long and one for a double.
	sizes := func(integer, floating abi.Kind) uint32 {
		return pick[uint32](integer, 0x9000, 0xA000) | pick[uint32](floating, 0, 0x100)
	}
	switch {
	case from.Floating() && to.Floating():
		e.rr(pick[uint32](to, 0xB34400, 0xB30400), dst, src)
	case from.Floating():
		e.rr(0xB30850|sizes(to, from), dst, src) // rounding mode 5 is toward zero
	case to.Floating():
		e.rr(0xB30400|sizes(from, to), dst, src)
	default:
		e.rr(lgfr, dst, src)
	}
}

func (e s390x) Index(dst, base, i abi.Register, shift int) {
	e.rr(lgfr, 1, i)
	e.rxy(0xEB0D, 1, 1, 0, shift)  // SLLG
	e.rxy(0xE371, dst, 1, base, 0) // LAY
}

func (e s390x) Branch(cond Cond, k abi.Kind, x abi.Register, y Operand) {
	switch {
	case k.Floating():
		e.rr(pick[uint32](k, 0xB30900, 0xB31900), x, y.register)
	case cond == AboveOrEqual:
		e.rr(pick[uint32](k, 0x15, 0xB92100), x, e.register(y, 1))
	default:
		e.rr(pick[uint32](k, 0x19, 0xB92000), x, e.register(y, 1))
	}
	e.bytes(0xC0, [...]byte{8, 7, 4, 10, 2, 12, 10}[cond]<<4|4, 0, 0, 0, 0)
}

func (e s390x) Jump() { e.bytes(0xC0, 0xF4, 0, 0, 0, 0) }

func (e s390x) Aim(end, target int) {
	binary.BigEndian.PutUint32((*e.code)[end-4:], uint32((target-end+6)/2))
}

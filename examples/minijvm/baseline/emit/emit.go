// Package emit gives the baseline compiler one small set of instructions on
// every target. The sequences that the runtime cares about are package backend's.
//
// An int is the low half of a register; the upper half may hold anything.
package emit

import (
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
)

// Emitter appends instructions to a buffer. Move, Load and Store are one
// instruction each; the rest may overwrite any register that New does not list.
type Emitter interface {
	// Move copies a register to another of its class. src may be sp.
	Move(dst, src abi.Register)
	// Load extends a Byte or Short to an int with its sign, and the other integers
	// to 64 bits with zeros. The offset is a multiple of the size, below MaxOffset.
	Load(k abi.Kind, dst, base abi.Register, offset int)
	Store(k abi.Kind, src, base abi.Register, offset int)
	// Binary sets x = x op y, as Java does. An integer divisor is neither 0 nor -1.
	Binary(op Op, k abi.Kind, x abi.Register, y Operand)
	// Unary sets x = op x.
	Unary(op Op, k abi.Kind, x abi.Register)
	// Convert widens an int, or converts to or from a floating kind. A number
	// that an integer cannot hold gives either Java's result or the least integer.
	Convert(from, to abi.Kind, dst, src abi.Register)
	// Index sets dst = base + i<<shift, for an int i >= 0 and a shift up to 3.
	Index(dst, base, i abi.Register, shift int)

	// Branch and Jump go nowhere until Aim is given the pc at which they end.
	// Floating kinds take only Less and LessOrEqual, which are false for NaN.
	Branch(cond Cond, k abi.Kind, x abi.Register, y Operand)
	Jump()
	Aim(end, target int)
}

// MaxOffset bounds the offsets of loads and stores, and MaxCode the span of a branch.
const (
	MaxOffset = 4096
	MaxCode   = 1 << 20
)

// New returns an emitter that appends to *code, and the registers that it leaves
// to the compiler.
func New(target abi.Target, code *[]byte) (Emitter, backend.Registers) {
	var e Emitter
	var own []abi.Register
	switch target {
	case abi.AMD64:
		e, own = amd64{code}, []abi.Register{rax, rcx, rdx}
	case abi.ARM64:
		e = arm64{code}
	case abi.S390X:
		e = s390x{code}
	default:
		e, own = portableISA{code}, []abi.Register{portableTemp}
	}
	registers := backend.RegistersOf(target)
	registers.General = slices.DeleteFunc(registers.General, func(r abi.Register) bool { return slices.Contains(own, r) })
	return e, registers
}

// Op is an arithmetic operation. Each group is in the order of the JVM's opcodes.
type Op uint8

// The operations.
const (
	Add Op = iota
	Sub
	Mul
	Div
	Rem // of integers
	Neg

	Shl
	Sar
	Shr
	And
	Or
	Xor

	Abs  // of a double
	Sqrt // of a double
)

// Cond is a comparison. The first six are in the order of the JVM's opcodes.
type Cond uint8

// The comparisons.
const (
	Equal Cond = iota
	NotEqual
	Less
	GreaterOrEqual
	Greater
	LessOrEqual
	AboveOrEqual // unsigned
)

// Operand is a register or a small integer.
type Operand struct {
	register abi.Register
	imm      int16
}

// Reg returns a register as an operand.
func Reg(r abi.Register) Operand { return Operand{register: r} }

// Imm returns a constant as an operand.
func Imm(n int16) Operand { return Operand{abi.NoRegister, n} }

func (o Operand) isImm() bool { return o.register == abi.NoRegister }

// wide reports whether k has 64 bits.
func wide(k abi.Kind) bool { return k.Size() == 8 }

// pick returns the encoding for 32 bits or for 64, as k has.
func pick[T any](k abi.Kind, for32, for64 T) T {
	if wide(k) {
		return for64
	}
	return for32
}

package backend

import (
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
)

// Registers says what a compiler may do with a target's registers. Those for
// arguments and results are in [abi.Convention].
type Registers struct {
	// General and Float are the compiler's to allocate. They leave out sp, the
	// thread, the link register, the base of narrow references, and those that
	// Go or the system claims.
	General, Float []abi.Register
	// Reserved may be overwritten by any sequence of a [Builder], and are free
	// between sequences. The first can be the base of an address.
	Reserved []abi.Register
}

// RegistersOf returns the registers of t, or none if t is no target.
func RegistersOf(t abi.Target) Registers {
	switch t {
	case abi.AMD64:
		return Registers{slices.Concat(span(0, 3), span(5, 9), span(11, 11), span(13, 14)), span(32, 47), span(10, 10)}
	case abi.ARM64:
		return Registers{slices.Concat(span(0, 7), span(10, 17), span(19, 26)), span(34, 65), span(8, 9)}
	case abi.S390X:
		return Registers{slices.Concat(span(2, 7), span(9, 12)), span(16, 31), []abi.Register{1, 0}}
	case abi.Portable:
		return Registers{slices.Concat(span(0, 10), span(12, 13)), span(16, 31), span(11, 11)}
	}
	return Registers{}
}

func span(first, last abi.Register) (registers []abi.Register) {
	for r := first; r <= last; r++ {
		registers = append(registers, r)
	}
	return registers
}

// general reports whether the sequences can encode all the given registers.
func (b *Builder) general(registers ...abi.Register) bool {
	t := b.function.Target
	for _, r := range registers {
		if !t.IsGeneral(r) || t == abi.AMD64 && r > 15 || r == 31 {
			b.failf("cannot use %s as a general register", t.RegisterName(r))
			return false
		}
	}
	return true
}

// addressable reports whether Load and Store can move r to or from [base+offset].
func (b *Builder) addressable(r, base abi.Register, offset int) bool {
	if offset < -256 || offset > 16383 || offset%8 != 0 {
		b.failf("offset %d is not a multiple of 8 from -256 to 16376", offset)
		return false
	}
	floating := slices.Contains(RegistersOf(b.function.Target).Float, r)
	return (floating || b.general(r)) && (base == b.convention.SP || b.general(base))
}

// Load appends a load of the 8 bytes at base+offset into a general register,
// or as a double into a floating-point one. The offset is a multiple of 8 from -256 to 16376.
func (b *Builder) Load(dst, base abi.Register, offset int) {
	if b.addressable(dst, base, offset) {
		b.assemble(func(a arch.Assembler) { a.Load(dst, base, offset) })
	}
}

// Store is the inverse of [Builder.Load].
func (b *Builder) Store(src, base abi.Register, offset int) {
	if b.addressable(src, base, offset) {
		b.assemble(func(a arch.Assembler) { a.Store(src, base, offset) })
	}
}

// Const appends code that puts value in a general register.
func (b *Builder) Const(dst abi.Register, value int64) {
	if b.general(dst) {
		b.assemble(func(a arch.Assembler) { a.Const(dst, uint64(value)) })
	}
}

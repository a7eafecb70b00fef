// Package disasm decodes the machine code of every target, on any host, and
// tells instructions from data by following control flow.
package disasm

import "github.com/jitkit/jitkit/abi"

// Flow says where control goes after an instruction.
type Flow uint8

// The flows.
const (
	Next     Flow = iota
	Call          // to a callee, and perhaps back
	Jump          // to Target
	Branch        // to Target or the next instruction
	Indirect      // to a computed address
	Return
	Halt
	Invalid // the bytes are no instruction that the decoder knows
)

// Inst is what control flow and the stack need to know of an instruction.
type Inst struct {
	PC, Len int
	Flow    Flow
	// Target is where a Jump or Branch goes, or what TakesAddress computes.
	Target       int
	TakesAddress bool
	// LoadsPair marks the load of a jump table's entry that has a key before its offset.
	LoadsPair bool
	// MayFault marks an access to memory or a division that can trap.
	MayFault bool
	// Grow is the bytes by which sp falls, unless SetsSP says that it changes otherwise.
	Grow   int
	SetsSP bool
}

// End returns the pc of the next instruction.
func (i *Inst) End() int { return i.PC + i.Len }

// An isa reads one target's instructions. In both functions code starts at pc and is not empty.
type isa struct {
	decode func(code []byte, pc int) Inst
	text   func(dst, code []byte, pc int) []byte // appends
	step   int                                   // instructions start at multiples of it
}

var isas = [...]isa{
	abi.AMD64:    {decodeAMD64, textAMD64, 1},
	abi.ARM64:    {decodeARM64, textARM64, 4},
	abi.S390X:    {decodeS390X, textS390X, 2},
	abi.Portable: {decodePortable, textPortable, 4},
}

func (s *isa) at(text []byte, pc int) Inst {
	inst := s.decode(text[pc:], pc)
	if inst.Flow == Invalid || pc%s.step != 0 {
		inst = Inst{Flow: Invalid, Len: min(s.step-pc%s.step, len(text)-pc)}
	}
	inst.PC = pc
	return inst
}

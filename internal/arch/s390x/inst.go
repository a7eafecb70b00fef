package s390x

import "github.com/jitkit/jitkit/abi"

const (
	scratchRegister abi.Register = 1
	threadRegister  abi.Register = 8
	gRegister       abi.Register = 13 // Go's, which guest code and stubs leave alone
	linkRegister    abi.Register = 14
	spRegister      abi.Register = 15
)

// The masks of branches, which stand where other instructions have their first register.
const (
	ifEqual abi.Register = 8
	always  abi.Register = 15
)

// rr is an instruction of 2 bytes: this opcode, then two registers.
type rr byte

const (
	opBCR  rr = 0x07
	opBASR rr = 0x0D
)

func (op rr) with(first, second abi.Register) uint16 {
	return uint16(op)<<8 | uint16(first<<4|second)
}

// ril is the first 2 bytes of an instruction, less its register. 4 bytes follow: a
// constant, or a distance in halfwords from the instruction's start.
type ril uint16

const rilBytes = 6

const (
	opLARL   ril = 0xC000
	opLGFI   ril = 0xC001
	opBRCL   ril = 0xC004
	opBRASL  ril = 0xC005
	opIILF   ril = 0xC009
	opLLIHF  ril = 0xC00E
	opLLILF  ril = 0xC00F
	opLGRL   ril = 0xC408
	opLGFRL  ril = 0xC40C
	opLRL    ril = 0xC40D
	opLLGFRL ril = 0xC40E
)

func (op ril) with(r abi.Register) uint16 { return uint16(op) | uint16(r)<<4 }

// halfwords returns the distance from pc to target as a ril holds it, and whether it fits.
func halfwords(pc, target uint64) (uint32, bool) {
	n := int32(int64(target-pc) >> 1)
	return uint32(n), pc+2*uint64(n) == target
}

// long is the first and the last of the 6 bytes of an instruction with a storage operand.
type long uint16

const (
	opLTG  long = 0xE302
	opLG   long = 0xE304
	opLT   long = 0xE312
	opLGF  long = 0xE314
	opLLGF long = 0xE316
	opSTG  long = 0xE324
	opSTY  long = 0xE350
	opLY   long = 0xE358
	opLAY  long = 0xE371
	opVL   long = 0xE706
	opVST  long = 0xE70E
	opLMG  long = 0xEB04
	opSTMG long = 0xEB24
	opLDY  long = 0xED65
	opSTDY long = 0xED67
)

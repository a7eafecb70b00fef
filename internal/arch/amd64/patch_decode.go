package amd64

import (
	"errors"
	"slices"

	"golang.org/x/arch/x86/x86asm"
)

// A head is the start of an instruction that has a one-byte opcode, and no prefix
// but REX or REX2. Nearly every site has one, and it is far cheaper than Decode.
// It reads zeros past the end of the code.
type head struct {
	opcode     byte
	modRM, sib byte // if the opcode takes them
	high       byte // the high bits of the register in the opcode or in ModRM.rm
	wide       bool
	size       uint8 // up to the opcode's end
}

func byteAt(code []byte, i int) byte {
	if i < len(code) {
		return code[i]
	}
	return 0
}

func readHead(code []byte) head {
	at, rex := 0, byte(0)
	if first, second := code[0], byteAt(code, 1); first&0xF0 == 0x40 {
		at, rex = 1, first&0x0F
	} else if first == 0xD5 && second&0x80 == 0 {
		at, rex = 2, second
	}
	return head{
		opcode: byteAt(code, at), modRM: byteAt(code, at+1), sib: byteAt(code, at+2),
		high: rex&1<<3 | rex&0x10, wide: rex&8 != 0, size: uint8(at + 1),
	}
}

// extension returns ModRM.reg, by which some opcodes select their operation.
func (h head) extension() byte { return h.modRM >> 3 & 7 }

func (h head) inMemory() bool { return h.modRM < 0xC0 }

// hasOnlyModRM reports whether the instruction is one of the common ones that
// have a ModRM operand and no immediate: arithmetic, test, mov and lea.
func (h head) hasOnlyModRM() bool {
	return h.opcode&0xC4 == 0 || h.opcode == 0x85 || h.opcode == 0x8B || h.opcode == 0x8D
}

func isRIPRelative(modRM byte) bool { return modRM&0xC7 == 5 }

// operandsEnd returns the offset after ModRM, SIB and displacement.
func (h head) operandsEnd() int {
	end, base := int(h.size)+1, h.modRM&7
	if h.inMemory() && base == 4 {
		end, base = end+1, h.sib&7
	}
	switch mode := h.modRM >> 6; {
	case mode == 1:
		return end + 1
	case mode == 2, mode == 0 && base == 5:
		return end + 4
	}
	return end
}

var errUnknownInstruction = errors.New("unknown or cut-off instruction")

// Decode is x86asm.Decode in 64-bit mode, without its faults: vzeroupper and
// vzeroall have their true length, VEX and EVEX operands keep rip as their base,
// and bytes that it does not know are always an error.
func Decode(code []byte) (x86asm.Inst, error) {
	opcodeAt, vexMap, isVEX := vexOpcode(code)
	if isVEX && vexMap == 1 && byteAt(code, opcodeAt) == 0x77 {
		code = code[:opcodeAt+1] // or x86asm would take the next byte for a ModRM
	}
	inst, err := x86asm.Decode(code, 64)
	if err != nil || inst.Op == 0 || inst.Len > len(code) {
		return x86asm.Inst{}, errUnknownInstruction
	}
	if modRM := opcodeAt + 1; isVEX && isRIPRelative(byteAt(code, modRM)) {
		for i, arg := range inst.Args {
			if memory, ok := arg.(x86asm.Mem); ok {
				memory.Base = x86asm.RIP
				inst.Args[i], inst.PCRel, inst.PCRelOff = memory, 4, modRM+1
			}
		}
	}
	if inst.PCRelOff+inst.PCRel > inst.Len {
		return x86asm.Inst{}, errUnknownInstruction
	}
	return inst, nil
}

// vexOpcode returns the offset and the map of a VEX or EVEX instruction's opcode.
func vexOpcode(code []byte) (at int, opcodeMap byte, ok bool) {
	segments := []byte{0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65}
	for at < 14 && slices.Contains(segments, byteAt(code, at)) {
		at++
	}
	switch byteAt(code, at) {
	case 0xC5:
		return at + 2, 1, true
	case 0xC4:
		return at + 3, byteAt(code, at+1) & 0x1F, true
	case 0x62:
		return at + 4, byteAt(code, at+1) & 7, true
	}
	return 0, 0, false
}

func memoryOperand(inst *x86asm.Inst) (x86asm.Mem, bool) {
	for _, arg := range inst.Args {
		if memory, ok := arg.(x86asm.Mem); ok {
			return memory, true
		}
	}
	return x86asm.Mem{}, false
}

package amd64

import (
	"encoding/binary"
	"fmt"

	"golang.org/x/arch/x86/x86asm"

	"github.com/jitkit/jitkit/internal/arch"
)

// Patcher finds and rewrites the operands of x86-64 instructions.
type Patcher struct{}

// The values of arch.Operand.Form.
const (
	formNone     = iota
	formRelative // 4 bytes that count from the instruction's end
	formImm64
	formImm32
	formSigned32 // 4 bytes that the instruction sign-extends
)

// finders has, for each use, what it accepts. A finder is given the code from
// the site on, and returns offsets from there, or an End of 0 for no match.
var finders = [...]struct {
	find func(code []byte) arch.Operand
	want string
}{
	arch.UseLinkedCall:   {findDirectCall, "a call with a 32-bit displacement"},
	arch.UseRegisterCall: {findIndirectCall, "an indirect call"},
	arch.UseForeignCall:  {findForeignCall, "a call or jump with a 32-bit displacement, or a 64-bit move and then one through that register"},
	arch.UseWord:         {findMove64, "a move of a 64-bit constant"},
	arch.UseNarrow:       {findImm32, "an instruction with a 32-bit constant"},
	arch.UseData:         {findRIPRelative, "an instruction with a rip-relative operand"},
	arch.UseRelocation:   {func([]byte) arch.Operand { return operand(0, 8, formImm64) }, "8 bytes"},
	arch.UsePoll:         {findMemoryRead, "an instruction with a memory operand"},
	arch.UseBarrier:      {findBarrier, "a comparison of [r15+offset] with a 32-bit constant"},
}

// Find implements [arch.Patcher].
func (Patcher) Find(text []byte, pc int, use arch.Use) (arch.Operand, error) {
	if pc < 0 || pc >= len(text) {
		return arch.Operand{}, fmt.Errorf("offset %d is outside the code's %d bytes", pc, len(text))
	}
	code := text[pc:]
	op := finders[use].find(code)
	if op.End == 0 || int(op.End) > len(code) {
		return arch.Operand{}, fmt.Errorf("found %s, want %s", describe(code), finders[use].want)
	}
	op.At += int32(pc)
	op.End += int32(pc)
	if op.At%4 != 0 && (use == arch.UseLinkedCall || use == arch.UseBarrier) {
		return arch.Operand{}, fmt.Errorf("the operand at offset %d is not 4-byte aligned, so it cannot be rewritten atomically", op.At)
	}
	return op, nil
}

// Patch implements [arch.Patcher].
func (Patcher) Patch(text []byte, address uint64, op arch.Operand, value uint64) bool {
	switch op.Form {
	case formNone:
		return true
	case formImm64:
		binary.LittleEndian.PutUint64(text[op.At:], value)
		return true
	case formRelative:
		value -= address + uint64(op.End)
	}
	fitted := uint64(int32(value))
	if op.Form == formImm32 {
		fitted = uint64(uint32(value))
	}
	if fitted != value {
		return false
	}
	binary.LittleEndian.PutUint32(text[op.At:], uint32(value))
	return true
}

// Relink implements [arch.Patcher].
func (Patcher) Relink(_ [4]byte, end, target uint64) (relinked [4]byte) {
	binary.LittleEndian.PutUint32(relinked[:], uint32(target-end))
	return relinked
}

// CallToJump implements [arch.Patcher].
func (Patcher) CallToJump(text []byte, end int) { text[end-5] = 0xE9 }

func operand(at, size int, form uint8) arch.Operand {
	return arch.Operand{At: int32(at), End: int32(at + size), Form: form}
}

func describe(code []byte) string {
	inst, err := Decode(code)
	if err != nil {
		return fmt.Sprintf("the bytes % x", code[:min(len(code), 8)])
	}
	return fmt.Sprintf("%q", x86asm.IntelSyntax(inst, 0, nil))
}

func findDirectCall(code []byte) arch.Operand {
	if code[0] != 0xE8 {
		return arch.Operand{}
	}
	return operand(1, 4, formRelative)
}

func findIndirectCall(code []byte) arch.Operand {
	h := readHead(code)
	if h.opcode != 0xFF || h.extension() != 2 {
		return arch.Operand{}
	}
	return operand(h.operandsEnd(), 0, formNone)
}

func findForeignCall(code []byte) arch.Operand {
	switch {
	case code[0]&^1 == 0xE8: // call, jmp
		return operand(1, 4, formRelative)
	case code[0] == 0x0F && byteAt(code, 1)&0xF0 == 0x80: // jcc
		return operand(2, 4, formRelative)
	}
	op := findMove64(code)
	if op.End == 0 || int(op.End) >= len(code) {
		return arch.Operand{}
	}
	move, branch := readHead(code), readHead(code[op.End:])
	callsOrJumps := branch.opcode == 0xFF && (branch.extension() == 2 || branch.extension() == 4)
	if !callsOrJumps || branch.inMemory() || branch.high|branch.modRM&7 != move.high|move.opcode&7 {
		return arch.Operand{}
	}
	op.End += int32(branch.operandsEnd())
	return op
}

func findMove64(code []byte) arch.Operand {
	h := readHead(code)
	if h.opcode&^7 != 0xB8 || !h.wide {
		return arch.Operand{}
	}
	return operand(int(h.size), 8, formImm64)
}

func findImm32(code []byte) arch.Operand {
	h, form := readHead(code), uint8(formImm32)
	if h.wide || h.opcode == 0x68 {
		form = formSigned32
	}
	switch op := h.opcode; {
	case op == 0xC7 && h.extension() == 0, op == 0x81, op == 0xF7 && h.extension() == 0: // mov, arithmetic, test
		return operand(h.operandsEnd(), 4, form)
	case op&^7 == 0xB8 && !h.wide, op&^0x38 == 0x05, op == 0xA9, op == 0x68: // their short forms, and push
		return operand(int(h.size), 4, form)
	}
	return arch.Operand{}
}

func findRIPRelative(code []byte) arch.Operand {
	if h := readHead(code); h.hasOnlyModRM() && isRIPRelative(h.modRM) {
		return operand(int(h.size)+1, 4, formRelative)
	}
	// An immediate may follow the displacement, so this takes a full decoder.
	inst, err := Decode(code)
	if memory, ok := memoryOperand(&inst); err != nil || !ok || memory.Base != x86asm.RIP {
		return arch.Operand{}
	}
	return arch.Operand{At: int32(inst.PCRelOff), End: int32(inst.Len), Form: formRelative}
}

func findMemoryRead(code []byte) arch.Operand {
	if h := readHead(code); h.hasOnlyModRM() && h.inMemory() && h.opcode != 0x8D { // lea reads nothing
		return operand(h.operandsEnd(), 0, formNone)
	}
	inst, err := Decode(code)
	if _, ok := memoryOperand(&inst); err != nil || !ok || inst.Op == x86asm.LEA || inst.Op == x86asm.NOP {
		return arch.Operand{}
	}
	return operand(inst.Len, 0, formNone)
}

func findBarrier(code []byte) arch.Operand {
	const r15 = 15
	h := readHead(code)
	if h.opcode != 0x81 || h.extension() != 7 || h.wide || !h.inMemory() || h.high|h.modRM&7 != r15 {
		return arch.Operand{}
	}
	return operand(h.operandsEnd(), 4, formImm32)
}

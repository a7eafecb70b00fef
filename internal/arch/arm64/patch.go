package arm64

import (
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/jitkit/jitkit/internal/arch"
)

// The values of arch.Operand.Form. At is the first instruction of each.
const (
	formNone     = iota
	formBranch   // b or bl
	formLiteral  // a pc-relative load
	formPageAdd  // adrp, add
	formPageLoad // adrp, load
	formMove32   // movz, movk: the high half comes first
	formMove48   // movz, movk, movk
	formMove64   // movz, movk, movk, movk
)

// halfwords gives, for the moves of each form, which 16 bits they set.
var halfwords = [...][]uint64{formMove32: {1, 0}, formMove48: {0, 1, 2}, formMove64: {0, 1, 2, 3}}

// A match is a form and the number of instructions in it, which is 0 for no match.
type match struct {
	form  uint8
	count int
}

// finders has, for each use, what it accepts. A finder is given the code from the site on.
var finders = [...]struct {
	find func(code []byte) match
	want string
}{
	arch.UseLinkedCall:   {findDirectCall, "bl"},
	arch.UseRegisterCall: {findIndirectCall, "blr"},
	arch.UseForeignCall:  {findForeignCall, "b or bl, or br or blr after movz, movk, movk or adrp, add"},
	arch.UseWord:         {findWord, "movz, movk, movk"},
	arch.UseNarrow:       {func(code []byte) match { return findMoves(code, formMove32) }, "movz of the high half, movk of the low"},
	arch.UseData:         {findData, "a literal load, or adrp and then add or a load"},
	arch.UseRelocation:   {func(code []byte) match { return findMoves(code, formMove64) }, "movz, movk, movk, movk"},
	arch.UsePoll:         {findPoll, "a load from a register and an offset"},
	arch.UseBarrier:      {findBarrier, "a 32-bit literal load"},
}

type patcher struct{}

func (patcher) Find(text []byte, pc int, use arch.Use) (arch.Operand, error) {
	if pc < 0 || pc > len(text)-4 || pc%4 != 0 {
		return arch.Operand{}, fmt.Errorf("no instruction starts at offset %d of %d", pc, len(text))
	}
	m := finders[use].find(text[pc:])
	switch {
	case m.count == 0:
		return arch.Operand{}, fmt.Errorf("found %s, want %s", describe(text[pc:]), finders[use].want)
	case use == arch.UseBarrier:
		return arch.GuardInData(pc), nil
	}
	return arch.Operand{At: int32(pc), End: int32(pc + 4*m.count), Form: m.form}, nil
}

func (patcher) Patch(text []byte, address uint64, op arch.Operand, value uint64) bool {
	if op.Form == formNone {
		return true
	}
	code, pc := text[op.At:], address+uint64(op.At)
	first, fits := instAt(code, 0), false
	switch op.Form {
	case formBranch:
		first, fits = first.aimed(imm26, value-pc)
	case formLiteral:
		first, fits = first.aimed(imm19, value-pc)
	case formPageAdd, formPageLoad:
		second, scale := instAt(code, 1), uint64(1)
		if op.Form == formPageLoad {
			scale = second.accessBytes()
		}
		if first, fits = first.aimedAtPage(pc, value); !fits || value%scale != 0 {
			return false
		}
		put(code, 1, second.with(imm12, value&0xFFF/scale))
	default:
		return patchMoves(code, halfwords[op.Form], value)
	}
	if fits {
		put(code, 0, first)
	}
	return fits
}

func patchMoves(code []byte, halfwords []uint64, value uint64) bool {
	if value>>(16*len(halfwords)) != 0 {
		return false
	}
	for n, h := range halfwords {
		put(code, n, instAt(code, n).with(imm16, value>>(16*h)))
	}
	return true
}

// Relink changes only b and bl, which the architecture lets one core rewrite while others run them.
func (patcher) Relink(old [4]byte, end, target uint64) (relinked [4]byte) {
	branch, _ := instAt(old[:], 0).aimed(imm26, target-(end-4))
	put(relinked[:], 0, branch)
	return relinked
}

func (patcher) CallToJump(text []byte, end int) {
	call := text[end-4:]
	put(call, 0, opB.with(imm26, instAt(call, 0).get(imm26)))
}

func describe(code []byte) string {
	decoded, err := arm64asm.Decode(code)
	if err != nil {
		return fmt.Sprintf("the word %#08x", instAt(code, 0))
	}
	return fmt.Sprintf("%q", strings.TrimSpace(arm64asm.GNUSyntax(decoded)))
}

func matchIf(ok bool, form uint8, count int) match {
	if !ok {
		return match{}
	}
	return match{form, count}
}

func findDirectCall(code []byte) match {
	return matchIf(instAt(code, 0).is(opBL, imm26), formBranch, 1)
}

func findIndirectCall(code []byte) match { return matchIf(instAt(code, 0).is(opBLR, rn), formNone, 1) }

func findPoll(code []byte) match { return matchIf(instAt(code, 0).isOffsetLoad(), formNone, 1) }

func findBarrier(code []byte) match { return matchIf(instAt(code, 0)>>24 == 0x18, formNone, 1) }

func findForeignCall(code []byte) match {
	if first := instAt(code, 0); first.is(opB, imm26) || first.is(opBL, imm26) {
		return match{formBranch, 1}
	}
	m := findWord(code)
	if m.count == 0 {
		m = findData(code)
	}
	if m.count == 0 || m.form == formLiteral || m.form == formPageLoad {
		return match{}
	}
	target, branch := instAt(code, m.count-1).get(rd), instAt(code, m.count)
	return matchIf(branch == opBR.with(rn, target) || branch == opBLR.with(rn, target), m.form, m.count+1)
}

// findWord also takes a fourth move, with which a reference can have a tag in its high bits.
func findWord(code []byte) match {
	if m := findMoves(code, formMove64); m.count != 0 {
		return m
	}
	return findMoves(code, formMove48)
}

func findMoves(code []byte, form uint8) match {
	const wide = 1 << 31
	op, dst := opMOVZ, instAt(code, 0).get(rd)
	for n, h := range halfwords[form] {
		move := instAt(code, n)
		if form == formMove32 {
			move |= wide
		}
		if !move.is(op.with(halfword, h).with(rd, dst), imm16) {
			return match{}
		}
		op = opMOVK
	}
	return match{form, len(halfwords[form])}
}

func findData(code []byte) match {
	first, second := instAt(code, 0), instAt(code, 1)
	switch {
	case first&0x3B000000 == 0x18000000:
		return match{formLiteral, 1}
	case !first.is(opADRP, rd, imm19, pageLow) || second.get(rn) != first.get(rd):
		return match{}
	case second.is(opADD, rd, rn, imm12):
		return match{formPageAdd, 2}
	}
	return matchIf(second.isOffsetLoad(), formPageLoad, 2)
}

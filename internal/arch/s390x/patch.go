package s390x

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"golang.org/x/arch/s390x/s390xasm"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
)

// The values of arch.Operand.Form. At is the first instruction of each.
const (
	formNone      = iota
	formRelative  // a distance in halfwords
	formRelative4 // the same, to an address that must be a multiple of 4
	formRelative8 // or of 8
	formImm32
	formImm64 // LLIHF, IILF
)

// A match is a form and its length in bytes, which is 0 for no match.
type match struct {
	form  uint8
	bytes int
}

// finders has, for each use, what it accepts. A finder is given the code from the site on.
var finders = [...]struct {
	find func(code []byte) match
	want string
}{
	arch.UseLinkedCall:   {findDirectCall, "brasl %r14"},
	arch.UseRegisterCall: {findIndirectCall, "basr %r14"},
	arch.UseForeignCall:  {findForeignCall, "brasl %r14 or brcl, or basr %r14 or br after llihf, iilf"},
	arch.UseWord:         {findWord, "llihf, iilf"},
	arch.UseNarrow:       {findNarrow, "llilf"},
	arch.UseData:         {findData, "larl or a relative load"},
	arch.UseRelocation:   {findWord, "llihf, iilf"},
	arch.UsePoll:         {findPoll, "a load in the RXY format"},
	arch.UseBarrier:      {findBarrier, "lrl"},
}

type patcher struct{}

func (patcher) Find(text []byte, pc int, use arch.Use) (arch.Operand, error) {
	if pc < 0 || pc > len(text)-2 || pc%2 != 0 {
		return arch.Operand{}, fmt.Errorf("no instruction starts at offset %d of %d", pc, len(text))
	}
	code := text[pc:]
	m := finders[use].find(code)
	switch {
	case m.bytes == 0 || m.bytes > len(code):
		return arch.Operand{}, fmt.Errorf("found %s, want %s", describe(code, pc), finders[use].want)
	case use == arch.UseLinkedCall && (pc+m.bytes)%4 != 0:
		return arch.Operand{}, fmt.Errorf("the operand at offset %d is not 4-byte aligned, so it cannot be rewritten atomically", pc+2)
	case use == arch.UseBarrier:
		return arch.GuardInData(pc), nil
	}
	return arch.Operand{At: int32(pc), End: int32(pc + m.bytes), Form: m.form}, nil
}

func (patcher) Patch(text []byte, address uint64, op arch.Operand, value uint64) bool {
	if op.Form == formNone {
		return true
	}
	operand, fits := uint32(value), true
	switch op.Form {
	case formImm64:
		binary.BigEndian.PutUint32(text[op.At+rilBytes+2:], operand)
		operand = uint32(value >> 32)
	case formImm32:
		fits = value <= math.MaxUint32
	default:
		operand, fits = halfwords(address+uint64(op.At), value)
		fits = fits && value%(2<<(op.Form-formRelative)) == 0
	}
	if fits {
		binary.BigEndian.PutUint32(text[op.At+2:], operand)
	}
	return fits
}

func (patcher) Relink(_ [4]byte, end, target uint64) (relinked [4]byte) {
	distance, _ := halfwords(end-rilBytes, target)
	binary.BigEndian.PutUint32(relinked[:], distance)
	return relinked
}

func (patcher) CallToJump(text []byte, end int) {
	binary.BigEndian.PutUint16(text[end-rilBytes:], opBRCL.with(always))
}

func describe(code []byte, pc int) string {
	var padded [6]byte // s390xasm panics on less
	n := copy(padded[:], code)
	decoded, err := s390xasm.Decode(padded[:])
	if err != nil || decoded.Op == 0 || decoded.Len > n {
		return fmt.Sprintf("the bytes % x", code[:n])
	}
	return fmt.Sprintf("%q", strings.TrimSpace(s390xasm.GNUSyntax(decoded, uint64(pc))))
}

// halfwordAt returns the 2 bytes at code[offset], or beyond the end 0, which matches nothing.
func halfwordAt(code []byte, offset int) uint16 {
	if len(code) < offset+2 {
		return 0
	}
	return binary.BigEndian.Uint16(code[offset:])
}

// firstRIL reads the code's first instruction as a ril.
func firstRIL(code []byte) (ril, abi.Register) {
	h := halfwordAt(code, 0)
	return ril(h &^ 0xF0), abi.Register(h >> 4 & 15)
}

func matchIf(ok bool, form uint8, bytes int) match {
	if !ok {
		return match{}
	}
	return match{form, bytes}
}

func findDirectCall(code []byte) match {
	return matchIf(halfwordAt(code, 0) == opBRASL.with(linkRegister), formRelative, rilBytes)
}

// A branch through r0 goes nowhere, so no finder takes one.
func findIndirectCall(code []byte) match {
	target := abi.Register(code[1] & 15)
	return matchIf(halfwordAt(code, 0) == opBASR.with(linkRegister, target) && target != 0, formNone, 2)
}

func findForeignCall(code []byte) match {
	op, r := firstRIL(code)
	if op == opBRCL || op == opBRASL && r == linkRegister {
		return match{formRelative, rilBytes}
	}
	m := findWord(code)
	branch := halfwordAt(code, m.bytes)
	branches := branch == opBASR.with(linkRegister, r) || branch == opBCR.with(always, r)
	return matchIf(m.bytes != 0 && branches && r != 0, m.form, m.bytes+2)
}

func findWord(code []byte) match {
	op, r := firstRIL(code)
	return matchIf(op == opLLIHF && halfwordAt(code, rilBytes) == opIILF.with(r), formImm64, 2*rilBytes)
}

func findNarrow(code []byte) match {
	op, _ := firstRIL(code)
	return matchIf(op == opLLILF, formImm32, rilBytes)
}

func findData(code []byte) match {
	switch op, _ := firstRIL(code); op {
	case opLARL:
		return match{formRelative, rilBytes}
	case opLRL, opLGFRL, opLLGFRL:
		return match{formRelative4, rilBytes}
	case opLGRL:
		return match{formRelative8, rilBytes}
	}
	return match{}
}

func findPoll(code []byte) match {
	switch long(code[0])<<8 | long(halfwordAt(code, 4)&0xFF) {
	case opLG, opLTG, opLY, opLT, opLGF, opLLGF:
		return match{formNone, 6}
	}
	return match{}
}

func findBarrier(code []byte) match {
	op, _ := firstRIL(code)
	return matchIf(op == opLRL, formNone, rilBytes)
}

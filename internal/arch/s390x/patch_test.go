package s390x_test

import (
	"testing"

	"golang.org/x/arch/s390x/s390xasm"

	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/archtest"
	"github.com/jitkit/jitkit/internal/arch/s390x"
)

const pc = archtest.PC

// s390xasm prints the constants of llihf and llilf as signed.
var port = archtest.Port{Port: &s390x.Port, Decode: func(code []byte, pc uint64) (string, int) {
	var padded [6]byte // s390xasm panics on less
	copy(padded[:], code)
	inst, err := s390xasm.Decode(padded[:])
	if err != nil {
		return err.Error(), 2
	}
	return s390xasm.GNUSyntax(inst, pc), inst.Len
}}

// Those with a register work on r1.
const (
	brasl, jump = "c0e500000000", "c0f400000000"
	basr, br    = "0de1", "07f1"
	word        = "c01e00000000 c01900000000"
	llilf, larl = "c01f00000000", "c01000000000"
	lrl, lgrl   = "c41d00000000", "c41800000000"
)

func patch(use arch.Use, code string, value uint64, want string) archtest.Patch {
	return archtest.Patch{Site: archtest.Site{Use: use, Code: code}, Value: value, Want: want}
}

var patches = []archtest.Patch{
	patch(arch.UseLinkedCall, brasl, pc+4<<30-2, "brasl %r14,0x200000ff6"),
	patch(arch.UseLinkedCall, brasl, pc-4<<30, "brasl %r14,0xff8"),
	patch(arch.UseLinkedCall, brasl, pc+4<<30, ""),
	patch(arch.UseLinkedCall, brasl, pc+1, ""),
	patch(arch.UseRegisterCall, basr, 0, "basr %r14,%r1"),

	patch(arch.UseForeignCall, jump, pc+3<<30, "jg 0x1c0000ff8"),
	patch(arch.UseForeignCall, "c07400000000", pc-2, "jgne 0x100000ff6"),
	patch(arch.UseForeignCall, brasl, pc+5<<30, ""),
	patch(arch.UseForeignCall, word+basr, 7<<32|6, "llihf %r1,7; iilf %r1,6; basr %r14,%r1"),
	patch(arch.UseForeignCall, word+br, 7<<32|6, "llihf %r1,7; iilf %r1,6; br %r1"),

	patch(arch.UseWord, word, 1<<63|1<<31, "llihf %r1,-2147483648; iilf %r1,2147483648"),
	patch(arch.UseRelocation, word, 1<<32|2, "llihf %r1,1; iilf %r1,2"),
	patch(arch.UseNarrow, llilf, 1<<32-1, "llilf %r1,-1"),
	patch(arch.UseNarrow, llilf, 1<<32, ""),

	patch(arch.UseData, larl, pc-2, "larl %r1,0x100000ff6"),
	patch(arch.UseData, larl, pc-1, ""),
	patch(arch.UseData, lrl, pc-4, "lrl %r1,0x100000ff4"),
	patch(arch.UseData, "c41c00000000", pc-4, "lgfrl %r1,0x100000ff4"),
	patch(arch.UseData, "c41e00000000", pc-4, "llgfrl %r1,0x100000ff4"),
	patch(arch.UseData, lrl, pc-2, ""),
	patch(arch.UseData, lgrl, pc-8, "lgrl %r1,0x100000ff0"),
	patch(arch.UseData, lgrl, pc-4, ""),

	patch(arch.UsePoll, "e30010000004", 0, "lg %r0,0(%r1)"),
	patch(arch.UsePoll, "e30010000012", 0, "lt %r0,0(%r1)"),
}

func TestPatch(t *testing.T)     { port.CheckPatches(t, patches) }
func TestAnyBytes(t *testing.T)  { port.CheckAnyBytes(t, patches) }
func TestRelinking(t *testing.T) { port.CheckRelinking(t) }
func TestBarrier(t *testing.T)   { port.CheckBarrier(t, lrl) }

func TestRefusals(t *testing.T) {
	port.CheckRefusals(t, map[archtest.Site]string{
		{Use: arch.UseLinkedCall, Code: brasl}:                 "not 4-byte aligned",
		{Use: arch.UseLinkedCall, Code: "c01500000000"}:        `found "brasl %r1,`,
		{Use: arch.UseLinkedCall, Code: "c0e50000"}:            "the bytes c0 e5 00 00",
		{Use: arch.UseLinkedCall, Code: "c0"}:                  "no instruction starts",
		{Use: arch.UseRegisterCall, Code: "0de0"}:              "want basr", // goes nowhere
		{Use: arch.UseForeignCall, Code: word}:                 "after llihf, iilf",
		{Use: arch.UseForeignCall, Code: word + "0de2"}:        "after llihf, iilf", // through r2
		{Use: arch.UseWord, Code: "c01e00000000 c02900000000"}: "want llihf, iilf",  // of two registers
		{Use: arch.UseNarrow, Code: "c01100000000"}:            `found "lgfi`,
		{Use: arch.UseData, Code: jump}:                        "a relative load",
		{Use: arch.UsePoll, Code: "e30010000024"}:              `found "stg`,
		{Use: arch.UseBarrier, Code: lgrl}:                     "want lrl",
	})
}

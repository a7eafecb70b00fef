package arm64_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/archtest"
	"github.com/jitkit/jitkit/internal/arch/arm64"
)

const pc = archtest.PC // 8 bytes before a page's end

var port = archtest.Port{Port: &arm64.Port, Decode: func(code []byte, _ uint64) (string, int) {
	inst, err := arm64asm.Decode(code)
	if err != nil {
		return err.Error(), 4
	}
	text := arm64asm.GNUSyntax(inst)
	for _, arg := range inst.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok {
			text = strings.Replace(text, distance.String(), fmt.Sprintf(".%+#x", int64(distance)), 1)
		}
	}
	return text, 4
}}

// Instructions as they lie in memory. Those with a register work on x8.
const (
	b, bl       = "00000014", "00000094"
	br, blr     = "00011fd6", "00013fd6"
	mov48       = "080080d2 0800a0f2 0800c0f2"
	mov64       = mov48 + "0800e0f2"
	adrp, add   = "08000090", "08010091"
	narrow      = "0800a0d2 080080f2"
	literalWord = "08000018"
)

func patch(use arch.Use, code string, value uint64, want string) archtest.Patch {
	return archtest.Patch{Site: archtest.Site{Use: use, Code: code}, Value: value, Want: want}
}

var patches = []archtest.Patch{
	patch(arch.UseLinkedCall, bl, pc+128<<20-4, "bl .+0x7fffffc"),
	patch(arch.UseLinkedCall, bl, pc-128<<20, "bl .-0x8000000"),
	patch(arch.UseLinkedCall, bl, pc+128<<20, ""),
	patch(arch.UseLinkedCall, bl, pc+2, ""),
	patch(arch.UseRegisterCall, blr, 0, "blr x8"),

	patch(arch.UseForeignCall, b, pc-8, "b .-0x8"),
	patch(arch.UseForeignCall, bl, pc+3<<30, ""),
	patch(arch.UseForeignCall, mov48+blr, 0x1234_5678_9abc, "mov x8, #0x9abc; movk x8, #0x5678, lsl #16; movk x8, #0x1234, lsl #32; blr x8"),
	patch(arch.UseForeignCall, mov48+br, 1<<48, ""),
	patch(arch.UseForeignCall, adrp+add+br, pc+3<<30, "adrp x8, .+0xc0000000; add x8, x8, #0xff8; br x8"),
	patch(arch.UseForeignCall, adrp+add+blr, pc+4<<30, ""),

	patch(arch.UseWord, "e9ff9fd2 e9ffbff2 e9ffdff2", 0x1_0002_0003, "mov x9, #0x3; movk x9, #0x2, lsl #16; movk x9, #0x1, lsl #32"),
	patch(arch.UseWord, mov48, 1<<48, ""),
	patch(arch.UseWord, mov64, 0xfff9<<48|8, "mov x8, #0x8; movk x8, #0x0, lsl #16; movk x8, #0x0, lsl #32; movk x8, #0xfff9, lsl #48"),
	patch(arch.UseRelocation, mov64, 0x4_0003_0002_0001, "mov x8, #0x1; movk x8, #0x2, lsl #16; movk x8, #0x3, lsl #32; movk x8, #0x4, lsl #48"),
	patch(arch.UseNarrow, narrow, 0xfedc_1234, "mov x8, #0xfedc0000; movk x8, #0x1234"),
	patch(arch.UseNarrow, "0800a052 08008072", 0x7edc_1234, "mov w8, #0x7edc0000; movk w8, #0x1234"),
	patch(arch.UseNarrow, narrow, 1<<32, ""),

	patch(arch.UseData, adrp+add, pc+9, "adrp x8, .+0x1000; add x8, x8, #0x1"),
	patch(arch.UseData, adrp+add, pc-0x5000, "adrp x8, .-0x5000; add x8, x8, #0xff8"),
	patch(arch.UseData, adrp+"00014039", pc+7, "adrp x8, .+0x0; ldrb w0, [x8,#4095]"),
	patch(arch.UseData, adrp+"000180b9", pc+4, "adrp x8, .+0x0; ldrsw x0, [x8,#4092]"),
	patch(arch.UseData, adrp+"000140f9", pc, "adrp x8, .+0x0; ldr x0, [x8,#4088]"),
	patch(arch.UseData, adrp+"000140fd", pc+16, "adrp x8, .+0x1000; ldr d0, [x8,#8]"),
	patch(arch.UseData, adrp+"0001c03d", pc-8, "adrp x8, .+0x0; ldr q0, [x8,#4080]"),
	patch(arch.UseData, adrp+"0001c03d", pc, ""), // not a multiple of 16
	patch(arch.UseData, literalWord, pc-1<<20, "ldr w8, .-0x100000"),
	patch(arch.UseData, "0100005c", pc+1<<20-4, "ldr d1, .+0xffffc"),
	patch(arch.UseData, literalWord, pc+1<<20, ""),

	patch(arch.UsePoll, "1f0140b9", 0, "ldr wzr, [x8]"),
}

func TestPatch(t *testing.T)     { port.CheckPatches(t, patches) }
func TestAnyBytes(t *testing.T)  { port.CheckAnyBytes(t, patches) }
func TestRelinking(t *testing.T) { port.CheckRelinking(t) }
func TestBarrier(t *testing.T)   { port.CheckBarrier(t, literalWord) }

func TestRefusals(t *testing.T) {
	port.CheckRefusals(t, map[archtest.Site]string{
		{Use: arch.UseLinkedCall, Code: b}:                      "want bl",
		{Use: arch.UseLinkedCall, Code: "000000"}:               "no instruction starts",
		{Use: arch.UseRegisterCall, Code: br}:                   `found "br x8"`,
		{Use: arch.UseForeignCall, Code: mov48}:                 "br or blr after",
		{Use: arch.UseForeignCall, Code: mov48 + "20013fd6"}:    "br or blr after", // through x9
		{Use: arch.UseForeignCall, Code: literalWord + blr}:     "br or blr after",
		{Use: arch.UseWord, Code: "080080d2 0900a0f2 0800c0f2"}: "movz, movk, movk", // of two registers
		{Use: arch.UseNarrow, Code: mov48}:                      "the high half",
		{Use: arch.UseRelocation, Code: mov48}:                  "movz, movk, movk, movk",
		{Use: arch.UseData, Code: adrp + "28010091"}:            "adrp and then", // adds to x9
		{Use: arch.UseData, Code: adrp + "000100f9"}:            "adrp and then", // stores
		{Use: arch.UsePoll, Code: "000180f9"}:                   `found "prfm`,
		{Use: arch.UsePoll, Code: "ffffffff"}:                   "the word 0xffffffff",
		{Use: arch.UseBarrier, Code: "08000058"}:                "32-bit literal load",
	})
}

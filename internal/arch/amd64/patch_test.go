package amd64_test

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
	"pgregory.net/rapid"

	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/amd64"
	"github.com/jitkit/jitkit/internal/property"
)

func fromHex(text string) []byte {
	b, err := hex.DecodeString(strings.NewReplacer(" ", "", "_", "0").Replace(text))
	if err != nil {
		panic(err)
	}
	return b
}

// Underscores stand for the operand.
var operandTests = []struct {
	use  arch.Use
	code string
}{
	{arch.UseLinkedCall, "e8 ________"},
	{arch.UseRegisterCall, "ffd0"},
	{arch.UseRegisterCall, "41ff542408"}, // call [r12+8]
	{arch.UseForeignCall, "e9 ________"},
	{arch.UseForeignCall, "0f85 ________"},
	{arch.UseForeignCall, "48b8 ________________ ffd0"},
	{arch.UseForeignCall, "49ba ________________ 41ffe2"},
	{arch.UseForeignCall, "d518b8 ________________ d510ffd0"}, // through r16
	{arch.UseWord, "49bf ________________"},
	{arch.UseNarrow, "41ba ________"},
	{arch.UseNarrow, "3d ________"},
	{arch.UseNarrow, "c74008 ________"},
	{arch.UseNarrow, "42813ce508000000 ________"}, // cmp [r12*8+8]
	{arch.UseData, "488d05 ________"},
	{arch.UseData, "f20f1005 ________"},
	{arch.UseData, "833d ________ 07"},
	{arch.UseData, "c5fb5805 ________"},
	{arch.UseData, "c4e3790a05 ________ 09"}, // vroundss
	{arch.UseData, "62f17c481005 ________"},  // vmovups zmm0
	{arch.UseRelocation, "________________"},
	{arch.UsePoll, "8500"},
	{arch.UsePoll, "41854500"},
	{arch.UsePoll, "803800"}, // cmp byte [rax], 0
}

func TestFindAndPatch(t *testing.T) {
	const pc, address, value = 3, 0x1000, 0x7654_3210
	for _, test := range operandTests {
		code := fromHex(test.code)
		text := append(append(make([]byte, pc), code...), 0xCC, 0xCC)
		op, err := amd64.Patcher{}.Find(text, pc, test.use)
		if err != nil || int(op.End) != pc+len(code) {
			t.Errorf("%s: got %+v, %v", test.code, op, err)
			continue
		}
		stored, width := uint64(value), strings.Count(test.code, "_")
		if width == 8 && test.use != arch.UseNarrow {
			stored -= address + uint64(op.End)
		}
		operand := hex.EncodeToString([]byte{byte(stored), byte(stored >> 8), byte(stored >> 16), byte(stored >> 24), 0, 0, 0, 0})
		want := fromHex(strings.Replace(test.code, strings.Repeat("_", width), operand[:width], 1) + "cccc")
		if !(amd64.Patcher{}).Patch(text, address, op, value) || !bytes.Equal(text[pc:], want) {
			t.Errorf("%s: patched to %x, want %x", test.code, text[pc:], want)
		}
		for n := range len(code) {
			if op, err := (amd64.Patcher{}).Find(text[:pc+n], pc, test.use); err == nil {
				t.Errorf("%s, cut to %d bytes: got %+v", test.code, n, op)
			}
		}
	}
}

func TestFindRefusals(t *testing.T) {
	for _, test := range []struct {
		use        arch.Use
		code, want string
	}{
		{arch.UseLinkedCall, "e800000000", "not 4-byte aligned"},
		{arch.UseLinkedCall, "e900000000", `found "jmp`},
		{arch.UseRegisterCall, "ffe0", "want an indirect call"},
		{arch.UseForeignCall, "ffd0", `found "call rax"`},
		{arch.UseForeignCall, "48b8 0000000000000000 41ffd0", "through that register"},
		{arch.UseForeignCall, "e80102", "the bytes e8 01 02"},
		{arch.UseWord, "b800000000 90909090", "64-bit constant"},
		{arch.UseNarrow, "48b8 0000000000000000", "32-bit constant"},
		{arch.UseData, "488b042500000000", "rip-relative"},
		{arch.UseData, "e800000000", "rip-relative"},
		{arch.UsePoll, "85c0", "memory operand"},
		{arch.UsePoll, "488d00", "memory operand"},
		{arch.UseBarrier, "817f24 00000000", "[r15+offset]"},
		{arch.UseBarrier, "4181bf24000000 00000000", "not 4-byte aligned"},
	} {
		if _, err := (amd64.Patcher{}).Find(fromHex(test.code), 0, test.use); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.code, err, test.want)
		}
	}
}

func TestPatchNeverTruncates(t *testing.T) {
	for _, test := range []struct {
		use   arch.Use
		code  string
		value uint64
		fits  bool
	}{
		{arch.UseForeignCall, "e800000000", 5 + 1<<31 - 1, true},
		{arch.UseForeignCall, "e800000000", 5 + 1<<31, false},
		{arch.UseForeignCall, "e800000000", 3 << 30, false},
		{arch.UseNarrow, "b800000000", 1<<32 - 1, true},
		{arch.UseNarrow, "b800000000", 1 << 32, false},
		{arch.UseNarrow, "48c7c000000000", 1 << 31, false}, // it would be sign-extended
		{arch.UseBarrier, "41817f2400000000", 1<<32 - 1, true},
	} {
		text := fromHex(test.code)
		op, err := amd64.Patcher{}.Find(text, 0, test.use)
		if fits := (amd64.Patcher{}).Patch(text, 0, op, test.value); err != nil || fits != test.fits || fits == bytes.Equal(text, fromHex(test.code)) {
			t.Errorf("%+v: got %t, %x, %v", test, fits, text, err)
		}
	}
}

func TestRelinkAndCallToJump(t *testing.T) {
	text := fromHex("e8 00000000")
	relinked := amd64.Patcher{}.Relink([4]byte{}, 0x1005, 0x1000)
	copy(text[1:], relinked[:])
	if (amd64.Patcher{}).CallToJump(text, 5); !bytes.Equal(text, fromHex("e9 fbffffff")) {
		t.Errorf("got %x, want a jump to itself", text)
	}
}

func TestDecodeFindsBoundariesAmongVectorInstructions(t *testing.T) {
	instructions := []string{"c5f877", "c5fc77", "c4e17877", "c5fb58c1", "62f1fd4858c1", "c5fb100540000000", "e801020304"}
	code := fromHex(strings.Join(instructions, ""))
	for _, want := range instructions {
		inst, err := amd64.Decode(code)
		if err != nil || inst.Len != len(want)/2 {
			t.Fatalf("%s: got length %d, %v", want, inst.Len, err)
		}
		if memory, ok := inst.Args[1].(x86asm.Mem); ok && (memory.Base != x86asm.RIP || memory.Disp != 0x40) {
			t.Errorf("%s: got the operand %v, want [rip+0x40]", want, memory)
		}
		code = code[inst.Len:]
	}
	for _, bad := range []string{"", "e80102", "c5", "c5f8", "62f17c48"} {
		if inst, err := amd64.Decode(fromHex(bad)); err == nil {
			t.Errorf("%q decodes as %v", bad, inst)
		}
	}
}

// Where x86asm knows an instruction that is found by hand, the lengths must agree.
func TestFindIsSafeAndAgreesWithDecode(t *testing.T) {
	property.Check(t, 100, func(t *rapid.T) {
		test := rapid.SampledFrom(operandTests).Draw(t, "start")
		text := append(fromHex(test.code), make([]byte, 8)...)
		for range 30 {
			text[rapid.IntRange(0, 5).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
			code := text[:rapid.IntRange(0, len(text)).Draw(t, "length")]
			for use := range arch.UseBarrier + 1 {
				op, err := amd64.Patcher{}.Find(code, 0, use)
				if err != nil {
					continue
				}
				inst, err := amd64.Decode(code)
				if err == nil && inst.Len != int(op.End) && use != arch.UseRelocation && use != arch.UseForeignCall {
					t.Fatalf("%x, use %d: ends at %d, but %v has %d bytes", code, use, op.End, inst, inst.Len)
				}
				amd64.Patcher{}.Patch(bytes.Clone(code)[:op.End:op.End], 0, op, 1)
			}
		}
	})
}

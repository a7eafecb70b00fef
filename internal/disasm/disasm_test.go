package disasm

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
)

// Each line of a case is an instruction's bytes, the stack's depth before it
// ("-" if no path reaches it, "?" if unknown), and its text.
func TestTrace(t *testing.T) {
	for _, c := range []struct {
		name   string
		target abi.Target
		lines  string
	}{
		{"VEX and EVEX", abi.AMD64, `
			4883ec18 8 sub rsp, 0x18
			c5f877 32 vzeroupper
			c5fb580510000000 32 vaddsd xmm0, xmm0, qword ptr [rip+0x10]
			62f17c4858c1 32 vaddps zmm0, zmm0, zmm1
			55 32 push rbp
			488d642420 40 lea rsp, [rsp+0x20]
			c3 8 ret`},
		{"a cut-off call", abi.AMD64, `
			e8 8 .byte 0xe8
			0102 - add dword ptr [rdx], eax`},
		{"a jump table, and code that only it reaches", abi.AMD64, `
			488d0509000000 8 lea rax, [rip+0x9]
			48630c88 8 movsxd rcx, dword ptr [rax+4*rcx]
			4801c8 8 add rax, rcx
			ffe0 8 jmp rax
			0e000000 0 .case 0x1e
			08000000 0 .case 0x18
			b801000000 8 mov eax, 0x1
			c3 8 ret
			4889ec 8 mov rsp, rbp
			c3 ? ret`},
		{"a jump table with keys", abi.AMD64, `
			488d0506000000 8 lea rax, [rip+0x6]
			488b0cc8 8 mov rcx, qword ptr [rax+8*rcx]
			ffe0 8 jmp rax
			07000000 0 .key 7
			08000000 0 .case 0x15
			c3 8 ret`},
		{"pushes and pops", abi.ARM64, `
			fd7bbfa9 0 stp x29, x30, [sp,#-16]!
			ff0740d1 16 sub sp, sp, #0x1, lsl #12
			e00f1ff8 4112 str x0, [sp,#-16]!
			e007c1ac 4128 ldp q0, q1, [sp],#32
			400000b4 4096 cbz x0, 0x18
			410020f8 4096 .inst 0xf8200041
			ff074091 4096 add sp, sp, #0x1, lsl #12
			c0035fd6 0 ret
			0000 - .byte 0x00 0x00`},
		{"a loop and a cut-off load", abi.S390X, `
			e3f0ffe0ff71 0 lay %r15,-32(%r15)
			a7270000 32 brctg %r2,0x6
			a7fb0020 32 aghi %r15,32
			c0f400000004 0 jg 0x16
			0000 - .insn 0x0000
			07fe 0 br %r14
			e3f0 - .byte 0xe3 0xf0`},
	} {
		var want, got []string
		var text []byte
		for line := range strings.Lines(strings.TrimSpace(c.lines)) {
			want = append(want, strings.TrimSpace(line))
			text, _ = hex.AppendDecode(text, []byte(strings.Fields(line)[0]))
		}
		var g Graph
		g.Trace(c.target, text, new(codestream.Code))
		for n, reachable := range g.All() {
			depth := fmt.Sprint(n.Depth)
			if !reachable {
				depth = "-"
			} else if n.Depth == UnknownDepth {
				depth = "?"
			}
			got = append(got, fmt.Sprintf("%x %s %s", g.Bytes(n), depth, g.Text(n)))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%v, %s (-want +got):\n%s", c.target, c.name, diff)
		}
	}
}

package emit

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/s390x/s390xasm"
	"golang.org/x/arch/x86/x86asm"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/portable"
)

var update = flag.Bool("update", false, "rewrite the golden listings")

// disassemble reads the instruction at code[pc:] with a decoder that is not the emitter's.
func disassemble(target abi.Target, code []byte, pc int) (text string, length int, err error) {
	switch target {
	case abi.AMD64:
		inst, err := x86asm.Decode(code[pc:], 64)
		if err == nil && inst.Op == 0 {
			err = x86asm.ErrUnrecognized
		}
		return x86asm.IntelSyntax(inst, 0, nil), inst.Len, err
	case abi.ARM64:
		inst, err := arm64asm.Decode(code[pc:])
		return arm64asm.GNUSyntax(inst), 4, err
	case abi.S390X:
		inst, err := s390xasm.Decode(code[pc:])
		return s390xasm.GNUSyntax(inst, uint64(pc)), inst.Len, err
	}
	inst, err := portable.Decode(code[pc:])
	return inst.Text(uint64(pc)), inst.Len(), err
}

// TestListings disassembles every operation on every kind. x is the compiler's
// first register of its class and y the last.
func TestListings(t *testing.T) {
	for target := abi.AMD64; target <= abi.Portable; target++ {
		var code []byte
		var listing strings.Builder
		e, registers := New(target, &code)
		list := func(what ...any) {
			var lines []string
			for pc := 0; pc < len(code); {
				text, length, err := disassemble(target, code, pc)
				if err != nil {
					t.Fatalf("%v: %v: % x: %v", target, what, code[pc:], err)
				}
				lines, pc = append(lines, strings.TrimSpace(text)), pc+length
			}
			fmt.Fprintf(&listing, "%-24s%s\n", strings.TrimSpace(fmt.Sprintln(what...)), strings.Join(lines, "; "))
			code = code[:0]
		}
		pair := func(k abi.Kind) (x, y abi.Register) {
			if k.Floating() {
				return registers.Float[0], registers.Float[len(registers.Float)-1]
			}
			return registers.General[0], registers.General[len(registers.General)-1]
		}

		x, y := pair(abi.Long)
		sp := target.Convention().SP
		e.Move(x, sp)
		e.Move(pair(abi.Double))
		list("move")
		e.Index(x, y, registers.General[1], 3)
		list("index")
		e.Jump()
		e.Aim(len(code), 64)
		list("jump to 64")
		for k := abi.Boolean; k <= abi.Object; k++ {
			r, _ := pair(k)
			e.Load(k, r, y, 8)
			e.Store(k, r, sp, MaxOffset-8)
			list("load, store", k)
		}

		kinds := []abi.Kind{abi.Int, abi.Long, abi.Float, abi.Double}
		for _, k := range kinds {
			x, y := pair(k)
			operands := []Operand{Reg(y), Imm(-3)}
			if k.Floating() {
				operands = operands[:1]
			}
			for i, name := range strings.Fields("add sub mul div rem neg shl sar shr and or xor abs sqrt") {
				switch op := Op(i); {
				case op == Neg || op >= Abs && k == abi.Double:
					e.Unary(op, k, x)
					list(name, k)
				case op <= Div || op <= Xor && !k.Floating():
					for _, y := range operands {
						e.Binary(op, k, x, y)
						list(name, k)
					}
				}
			}
			for i, name := range strings.Fields("== != < >= > <= u>=") {
				if cond := Cond(i); !k.Floating() || cond == Less || cond == LessOrEqual {
					for _, y := range operands {
						e.Branch(cond, k, x, y)
						e.Aim(len(code), 0)
						list("to 0 if", name, k)
					}
				}
			}
			for _, to := range kinds {
				if dst, _ := pair(to); to != k && (k != abi.Long || to != abi.Int) {
					e.Convert(k, to, dst, y)
					list(k, "to", to)
				}
			}
		}

		golden := "testdata/" + target.String() + ".txt"
		if *update {
			if err := os.WriteFile(golden, []byte(listing.String()), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(golden)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), listing.String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", golden, diff)
		}
	}
}

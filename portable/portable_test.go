package portable

import (
	"bytes"
	"strings"
	"testing"
)

func TestEveryOpRoundTrips(t *testing.T) {
	for op := range opCount {
		want := Inst{Op: op}
		for _, operand := range ops[op].syntax {
			switch operand {
			case 'A':
				want.A = F15
			case 'B':
				want.B = R2
			case 'C':
				want.C = SP
			case 'S':
				want.Short = -300
			case 'I', 'T':
				want.Imm = -1 << 31
			case 'W':
				want.Imm = -1 << 50
			}
		}
		code := want.Append(nil)
		if got, err := Decode(code); got != want || err != nil || len(code) != want.Len() || op.String() == "" {
			t.Errorf("%d %+v is % x, which reads as %+v, %v", op, want, code, got, err)
		}
		if _, err := Decode(code[:len(code)-1]); err == nil {
			t.Errorf("%v is read though it is cut short", op)
		}
	}
}

func TestEncodingIsLittleEndian(t *testing.T) {
	got := Inst{Op: IfLessImm32, A: R3, Short: 0x0102, Imm: 0x03040506}.Append(nil)
	if want := []byte{byte(IfLessImm32), 3, 2, 1, 6, 5, 4, 3}; !bytes.Equal(got, want) {
		t.Errorf("got % x, want % x", got, want)
	}
}

func TestAssemblerReportsMistakes(t *testing.T) {
	for want, mistake := range map[string]func(*Assembler){
		"pc 8: Add cannot take register 32 as C": func(a *Assembler) { a.Binary(Add, R0, R0, 32) },
		"pc 8: AddImm takes the operands":        func(a *Assembler) { a.Binary(AddImm, R0, R0, R0) },
		"pc 8: Load8 takes 32 signed bits":       func(a *Assembler) { a.Imm(Load8, R0, R0, 1<<31) },
		"pc 8: Return takes no Imm":              func(a *Assembler) { a.Emit(Inst{Op: Return, Imm: 8}) },
		"pc 8: Return has no target":             func(a *Assembler) { a.EmitTo(Inst{Op: Return}, new(Label)) },
		"never bound":                            func(a *Assembler) { a.Jump(new(Label)) },
		"already bound":                          func(a *Assembler) { var l Label; a.Bind(&l); a.Bind(&l) },
	} {
		var a Assembler
		a.Const(R0, 0)
		if mistake(&a); a.Err() == nil || !strings.Contains(a.Err().Error(), want) {
			t.Errorf("got %v, want %q", a.Err(), want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Inst{Op: Const64, A: R1, Imm: 1 << 40}.Append(nil))
	f.Add(Inst{Op: StoreConst, A: R1, Short: -4, Imm: 7}.Append(nil))
	f.Fuzz(func(t *testing.T, code []byte) {
		if i, err := Decode(code); err == nil && !bytes.HasPrefix(code, i.Append(nil)) {
			t.Errorf("% x reads as %s, which is % x", code, i.Text(0), i.Append(nil))
		}
	})
}

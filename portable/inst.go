package portable

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/jitkit/jitkit/abi"
)

// Inst is one instruction. The fields that its Op does not use are 0.
type Inst struct {
	Op      Op
	A, B, C abi.Register
	Short   int16
	Imm     int64
}

// Len returns the bytes that i takes: 8 or 16.
func (i Inst) Len() int {
	if i.Op == Const64 || i.Op == JumpFar {
		return 16
	}
	return 8
}

// Target returns the address that i, if it starts at pc, branches to, calls or
// computes. It reports false if the instruction alone does not say.
func (i Inst) Target(pc uint64) (uint64, bool) {
	switch {
	case i.Op == JumpFar:
		return uint64(i.Imm), true
	case i.Op.has('T'):
		return pc + 8 + uint64(i.Imm), true
	}
	return 0, false
}

// Check reports why i is no instruction, or nil.
func (i Inst) Check() error {
	if i.Op >= opCount {
		return fmt.Errorf("unknown operation %d", uint8(i.Op))
	}
	for n, r := range [...]abi.Register{i.A, i.B, i.C} {
		if name := "ABC"[n]; r > F15 || r != 0 && !i.Op.has(name) {
			return fmt.Errorf("%v cannot take register %d as %c", i.Op, r, name)
		}
	}
	switch {
	case i.Short != 0 && !i.Op.has('S'):
		return fmt.Errorf("%v takes no Short", i.Op)
	case i.Imm == 0 || i.Op.has('W'):
	case !i.Op.has('I') && !i.Op.has('T'):
		return fmt.Errorf("%v takes no Imm", i.Op)
	case i.Imm != int64(int32(i.Imm)):
		return fmt.Errorf("%v takes 32 signed bits, not %d", i.Op, i.Imm)
	}
	return nil
}

// Append appends i's bytes to code. It does not [Inst.Check] i.
func (i Inst) Append(code []byte) []byte {
	code = append(code, byte(i.Op), byte(i.A), byte(i.B)|byte(i.Short), byte(i.C)|byte(i.Short>>8))
	if i.Len() == 16 {
		return binary.LittleEndian.AppendUint64(append(code, 0, 0, 0, 0), uint64(i.Imm))
	}
	return binary.LittleEndian.AppendUint32(code, uint32(i.Imm))
}

// Decode reads the instruction at the start of code. It is safe for any bytes.
// If code ends too soon, the error is [io.ErrUnexpectedEOF].
func Decode(code []byte) (Inst, error) {
	if len(code) < 8 || len(code) < (Inst{Op: Op(code[0])}).Len() {
		return Inst{}, io.ErrUnexpectedEOF
	}
	i := Inst{Op: Op(code[0]), A: abi.Register(code[1]), Imm: int64(int32(binary.LittleEndian.Uint32(code[4:])))}
	if i.Op.has('S') {
		i.Short = int16(binary.LittleEndian.Uint16(code[2:]))
	} else {
		i.B, i.C = abi.Register(code[2]), abi.Register(code[3])
	}
	if i.Len() == 16 {
		if i.Imm != 0 {
			return Inst{}, fmt.Errorf("%v has %#x in place of its padding", i.Op, uint32(i.Imm))
		}
		i.Imm = int64(binary.LittleEndian.Uint64(code[8:]))
	}
	if err := i.Check(); err != nil {
		return Inst{}, err
	}
	return i, nil
}

// Text returns i as it is listed if it starts at pc, such as "IfLess32 r1, r2, 0x40".
func (i Inst) Text(pc uint64) string {
	var text strings.Builder
	text.WriteString(i.Op.String() + " ")
	for _, c := range ops[i.Op].syntax {
		switch c {
		case 'A', 'B', 'C':
			text.WriteString(abi.Portable.RegisterName([...]abi.Register{i.A, i.B, i.C}[c-'A']))
		case 'S':
			fmt.Fprint(&text, i.Short)
		case 'I':
			fmt.Fprint(&text, i.Imm)
		case 'W':
			fmt.Fprintf(&text, "%#x", uint64(i.Imm))
		case 'T':
			to, _ := i.Target(pc)
			fmt.Fprintf(&text, "%#x", to)
		default:
			text.WriteRune(c)
		}
	}
	return strings.TrimSpace(text.String())
}

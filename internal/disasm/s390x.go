package disasm

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/s390x/s390xasm"
)

// paddedS390X returns an instruction and its length. s390xasm panics on fewer than 6 bytes.
func paddedS390X(code []byte) (b [6]byte, length int) {
	length = [...]int{2, 4, 4, 6}[code[0]>>6]
	copy(b[:length], code)
	return b, length
}

func decodeS390X(code []byte, pc int) Inst {
	b, length := paddedS390X(code)
	if length > len(code) {
		return Inst{Flow: Invalid}
	}
	inst := Inst{Len: length}
	x, err := s390xasm.Decode(b[:])
	if err != nil || x.Op == 0 {
		if b[0] == 0 {
			inst.Flow = Halt
		}
		return inst
	}
	const always, link, sp = 15, 14, 15
	first, second := b[1]>>4, b[1]&15 // a mask or a register each
	short, long := int(int16(binary.BigEndian.Uint16(b[2:]))), int(int32(binary.BigEndian.Uint32(b[2:])))
	for _, arg := range x.Args {
		switch arg.(type) {
		case s390xasm.RegIm16:
			inst.Flow, inst.Target = Branch, pc+2*short
		case s390xasm.RegIm32:
			inst.Target = pc + 2*long
		case s390xasm.Base:
			inst.MayFault = true
		}
	}
	switch x.Op {
	case s390xasm.BRC, s390xasm.BRCL:
		if inst.Flow = Branch; first == always {
			inst.Flow = Jump
		} else if first == 0 {
			inst.Flow = Next
		}
	case s390xasm.BCR:
		if first == always && second == link {
			inst.Flow = Return
		} else if first == always && second != 0 {
			inst.Flow = Indirect
		}
	case s390xasm.BC, s390xasm.BIC:
		if first == always {
			inst.Flow = Indirect
		}
	case s390xasm.BRAS, s390xasm.BRASL, s390xasm.BASR:
		inst.Flow = Call
	case s390xasm.LARL:
		inst.TakesAddress = true
	case s390xasm.DR, s390xasm.DLR, s390xasm.DLGR, s390xasm.DSGR, s390xasm.DSGFR:
		inst.MayFault = true
	case s390xasm.LA, s390xasm.LAY:
		inst.MayFault = false
		if first == sp {
			inst.Grow, inst.SetsSP = -(int(int8(b[4]))<<12 | short&0xFFF), second != 0 || b[2]>>4 != sp
		}
	case s390xasm.AGHI:
		if first == sp {
			inst.Grow = -short
		}
	case s390xasm.AGFI:
		if first == sp {
			inst.Grow = -long
		}
	case s390xasm.LG, s390xasm.AG, s390xasm.LGR, s390xasm.AGR, s390xasm.SGR:
		inst.SetsSP = x.Args[0] == s390xasm.R15
	case s390xasm.LMG:
		inst.SetsSP = second == sp
	}
	return inst
}

func textS390X(dst, code []byte, pc int) []byte {
	b, length := paddedS390X(code)
	x, err := s390xasm.Decode(b[:])
	if err != nil || x.Op == 0 {
		return fmt.Appendf(dst, ".insn %#x", b[:length])
	}
	return append(dst, strings.TrimSpace(s390xasm.GNUSyntax(x, uint64(pc)))...)
}

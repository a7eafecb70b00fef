package disasm

import (
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"github.com/jitkit/jitkit/internal/arch/amd64"
)

// classifyAMD64 decodes an instruction as if it were at pc 0. It also returns
// the size of the distance to Target, if the instruction ends with that.
func classifyAMD64(code []byte) (inst Inst, distanceSize int) {
	x, err := amd64.Decode(code)
	if err != nil {
		return Inst{Flow: Invalid}, 0
	}
	inst = Inst{Len: x.Len, MayFault: x.Op == x86asm.DIV || x.Op == x86asm.IDIV}
	var memory x86asm.Mem
	for _, arg := range x.Args {
		switch arg := arg.(type) {
		case x86asm.Rel:
			inst.Flow, inst.Target = Branch, x.Len+int(arg)
			if x.PCRelOff+x.PCRel == x.Len {
				distanceSize = x.PCRel
			}
		case x86asm.Mem:
			memory, inst.MayFault = arg, x.Op != x86asm.LEA && x.Op != x86asm.NOP
		}
	}
	switch x.Op {
	case x86asm.CALL:
		inst.Flow = Call
	case x86asm.JMP:
		if inst.Flow == Branch {
			inst.Flow = Jump
		} else {
			inst.Flow = Indirect
		}
	case x86asm.RET:
		inst.Flow = Return
	case x86asm.HLT, x86asm.UD2, x86asm.INT:
		inst.Flow = Halt
	case x86asm.LEA:
		inst.TakesAddress, inst.Target = memory.Base == x86asm.RIP, x.Len+int(int32(memory.Disp))
	case x86asm.MOV, x86asm.MOVSXD:
		inst.LoadsPair = memory.Scale == 8
	}
	inst.Grow, inst.SetsSP = stackEffectAMD64(&x, memory)
	return inst, distanceSize
}

func stackEffectAMD64(x *x86asm.Inst, memory x86asm.Mem) (grow int, sets bool) {
	immediate, isImmediate := x.Args[1].(x86asm.Imm)
	switch {
	case x.Op == x86asm.PUSH || x.Op == x86asm.PUSHFQ:
		return 8, false
	case x.Op == x86asm.LEAVE || x.Op == x86asm.ENTER || x.Op == x86asm.XCHG && x.Args[1] == x86asm.RSP:
		return 0, true
	case x.Args[0] != x86asm.RSP && (x.Op == x86asm.POP || x.Op == x86asm.POPFQ):
		return -8, false
	case x.Args[0] != x86asm.RSP || x.Op == x86asm.CMP || x.Op == x86asm.TEST:
		return 0, false
	case x.Op == x86asm.SUB && isImmediate:
		return int(immediate), false
	case x.Op == x86asm.ADD && isImmediate:
		return -int(immediate), false
	case x.Op == x86asm.LEA && memory.Base == x86asm.RSP && memory.Index == 0:
		return -int(int32(memory.Disp)), false
	}
	return 0, true
}

// A spelling is the part of an instruction's text that is the same at any pc.
type spelling struct {
	text     string
	relative bool // the target is to follow
}

func spellAMD64(code []byte) spelling {
	x, _ := amd64.Decode(code)
	for i, arg := range x.Args {
		// x86asm leaves a 32-bit displacement unsigned.
		if memory, ok := arg.(x86asm.Mem); ok && (memory.Base != 0 || memory.Index != 0) {
			memory.Disp = int64(int32(memory.Disp))
			x.Args[i] = memory
		}
	}
	text := x86asm.IntelSyntax(x, 0, nil)
	if _, ok := x.Args[0].(x86asm.Rel); ok {
		mnemonic, _, _ := strings.Cut(text, " .")
		return spelling{mnemonic, true}
	}
	return spelling{text: strings.Replace(text, ", ptr [", ", [", 1)} // lea has no operand size
}

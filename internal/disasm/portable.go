package disasm

import "github.com/jitkit/jitkit/portable"

func decodePortable(code []byte, pc int) Inst {
	x, err := portable.Decode(code)
	if err != nil {
		return Inst{Flow: Invalid}
	}
	inst := Inst{Len: x.Len()}
	if target, ok := x.Target(uint64(pc)); ok {
		inst.Flow, inst.Target = Branch, int(target)
	}
	stores := portable.Store8 <= x.Op && x.Op <= portable.StoreConst
	inst.MayFault = stores || portable.Load8 <= x.Op && x.Op <= portable.LoadFloat ||
		portable.Div32 <= x.Op && x.Op <= portable.Rem64 || x.Op == portable.Poll
	switch x.Op {
	case portable.Halt:
		inst.Flow = Halt
	case portable.Jump:
		inst.Flow = Jump
	case portable.JumpRegister, portable.JumpVia, portable.JumpFar:
		inst.Flow = Indirect
	case portable.Call, portable.CallRegister, portable.CallVia:
		inst.Flow = Call
	case portable.Return:
		inst.Flow = Return
	case portable.Address:
		inst.Flow, inst.TakesAddress = Next, true
	case portable.Barrier:
		inst.Flow, inst.Target = Branch, pc+inst.Len+8
	case portable.Enter:
		inst.Grow = 8 + int(x.Imm)
	case portable.Leave:
		inst.Grow = -8 - int(x.Imm)
	}
	if x.A == portable.SP && !stores && inst.Flow == Next {
		if inst.SetsSP = x.Op != portable.AddImm || x.B != portable.SP; !inst.SetsSP {
			inst.Grow = -int(x.Imm)
		}
	}
	return inst
}

func textPortable(dst, code []byte, pc int) []byte {
	x, _ := portable.Decode(code)
	return append(dst, x.Text(uint64(pc))...)
}

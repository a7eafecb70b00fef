package emit

import (
	"encoding/binary"
	"math"

	"github.com/jitkit/jitkit/abi"
	p "github.com/jitkit/jitkit/portable"
)

// portableISA uses the forms with an immediate wherever it can, since here every
// instruction costs about the same.
type portableISA struct{ code *[]byte }

const portableTemp = p.R12

func (e portableISA) inst(op p.Op, a, b, c abi.Register, imm int) {
	*e.code = p.Inst{Op: op, A: a, B: b, C: c, Imm: int64(imm)}.Append(*e.code)
}

func (e portableISA) register(o Operand) abi.Register {
	if !o.isImm() {
		return o.register
	}
	e.inst(p.Const, portableTemp, 0, 0, int(o.imm))
	return portableTemp
}

func (e portableISA) Move(dst, src abi.Register) { e.inst(p.Move, dst, src, 0, 0) }

var portableMemory = [...]struct{ load, store p.Op }{
	abi.Boolean: {p.Load8U, p.Store8}, abi.Byte: {p.Load8, p.Store8}, abi.Char: {p.Load16U, p.Store16}, abi.Short: {p.Load16, p.Store16},
	abi.Int: {p.Load32U, p.Store32}, abi.Long: {p.Load64, p.Store64}, abi.Object: {p.Load64, p.Store64},
	abi.Float: {p.LoadFloat, p.StoreFloat}, abi.Double: {p.Load64, p.Store64},
}

func (e portableISA) Load(k abi.Kind, dst, base abi.Register, offset int) {
	e.inst(portableMemory[k].load, dst, base, 0, offset)
}

func (e portableISA) Store(k abi.Kind, src, base abi.Register, offset int) {
	e.inst(portableMemory[k].store, src, base, 0, offset)
}

// portableOps holds each operation for int, long, float and double, then for int
// and long with an immediate.
var portableOps = [...][6]p.Op{
	Add:  {p.Add, p.Add, p.AddFloat, p.AddDouble, p.AddImm, p.AddImm},
	Sub:  {p.Sub, p.Sub, p.SubFloat, p.SubDouble},
	Mul:  {p.Mul, p.Mul, p.MulFloat, p.MulDouble, p.MulImm, p.MulImm},
	Div:  {p.Div32, p.Div64, p.DivFloat, p.DivDouble},
	Rem:  {p.Rem32, p.Rem64},
	Neg:  {p.Neg, p.Neg, p.NegFloat, p.NegDouble},
	Shl:  {p.Shl32, p.Shl64, 4: p.ShlImm, p.ShlImm},
	Sar:  {p.Sar32, p.Sar64, 4: p.SarImm32, p.SarImm64},
	Shr:  {p.Shr32, p.Shr64, 4: p.ShrImm32, p.ShrImm64},
	And:  {p.And, p.And, 4: p.AndImm, p.AndImm},
	Or:   {p.Or, p.Or, 4: p.OrImm, p.OrImm},
	Xor:  {p.Xor, p.Xor, 4: p.XorImm, p.XorImm},
	Abs:  {3: p.AbsDouble},
	Sqrt: {3: p.SqrtDouble},
}

func column(k abi.Kind) int {
	if k.Floating() {
		return pick(k, 2, 3)
	}
	return pick(k, 0, 1)
}

func (e portableISA) Binary(op Op, k abi.Kind, x abi.Register, y Operand) {
	switch {
	case !y.isImm() || op == Div || op == Rem:
		e.inst(portableOps[op][column(k)], x, x, e.register(y), 0)
	case op == Sub:
		e.inst(p.AddImm, x, x, 0, -int(y.imm))
	case op == Shl:
		e.inst(p.ShlImm, x, x, 0, int(y.imm)&pick(k, 31, 63))
	default:
		e.inst(portableOps[op][4+column(k)], x, x, 0, int(y.imm))
	}
}

func (e portableISA) Unary(op Op, k abi.Kind, x abi.Register) {
	e.inst(portableOps[op][column(k)], x, x, 0, 0)
}

// Convert goes by way of a long or a double, which loses nothing.
func (e portableISA) Convert(from, to abi.Kind, dst, src abi.Register) {
	switch {
	case from == abi.Int && to == abi.Long:
		e.inst(p.Extend32, dst, src, 0, 0)
	case from == abi.Int:
		e.Convert(from, abi.Long, portableTemp, src)
		e.Convert(abi.Long, to, dst, portableTemp)
	case from == abi.Long:
		e.inst(pick(to, p.LongToFloat, p.LongToDouble), dst, src, 0, 0)
	case to.Floating():
		e.inst(pick(to, p.DoubleToFloat, p.FloatToDouble), dst, src, 0, 0)
	case from == abi.Float:
		e.Convert(from, abi.Double, portableTemp, src)
		e.Convert(abi.Double, to, dst, portableTemp)
	default:
		e.inst(pick(to, p.DoubleToInt, p.DoubleToLong), dst, src, 0, 0)
	}
}

func (e portableISA) Index(dst, base, i abi.Register, shift int) {
	e.inst(p.Index, dst, base, i, shift)
}

func (e portableISA) Branch(cond Cond, k abi.Kind, x abi.Register, y Operand) {
	// The machine has no Greater or LessOrEqual: x > y is x >= y+1, or y < x.
	switch greater := cond == Greater || cond == LessOrEqual; {
	case k.Floating():
		e.inst(pick(k, p.CompareFloat, p.CompareDouble), portableTemp, x, y.register, 1)
		e.Branch(cond, abi.Int, portableTemp, Imm(0))
	case greater && y.isImm() && y.imm < math.MaxInt16:
		e.Branch([...]Cond{Greater: GreaterOrEqual, LessOrEqual: Less}[cond], k, x, Imm(y.imm+1))
	case greater:
		e.Branch([...]Cond{Greater: Less, LessOrEqual: GreaterOrEqual}[cond], k, e.register(y), Reg(x))
	case cond == AboveOrEqual:
		e.inst(pick(k, p.IfNotBelow32, p.IfNotBelow64), x, e.register(y), 0, 0)
	case y.isImm():
		*e.code = p.Inst{Op: pick(k, p.IfEqualImm32, p.IfEqualImm64) + p.Op(cond), A: x, Short: y.imm}.Append(*e.code)
	default:
		e.inst(pick(k, p.IfEqual32, p.IfEqual64)+p.Op(cond), x, y.register, 0, 0)
	}
}

func (e portableISA) Jump() { e.inst(p.Jump, 0, 0, 0, 0) }

func (e portableISA) Aim(end, target int) {
	binary.LittleEndian.PutUint32((*e.code)[end-4:], uint32(target-end))
}

package program

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
)

// decoder reads the instruction at bci. It keeps its first error.
type decoder struct {
	p         *Program
	code      []byte
	bci, next int
	ref       refJSON
	wide      bool
	err       error
}

// kinds is the order in which the opcodes of a family come.
var kinds = [...]abi.Kind{abi.Int, abi.Long, abi.Float, abi.Double, abi.Object, abi.Byte, abi.Char, abi.Short}

// constants are those of aconst_null to dconst_1.
var constants = [...]guest.Value{
	guest.Object(0), guest.Int(-1), guest.Int(0), guest.Int(1), guest.Int(2), guest.Int(3), guest.Int(4), guest.Int(5),
	guest.Long(0), guest.Long(1), guest.Float(0), guest.Float(1), guest.Float(2), guest.Double(0), guest.Double(1),
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) unsigned(size int) (n int) {
	if d.next += size; d.next > len(d.code) {
		d.fail(errors.New("the bytecode is cut short"))
		return 0
	}
	for _, b := range d.code[d.next-size : d.next] {
		n = n<<8 | int(b)
	}
	return n
}

func (d *decoder) signed(size int) int32 {
	return int32(d.unsigned(size)) << (32 - 8*size) >> (32 - 8*size)
}

func (d *decoder) target(size int) int { return d.bci + int(d.signed(size)) }

// operandSize is that of an operand which the prefix wide doubles.
func (d *decoder) operandSize() int {
	if d.wide {
		return 2
	}
	return 1
}

func (d *decoder) class(name string) *Class {
	c := d.p.classes[name]
	if c == nil {
		d.fail(fmt.Errorf("class %q is missing", name))
		return d.p.classes[Object]
	}
	return c
}

// takes completes in with the kinds of its result and operands.
func (in Inst) takes(result abi.Kind, operands ...abi.Kind) Inst {
	if in.Kind == abi.Void && len(operands) > 0 {
		in.Kind = operands[0]
	}
	in.Push, in.Pops = result, operands
	return in
}

func constant(v guest.Value) Inst { return Inst{Op: Const, Value: v}.takes(v.Kind) }

func (d *decoder) instruction() Inst {
	op := d.unsigned(1)
	if d.wide = op == 196; d.wide {
		op = d.unsigned(1)
	}
	in := d.opcode(op)
	in.Next = d.next
	switch in.Op {
	case Throw, GetElement, PutElement, ArrayLength, MonitorEnter, MonitorExit:
		in.NeedsObject = true
	case GetField, PutField:
		in.NeedsObject = in.Class == nil
	case Invoke, InvokeVirtual:
		in.NeedsObject = !in.Method.Static
	}
	return in
}

// opcode follows the numbering in chapter 7 of the JVM specification.
func (d *decoder) opcode(op int) Inst {
	const void, integer, object = abi.Void, abi.Int, abi.Object
	switch {
	case op == 0: // nop
		return Inst{Op: Shuffle}
	case op <= 15: // aconst_null to dconst_1
		return constant(constants[op-1])
	case op <= 17: // bipush, sipush
		return constant(guest.Int(d.signed(op - 15)))
	case op <= 20: // ldc, ldc_w, ldc2_w
		d.unsigned(min(op-17, 2))
		return constant(guest.Value(d.ref.Constant))
	case op <= 25: // iload to aload
		return Inst{Op: GetLocal, Index: d.unsigned(d.operandSize())}.takes(kinds[op-21])
	case op <= 45: // iload_0 to aload_3
		return Inst{Op: GetLocal, Index: (op - 26) % 4}.takes(kinds[(op-26)/4])
	case op <= 53: // iaload to saload
		return Inst{Op: GetElement, Kind: kinds[op-46]}.takes(kinds[op-46].Widened(), object, integer)
	case op <= 58: // istore to astore
		return Inst{Op: PutLocal, Index: d.unsigned(d.operandSize())}.takes(void, kinds[op-54])
	case op <= 78: // istore_0 to astore_3
		return Inst{Op: PutLocal, Index: (op - 59) % 4}.takes(void, kinds[(op-59)/4])
	case op <= 86: // iastore to sastore
		return Inst{Op: PutElement, Kind: kinds[op-79]}.takes(void, object, integer, kinds[op-79].Widened())
	case op <= 88: // pop, pop2
		return Inst{Op: Shuffle, Drop: uint8(op - 86)}
	case op <= 94: // dup to dup2_x2
		return Inst{Op: Shuffle, Copy: uint8(op-89)/3 + 1, Under: uint8(op-89) % 3}
	case op == 95: // swap
		return Inst{Op: Shuffle, Copy: 1, Under: 1, Drop: 1}
	case op <= 115: // iadd to drem
		k := kinds[op%4]
		return Inst{Op: Binary, Operator: emit.Add + emit.Op(op-96)/4}.takes(k, k, k)
	case op <= 119: // ineg to dneg
		return Inst{Op: Negate}.takes(kinds[op%4], kinds[op%4])
	case op <= 125: // ishl to lushr
		return Inst{Op: Binary, Operator: emit.Shl + emit.Op(op-120)/2}.takes(kinds[op%2], kinds[op%2], integer)
	case op <= 131: // iand to lxor
		k := kinds[op%2]
		return Inst{Op: Binary, Operator: emit.And + emit.Op(op-126)/2}.takes(k, k, k)
	case op == 132: // iinc
		return Inst{Op: Increment, Index: d.unsigned(d.operandSize()), Value: guest.Int(d.signed(d.operandSize()))}
	case op <= 144: // i2l to d2f: each kind to the three others
		from, to := (op-133)/3, (op-133)%3
		if to >= from {
			to++
		}
		return Inst{Op: Convert, Kind: kinds[to]}.takes(kinds[to], kinds[from])
	case op <= 147: // i2b, i2c, i2s
		return Inst{Op: Convert, Kind: kinds[op-140]}.takes(integer, integer)
	case op <= 152: // lcmp, fcmpl, fcmpg, dcmpl, dcmpg
		k := kinds[(op-145)/2]
		return Inst{Op: Compare, Value: guest.Int(int32(1 - op%2*2))}.takes(integer, k, k)
	case op <= 158: // ifeq to ifle
		return Inst{Op: If, Cond: emit.Cond(op - 153), Target: d.target(2)}.takes(void, integer)
	case op <= 164: // if_icmpeq to if_icmple
		return Inst{Op: If, Cond: emit.Cond(op - 159), Target: d.target(2)}.takes(void, integer, integer)
	case op <= 166: // if_acmpeq, if_acmpne
		return Inst{Op: If, Cond: emit.Cond(op - 165), Target: d.target(2)}.takes(void, object, object)
	case op == 167: // goto
		return Inst{Op: Goto, Target: d.target(2)}
	case op == 170 || op == 171: // tableswitch, lookupswitch
		return d.switchOn(op == 170).takes(void, integer)
	case op >= 172 && op <= 176: // ireturn to areturn
		return Inst{Op: Return}.takes(void, kinds[op-172])
	case op == 177: // return
		return Inst{Op: Return}
	case op >= 178 && op <= 181: // getstatic, putstatic, getfield, putfield
		return d.field(op%2 == 1, op <= 179)
	case op >= 182 && op <= 185: // invokevirtual, invokespecial, invokestatic, invokeinterface
		return d.invoke([...]Op{InvokeVirtual, Invoke, Invoke, InvokeVirtual}[op-182], [...]int{2, 2, 2, 4}[op-182])
	case op == 187: // new
		d.unsigned(2)
		return Inst{Op: New, Class: d.class(d.ref.Klass)}.takes(object)
	case op == 188 || op == 189: // newarray, anewarray
		d.unsigned(op - 187)
		return d.newArray(1)
	case op == 190: // arraylength
		return Inst{Op: ArrayLength}.takes(integer, object)
	case op == 191: // athrow
		return Inst{Op: Throw}.takes(void, object)
	case op == 192: // checkcast
		d.unsigned(2)
		return Inst{Op: CheckCast, Class: d.class(d.ref.Klass)}.takes(object, object)
	case op == 193: // instanceof
		d.unsigned(2)
		return Inst{Op: InstanceOf, Class: d.class(d.ref.Klass)}.takes(integer, object)
	case op == 194 || op == 195: // monitorenter, monitorexit
		return Inst{Op: MonitorEnter + Op(op-194)}.takes(void, object)
	case op == 197: // multianewarray
		return d.newArray(d.unsigned(3) & 0xFF)
	case op == 198 || op == 199: // ifnull, ifnonnull
		return Inst{Op: If, Cond: emit.Cond(op - 198), Target: d.target(2)}.takes(void, object)
	case op == 200: // goto_w
		return Inst{Op: Goto, Target: d.target(4)}
	}
	size, known := map[int]int{168: 2, 169: d.operandSize(), 186: 4, 201: 4}[op] // jsr, ret, invokedynamic, jsr_w
	if d.unsigned(size); !known {
		d.fail(fmt.Errorf("unknown opcode %d", op))
	}
	return Inst{Op: Unsupported}
}

func (d *decoder) switchOn(table bool) Inst {
	d.unsigned(-d.next & 3)
	in := Inst{Op: Switch, Target: d.target(4)}
	if table {
		for key, last := int64(d.signed(4)), int64(d.signed(4)); key <= last && d.err == nil; key++ {
			in.Cases = append(in.Cases, SwitchCase{int32(key), d.target(4)})
		}
		return in
	}
	for n := d.signed(4); n > 0 && d.err == nil; n-- {
		in.Cases = append(in.Cases, SwitchCase{d.signed(4), d.target(4)})
	}
	return in
}

func (d *decoder) field(put, static bool) Inst {
	d.unsigned(2)
	in := Inst{Op: GetField, Kind: abi.Kind(d.ref.Kind), Index: int(d.ref.Offset)}
	holder, operands := d.class(d.ref.Holder), []abi.Kind{abi.Object}
	if static && holder.Mirror != nil {
		holder, operands = holder.Mirror, nil
		in.Class = holder
	}
	if !slices.ContainsFunc(holder.Fields, func(f Field) bool { return f.Offset == in.Index && f.Kind == in.Kind }) {
		return Inst{Op: Unsupported} // the JDK's static fields are not captured
	}
	if put {
		in.Op = PutField
		return in.takes(abi.Void, append(operands, in.Kind.Widened())...)
	}
	return in.takes(in.Kind.Widened(), operands...)
}

func (d *decoder) invoke(op Op, operandBytes int) Inst {
	d.unsigned(operandBytes)
	m := d.p.Methods[d.ref.Method]
	if m == nil {
		d.fail(fmt.Errorf("method %q is missing", d.ref.Method))
		return Inst{}
	}
	return Inst{Op: op, Method: m}.takes(m.Signature.Result, m.Signature.Params...)
}

func (d *decoder) newArray(dimensions int) Inst {
	in := Inst{Op: NewArray, Class: d.class(d.ref.Klass)}
	for c, n := in.Class, 0; n < max(dimensions, 1); c, n = c.Element, n+1 {
		if c == nil || !c.IsArray() || dimensions == 0 {
			d.fail(fmt.Errorf("%q is no array of %d dimensions", in.Class.Name, dimensions))
			break
		}
	}
	return in.takes(abi.Object, slices.Repeat([]abi.Kind{abi.Int}, dimensions)...)
}

package baseline

import (
	"math"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
)

func (c *compiler) instruction() {
	in, depth := c.in, len(c.in.Before.Stack)
	if slices.ContainsFunc(in.Jumps(), func(target int) bool { return target <= c.bci }) {
		c.Poll(c.state(depth, false))
	}
	if in.NeedsObject {
		c.branch(emit.Equal, abi.Object, c.operand(0), emit.Imm(0), c.raise(program.NullPointer))
	}
	switch in.Op {
	case program.Const:
		c.constant()
	case program.GetLocal:
		c.loadSlot(in.Push, c.resultRegister(), in.Index)
		c.push(c.resultRegister())
	case program.PutLocal:
		c.storeSlot(in.Kind, c.operand(0), in.Index)
	case program.Increment:
		r := c.temp(abi.Int, 0)
		c.loadSlot(abi.Int, r, in.Index)
		c.e.Binary(emit.Add, abi.Int, r, emit.Imm(int16(in.Value.Int())))
		c.storeSlot(abi.Int, r, in.Index)
	case program.Shuffle:
		c.shuffle()
	case program.Binary:
		c.binary()
	case program.Negate:
		c.unary(emit.Neg)
	case program.Convert:
		c.convert()
	case program.Compare:
		c.compare()
	case program.If:
		y := emit.Imm(0)
		if len(in.Pops) == 2 {
			y = emit.Reg(c.operand(1))
		}
		c.branch(in.Cond, in.Kind, c.operand(0), y, &c.bcis[in.Target])
	case program.Goto:
		c.jump(&c.bcis[in.Target])
	case program.Switch:
		c.search(c.operand(0), in.Cases)
	case program.Return:
		c.leave()
	case program.Throw:
		c.storeSlot(abi.Object, c.operand(0), c.stackAt)
		c.jump(&c.dispatchHere().start)
	case program.Invoke, program.InvokeVirtual:
		c.invoke()
	case program.Unsupported:
		c.Trap(guest.Unresolved, guest.NoAction, c.state(depth, false))
	default:
		c.objectInstruction()
	}
}

func (c *compiler) constant() {
	v, r := c.in.Value, c.resultRegister()
	if v.Kind.Floating() { // its bits go through its slot
		bits, slot := c.temp(abi.Long, 0), c.stackAt+c.in.Base
		c.Const(bits, v.Long())
		c.storeSlot(integerOfSize(v.Kind.Size()), bits, slot)
		c.loadSlot(v.Kind, r, slot)
	} else {
		c.Const(r, v.Long())
	}
	c.push(r)
}

func integerOfSize(bytes int) abi.Kind {
	if bytes == 8 {
		return abi.Long
	}
	return abi.Int
}

// shuffle moves the values up to make room, and then the copies down.
func (c *compiler) shuffle() {
	stack, n := c.in.Before.Stack, int(c.in.Copy)
	move := func(k abi.Kind, from, to int) {
		if k != abi.Void {
			c.write(k, to, c.read(k, from, 0))
		}
	}
	top := len(stack)
	bottom := top - n - int(c.in.Under)
	for d := top - 1; d >= bottom; d-- {
		move(stack[d], d, d+n)
	}
	for i := 0; i < n && c.in.Under > 0; i++ {
		move(stack[top-n+i], top+i, bottom+i)
	}
}

func (c *compiler) unary(op emit.Op) {
	x := c.operand(0)
	c.e.Unary(op, c.in.Kind, x)
	c.push(x)
}

func (c *compiler) binary() {
	op, k := c.in.Operator, c.in.Kind
	if op == emit.Rem && k.Floating() {
		routine := map[abi.Kind]Routine{abi.Float: FloatRemainder, abi.Double: DoubleRemainder}[k]
		c.byCall(func() { c.callLeaf(routine, c.operandArguments()...) })
		return
	}
	x, y := c.operand(0), c.operand(1)
	var done label
	if (op == emit.Div || op == emit.Rem) && !k.Floating() {
		c.branch(emit.Equal, k, y, emit.Imm(0), c.raise(program.Arithmetic))
		c.branch(emit.Equal, k, y, emit.Imm(-1), c.later(func() { // the least integer would overflow
			if op == emit.Div {
				c.e.Unary(emit.Neg, k, x)
			} else {
				c.Const(x, 0)
			}
			c.jump(&done)
		}))
	}
	c.e.Binary(op, k, x, emit.Reg(y))
	c.bind(&done)
	c.push(x)
}

func (c *compiler) convert() {
	from, to, x, r := c.in.Pops[0], c.in.Kind, c.operand(0), c.resultRegister()
	switch {
	case to != c.in.Push: // a byte, a char or a short
		slot := c.stackAt + c.in.Base
		c.storeSlot(to, x, slot)
		c.loadSlot(to, r, slot)
	case from == abi.Long && to == abi.Int:
		r = x
	case from.Floating() && !to.Floating():
		c.e.Convert(from, to, r, x)
		c.saturate(r, x)
	default:
		c.e.Convert(from, to, r, x)
	}
	c.push(r)
}

// saturate corrects r, the conversion of x, if it is the least integer and x is not negative.
func (c *compiler) saturate(r, x abi.Register) {
	from, to := c.in.Pops[0], c.in.Push
	least, integer, zero := int64(math.MinInt64)>>(64-8*to.Size()), c.temp(to, 1), c.temp(from, 1)
	var done label
	c.Const(integer, least)
	c.branch(emit.Equal, to, r, emit.Reg(integer), c.later(func() {
		c.Const(integer, 0)
		c.e.Convert(abi.Int, from, zero, integer)
		c.branch(emit.Less, from, x, emit.Reg(zero), &done)
		c.Const(r, ^least)
		c.branch(emit.Less, from, zero, emit.Reg(x), &done)
		c.Const(r, 0) // NaN
		c.jump(&done)
	}))
	c.bind(&done)
}

func (c *compiler) compare() {
	k, x, y, r := c.in.Kind, c.operand(0), c.operand(1), c.temp(abi.Int, 2)
	var done label
	c.Const(r, -1)
	c.branch(emit.Less, k, x, emit.Reg(y), &done)
	c.Const(r, 1)
	c.branch(emit.Less, k, y, emit.Reg(x), &done)
	if c.Const(r, 0); k.Floating() {
		c.branch(emit.LessOrEqual, k, x, emit.Reg(y), &done)
		c.Const(r, c.in.Value.Long())
	}
	c.bind(&done)
	c.push(r)
}

// search finds key among the cases of a switch by bisection.
func (c *compiler) search(key abi.Register, cases []program.SwitchCase) {
	if len(cases) == 0 {
		c.jump(&c.bcis[c.in.Target])
		return
	}
	var lower label
	middle, pivot := len(cases)/2, c.temp(abi.Int, 1)
	c.Const(pivot, int64(cases[middle].Key))
	c.branch(emit.Equal, abi.Int, key, emit.Reg(pivot), &c.bcis[cases[middle].Target])
	c.branch(emit.Less, abi.Int, key, emit.Reg(pivot), &lower)
	c.search(key, cases[middle+1:])
	c.bind(&lower)
	c.search(key, cases[:middle])
}

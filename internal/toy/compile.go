package toy

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
)

// compiler keeps every local in a frame slot.
type compiler struct {
	*backend.Builder
	e          emit.Emitter
	f          *Func
	code       []byte
	convention *abi.Convention
	x, y       abi.Register
	bci        int
}

// Compile returns f's unit. prepare, if not nil, may add to it before the code.
func Compile(target abi.Target, f *Func, prepare func(*backend.Builder)) (*codestream.Unit, error) {
	c := &compiler{f: f, convention: target.Convention()}
	c.x, c.y = c.convention.IntArgs[0], c.convention.IntArgs[1]
	c.e, _ = emit.New(target, &c.code)
	outgoing := 0
	for _, in := range f.Code {
		outgoing = max(outgoing, c.convention.StackBytes(in.Signature()))
	}
	c.Builder = backend.New(&c.code, backend.Function{
		Target: target, Name: f.Name, Signature: f.Signature, Slots: len(f.Locals) + 1, Outgoing: outgoing, EntryBarrier: true,
	})
	if prepare != nil {
		prepare(c.Builder)
	}
	c.prologue()

	starts, jumps := make([]int, len(f.Code)), map[int]string{}
	var calls []backend.Call
	var catching []Instruction
	for bci, in := range f.Code {
		starts[bci], c.bci = len(c.code), bci
		if in.Op == "call" || in.Op == "vcall" {
			if call := c.call(in); in.Catch != "" {
				calls, catching = append(calls, call), append(catching, in)
			}
		} else if c.instruction(in); in.Name != "" {
			jumps[len(c.code)] = in.Name
		}
	}
	for i, in := range catching {
		c.Catch(calls[i])
		c.store(in.Caught, c.convention.IntResult)
		c.e.Jump()
		jumps[len(c.code)] = in.Catch
	}
	for end, label := range jumps {
		c.e.Aim(end, starts[f.Labels[label]])
	}
	return c.Unit()
}

func (c *compiler) prologue() {
	c.Prologue()
	params := c.Params()
	for i, p := range params {
		if p.Register != abi.NoRegister {
			c.store(c.f.Locals[i], p.Register)
		}
	}
	for i, name := range c.f.Locals {
		if i >= len(params) {
			c.Const(c.x, 0)
		} else if params[i].Register == abi.NoRegister {
			c.e.Load(KindOf(name), c.x, c.convention.SP, params[i].Offset)
		} else {
			continue
		}
		c.store(name, c.x)
	}
}

func (c *compiler) load(r abi.Register, operand string) {
	if n, ok := Number(operand); ok {
		c.Const(r, int64(n))
	} else {
		c.e.Load(KindOf(operand), r, c.convention.SP, c.Slot(c.f.Local(operand)))
	}
}

func (c *compiler) store(local string, r abi.Register) {
	if local != "" {
		c.e.Store(KindOf(local), r, c.convention.SP, c.Slot(c.f.Local(local)))
	}
}

func (c *compiler) state(duringCall bool) *debuginfo.Info {
	scope := debuginfo.Frame{BCI: int32(c.bci), DuringCall: duringCall}
	for i, name := range c.f.Locals {
		scope.Locals = append(scope.Locals, debuginfo.Slot(KindOf(name), c.Slot(i)))
	}
	for _, name := range c.f.Code[c.bci].Locks {
		scope.Locks = append(scope.Locks, debuginfo.Lock{Owner: scope.Locals[c.f.Local(name)], Slot: debuginfo.Slot(abi.Object, c.Slot(len(c.f.Locals)))})
	}
	return c.State(scope)
}

func (c *compiler) call(in Instruction) (call backend.Call) {
	places, _ := c.convention.Locate(in.Signature())
	// The stack arguments first, while the registers are free.
	for i := len(places) - 1; i >= 0; i-- {
		if p := places[i]; p.Register != abi.NoRegister {
			c.load(p.Register, in.Args[i])
		} else {
			c.load(c.x, in.Args[i])
			c.e.Store(KindOf(in.Args[i]), c.x, c.convention.SP, p.Offset)
		}
	}
	if in.Op == "vcall" {
		call = c.CallVirtual(in.Name, in.Signature(), c.state(true))
	} else {
		call = c.Call(in.Name, in.Signature(), c.state(true))
	}
	c.store(in.Dst, c.convention.IntResult)
	return call
}

func (c *compiler) instruction(in Instruction) {
	if in.Name != "" && c.f.Labels[in.Name] <= c.bci {
		c.Poll(c.state(false))
	}
	for i, operand := range in.Args {
		c.load([]abi.Register{c.x, c.y}[i], operand)
	}
	switch in.Op {
	case "add":
		c.e.Binary(emit.Add, abi.Int, c.x, emit.Reg(c.y))
	case "mul":
		c.e.Binary(emit.Mul, abi.Int, c.x, emit.Reg(c.y))
	case "load":
		c.MayFault(c.state(false))
		c.e.Load(abi.Int, c.x, c.x, valueOffset)
	case "jump":
		c.e.Jump()
	case "ifzero":
		c.e.Branch(emit.Equal, abi.Int, c.x, emit.Imm(0))
	case "lock", "unlock":
		c.CallLeaf(in.Op)
	case "trap":
		c.Trap(guest.Unreached, guest.NoAction, c.state(false))
	case "crash":
		c.Const(c.x, 64)
		c.e.Load(abi.Int, c.x, c.x, 0)
	case "throw":
		c.Throw()
	case "return":
		c.e.Move(c.convention.IntResult, c.x)
		c.Return()
	}
	c.store(in.Dst, c.x)
}

package baseline

import (
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/examples/minijvm/program"
)

// Routine is a host function that the VM must bind.
type Routine struct {
	Name      string
	Signature abi.Signature
}

// The routines. A class is passed as its address. Those that are not leaves may collect and throw.
var (
	// NewObject takes a class, NewArray a length and a class, and NewArrays the
	// address of its lengths, which are 8 bytes apart, their number and a class.
	NewObject = Routine{"baseline.newObject", abi.Sig(abi.Object, abi.Long)}
	NewArray  = Routine{"baseline.newArray", abi.Sig(abi.Object, abi.Int, abi.Long)}
	NewArrays = Routine{"baseline.newArrays", abi.Sig(abi.Object, abi.Long, abi.Int, abi.Long)}
	// Raise throws a new instance of a class.
	Raise = Routine{"baseline.raise", abi.Sig(abi.Void, abi.Long)}
	// PutElement is aastore.
	PutElement = Routine{"baseline.putElement", abi.Sig(abi.Void, abi.Object, abi.Int, abi.Object)}

	// The leaves.
	InstanceOf      = Routine{"baseline.instanceOf", abi.Sig(abi.Int, abi.Object, abi.Long)}
	Lock            = Routine{"baseline.lock", abi.Sig(abi.Void, abi.Object)}
	Unlock          = Routine{"baseline.unlock", abi.Sig(abi.Void, abi.Object)}
	FloatRemainder  = Routine{"baseline.frem", abi.Sig(abi.Float, abi.Float, abi.Float)}
	DoubleRemainder = Routine{"baseline.drem", abi.Sig(abi.Double, abi.Double, abi.Double)}
)

// argument emits code that puts an argument in a register, and overwrites no other.
type argument func(dst abi.Register)

func (c *compiler) slotArgument(k abi.Kind, slot int) argument {
	return func(dst abi.Register) { c.loadSlot(k, dst, slot) }
}

func (c *compiler) classArgument(class *program.Class) argument {
	return func(dst abi.Register) { c.LoadClass(dst, class.Name) }
}

// operandArguments returns the instruction's operands, once they are in their slots.
func (c *compiler) operandArguments(more ...argument) (args []argument) {
	for i, k := range c.in.Pops {
		args = append(args, c.slotArgument(k, c.stackAt+c.depthOf(i)))
	}
	return append(args, more...)
}

func (c *compiler) pass(signature abi.Signature, args []argument) {
	places, _ := c.convention.Locate(signature)
	for i, p := range places { // the stack first, while a temp is free
		if k := signature.Params[i]; p.Register == abi.NoRegister {
			args[i](c.temp(k, 0))
			c.store(k, c.temp(k, 0), c.convention.SP, p.Offset)
		}
	}
	for i, p := range places {
		if p.Register != abi.NoRegister {
			args[i](p.Register)
		}
	}
}

// byCall completes the instruction with a call, which leaves the result in its register.
func (c *compiler) byCall(call func()) {
	c.transfer(c.storeSlot, len(c.in.Before.Stack))
	if call(); c.in.Push != abi.Void {
		c.push(c.convention.ResultRegister(c.in.Push))
	}
	c.transfer(c.loadSlot, c.in.Base)
}

func (c *compiler) callLeaf(r Routine, args ...argument) {
	c.pass(r.Signature, args)
	c.CallLeaf(r.Name)
}

// call emits a call that may throw. how is Call or CallVirtual, and depth that of the stack under the operands.
func (c *compiler) call(how func(string, abi.Signature, *debuginfo.Info) backend.Call, r Routine, depth int, args []argument) {
	c.pass(r.Signature, args)
	d := c.dispatchHere()
	d.calls = append(d.calls, how(r.Name, r.Signature, c.state(depth, true)))
}

// byRoutine completes the instruction with a call to r. If the frame deoptimizes
// meanwhile, the interpreter pushes the result and goes on, as after an invoke.
func (c *compiler) byRoutine(r Routine, args ...argument) {
	c.byCall(func() { c.call(c.Call, r, c.in.Base, args) })
}

var intrinsics = map[string]emit.Op{"java.lang.Math.abs(D)D": emit.Abs, "java.lang.Math.sqrt(D)D": emit.Sqrt}

func (c *compiler) invoke() {
	callee, how := c.in.Method, c.Call
	if op, ok := intrinsics[callee.Key]; ok {
		c.unary(op)
		return
	}
	if c.in.Op == program.InvokeVirtual {
		if holder := callee.Holder; !holder.IsAbstract() && c.IsLeaf(holder) {
			c.Assume(codestream.Assumption{Kind: codestream.LeafType, Class: c.Class(holder.Name)})
		} else {
			how = c.CallVirtual
		}
	}
	c.byCall(func() { c.call(how, Routine{callee.Key, callee.Signature}, c.in.Base, c.operandArguments()) })
}

// raise returns the label of code that throws a new exception at this instruction.
func (c *compiler) raise(exception string) *label {
	return c.later(func() {
		c.call(c.Call, Raise, 0, []argument{c.classArgument(c.Program.Class(exception))})
		c.jump(&c.dispatchHere().start) // never reached: it keeps the return address apart from the next path
	})
}

// dispatch is the code that finds the handler for the instructions that have the same ones.
type dispatch struct {
	handlers []program.Handler
	calls    []backend.Call
	// start expects the exception in the first slot of the operand stack.
	start label
}

func (c *compiler) dispatchHere() *dispatch {
	handlers := c.method.HandlersAt(c.bci)
	if i := slices.IndexFunc(c.dispatches, func(d *dispatch) bool { return slices.Equal(d.handlers, handlers) }); i >= 0 {
		return c.dispatches[i]
	}
	c.dispatches = append(c.dispatches, &dispatch{handlers: handlers})
	return c.dispatches[len(c.dispatches)-1]
}

// dispatch has no safepoint, so it needs no state.
func (c *compiler) dispatch(d *dispatch) {
	exception := c.slotArgument(abi.Object, c.stackAt)
	if len(d.calls) > 0 {
		c.Catch(d.calls...)
		c.storeSlot(abi.Object, c.convention.IntResult, c.stackAt)
	}
	c.bind(&d.start)
	for _, h := range d.handlers {
		var other label
		if h.Catches != nil {
			c.callLeaf(InstanceOf, exception, c.classArgument(h.Catches))
			c.branch(emit.Equal, abi.Int, c.convention.IntResult, emit.Imm(0), &other)
		}
		exception(c.homes.general[0])
		if c.jump(&c.bcis[h.Target]); h.Catches == nil {
			return
		}
		c.bind(&other)
	}
	c.unlockMethod()
	exception(c.convention.IntArgs[0])
	c.Throw()
}

func (c *compiler) unlockMethod() {
	if c.method.Synchronized {
		c.callLeaf(Unlock, c.slotArgument(abi.Object, c.lockSlot(0)))
	}
}

func (c *compiler) leave() {
	k := c.in.Kind
	if c.method.Synchronized {
		c.transfer(c.storeSlot, len(c.in.Before.Stack))
		c.unlockMethod()
		c.transfer(c.loadSlot, len(c.in.Before.Stack))
	}
	if k != abi.Void {
		c.e.Move(c.convention.ResultRegister(k), c.operand(0))
	}
	c.Return()
}

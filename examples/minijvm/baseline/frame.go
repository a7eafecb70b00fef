package baseline

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/examples/minijvm/program"
)

func (c *compiler) temp(k abi.Kind, i int) abi.Register { return c.temps.of(k)[i] }

// lockSlot returns the slot of a lock's owner. Its word comes next.
func (c *compiler) lockSlot(i int) int { return c.locksAt + 2*i }

// reach notes an offset that the emitters cannot encode.
func (c *compiler) reach(offset int) int {
	c.tooLarge = c.tooLarge || offset >= emit.MaxOffset
	return offset % emit.MaxOffset
}

func (c *compiler) load(k abi.Kind, dst, base abi.Register, offset int) {
	c.e.Load(k, dst, base, c.reach(offset))
}

func (c *compiler) store(k abi.Kind, src, base abi.Register, offset int) {
	c.e.Store(k, src, base, c.reach(offset))
}

func (c *compiler) loadSlot(k abi.Kind, dst abi.Register, slot int) {
	c.load(k, dst, c.convention.SP, c.Slot(slot))
}

func (c *compiler) storeSlot(k abi.Kind, src abi.Register, slot int) {
	c.store(k, src, c.convention.SP, c.Slot(slot))
}

// home returns the register for a depth of the operand stack, if it has one.
func (c *compiler) home(k abi.Kind, depth int) (abi.Register, bool) {
	if homes := c.homes.of(k); depth < len(homes) {
		return homes[depth], true
	}
	return abi.NoRegister, false
}

// read returns a register with the value at a depth: its home, or else the given temp.
func (c *compiler) read(k abi.Kind, depth, temp int) abi.Register {
	r, ok := c.home(k, depth)
	if !ok {
		r = c.temp(k, temp)
		c.loadSlot(k, r, c.stackAt+depth)
	}
	return r
}

func (c *compiler) write(k abi.Kind, depth int, src abi.Register) {
	if r, ok := c.home(k, depth); !ok {
		c.storeSlot(k, src, c.stackAt+depth)
	} else if r != src {
		c.e.Move(r, src)
	}
}

// depthOf returns the depth of the instruction's operand i.
func (c *compiler) depthOf(i int) int { return c.in.Base + program.Slots(c.in.Pops[:i]...) }

// operand returns a register with operand i, which the caller may overwrite.
func (c *compiler) operand(i int) abi.Register { return c.read(c.in.Pops[i], c.depthOf(i), i) }

// resultRegister returns the best register in which to compute the result.
func (c *compiler) resultRegister() abi.Register {
	if r, ok := c.home(c.in.Push, c.in.Base); ok {
		return r
	}
	return c.temp(c.in.Push, 0)
}

func (c *compiler) push(r abi.Register) { c.write(c.in.Push, c.in.Base, r) }

// transfer moves the bottom of the operand stack between its registers and its slots.
func (c *compiler) transfer(move func(abi.Kind, abi.Register, int), depth int) {
	for d, k := range c.in.Before.Stack[:depth] {
		if r, ok := c.home(k, d); ok && k != abi.Void {
			move(k, r, c.stackAt+d)
		}
	}
}

// state describes the frame, with the operand stack up to depth. During a call
// that is in its slots, and otherwise at home.
func (c *compiler) state(depth int, duringCall bool) *debuginfo.Info {
	inSlot := func(k abi.Kind, slot int) debuginfo.Value {
		if k == abi.Void {
			return debuginfo.Value{}
		}
		return debuginfo.Slot(k, c.Slot(slot))
	}
	shape, scope := c.in.Before, debuginfo.Frame{BCI: int32(c.bci), DuringCall: duringCall}
	for i, k := range shape.Locals {
		scope.Locals = append(scope.Locals, inSlot(k, i))
	}
	for d, k := range shape.Stack[:depth] {
		v := inSlot(k, c.stackAt+d)
		if r, ok := c.home(k, d); ok && k != abi.Void && !duringCall {
			v = debuginfo.Reg(k, r)
		}
		scope.Stack = append(scope.Stack, v)
	}
	for i := range shape.Locks {
		scope.Locks = append(scope.Locks, debuginfo.Lock{Owner: inSlot(abi.Object, c.lockSlot(i)), Slot: inSlot(abi.Object, c.lockSlot(i)+1)})
	}
	return c.State(scope)
}

package baseline

import (
	"math/bits"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/examples/minijvm/program"
)

// maxInlineBytes is the size of the largest object that the code allocates by itself.
const maxInlineBytes = 256

func (c *compiler) objectInstruction() {
	switch in := c.in; in.Op {
	case program.GetField:
		c.get(c.holder(), in.Index)
	case program.PutField:
		c.put(c.holder(), in.Index)
	case program.GetElement:
		c.get(c.element())
	case program.PutElement:
		if in.Kind == abi.Object {
			c.byRoutine(PutElement, c.operandArguments()...)
		} else {
			c.put(c.element())
		}
	case program.ArrayLength:
		c.load(abi.Int, c.resultRegister(), c.operand(0), c.layout.Object.ArrayLengthOffset)
		c.push(c.resultRegister())
	case program.New:
		c.newObject()
	case program.NewArray:
		c.newArray()
	case program.InstanceOf:
		c.byCall(func() { c.callLeaf(InstanceOf, c.operandArguments(c.classArgument(in.Class))...) })
	case program.CheckCast:
		c.checkCast()
	case program.MonitorEnter:
		c.storeSlot(abi.Object, c.operand(0), c.lockSlot(in.Before.Locks))
		c.byCall(func() { c.callLeaf(Lock, c.operandArguments()...) })
	case program.MonitorExit:
		c.byCall(func() { c.callLeaf(Unlock, c.operandArguments()...) })
	}
}

// holder returns the object that has the instruction's field.
func (c *compiler) holder() abi.Register {
	if c.in.Class == nil {
		return c.operand(0)
	}
	r := c.temp(abi.Object, 2)
	c.LoadObject(r, c.in.Class.Name)
	return r
}

// element checks the index, and returns where the element is.
func (c *compiler) element() (base abi.Register, offset int) {
	array, index, length := c.operand(0), c.operand(1), c.temp(abi.Int, 2)
	c.load(abi.Int, length, array, c.layout.Object.ArrayLengthOffset)
	c.branch(emit.AboveOrEqual, abi.Int, index, emit.Reg(length), c.raise(program.IndexOutOfBounds))
	c.e.Index(array, array, index, bits.TrailingZeros(uint(c.layout.Size(c.in.Kind))))
	return array, c.layout.ElementsOffset()
}

func (c *compiler) isNarrow(k abi.Kind) bool { return k == abi.Object && c.layout.Compression.Oops }

func (c *compiler) get(base abi.Register, offset int) {
	r := c.resultRegister()
	if c.isNarrow(c.in.Kind) {
		c.load(abi.Int, r, base, offset)
		c.e.Binary(emit.Shl, abi.Long, r, emit.Imm(int16(c.layout.Compression.OopShift)))
	} else {
		c.load(c.in.Kind, r, base, offset)
	}
	c.push(r)
}

// put stores the last operand. It marks no card, since the collector reads none.
func (c *compiler) put(base abi.Register, offset int) {
	k, value := c.in.Kind, c.operand(len(c.in.Pops)-1)
	if c.isNarrow(k) {
		k = abi.Int
		c.e.Binary(emit.Shr, abi.Long, value, emit.Imm(int16(c.layout.Compression.OopShift)))
	}
	c.store(k, value, base, offset)
}

// newObject bumps the thread's allocation buffer, and calls the VM when that is used up.
func (c *compiler) newObject() {
	class, thread, fields := c.in.Class, c.convention.Thread, &c.layout.Thread
	byVM := func() { c.byRoutine(NewObject, c.classArgument(class)) }
	if class.Size > maxInlineBytes {
		byVM()
		return
	}
	object, top, word := c.temp(abi.Long, 0), c.temp(abi.Long, 1), c.temp(abi.Long, 2)
	var done label
	c.load(abi.Long, object, thread, fields.TLABTop)
	c.load(abi.Long, word, thread, fields.TLABEnd)
	c.e.Move(top, object)
	c.e.Binary(emit.Add, abi.Long, top, emit.Imm(int16(class.Size)))
	c.branch(emit.Greater, abi.Long, top, emit.Reg(word), c.later(func() {
		byVM()
		c.jump(&done)
	}))
	c.store(abi.Long, top, thread, fields.TLABTop)
	c.Const(word, 0)
	for offset := 8; offset < class.Size; offset += 8 {
		c.store(abi.Long, word, object, offset)
	}
	c.Const(word, int64(c.layout.Object.InitialMark))
	c.store(abi.Long, word, object, 0)
	if c.layout.Compression.Klasses {
		c.LoadNarrowClass(word, class.Name)
		c.store(abi.Int, word, object, c.layout.Object.KlassOffset)
	} else {
		c.LoadClass(word, class.Name)
		c.store(abi.Long, word, object, c.layout.Object.KlassOffset)
	}
	c.push(object)
	c.bind(&done)
}

func (c *compiler) newArray() {
	class, dimensions := c.classArgument(c.in.Class), len(c.in.Pops)
	if dimensions == 1 {
		c.byRoutine(NewArray, c.operandArguments(class)...)
		return
	}
	lengths := func(dst abi.Register) {
		c.e.Move(dst, c.convention.SP)
		c.e.Binary(emit.Add, abi.Long, dst, emit.Imm(int16(c.Slot(c.stackAt+c.in.Base))))
	}
	c.byRoutine(NewArrays, lengths, func(dst abi.Register) { c.Const(dst, int64(dimensions)) }, class)
}

func (c *compiler) checkCast() {
	var done label
	c.branch(emit.Equal, abi.Object, c.operand(0), emit.Imm(0), &done)
	c.byCall(func() {
		args := c.operandArguments(c.classArgument(c.in.Class))
		c.callLeaf(InstanceOf, args...)
		c.branch(emit.Equal, abi.Int, c.convention.IntResult, emit.Imm(0), c.raise(program.ClassCast))
		args[0](c.convention.IntResult)
	})
	c.bind(&done)
}

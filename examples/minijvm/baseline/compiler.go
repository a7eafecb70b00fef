// Package baseline is a template compiler from Java bytecode to any of jitkit's
// targets. It is the worked example of a backend: package backend appends the
// sequences that the runtime must know, and package emit all else.
//
// Locals and locks live in the frame. Each depth of the operand stack has a fixed
// home: a register for the first few, and a slot in which it waits out calls. So
// all paths to a bci agree on where things are, and a frame's scopes and oop map
// follow from the kinds in program.Inst.Before.
package baseline

import (
	"errors"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/examples/minijvm/program"
)

// Options say what to compile for.
type Options struct {
	Program *program.Program
	Target  abi.Target
	Dialect codestream.Dialect
	// IsLeaf reports whether the code may assume that a class has no subtype. It
	// then calls its methods directly, and records the assumption.
	IsLeaf func(*program.Class) bool
}

// ErrTooLarge is the error for a method whose frame, code or field offsets are beyond the emitters' reach.
var ErrTooLarge = errors.New("method is too large to compile")

type compiler struct {
	*backend.Builder
	Options
	e          emit.Emitter
	code       []byte
	convention *abi.Convention
	layout     *program.Layout
	method     *program.Method

	// temps are free within an instruction, and homes hold the operand stack.
	temps, homes registers
	// The first slots of the operand stack and of the locks. The locals start at 0.
	stackAt, locksAt int

	bci   int
	in    *program.Inst
	bcis  []label
	jumps []jump
	// outOfLine emits the paths that are seldom taken, after the rest.
	outOfLine  []func()
	dispatches []*dispatch
	tooLarge   bool
}

type registers struct{ general, float []abi.Register }

func (r registers) of(k abi.Kind) []abi.Register {
	if k.Floating() {
		return r.float
	}
	return r.general
}

// Compile returns the code for an entry point, whose method has bytecode. At the
// head of a loop, the operand stack must be empty.
func Compile(entry program.EntryPoint, o Options) (*codestream.Unit, error) {
	m := entry.Method
	c := &compiler{Options: o, method: m, convention: o.Target.Convention(), layout: &o.Program.Layout, bcis: make([]label, len(m.Code))}
	var free backend.Registers
	c.e, free = emit.New(o.Target, &c.code)
	general := slices.DeleteFunc(free.General, func(r abi.Register) bool { return r == c.convention.FP })
	c.temps, c.homes = registers{general[:3], free.Float[:3]}, registers{general[3:], free.Float[3:]}

	locks, outgoing := 0, 0
	for _, in := range m.Code {
		if in.Before != nil {
			locks, outgoing = max(locks, in.Before.Locks), max(outgoing, c.convention.StackBytes(abi.Sig(abi.Void, in.Pops...)))
		}
	}
	c.stackAt, c.locksAt = m.MaxLocals, m.MaxLocals+m.MaxStack+1 // a swap needs one more
	slots := c.locksAt + 2*locks
	if 8*slots+outgoing > emit.MaxOffset {
		return nil, ErrTooLarge
	}
	c.Builder = backend.New(&c.code, backend.Function{
		Target: o.Target, Dialect: o.Dialect, Thread: c.layout.Thread.ThreadLayout, Name: m.Key, Signature: m.Signature,
		Slots: slots, Outgoing: outgoing, OSR: entry.BCI != program.NoOSR, EntryBCI: max(entry.BCI, 0),
	})

	if c.Prologue(); entry.BCI == program.NoOSR {
		c.takeArguments()
	} else {
		c.takeOver(entry.BCI)
	}
	for bci := range m.Code {
		if c.bci, c.in = bci, &m.Code[bci]; c.in.Before != nil {
			c.bind(&c.bcis[bci])
			c.instruction()
		}
	}
	for i := 0; i < len(c.outOfLine); i++ { // the list may grow
		c.outOfLine[i]()
	}
	for _, d := range c.dispatches {
		c.dispatch(d)
	}
	if c.tooLarge || len(c.code) > emit.MaxCode {
		return nil, ErrTooLarge
	}
	for _, j := range c.jumps {
		c.e.Aim(j.end, j.to.pc)
	}
	return c.Unit()
}

// takeArguments moves the arguments to their locals, and takes the method's lock.
func (c *compiler) takeArguments() {
	params := c.method.Signature.Params
	for _, onStack := range []bool{false, true} { // a temp is free once the registers are stored
		for i, p := range c.Params() {
			if r := p.Register; onStack == (r == abi.NoRegister) {
				if onStack {
					r = c.temp(params[i], 0)
					c.load(params[i], r, c.convention.SP, p.Offset)
				}
				c.storeSlot(params[i], r, program.Slots(params[:i]...))
			}
		}
	}
	if c.method.Synchronized {
		owner := c.temp(abi.Object, 0)
		if c.method.Static {
			c.LoadObject(owner, c.method.Holder.Mirror.Name)
		} else {
			c.loadSlot(abi.Object, owner, 0)
		}
		c.storeSlot(abi.Object, owner, c.lockSlot(0))
		c.callLeaf(Lock, c.slotArgument(abi.Object, c.lockSlot(0)))
	}
}

// takeOver copies an interpreted frame's locals and locks, and goes on at bci.
func (c *compiler) takeOver(bci int) {
	shape := c.method.Code[bci].Before
	buffer := backend.OSRBuffer{Locals: len(shape.Locals), Locks: shape.Locks}
	base, word := c.temp(abi.Long, 0), c.temp(abi.Long, 1)
	c.e.Move(base, c.convention.IntArgs[0])
	copyWord := func(offset, slot int) {
		c.load(abi.Long, word, base, offset)
		c.storeSlot(abi.Long, word, slot)
	}
	for i := range shape.Locals {
		copyWord(buffer.Local(i), i)
	}
	for i := range shape.Locks {
		owner, _ := buffer.Lock(i)
		copyWord(owner, c.lockSlot(i))
	}
	c.jump(&c.bcis[bci])
}

// label is a place in the code.
type label struct{ pc int }

// jump is a branch, which ends at end, that has yet to be aimed.
type jump struct {
	end int
	to  *label
}

func (c *compiler) bind(l *label) { l.pc = len(c.code) }

func (c *compiler) jump(to *label) {
	c.e.Jump()
	c.jumps = append(c.jumps, jump{len(c.code), to})
}

func (c *compiler) branch(cond emit.Cond, k abi.Kind, x abi.Register, y emit.Operand, to *label) {
	c.e.Branch(cond, k, x, y)
	c.jumps = append(c.jumps, jump{len(c.code), to})
}

// later returns the label of code that path will emit out of line, as part of the current instruction.
func (c *compiler) later(path func()) *label {
	start, bci, in := new(label), c.bci, c.in
	c.outOfLine = append(c.outOfLine, func() {
		c.bci, c.in = bci, in
		c.bind(start)
		path()
	})
	return start
}

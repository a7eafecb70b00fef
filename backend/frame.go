package backend

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/arch"
)

// A frame, from high addresses to low:
//
//	incoming stack arguments   sp + FrameSize + StackArgsAt
//	return address, saved fp   not on s390x
//	real size, less 16         only with Function.Extension
//	slots                      sp + Slot(0) and up
//	outgoing stack arguments   sp + StackArgsAt
//	back chain, own pc         only on s390x

const (
	// recordBytes is what every frame spends on linkage, at one end or the other.
	recordBytes = 16
	pageBytes   = 4096
	// maxFrameBytes keeps every slot within the reach of HotSpot's oop maps.
	maxFrameBytes = 60 << 10
)

// extender is the sequences of a target that has extended frames. From the entry
// until enter, the scratch register holds the bytes by which the frame has grown.
type extender interface {
	// extend lowers sp by growth in the entry state. It saves fp beside the real
	// return address, which it copies.
	extend(growth int)
}

func roundUp(n, to int) int { return (n + to - 1) &^ (to - 1) }

func (b *Builder) layOutFrame() {
	f := &b.function
	if min(f.Slots, f.Outgoing, f.Extension) < 0 || max(f.Slots, f.Outgoing, f.Extension) > maxFrameBytes ||
		8*f.Slots+f.Outgoing+f.Extension > maxFrameBytes {
		b.failf("cannot have %d slots, %d outgoing bytes and an extension of %d: a frame holds 0 to %d bytes",
			f.Slots, f.Outgoing, f.Extension, maxFrameBytes)
		f.Slots, f.Outgoing, f.Extension = 0, 0, 0
	}
	f.Outgoing = roundUp(f.Outgoing, 8)
	size := recordBytes + f.Outgoing + 8*f.Slots
	if f.Extension > 0 {
		if _, ok := b.isa.(extender); !ok {
			b.failf("%v has no extended frames", f.Target)
		}
		size += 8
		b.unit.Conventions.Extension = int32(growthFor(f.Extension))
	}
	b.frameSize = roundUp(size, 16)
	b.code.FrameSize = int32(b.frameSize)
}

func growthFor(argumentBytes int) int { return recordBytes + roundUp(argumentBytes, 16) }

func (b *Builder) extensible() bool { return b.function.Extension > 0 }

// FrameSize returns the bytes from sp to the caller's sp, an extension aside.
func (b *Builder) FrameSize() int { return b.frameSize }

// Slot returns the offset from sp of the frame's slot i.
func (b *Builder) Slot(i int) int {
	if i < 0 || i >= b.function.Slots {
		b.failf("there is no slot %d among %d", i, b.function.Slots)
	}
	return b.convention.StackArgsAt + b.function.Outgoing + 8*i
}

// Params returns where the parameters are after the prologue. Stack offsets
// count from the method's own sp.
func (b *Builder) Params() []abi.Arg {
	args, _ := b.convention.Locate(b.function.Signature)
	for i := range args {
		if args[i].Register == abi.NoRegister {
			args[i].Offset += b.frameSize
		}
	}
	return args
}

// Prologue appends the method's entry, which checks the stack and builds the
// frame. It is [Builder.Entry] followed by [Builder.Frame].
func (b *Builder) Prologue() {
	b.Entry()
	b.Frame()
}

// Entry appends the first half of the prologue: the entry and its stack check.
func (b *Builder) Entry() {
	if b.entered {
		b.failf("the method has an entry already")
	}
	b.entered = true
	if b.function.OSR {
		b.mark(codestream.MarkOSREntry)
	} else {
		b.mark(codestream.MarkVerifiedEntry)
	}
	for extra := 0; extra <= b.frameSize+int(b.unit.Conventions.Extension); extra += pageBytes {
		b.isa.probe(extra)
	}
	if b.extensible() {
		b.Const(b.scratch, 0)
	}
}

// Extend appends code that gives the method a stack argument area of its own, of
// the given size, in place of its caller's. The code that follows fills it, with
// any of the caller's stack arguments that it needs: those are now 16 bytes
// beyond its end, which is rounded up to 16.
//
// Extend stands between [Builder.Entry] and [Builder.Frame]. A path from one to
// the other may run it once or not at all, and must keep the first of the
// [Registers].Reserved.
func (b *Builder) Extend(bytes int) {
	isa, ok := b.isa.(extender)
	switch {
	case !b.entered || b.framed:
		b.failf("Extend must come between Entry and Frame")
	case bytes <= 0 || bytes > b.function.Extension:
		b.failf("cannot extend by %d bytes: Function.Extension is %d", bytes, b.function.Extension)
	case ok:
		isa.extend(growthFor(bytes))
		b.Const(b.scratch, int64(growthFor(bytes)))
	}
}

// Frame appends the second half of the prologue, which builds the frame.
func (b *Builder) Frame() {
	if !b.entered || b.framed {
		b.failf("Frame must come once, after Entry")
	}
	b.framed = true
	b.isa.enter()
	b.mark(codestream.MarkFrameComplete)
	if b.function.EntryBarrier {
		b.isa.barrier()
		b.CallLeaf(abi.EntryBarrier)
	}
}

// Return appends an epilogue and its poll. The result is in its register.
func (b *Builder) Return() {
	b.isa.leave()
	b.mark(codestream.MarkPollReturnFar)
	b.isa.returnUnlessArmed()
	b.Store(b.scratch, b.convention.Thread, b.function.Thread.SavedExceptionPC)
	b.jump(abi.ReturnPollHandler)
}

// ReturnWithoutPoll is [Builder.Return] for a routine that must not stop on its
// way out. A return poll keeps no register but the result's, and is a safepoint.
func (b *Builder) ReturnWithoutPoll() {
	b.isa.leave()
	b.assemble(arch.Assembler.Return)
}

// Throw appends an epilogue that throws an exception in the caller. The exception
// is in the register of the first integer argument.
func (b *Builder) Throw() {
	b.isa.leave()
	b.jump(abi.UnwindToCaller)
}

func (b *Builder) jump(routine string) {
	b.site(b.foreignSite(routine, nil))
	b.assemble(func(a arch.Assembler) { a.Jump(a.PC()) })
}

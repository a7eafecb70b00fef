package vm

import (
	"math"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// view is the memory of one stack's frames, which may be partly or wholly frozen.
type view struct {
	live, frozen []byte
	liveEnd      int // where place 0 is, or would be, in live
	split        int // places below this are live
	barrierPC    uint64
}

const allFrozen = math.MinInt

// at returns the memory from place p upward.
func (v *view) at(p int) []byte {
	if p < v.split {
		return v.live[v.liveEnd+p:]
	}
	return v.frozen[len(v.frozen)+p:]
}

func (v *view) word(p int) *uint64 { return sys.At[uint64](v.at(p), 0) }

// view returns the frames of a stack that its thread is using.
func (s *stack) view() view {
	if s.level == 0 || s.cont.frozen == nil {
		return view{live: s.memory, liveEnd: len(s.memory)}
	}
	return s.cont.frozen.view(s.memory, len(s.memory))
}

type frameKind uint8

const (
	endOfFrames   frameKind = iota
	compiledFrame           // of a method or a stub
	runningFrame            // the interpreter's Thread.frame
	packedKind
	spillKind
	adapterFrame
)

// cursor walks frames from the newest to the oldest: those of one activation,
// through the continuations that run in it, or those of one parked continuation.
//
//	               │ incoming stack arguments │
//	caller's sp  ─▶├──────────────────────────┤
//	               │ caller's pc              │ the caller's record, which on a
//	               │ caller's frame pointer   │ target with a back chain lies at its sp
//	               │ spills, lock words       │
//	               │ outgoing stack arguments │
//	sp           ─▶├──────────────────────────┤
//	               │ this frame's record      │
type cursor struct {
	rt *Runtime
	view
	owner *Thread // of the activation, or nil
	stack *stack  // nil for a parked continuation

	kind frameKind
	sp   int
	size int
	pc   uint64
	code *Code
	role debuginfo.Role

	// Where the frame's registers are: in saved, or else at fpAt, or else in registers.
	saved     []savedRegister
	fpAt      int
	registers []byte

	scratch []debuginfo.SavedRegister
}

type savedRegister struct {
	register abi.Register
	place    int
}

func (c *cursor) reset(rt *Runtime, v view, sp int) {
	c.rt, c.view, c.sp, c.fpAt = rt, v, sp, sp+fpOffset
	c.role, c.saved, c.registers = debuginfo.AtCall, c.saved[:0], nil
}

// start goes to the top frame of t's activation.
func (c *cursor) start(t *Thread) {
	s, sp := t.stack, t.sp()
	if t.inner.active() {
		s, sp = t.inner.base, t.inner.baseSP+nativeSize
	}
	c.reset(t.rt, s.view(), sp)
	c.owner, c.stack = t, s
	if t.saved {
		c.registers, c.role = t.registers, t.role
	}
	if c.kind = runningFrame; t.running == nil {
		c.load()
	}
}

// startParked goes to the top frame of k, which must be claimed, or the world stopped.
func (c *cursor) startParked(k *Cont) {
	c.reset(k.method.rt, k.view(), int(k.sp))
	c.owner, c.stack = nil, nil
	c.load()
}

func (c *cursor) done() bool { return c.kind == endOfFrames }

// load finds out what the frame at c.sp is.
func (c *cursor) load() {
	for c.sp == origin && c.stack != nil && c.stack != c.owner.base {
		c.stack = c.stack.parent
		c.reset(c.rt, c.stack.view(), c.stack.sp)
	}
	if c.kind = endOfFrames; c.sp >= origin {
		return
	}
	stubs := &c.rt.stubs
	if c.pc = *c.word(c.sp + c.rt.port.PCOffset); c.pc == stubs.barrier {
		c.pc = c.barrierPC
	}
	switch c.code = c.rt.codeAt(c.pc); {
	case c.code != nil:
		c.kind, c.size = compiledFrame, c.code.shape.FrameSize
		if c.code.shape.Extended {
			c.size = c.extendedSize()
		}
		if c.size <= 0 || c.sp+c.size > origin {
			c.kind = endOfFrames // only after a fault, whose frame was a guess
		}
	case c.pc == stubs.packed:
		c.kind, c.size = packedKind, sys.At[packedHeader](c.payload(), 0).size()
	case c.pc == stubs.spill:
		c.kind, c.size = spillKind, spillSize
	default:
		if n := slices.Index(stubs.adapters[:], c.pc); n >= 0 {
			c.kind, c.size = adapterFrame, adapterSize(n)
		}
	}
}

// extendedSize returns the real size of a frame that may have grown its own argument area.
func (c *cursor) extendedSize() int {
	shape := &c.code.shape
	stored := int(*c.word(c.sp + shape.FrameSize - 24))
	if shape.OldExtension {
		return stored + 8
	}
	return stored + 16
}

func (c *cursor) payload() []byte { return c.at(c.sp + c.rt.payloadOffset()) }

// next goes to the caller.
func (c *cursor) next() {
	if c.kind == compiledFrame && c.code.plainSize != 0 && c.registers == nil && len(c.saved) == 0 {
		// Most steps go from one plain compiled frame to another, and need no more than this.
		c.sp += c.size
		if c.fpAt = c.sp + fpOffset; c.sp < origin {
			c.pc = *c.word(c.sp + c.rt.port.PCOffset)
			if code := c.rt.codeAt(c.pc); code != nil && code.plainSize != 0 && c.sp+code.plainSize <= origin {
				c.code, c.size = code, code.plainSize
				return
			}
		}
	} else if c.kind != runningFrame {
		c.leave()
	}
	c.load()
}

// leave moves to the caller's place and registers, without looking at its frame.
func (c *cursor) leave() {
	fpAt := c.sp + c.size + fpOffset
	switch c.kind {
	case spillKind:
		c.registers, c.role = c.payload(), sys.At[spillFrame](c.payload(), 0).role
	case compiledFrame:
		if c.code.shape.OldExtension {
			fpAt = c.sp + c.code.shape.FrameSize + fpOffset
		}
		if c.code.shape.Stub {
			c.noteSavedRegisters()
			break
		}
		fallthrough
	default:
		c.registers, c.saved, c.role = nil, c.saved[:0], debuginfo.AtCall
	}
	c.sp, c.fpAt = c.sp+c.size, fpAt
}

// noteSavedRegisters notes where a stub keeps its caller's registers. Those that
// it does not list are wherever they were for the stub itself.
func (c *cursor) noteSavedRegisters() {
	if site, ok := c.site(); ok {
		c.scratch = site.AppendCalleeSave(c.scratch[:0])
		for _, s := range c.scratch {
			c.saved = append(c.saved, savedRegister{s.Register, c.sp + 8*int(s.Slot)})
		}
	}
	c.role = debuginfo.AtCall
}

// site returns the debug info of a compiled frame.
func (c *cursor) site() (debuginfo.Entry, bool) {
	return c.code.shape.Table.Find(c.code.offset(c.pc), c.role)
}

// register returns the memory that holds r for a compiled frame, or nil if its callee did not keep r.
func (c *cursor) register(r abi.Register) []byte {
	for _, s := range slices.Backward(c.saved) {
		if s.register == r {
			return c.at(s.place)
		}
	}
	switch {
	case r == c.rt.convention.FP:
		return c.at(c.fpAt)
	case c.registers != nil:
		return c.registers[c.rt.port.RegisterOffset(r):]
	}
	return nil
}

// interpreted returns a running or packed frame. It reads a packed one into f.
func (c *cursor) interpreted(f *guest.Frame) *guest.Frame {
	if c.kind == runningFrame {
		return &c.owner.frame
	}
	viewPacked(c.payload()).read(c.packedVersion(), f)
	return f
}

func (c *cursor) packedVersion() *version {
	return c.rt.versions.at(sys.At[packedHeader](c.payload(), 0).version)
}

// newestActivation returns the newest one that has frames, or nil. The others are its outers.
func (m *machine) newestActivation() *Thread {
	t := m.top
	for t.active() {
		t = t.inner
	}
	return t.outer
}

// eachActivation calls f for the activations that have frames, newest first, with c at the top frame.
func (m *machine) eachActivation(c *cursor, f func(*Thread)) {
	for t := m.newestActivation(); t != nil; t = t.outer {
		c.start(t)
		f(t)
	}
}

// pop removes the top frame, at which c is. A stub's caller gets its registers back.
func (t *Thread) pop(c *cursor) {
	c.leave()
	t.saved, t.role = c.registers != nil || len(c.saved) > 0, debuginfo.AtCall
	if fp := t.rt.convention.FP; fp != abi.NoRegister {
		*t.stack.word(c.sp + fpOffset) = *sys.At[uint64](c.register(fp), 0)
	}
	for _, s := range c.saved {
		copy(t.registers[t.rt.port.RegisterOffset(s.register):][:8], c.at(s.place))
	}
	t.setSP(c.sp)
}

package vm

import (
	"fmt"
	"math/bits"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// argumentRoom says whether the top frame has room for a call's stack arguments:
// it has if it is compiled and made the call itself.
type argumentRoom bool

const argumentsHaveRoom, argumentsNeedRoom argumentRoom = true, false

// invoke calls m with t.args, so that it returns to the top frame.
func (t *Thread) invoke(m *Method, room argumentRoom) Outcome {
	if code := m.code.Load(); code != nil {
		if !t.prepareCall(code, t.args, room) {
			return t.overflow()
		}
		return gone
	}
	switch b := m.body.Load(); {
	case b == nil:
		if err := t.implementCallee(m); err != nil {
			return t.raise(err)
		}
		return t.invoke(m, room)
	case b.host != nil:
		return t.callHost(m, b, true)
	case b.yields:
		var v guest.Value
		if len(t.args) > 0 {
			v = t.args[0]
		}
		return t.yield(b.scope, v, m.result)
	default:
		t.startInterpreting(b.version)
		return Outcome{op: opInterpret}
	}
}

// prepareCall makes the guest go on with a call of code by the top frame, unless the stack is too full.
func (m *machine) prepareCall(code *Code, args []guest.Value, room argumentRoom) bool {
	callee, stubs := code.method, &m.rt.stubs
	if callee.stackBytes > 0 && room == argumentsNeedRoom {
		n := bits.Len(uint(callee.stackBytes-1) / 16)
		if !m.hasRoom(adapterSize(n)) {
			return false
		}
		m.push(adapterSize(n), stubs.adapters[n])
	}
	m.placeArguments(callee.params, args)
	m.state.PC, m.state.Next = code.entry, stubs.enterFrom(m.stack.pc(m.sp()))
	return true
}

// implementCallee asks the embedder for m's code or body, if it has neither.
func (t *Thread) implementCallee(m *Method) error {
	if !m.Callable() {
		if err := t.askEmbedder(m); err != nil {
			return err
		}
	}
	if !m.Callable() {
		if callers := t.appendTrace(nil, 1); len(callers) > 0 {
			return fmt.Errorf("%w: %q, which %v calls", guest.ErrNoCode, m.name, callers[0])
		}
		return fmt.Errorf("%w: %q", guest.ErrNoCode, m.name)
	}
	return nil
}

func (t *Thread) askEmbedder(m *Method) error {
	if t.rt.config.Resolve == nil {
		return nil
	}
	defer t.work()
	return t.rt.config.Resolve(t.callOut(), m)
}

// callHost runs a host function with t.args. Unless its caller is at a
// safepoint, the world must wait for it whatever its signature.
func (t *Thread) callHost(m *Method, b *body, safepoint bool) Outcome {
	if safepoint {
		t.stepBack(b.presence)
	}
	o := b.host(t.inner, t.args)
	t.work()
	return t.afterHost(o, m, safepoint)
}

func (t *Thread) afterHost(o Outcome, m *Method, safepoint bool) Outcome {
	if o.op != opReturn || o.value.Kind != m.result {
		return t.accept(o, m)
	}
	if t.requests.Load() != 0 && safepoint {
		return t.poll(o)
	}
	return o
}

// startInterpreting makes a new frame, with t.args, the top frame.
func (t *Thread) startInterpreting(v *version) {
	f := &t.frame
	locals := f.Locals[:0]
	for _, a := range t.args {
		if locals = append(locals, a); a.Kind.TwoSlots() {
			locals = append(locals, guest.Value{})
		}
	}
	*f = guest.Frame{Method: v.method.name, Locals: v.pad(locals), Stack: f.Stack[:0], Locks: f.Locks[:0]}
	t.running, t.args = v, t.args[:0]
}

func (v *version) pad(locals []guest.Value) []guest.Value {
	if missing := v.Locals - len(locals); missing > 0 {
		return append(locals, make([]guest.Value, missing)...)
	}
	return locals
}

// interpret gives the running frame to its interpreter.
func (t *Thread) interpret() Outcome {
	if t.requests.Load() != 0 {
		if o := t.poll(Outcome{op: opInterpret}); o.op != opInterpret {
			return o
		}
	}
	m := t.running.method
	o := t.running.Run(t.callOut(), &t.frame)
	t.work()
	t.frame.Result = guest.Value{}
	return t.accept(o, m)
}

// enterOSR replaces the running frame with one of code, or goes on interpreting
// if that has been retired. The code's one argument points at the frame's state,
// in HotSpot's layout: from the high end down, each lock's owner and word, then the locals.
func (t *Thread) enterOSR(code *Code) Outcome {
	f := &t.frame
	if code != nil && code.State() != InUse || t.running.replaced() {
		return Outcome{op: opInterpret}
	}
	if code == nil || code.method != t.running.method || !code.shape.OSR || code.bci != f.BCI || len(f.Stack) > 0 {
		return t.abort(fmt.Errorf("cannot enter OSR code from %q at bci %d: it must be that method's for that bci, and the stack empty", t.running.method.name, f.BCI))
	}
	words := len(f.Locals) + 2*len(f.Locks)
	buffer := append(t.osrBuffer[:0], make([]uint64, words+1)...)
	for i, v := range f.Locals {
		slot := len(f.Locals) - 1 - i
		if v.Kind.TwoSlots() && slot > 0 {
			buffer[slot-1] = v.Bits
		}
		if v.Kind != abi.Void {
			buffer[slot] = inFirstBytes(v)
		}
	}
	for i, l := range f.Locks {
		buffer[words-1-2*i], buffer[words-2-2*i] = l.Owner.Bits, l.Word
	}
	t.osrBuffer, t.running = buffer, nil
	t.state.Registers.General[t.rt.convention.IntArgs[0]] = sys.AddressOf(&buffer[0])
	t.state.PC = code.entry
	return t.proceed(t.rt.stubs.jump)
}

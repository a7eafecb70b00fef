package vm

import (
	"errors"
	"fmt"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

// Outcome is how a host function or an interpreter ends. Within this package it
// is also the next step of a stopped thread.
type Outcome struct {
	op    op
	value guest.Value
}

type op uint8

const (
	// The steps.
	opReturn    op = iota // give value to the top frame
	opThrow               // throw value in the top frame
	opInterpret           // run Thread.frame
	opCall                // call Thread.callee with Thread.args
	opRelock              // take Thread.relocking's locks
	opGo                  // no more steps: State.Next is set

	// These become steps in Thread.accept.
	opFail
	opYield
	opResume
	opResumeThrowing
	opEnterOSR
	opWrongThread
)

// pending is the part of an Outcome that would not fit in registers. It is kept
// in the Thread that the callback was given.
type pending struct {
	method *Method
	args   []guest.Value
	scope  *Scope
	cont   *Cont
	code   *Code
	err    error
}

// Return, Throw and Pause, and the methods below, are documented in nmethod and cont.
func Return(v guest.Value) Outcome { return Outcome{opReturn, v} }
func Throw(ref guest.Ref) Outcome  { return Outcome{opThrow, guest.Object(ref)} }
func Pause() Outcome               { return Outcome{op: opInterpret} }

func (t *Thread) Fail(err error) Outcome {
	t.pending.err = err
	return t.outcome(opFail, guest.Value{})
}

func (t *Thread) Invoke(m *Method, args []guest.Value) Outcome {
	t.pending.method, t.pending.args = m, append(t.pending.args[:0], args...)
	return t.outcome(opCall, guest.Value{})
}

func (t *Thread) EnterOSR(code *Code) Outcome {
	t.pending.code = code
	return t.outcome(opEnterOSR, guest.Value{})
}

func (t *Thread) Yield(scope *Scope, v guest.Value) Outcome {
	t.pending.scope = scope
	return t.outcome(opYield, v)
}

// Switch resumes c with in, which is a Return or a Throw.
func (t *Thread) Switch(c *Cont, in Outcome) Outcome {
	t.pending.cont = c
	if in.op == opThrow {
		return t.outcome(opResumeThrowing, in.value)
	}
	return t.outcome(opResume, in.value)
}

// outcome returns one whose other parts are in t.pending, if t is a running callback's.
func (t *Thread) outcome(op op, v guest.Value) Outcome {
	if t.outer == nil || !t.open || t.active() {
		return Outcome{op: opWrongThread}
	}
	return Outcome{op, v}
}

var gone = Outcome{op: opGo}

// accept turns the outcome of m, which is a host function or the running
// interpreter, into a step.
func (t *Thread) accept(o Outcome, m *Method) Outcome {
	p := &t.inner.pending
	expect := m.result // of a call, a yield or a resume
	if t.running != nil {
		expect, t.frame.Step = anyKind, guest.AfterCall
	}
	switch o.op {
	case opReturn:
		if o.value.Kind != m.result {
			return t.abort(fmt.Errorf("%w: %q is %v, and returned %v", guest.ErrSignature, m.name, m.signature, o.value.Kind))
		}
		t.running = nil
		return o
	case opThrow:
		t.running = nil
		return o
	case opFail:
		err := p.err
		if p.err = nil; err == nil {
			err = fmt.Errorf("%q failed with a nil error", m.name)
		}
		if _, thrown := err.(*guest.Exception); thrown {
			t.running = nil
		}
		return t.raise(err)
	case opWrongThread:
		return t.abort(fmt.Errorf("%q made its outcome with another Thread than the one that it was given", m.name))
	case opCall:
		return t.acceptCall(p, m, expect)
	case opYield:
		return t.yield(p.scope, o.value, expect)
	case opResume, opResumeThrowing:
		c := p.cont
		if p.cont = nil; o.op == opResume {
			return t.resumeInside(c, Return(o.value), expect)
		}
		return t.resumeInside(c, Throw(o.value.Ref()), expect)
	}
	if t.running == nil {
		return t.abort(fmt.Errorf("%q is no interpreter, so it cannot pause or enter OSR code", m.name))
	}
	if t.frame.Step = guest.Execute; o.op == opEnterOSR {
		return t.enterOSR(p.code)
	}
	return o
}

func (t *Thread) acceptCall(p *pending, caller *Method, expect abi.Kind) Outcome {
	callee := p.method
	if err := t.rt.checkCall(callee, p.args); err != nil {
		return t.abort(err)
	}
	if expect != anyKind && callee.result != expect {
		return t.abort(fmt.Errorf("%w: %q is %v, so it cannot forward to %q, which is %v",
			guest.ErrSignature, caller.name, caller.signature, callee.name, callee.signature))
	}
	t.callee, t.args = callee, append(t.args[:0], p.args...)
	if !t.suspendTop(callee.result) {
		return t.overflow()
	}
	return Outcome{op: opCall}
}

// suspendTop puts on the stack what Go holds of the top frame, which is to wait
// for a value of the given kind. It reports whether there was room.
func (t *Thread) suspendTop(expect abi.Kind) bool {
	switch {
	case t.running != nil:
		if !t.hasRoom(packedSize(&t.frame)) {
			return false
		}
		t.pack(t.running, &t.frame, expect)
		t.running = nil
	case t.saved:
		return t.spill(expect)
	}
	return true
}

// raise throws err in the top frame if it is a guest exception, and else ends the call with it.
func (t *Thread) raise(err error) Outcome {
	if e, ok := err.(*guest.Exception); ok && e != nil {
		return Throw(e.Ref)
	}
	return t.abort(err)
}

var errNullThrown = errors.New("a null reference was thrown")

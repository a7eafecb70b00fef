package vm

import (
	"sync/atomic"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch/portable"
	"github.com/jitkit/jitkit/internal/sys"
)

// A resume has three parts: BeginResume, Run if that says so, and EndResume. They
// are apart so that the caller's own frame is the only one of Go's that waits for
// the guest. After a deep yield, each such frame costs two mispredicted returns.

// BeginResume mounts k, with v as the result of its yield. It reports whether
// Run is to follow. Unless it fails, EndResume must.
func (t *Thread) BeginResume(k *Cont, v guest.Value) (run bool, err error) {
	if token := sys.Token(); !t.enterBiased(token) {
		if err := t.begin(token); err != nil {
			return false, err
		}
	}
	machine := t.machine
	state, parent, rt := t.state, machine.stack, machine.rt
	s := parent.child
	if k == nil || s == nil {
		return t.beginSlowly(k, Return(v))
	}
	status := atomic.LoadUint32(&k.status)
	if m := k.method; status > uint32(guest.Yielded) || m == nil || m.rt != rt || !atomic.CompareAndSwapUint32(&k.status, status, machine.running) {
		return t.beginSlowly(k, Return(v))
	}

	// k is claimed. What follows is mount and its first step, where that is machine code.
	if status == uint32(guest.Yielded) {
		if k.rare != nil || k.expect == anyKind || v.Kind != k.expect && (v.Kind != abi.Void || v.Bits != 0) {
			return t.beginClaimed(k, guest.Yielded, Return(v))
		}
		rt.resultSlot(k.expect).store(state, v.Bits)
		if state.Next = rt.stubs.resume; state.Event == eventDeepYield && k.stack == s {
			state.Next = rt.stubs.ret
		}
	} else {
		m := k.method
		code := m.code.Load()
		if code == nil || m.callStub == 0 {
			return t.beginClaimed(k, guest.Unstarted, Return(v))
		}
		if len(m.params) > 0 {
			m.params[0].store(state, k.valueBits)
		}
		if k.rare != nil {
			machine.placeArguments(m.params[1:], k.rare.args)
			k.rare = nil
		}
		state.PC, state.Next, k.valueKind = code.entry, m.callStub, abi.Void
		if s.cont == nil {
			s.cont, k.stack = k, s
		}
	}
	if k.stack != s {
		machine.bringIn(k, s)
	}
	parent.wait(state, anyKind)
	if machine.switchTo(s, int(k.sp)); machine.native {
		return true, nil
	}
	portable.Run(state, t)
	return false, nil
}

// Run runs native code.
func (t *Thread) Run() { sys.Run(t.state, t) }

// EndResume returns what the continuation yields or returns, and the status that it is left in.
func (t *Thread) EndResume() (v guest.Value, _ guest.Status, _ error) {
	machine, state, parent := t.machine, t.state, t.base
	s := machine.stack
	k := s.cont
	// The two common ways to stop are to yield with nothing that may pin, and to finish.
	outcome := guest.Yielded
	if e := state.Event & eventMask; e == eventYield && s.parent == parent && state.MayHoldLock == 0 && !machine.rt.scanAlways.Load() {
		b := calleeOf(state)
		if b.scope != nil && b.scope != k.scope {
			return t.driveContinuation()
		}
		v, k.expect, k.sp = b.yielded(state), b.result.kind, int32(state.SP-s.base)
		machine.returnTo(parent)
		k.release(guest.Yielded)
	} else if s.parent == parent && e == eventFinished {
		v, outcome = k.method.resultSlot.load(state), guest.Done
		t.finishContinuation()
	} else {
		return t.driveContinuation()
	}
	if t.outer == nil {
		t.exit()
	} else {
		_, _ = t.end(v, nil)
	}
	return v, outcome, nil
}

// Throw is a resume with an exception in place of a result.
func (t *Thread) Throw(k *Cont, exception guest.Ref) (guest.Value, guest.Status, error) {
	err := t.begin(sys.Token())
	if err == nil {
		_, err = t.beginSlowly(k, Throw(exception))
	}
	if err != nil {
		return guest.Value{}, k.Status(), err
	}
	return t.driveContinuation()
}

// beginSlowly mounts k in an activation that has begun. in is a Return or a Throw.
func (t *Thread) beginSlowly(k *Cont, in Outcome) (run bool, err error) {
	var status guest.Status
	if err = t.checkCont(k); err == nil {
		status, err = t.take(k, resumable)
	}
	if err != nil {
		_, err = t.end(guest.Value{}, err)
		return false, err
	}
	return t.beginClaimed(k, status, in)
}

// beginClaimed is the rest of beginSlowly, for a continuation that had the given status.
func (t *Thread) beginClaimed(k *Cont, status guest.Status, in Outcome) (run bool, err error) {
	if t.first, err = t.mount(k, status, in, anyKind); err != nil {
		_, err = t.end(guest.Value{}, err)
		return false, err
	}
	if t.first.op == opReturn && status == guest.Yielded && t.stack.cont.expect != anyKind && t.native {
		t.setResult(t.first.value)
		t.state.Next = t.rt.stubs.resume
		return true, nil
	}
	t.state.Event = eventStart
	return false, nil
}

func (t *Thread) driveContinuation() (guest.Value, guest.Status, error) {
	v, err := t.drive()
	status := t.status
	v, err = t.end(v, err)
	return v, status, err
}

// resumeInside resumes k for the top frame, which gets what k yields or returns.
func (t *Thread) resumeInside(k *Cont, in Outcome, expect abi.Kind) Outcome {
	if err := t.checkCont(k); err != nil {
		return t.abort(err)
	}
	if !t.suspendTop(expect) {
		return t.overflow()
	}
	status, err := t.take(k, resumable)
	if err != nil {
		return t.abort(err)
	}
	first, err := t.mount(k, status, in, expect)
	if err != nil {
		return t.abort(err)
	}
	return first
}

// handToResumer gives what a continuation yields, returns or throws to the frame that resumed it.
func (t *Thread) handToResumer(o Outcome) Outcome {
	var err error
	if o.op == opReturn {
		if o.value, err = coerce(o.value, t.stack.expect); err != nil {
			return t.abort(err)
		}
	}
	return o
}

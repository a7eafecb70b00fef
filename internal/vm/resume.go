package vm

import (
	"sync/atomic"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch/portable"
	"github.com/jitkit/jitkit/internal/sys"
)

// Resume runs k until it suspends or finishes. v is the result of its yield.
func (t *Thread) Resume(k *Cont, v guest.Value) (guest.Value, guest.Status, error) {
	token, machine := sys.Token(), t.machine
	if bias := t.owner.Bias(); bias.FreeFor(token) && t.ready {
		if bias.Hold(); t.owner.Bias() == bias {
			if machine.presence = working; machine.requests.Load() == 0 {
				goto begun
			}
			machine.presence = t.afterwards
		}
		bias.Release()
	}
	if err := t.begin(token); err != nil {
		return guest.Value{}, k.Status(), err
	}

begun:
	state, parent, rt := t.state, machine.stack, machine.rt
	s := parent.child
	if k == nil || s == nil {
		return t.resumeSlowly(k, Return(v))
	}
	status := atomic.LoadUint32(&k.status)
	if m := k.method; status > uint32(guest.Yielded) || m == nil || m.rt != rt || !atomic.CompareAndSwapUint32(&k.status, status, machine.running) {
		return t.resumeSlowly(k, Return(v))
	}

	// k is claimed. What follows is mount and its first step, where that is machine code.
	if status == uint32(guest.Yielded) {
		if k.rare != nil || k.expect == anyKind || v.Kind != k.expect && (v.Kind != abi.Void || v.Bits != 0) {
			return t.resumeClaimed(k, guest.Yielded, Return(v))
		}
		rt.resultSlot(k.expect).store(state, v.Bits)
		state.Next = rt.stubs.resume
	} else {
		m := k.method
		code := m.code.Load()
		if k.rare != nil || code == nil {
			return t.resumeClaimed(k, guest.Unstarted, Return(v))
		}
		if len(m.params) > 0 {
			m.params[0].store(state, k.valueBits)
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
		sys.Run(state, t)
	} else {
		portable.Run(state, t)
	}

	// The two common ways to stop are to yield with nothing that may pin, and to finish.
	outcome := guest.Yielded
	if e := state.Event; e == eventYield && machine.stack == s && state.MayHoldLock == 0 && !rt.scanAlways.Load() {
		b := calleeOf(state)
		if b.scope != nil && b.scope != k.scope {
			return t.driveContinuation()
		}
		v, k.expect, k.sp = b.yielded(state), b.result.kind, int32(state.SP-s.base)
		machine.returnTo(parent)
		k.release(guest.Yielded)
	} else if machine.stack == s && e == eventFinished {
		v, outcome = k.method.resultSlot.load(state), guest.Done
		s.cont, s.critical = nil, 0
		machine.returnTo(parent)
		k.finish()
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

// Throw is Resume with an exception in place of a result.
func (t *Thread) Throw(k *Cont, exception guest.Ref) (guest.Value, guest.Status, error) {
	if err := t.begin(sys.Token()); err != nil {
		return guest.Value{}, k.Status(), err
	}
	return t.resumeSlowly(k, Throw(exception))
}

// resumeSlowly resumes k in an activation that has begun. in is a Return or a Throw.
func (t *Thread) resumeSlowly(k *Cont, in Outcome) (guest.Value, guest.Status, error) {
	var status guest.Status
	err := t.checkCont(k)
	if err == nil {
		status, err = t.take(k, resumable)
	}
	if err != nil {
		_, err = t.end(guest.Value{}, err)
		return guest.Value{}, k.Status(), err
	}
	return t.resumeClaimed(k, status, in)
}

// resumeClaimed is the rest of resumeSlowly, for a continuation that had the given status.
func (t *Thread) resumeClaimed(k *Cont, status guest.Status, in Outcome) (_ guest.Value, _ guest.Status, err error) {
	if t.first, err = t.mount(k, status, in, anyKind); err != nil {
		_, err = t.end(guest.Value{}, err)
		return guest.Value{}, status, err
	}
	if t.first.op == opReturn && status == guest.Yielded && t.stack.cont.expect != anyKind {
		t.setResult(t.first.value)
		t.state.Next = t.rt.stubs.resume
		t.run()
	} else {
		t.state.Event = eventStart
	}
	return t.driveContinuation()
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

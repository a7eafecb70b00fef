package vm

import (
	"sync/atomic"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

// Resume runs k until it suspends or finishes. in is a Return or a Throw for its yield.
func (t *Thread) Resume(k *Cont, in Outcome) (guest.Value, Status, error) {
	if k == nil || k.method == nil || k.method.rt != t.rt {
		return guest.Value{}, StatusDone, t.checkCont(k)
	}
	if err := t.begin(); err != nil {
		return guest.Value{}, k.Status(), err
	}
	first, err := t.mount(k, in, anyKind)
	if err != nil {
		_, err = t.end(guest.Value{}, err)
		return guest.Value{}, k.Status(), err
	}
	if s := t.stack; t.startResume(k, first) {
		t.run()
		if v, status, ok := t.stoppedPlainly(s); ok {
			v, _ = t.end(v, nil)
			return v, status, nil
		}
	}
	v, err := t.drive()
	status := t.status
	v, err = t.end(v, err)
	return v, status, err
}

// startResume prepares the first step of a mounted continuation. It reports
// whether machine code can go on at once.
func (t *Thread) startResume(k *Cont, first Outcome) bool {
	switch {
	case first.op == opCall:
		direct := t.startCall(k.method, t.args)
		if direct {
			t.args = t.args[:0]
		}
		return direct
	case first.op == opReturn && t.stack.cont.direct:
		t.setResult(first.value)
		t.state.Next = t.rt.stubs.resume
		return true
	}
	t.first, t.state.Event = first, eventStart
	return false
}

// stoppedPlainly deals with the two common ways in which the continuation on s
// stops: it finishes, or yields with nothing to pin it.
func (t *Thread) stoppedPlainly(s *stack) (v guest.Value, status Status, ok bool) {
	if t.stack != s || s.parent != t.base {
		return v, status, false
	}
	k, e := s.cont, t.state.Event
	if e == eventFinished {
		v = t.result(k.method.result)
		t.finishContinuation()
		return v, StatusDone, true
	}
	if e&eventMask != eventYield || t.state.MayHoldLock != 0 || t.rt.scanAlways.Load() {
		return v, status, false
	}
	m := t.rt.entered.at(e >> eventBits)
	if scope := m.body.Load().scope; scope != nil && scope != k.scope {
		return v, status, false
	}
	if len(m.params) > 0 {
		v = m.params[0].load(t.registers)
	}
	k.expect, k.direct = m.result, true
	t.park(StatusYielded)
	return v, StatusYielded, true
}

// resumeInside resumes k for the top frame, which gets what k yields or returns.
func (t *Thread) resumeInside(k *Cont, in Outcome, expect abi.Kind) Outcome {
	if err := t.checkCont(k); err != nil {
		return t.abort(err)
	}
	if !t.suspendTop(expect) {
		return t.overflow()
	}
	first, err := t.mount(k, in, expect)
	if err != nil {
		return t.abort(err)
	}
	return first
}

// mount claims k and makes its frames, and those of the continuations suspended
// inside it, the top ones. It returns their first step. If it fails, nothing has changed.
func (t *Thread) mount(k *Cont, in Outcome, expect abi.Kind) (first Outcome, err error) {
	status := StatusYielded
	if atomic.LoadUint32(&k.status) != uint32(status) || !atomic.CompareAndSwapUint32(&k.status, uint32(status), uint32(t.runningStatus())) {
		if status, err = t.take(k, Status.resumable); err != nil {
			return first, err
		}
	}
	if k.rare != nil {
		return t.mountChain(k, status, in, expect)
	}
	if err = t.prepareStack(t.stack, k); err == nil {
		first, err = t.firstStepOf(k, status, in)
	}
	if err != nil {
		k.release(status)
		return first, err
	}
	t.place(k, expect)
	return first, nil
}

// mountChain is mount for a continuation that may have others inside it, or locks to take.
func (t *Thread) mountChain(k *Cont, status Status, in Outcome, expect abi.Kind) (first Outcome, err error) {
	last, parent := k, t.stack
	for {
		if err = t.prepareStack(parent, last); err != nil || last.child() == nil {
			break
		}
		last, parent = last.child(), parent.child
		_, _ = t.take(last, Status.parked) // only its parent can end or resume it
	}
	if err == nil {
		first, err = t.firstStepOf(last, status, in)
	}
	if err != nil {
		for inner := k; inner != last; {
			inner = inner.child()
			inner.release(StatusNested)
		}
		k.release(status)
		return first, err
	}
	// All leave their stacks first, since one may lie where another is to go.
	for inner, s := k, t.stack.child; inner != nil; inner, s = inner.child(), s.child {
		t.withdraw(inner, s)
	}
	var relock []guest.Value
	for k != nil {
		t.place(k, expect)
		rare := k.rare
		if rare == nil {
			break
		}
		if len(rare.relock) > 0 {
			relock, t.state.MayHoldLock = append(relock, rare.relock...), 1
		}
		k.rare, k, expect = nil, rare.child, k.expect
	}
	if len(relock) == 0 {
		return first, nil
	}
	t.restoredStep, t.relocking.extra = first, relock
	return Outcome{op: opRelock}, nil
}

// takeRestoredLocks takes the locks of a continuation from a snapshot, and returns its first step.
func (t *Thread) takeRestoredLocks() Outcome {
	first, r := t.restoredStep, &t.relocking
	t.value = first.value
	t.protect(r)
	for i := range r.extra {
		t.lock(r.extra[i])
	}
	t.unprotect()
	r.extra, first.value = nil, t.value
	return first
}

// prepareStack makes sure that the stack after parent exists and can hold k.
func (t *Thread) prepareStack(parent *stack, k *Cont) error {
	if parent.child == nil {
		if parent.level == maxNesting {
			return &guest.StackOverflow{Trace: t.errorTrace()}
		}
		s := &stack{level: parent.level + 1, parent: parent}
		if err := t.mapStack(s); err != nil {
			return err
		}
		parent.child = s
	}
	if int(k.sp)-recordBytes < parent.child.floor() {
		return &guest.StackOverflow{Trace: t.errorTrace()}
	}
	return nil
}

// firstStepOf returns what the innermost resumed continuation does first. It
// changes k only if it succeeds.
func (t *Thread) firstStepOf(k *Cont, status Status, in Outcome) (first Outcome, err error) {
	switch first = in; {
	case in.op == opThrow:
		if in.value.Bits == 0 {
			return first, errNullThrown
		}
	case status == StatusYielded:
		first.value, err = coerce(in.value, k.expect)
		return first, err
	case status == StatusPreempted:
		first.value = k.value()
	default:
		t.callee, t.args, first = k.method, k.appendArguments(t.args[:0]), Outcome{op: opCall}
	}
	k.setValue(guest.Value{})
	return first, nil
}

// withdraw takes the frames of k, which is claimed, off their stack unless that is s.
func (m *machine) withdraw(k *Cont, s *stack) {
	if old := k.stack; old != nil && old != s {
		m.freeze(k)
		old.vacated.Store(true)
	}
}

// place puts k on the next stack and makes that the current one.
func (m *machine) place(k *Cont, expect abi.Kind) {
	parent := m.stack
	s := parent.child
	if k.stack != s {
		m.withdraw(k, s)
		if s.cont != nil {
			m.vacate(s)
		}
		m.thaw(k, s)
	}
	parent.sp, parent.expect = m.sp(), expect
	parent.mayHoldLock, m.state.MayHoldLock = m.state.MayHoldLock, 0
	m.switchTo(s, int(k.sp))
}

// unmount goes back to the stack of the current continuation's resumer.
func (m *machine) unmount() {
	parent := m.stack.parent
	m.state.MayHoldLock = parent.mayHoldLock
	m.switchTo(parent, parent.sp)
}

// park suspends the current continuation in place.
func (t *Thread) park(status Status) {
	k := t.stack.cont
	k.sp = int32(t.sp())
	t.unmount()
	t.status = status
	k.release(status)
}

func (t *Thread) finishContinuation() {
	s := t.stack
	k := s.cont
	t.unmount()
	s.cont, s.critical, t.status = nil, 0, StatusDone
	k.finish()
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

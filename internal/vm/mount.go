package vm

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// mount makes the frames of k, which is claimed and had the given status, and of
// the continuations suspended inside it, the top ones. It returns their first step.
// If it fails, k is released as it was.
func (t *Thread) mount(k *Cont, status guest.Status, in Outcome, expect abi.Kind) (first Outcome, err error) {
	last, parent := k, t.stack
	for {
		if err = t.prepareStack(parent, last); err != nil || last.child() == nil {
			break
		}
		last, parent = last.child(), parent.child
		_, _ = t.take(last, parked) // only its parent can end or resume it
	}
	if err == nil {
		first, err = t.firstStepOf(last, status, in)
	}
	if err != nil {
		for inner := k; inner != last; {
			inner = inner.child()
			inner.release(guest.Nested)
		}
		t.putBack(k, status)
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
		if *rare = (contRare{}); k != nil && len(t.spares) < t.stack.level {
			t.spares = append(t.spares, rare)
		}
	}
	if len(relock) == 0 {
		return first, nil
	}
	t.restoredStep, t.relocking.extra = first, relock
	return Outcome{op: opRelock}, nil
}

// putBack releases a continuation that was claimed and did not run. Its maker
// may have seen it running meanwhile, and let go of it.
func (m *machine) putBack(k *Cont, status guest.Status) {
	if status == guest.Unstarted && k.method.takesRefs {
		m.register(k)
	}
	k.release(status)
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
func (t *Thread) firstStepOf(k *Cont, status guest.Status, in Outcome) (first Outcome, err error) {
	switch first = in; {
	case in.op == opThrow:
		if in.value.Bits == 0 {
			return first, errNullThrown
		}
	case status == guest.Yielded:
		first.value, err = coerce(in.value, k.expect)
		return first, err
	case status == guest.Preempted:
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
	s := m.stack.child
	if k.stack != s {
		m.bringIn(k, s)
	}
	m.stack.wait(m.state, expect)
	m.switchTo(s, int(k.sp))
}

// bringIn moves k, which is claimed, to s from wherever it is.
func (m *machine) bringIn(k *Cont, s *stack) {
	if k.stack != nil {
		m.withdraw(k, s)
	}
	if s.cont != nil {
		m.vacate(s)
	}
	if s.cont, k.stack = k, s; k.frozen != nil {
		m.thaw(k)
	}
}

// wait notes that the top frame of s, the current stack, waits for a continuation on the child.
func (s *stack) wait(state *sys.State, expect abi.Kind) {
	s.sp, s.expect = int(state.SP-s.base), expect
	s.mayHoldLock, state.MayHoldLock = state.MayHoldLock, 0
}

// returnTo ends the wait of parent's top frame.
func (m *machine) returnTo(parent *stack) {
	m.state.MayHoldLock = parent.mayHoldLock
	m.switchTo(parent, parent.sp)
}

// park suspends the current continuation in place.
func (t *Thread) park(status guest.Status) {
	k := t.stack.cont
	k.sp = int32(t.sp())
	t.returnTo(t.stack.parent)
	t.status = status
	k.release(status)
}

func (t *Thread) finishContinuation() {
	s := t.stack
	k := s.cont
	t.returnTo(s.parent)
	s.cont, s.critical, t.status = nil, 0, guest.Done
	k.finish()
}

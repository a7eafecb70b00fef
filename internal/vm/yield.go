package vm

import (
	"errors"
	"fmt"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

// yield suspends the innermost continuation of scope, or of any scope if that is
// nil, with all that run inside it. The top frame then waits for a value of kind expect.
func (t *Thread) yield(scope *Scope, v guest.Value, expect abi.Kind) Outcome {
	target := t.stack
	for target.level > 0 && scope != nil && target.cont.scope != scope {
		target = target.parent
	}
	if target.level == 0 {
		if scope == nil {
			return t.abort(fmt.Errorf("cannot yield: %w", guest.ErrNoScope))
		}
		return t.abort(fmt.Errorf("cannot yield: %w has the scope %q", guest.ErrNoScope, scope.Name()))
	}
	if pin := t.findPin(target); pin != nil {
		pin.Value = v
		return t.pinned(target.cont.scope, pin, expect)
	}
	if !t.suspendTop(expect) {
		return t.overflow()
	}
	t.stack.cont.expect = expect
	t.parkThrough(target, guest.Yielded)
	return t.handToResumer(Return(v))
}

// parkThrough suspends the continuations from the current one out to that on target.
func (t *Thread) parkThrough(target *stack, status guest.Status) {
	for t.stack != target {
		inner, outer := t.stack.cont, t.stack.parent
		t.park(guest.Nested)
		if last := len(t.spares) - 1; last >= 0 && outer.cont.rare == nil {
			outer.cont.rare, t.spares = t.spares[last], t.spares[:last]
		}
		outer.cont.needRare().child, outer.cont.expect = inner, outer.expect
	}
	t.park(status)
}

// pinned tells the embedder of a yield that cannot suspend. If it has no
// objection, the yield returns zero.
func (t *Thread) pinned(scope *Scope, pin *guest.Pin, expect abi.Kind) Outcome {
	t.rt.pins.Add(1)
	hook := scope.get().OnPinned
	if hook == nil {
		return t.abort(pin)
	}
	err := hook(t.callOut(), pin)
	if t.work(); err != nil {
		return t.raise(err)
	}
	zero, _ := coerce(guest.Value{}, expect)
	return Return(zero)
}

// findPin returns what keeps the frames from the top through those on target
// from being suspended, or nil.
func (t *Thread) findPin(target *stack) *guest.Pin {
	// Only the top frame can hold a lock without having made a call with it.
	scan, mayHoldLock := t.rt.scanAlways.Load(), t.state.MayHoldLock
	for s := t.stack; s != target.parent; s, mayHoldLock = s.parent, s.parent.mayHoldLock {
		if s.critical > 0 {
			return &guest.Pin{Reason: guest.PinnedByCriticalSection, Frame: t.topPosition()}
		}
		scan = scan || mayHoldLock != 0 && !s.cont.scope.get().LocksTravel
	}
	var pin *guest.Pin
	c := &t.deopt.cursor
	for c.start(t); !c.done() && c.stack.level >= target.level; c.next() {
		if !c.stack.cont.scope.get().LocksTravel {
			t.deopt.reader.heldLocks(c, func(frame guest.Position, owner guest.Ref) bool {
				pin = &guest.Pin{Reason: guest.PinnedByMonitor, Frame: frame, Lock: owner}
				return false
			})
		}
		if pin != nil || !scan {
			break
		}
	}
	if pin == nil && t.base.level >= target.level {
		pin = &guest.Pin{Reason: guest.PinnedByNative, Frame: t.outer.topPosition()}
	}
	return pin
}

// topPosition returns the innermost position of t's activation, if it has one.
func (t *Thread) topPosition() guest.Position {
	var c cursor
	c.start(t)
	if trace := appendFrames(nil, &c, 1); len(trace) > 0 {
		return trace[0]
	}
	return guest.Position{Method: "a callback", BCI: -1}
}

// preempt suspends k, if it runs here and nothing pins it. Otherwise it returns next.
func (t *Thread) preempt(k *Cont, next Outcome) Outcome {
	target := t.stack
	for target.level > 0 && target.cont != k {
		target = target.parent
	}
	if target.level == 0 || t.findPin(target) != nil {
		return next
	}
	v := next.value
	if t.running != nil {
		v = t.frame.Result
	}
	if !t.suspendTop(v.Kind) {
		return next
	}
	t.stack.cont.setValue(v)
	t.parkThrough(target, guest.Preempted)
	return t.handToResumer(Return(guest.Value{}))
}

// Critical adds delta to the depth of the current continuation's critical sections.
func (t *Thread) Critical(delta int) error {
	return t.Do(func() error {
		s := t.stack
		switch {
		case s.level == 0:
			return guest.ErrNoScope
		case s.critical+delta < 0:
			return errors.New("the continuation is in no critical section")
		}
		s.critical += delta
		t.state.MayHoldLock = 1 // so that a yield takes a closer look
		return nil
	})
}

// Current returns the innermost continuation that runs on the thread, or nil.
func (t *Thread) Current() (k *Cont) {
	_ = t.Do(func() error { // a thread that cannot be used runs none for the caller
		k = t.stack.cont
		return nil
	})
	return k
}

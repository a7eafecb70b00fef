package vm

import (
	"errors"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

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
	scan, mayHoldLock := t.rt.scanAlways.Load(), t.state.MayHoldLock
	for s := t.stack; s != target.parent; s, mayHoldLock = s.parent, s.parent.mayHoldLock {
		if s.critical > 0 {
			return &guest.Pin{Reason: guest.PinnedByCriticalSection, Frame: t.topPosition()}
		}
		scan = scan || mayHoldLock != 0 && !s.cont.scope.get().LocksTravel
	}
	// Only the top frame can hold a lock without having made a call with it, and only if it has made none.
	if scan || t.running != nil || t.saved {
		if pin := t.findMonitor(target, scan); pin != nil {
			return pin
		}
	}
	if t.base.level >= target.level {
		return &guest.Pin{Reason: guest.PinnedByNative, Frame: t.outer.topPosition()}
	}
	return nil
}

// findMonitor looks for a lock that pins, in the top frame or in all through those on target.
func (t *Thread) findMonitor(target *stack, all bool) (pin *guest.Pin) {
	c := &t.deopt.cursor
	for c.start(t); !c.done() && c.stack.level >= target.level; c.next() {
		if !c.stack.cont.scope.get().LocksTravel {
			t.deopt.reader.heldLocks(c, func(frame guest.Position, owner guest.Ref) bool {
				pin = &guest.Pin{Reason: guest.PinnedByMonitor, Frame: frame, Lock: owner}
				return false
			})
		}
		if pin != nil || !all {
			break
		}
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

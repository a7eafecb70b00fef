package vm

import (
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

package vm

import (
	"fmt"
	"unsafe"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch/portable"
	"github.com/jitkit/jitkit/internal/inline"
	"github.com/jitkit/jitkit/internal/sys"
)

// nativeSize is the size of a native frame, which stands for a callback that
// waits for guest code.
const nativeSize = 2 * recordBytes

// Call runs m to its end.
//
// Call, BeginResume and Stopped each start with a shortcut for the common case. It
// calls nothing but the guest, since one more call costs a tenth of the whole. The
// general case follows, and would do for all.
func (t *Thread) Call(m *Method, args []guest.Value) (guest.Value, error) {
	return inline.Call2(func() (guest.Value, error) {
		token := sys.Token()
		if m != nil && m.rt == t.rt && t.enterBiased(token) {
			if code := m.code.Load(); code != nil && code.direct.takes(len(args)) {
				sys.RunWith(t.state, t, unsafe.Pointer(unsafe.SliceData(args)), code.direct.stub)
				if state := t.state; state.Event&eventMask == eventDirectReturn {
					v := directResult(state)
					t.exit()
					return v, nil
				}
				return t.afterDirectCall()
			}
			return t.callBegun(m, args)
		}
		return t.call(token, m, args)
	})
}

// afterDirectCall ends a call that took the shortcut, and did not simply return.
func (t *Thread) afterDirectCall() (guest.Value, error) {
	if t.state.Event == eventWrongKinds {
		m := t.rt.codeAt(t.state.PC).method
		return t.end(guest.Value{}, fmt.Errorf("%w: %q is %v, and was called with other kinds", guest.ErrSignature, m.name, m.signature))
	}
	return t.end(t.drive())
}

func (t *Thread) call(token uintptr, m *Method, args []guest.Value) (guest.Value, error) {
	if m == nil || m.rt != t.rt {
		return guest.Value{}, t.rt.checkCall(m, args)
	}
	if err := t.begin(token); err != nil {
		return guest.Value{}, err
	}
	return t.callBegun(m, args)
}

// callBegun is the rest of a call of one of the runtime's methods, in an activation that has begun.
func (t *Thread) callBegun(m *Method, args []guest.Value) (guest.Value, error) {
	if !m.accepts(args) {
		return t.end(guest.Value{}, t.rt.checkCall(m, args))
	}
	if t.called = m.result; t.outer == nil {
		t.root.setPC(origin, t.rt.stubs.finish) // in place of that of a direct call
	}
	if code := m.code.Load(); code != nil && m.callStub != 0 {
		if t.rt.hasShortcuts && t.ready && t.owner.Bias() != nil && !code.direct.takes(len(args)) {
			t.rt.writeDirectCall(code)
		}
		t.placeArguments(m.params, args)
		t.state.PC, t.state.Next = code.entry, m.callStub
	} else if code == nil || !t.prepareCall(code, args, argumentsNeedRoom) {
		t.callee, t.args = m, append(t.args[:0], args...)
		t.first, t.state.Event = Outcome{op: opCall}, eventStart
		return t.end(t.drive())
	}
	if t.run(); t.state.Event == eventFinished && t.stack == t.base {
		return t.end(t.result(m.result), nil)
	}
	return t.end(t.drive())
}

// run runs machine code until it finishes, yields or is told to leave.
func (t *Thread) run() {
	if t.rt.native {
		sys.Run(t.state, t)
	} else {
		portable.Run(t.state, t)
	}
}

// drive takes the activation from any event to its end.
func (t *Thread) drive() (guest.Value, error) {
	for t.state.Event != eventLeft {
		if t.Stopped(); t.state.Event != eventLeft {
			t.run()
		}
	}
	err := t.err
	t.err = nil
	return t.first.value, err
}

// begin starts an activation.
func (t *Thread) begin(token uintptr) error {
	if err := t.enterAs(token); err != nil || t.ready && t.requests.Load() == 0 {
		return err
	}
	if t.requests.Load() != 0 {
		t.arm() // a request that came while the thread was detached armed nothing
	}
	err := t.cancelled()
	if err == nil {
		err = t.pushBase()
	}
	if err != nil {
		t.exit()
	}
	return err
}

// pushBase gives an activation its base: the bottom of the first stack, or a
// native frame on top of the outer activation's frames.
func (t *Thread) pushBase() error {
	if t.stack.memory == nil {
		if err := t.mapStack(&t.root); err != nil {
			return err
		}
		t.switchTo(&t.root, origin)
	}
	if t.outer == nil {
		t.ready = true
		return nil
	}
	outer := t.outer
	if t.depth > maxNesting || !t.hasRoom(spillSize+nativeSize) {
		return &guest.StackOverflow{Trace: t.errorTrace()}
	}
	outer.spilled = outer.saved && outer.spill(abi.Void)
	t.push(nativeSize, t.rt.stubs.finish)
	t.base, t.baseSP = t.stack, t.sp()
	return nil
}

// end ends an activation whose frames are gone.
func (t *Thread) end(v guest.Value, err error) (guest.Value, error) {
	if t.outer != nil {
		t.popNative()
		// The callback now holds a reference, so the world must wait for it.
		if _, thrown := err.(*guest.Exception); thrown || v.Kind == abi.Object {
			t.afterwards = max(t.afterwards, attached)
		}
	}
	t.exit()
	return v, err
}

func (t *Thread) popNative() {
	t.setSP(t.baseSP + nativeSize)
	if t.state.Event = eventNone; t.outer.spilled {
		t.outer.unspill()
	}
}

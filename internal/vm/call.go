package vm

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch/portable"
	"github.com/jitkit/jitkit/internal/sys"
)

// nativeSize is the size of a native frame, which stands for a callback that
// waits for guest code.
const nativeSize = 2 * recordBytes

// Call runs m to its end.
func (t *Thread) Call(m *Method, args []guest.Value) (guest.Value, error) {
	if m == nil || m.rt != t.rt || !m.accepts(args) {
		return guest.Value{}, t.rt.checkCall(m, args)
	}
	if err := t.begin(); err != nil {
		return guest.Value{}, err
	}
	if t.stack.memory == nil {
		if err := t.mapRoot(); err != nil {
			return t.end(guest.Value{}, err)
		}
	}
	t.called = m
	if t.startCall(m, args) {
		if t.run(); t.state.Event == eventFinished && t.stack == t.base {
			return t.end(t.result(m.result), nil)
		}
	}
	return t.end(t.drive())
}

func (t *Thread) mapRoot() error {
	err := t.mapStack(&t.root)
	t.switchTo(&t.root, origin)
	return err
}

// startCall prepares a call of m from the bottom of a stack or from a native
// frame. It reports whether machine code can start at once, with no step in Go.
func (t *Thread) startCall(m *Method, args []guest.Value) bool {
	if code := m.code.Load(); code != nil && m.stackBytes == 0 {
		for i, s := range m.params {
			s.store(t.registers, args[i].Bits)
		}
		t.state.PC, t.state.Next = code.entry, t.rt.stubs.call
		return true
	}
	t.callee, t.args = m, append(t.args[:0], args...)
	t.first, t.state.Event = Outcome{op: opCall}, eventStart
	return false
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
func (t *Thread) begin() error {
	if err := t.enter(); err != nil {
		return err
	}
	if t.requests.Load() != 0 || t.outer != nil {
		return t.beginSlowly()
	}
	return nil
}

func (t *Thread) beginSlowly() error {
	if t.requests.Load() != 0 {
		t.arm() // a request that came while the thread was detached armed nothing
	}
	err := t.cancelled()
	if err == nil && t.outer != nil {
		err = t.pushNative()
	}
	if err != nil {
		t.exit()
	}
	return err
}

// pushNative puts a native frame on top of the outer activation's frames.
func (t *Thread) pushNative() error {
	if t.stack.memory == nil {
		if err := t.mapRoot(); err != nil {
			return err
		}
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

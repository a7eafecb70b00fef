package vm

import (
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
)

// unwind throws an exception in the top frame.
func (t *Thread) unwind(exception guest.Value) Outcome {
	throw := Outcome{opThrow, exception}
	switch {
	case exception.Bits == 0:
		return t.abort(errNullThrown)
	case t.running != nil:
		t.frame.Step, t.frame.Result = guest.Throw, exception
		return Outcome{op: opInterpret}
	case t.sp() == origin:
		return t.passBottom(throw)
	}
	switch stubs := &t.rt.stubs; t.stack.pc(t.sp()) {
	case stubs.finish:
		return t.passBottom(throw)
	case stubs.barrier:
		t.thawMore()
	case stubs.packed:
		t.unpack()
	case stubs.spill:
		t.unspill()
	default:
		return t.unwindCompiled(throw)
	}
	return throw
}

// unwindCompiled goes to the top frame's handler. Without one it leaves the
// exception to the interpreter or, if there is none, to the caller.
func (t *Thread) unwindCompiled(throw Outcome) Outcome {
	c := &t.deopt.cursor
	if c.start(t); c.done() {
		return t.abort(&guest.Fault{Signal: "an exception with no frame to go to"})
	}
	t.value = throw.value
	if c.kind == compiledFrame {
		site, ok := c.site()
		if !ok {
			t.pop(c)
			return throw
		}
		handler, handled := site.Handler()
		switch invalid := c.code.State() == Invalid; {
		case handled && invalid:
			return t.deoptimize(guest.Trap{Reason: guest.Invalidated}, throw)
		case handled:
			return t.enterHandler(c, handler, throw.value)
		}
		var methods []*Method
		for _, p := range site.AppendPositions(nil) {
			methods = append(methods, c.code.methods[p.Method])
		}
		ok, err := t.interpretable(methods)
		if e, thrown := err.(*guest.Exception); thrown && e != nil {
			t.value = guest.Object(e.Ref) // it replaces the one in flight
		} else if err != nil {
			return t.abort(err)
		} else if ok {
			return t.deoptimize(guest.Trap{Reason: guest.UncompiledHandler}, Throw(t.value.Ref()))
		}
	}
	owners := t.appendHeld(nil, c)
	t.pop(c)
	t.unlock(owners)
	return Throw(t.value.Ref())
}

func (t *Thread) enterHandler(c *cursor, handler int, exception guest.Value) Outcome {
	rt := t.rt
	*t.field(rt.config.Layout.ExceptionOop), *t.field(rt.config.Layout.ExceptionPC) = exception.Bits, c.pc
	t.setResult(exception)
	t.state.Registers.General[rt.port.ExceptionPC] = c.pc
	t.stack.setPC(c.sp, c.code.text+uint64(handler))
	if t.saved {
		t.role = debuginfo.AtCall
		return t.restore()
	}
	return t.proceed(rt.stubs.resume)
}

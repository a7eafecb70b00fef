package vm

import (
	"errors"

	"github.com/jitkit/jitkit/guest"
)

// errNoRoom becomes a stack overflow.
var errNoRoom = errors.New("no room on the stack")

// deoptScratch is the memory that an activation reuses from one deoptimization to the next.
type deoptScratch struct {
	cursor   cursor
	reader   scopeReader
	state    rebuild
	methods  []*Method
	versions []*version // of methods
	trap     guest.Trap
}

// uncommonTrap deoptimizes the top frame at its own request.
func (t *Thread) uncommonTrap() Outcome {
	field := t.field32(t.rt.config.Layout.PendingDeoptimization)
	request := ^*field
	*field = ^uint32(0)
	reason := guest.Reason(request >> 3 & 31)
	// JDK 25 put one more reason before Constraint, and dropped one before Aliasing.
	if code := t.rt.codeAt(t.stack.pc(t.sp())); code != nil && code.shape.OldReasons && reason >= guest.Constraint-1 && reason < guest.Aliasing-1 {
		reason++
	}
	return t.deoptimize(guest.Trap{Reason: reason, Action: guest.Action(request & 7), DebugID: int(request << 1 >> 9)}, Return(guest.Value{}))
}

// uncommonThrow deoptimizes the top frame and throws the thread's exception in it.
func (t *Thread) uncommonThrow() Outcome {
	field := t.field(t.rt.config.Layout.ExceptionOop)
	exception := guest.Ref(*field)
	*field = 0
	return t.deoptimize(guest.Trap{Reason: guest.UncompiledHandler}, Throw(exception))
}

// returnToInvalid deoptimizes the top frame, to which a callee has just returned.
func (t *Thread) returnToInvalid() Outcome {
	var result guest.Value
	pc := t.stack.pc(t.sp())
	if call := t.rt.codeAt(pc).callAt(pc); call != nil {
		result = t.result(call.callee.result)
	}
	return t.deoptimize(guest.Trap{Reason: guest.Invalidated}, Return(result))
}

// deoptimize replaces the top frame, which is compiled, with an interpreted frame
// for each of its scopes. in is the return or the throw that was coming to it.
func (t *Thread) deoptimize(cause guest.Trap, in Outcome) Outcome {
	d := &t.deopt
	r, c := &d.state, &d.cursor
	c.start(t)
	if c.kind != compiledFrame {
		return t.abort(&guest.Fault{Signal: "a trap from outside a complete frame", Trace: t.errorTrace()})
	}
	code := c.code
	r.Frames, r.Objects, r.extra, d.methods = r.Frames[:0], r.Objects[:0], r.extra[:0], d.methods[:0]
	for _, scope := range d.reader.read(c, &r.Stack) {
		d.methods = append(d.methods, code.methods[scope.Method])
	}
	cause.Method, cause.PC, cause.Scopes = code.method.name, code.offset(c.pc), r.Stack
	d.trap = cause
	t.rt.deopts[cause.Reason].Add(1)

	// The values are read, so the frame can go. From here on objects may move.
	t.pop(c)
	t.value = in.value
	t.protect(r)
	err := t.prepareScopes(code)
	if err != nil {
		t.abandonScopes(err)
	}
	t.unprotect()
	if err != nil {
		return t.failedDeopt(err)
	}

	last := len(r.Frames) - 1
	for i, v := range d.versions {
		f := &r.Frames[i]
		f.Compiled, f.Inlined = false, false
		if i < last {
			f.Step = guest.AfterCall
			t.pack(v, f, d.methods[i+1].result)
		}
	}
	t.running, t.frame, r.Frames[last] = d.versions[last], r.Frames[last], t.frame
	if in.op == opThrow {
		return Throw(t.value.Ref())
	}
	if t.frame.Step == guest.AfterCall {
		t.frame.Result = t.value
	}
	return Outcome{op: opInterpret}
}

// prepareScopes tells the embedder, and gets the objects and locks that the scopes need.
func (t *Thread) prepareScopes(code *Code) error {
	d := &t.deopt
	// The frame is gone, so a callback may free the code, which then learns of no more versions.
	d.versions = d.versions[:0]
	for _, m := range d.methods {
		d.versions = append(d.versions, code.versionOf(m))
	}
	if hook := t.rt.config.OnTrap; hook != nil {
		hook(t.callOut(), code, &d.trap)
		t.work()
	} else if d.trap.Action >= guest.Reinterpret {
		code.Retire()
	}
	if ok, err := t.interpretable(d.methods); err != nil {
		return err
	} else if !ok {
		trap := d.trap
		trap.Scopes = d.state.Stack
		return &trap
	}
	size := 0
	for i, m := range d.methods {
		if d.versions[i] == nil {
			d.versions[i] = code.versionOf(m)
		}
		f := &d.state.Frames[i]
		if f.Locals = d.versions[i].pad(f.Locals); i < len(d.methods)-1 {
			size += packedSize(f)
		}
	}
	if !t.hasRoom(size) {
		return errNoRoom
	}
	if err := t.materialize(&d.state); err != nil {
		return err
	}
	t.relock(&d.state)
	return nil
}

// interpretable reports whether there are methods and each has an interpreter,
// asking the embedder for those that lack one.
func (t *Thread) interpretable(methods []*Method) (bool, error) {
	for _, m := range methods {
		if m.version() == nil {
			if err := t.askEmbedder(m); err != nil || m.version() == nil {
				return false, err
			}
		}
	}
	return len(methods) > 0, nil
}

// abandonScopes releases the locks of scopes that cannot go on.
func (t *Thread) abandonScopes(err error) {
	if e, ok := err.(*guest.Exception); ok {
		t.value = guest.Object(e.Ref)
	}
	t.unlock(t.deopt.state.heldOwners())
}

// failedDeopt raises err in the caller of the frame that could not be deoptimized.
func (t *Thread) failedDeopt(err error) Outcome {
	switch err.(type) {
	case *guest.Exception:
		return Throw(t.value.Ref())
	case *guest.Trap:
		t.deopt.state = rebuild{} // the error has the scopes now
	}
	if err == errNoRoom {
		return t.overflow()
	}
	return t.abort(err)
}

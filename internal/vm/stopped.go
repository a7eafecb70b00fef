package vm

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
)

// Stopped implements sys.Handler. It deals with the event that stopped the guest.
func (t *Thread) Stopped() {
	finished := false
	defer func() {
		if !finished {
			t.abandon()
		}
	}()
	inner, machine, state := t.inner, t.machine, t.state
	if inner == nil {
		inner = t.callbacks()
	}
	if inner.open = true; state.Event == eventHost { // callHost and deliver, in short
		b := calleeOf(state)
		t.args = t.args[:len(b.params)]
		args := t.args
		for i, params := 0, b.params; i < len(params); i++ {
			args[i] = guest.Value{Kind: params[i].kind, Bits: params[i].bits(state.Values[uint(i)%16])}
		}
		machine.stepBack(b.presence)
		o := b.host(inner, args)
		was := machine.announceWork()
		if machine.requests.Load() == 0 && o.op == opReturn && o.value.Kind == b.result.kind {
			state.Values[0], state.Next = b.result.wordOf(o.value.Bits), machine.rt.stubs.retValue
			inner.open = false
			if t.args = t.args[:0]; !inner.owner.Held() {
				finished = true
				return
			}
		} else {
			machine.heedStop(was)
			t.takeSteps(t.afterHost(o, b.method, true))
		}
	} else {
		t.takeSteps(t.firstStep())
	}
	finished = true
	t.endCallbacks()
}

func (t *Thread) takeSteps(o Outcome) {
	for o.op != opGo {
		switch o.op {
		case opReturn:
			o = t.deliver(o.value)
		case opThrow:
			o = t.unwind(o.value)
		case opInterpret:
			o = t.interpret()
		case opCall:
			o = t.invoke(t.callee, argumentsNeedRoom)
		case opRelock:
			o = t.takeRestoredLocks()
		}
	}
}

// endCallbacks closes the inner Thread and drops the roots of this stop.
func (t *Thread) endCallbacks() {
	t.inner.open = false
	for t.inner.owner.Held() { // by a goroutine that a callback handed it to
		runtime.Gosched()
	}
	t.args = t.args[:0]
	t.value = guest.Value{}
}

func (t *Thread) firstStep() Outcome {
	e := t.state.Event
	switch e & eventMask {
	case eventYield:
		b := calleeOf(t.state)
		return t.yield(b.scope, b.yielded(t.state), b.result.kind)
	case eventEnter, eventEnterLeaf:
		m := t.rt.entered.at(e >> eventBits)
		if b := m.body.Load(); b != nil && b.host != nil {
			t.saved, t.role = b.preserving, debuginfo.AtCall
			t.takeArguments(b.params)
			return t.callHost(m, b, e&eventMask != eventEnterLeaf)
		}
		t.takeArguments(m.params)
		return t.invoke(m, argumentsHaveRoom)
	case eventStart:
		return t.first
	case eventFinished:
		return Return(t.result(t.finishedKind()))
	case eventDirectReturn:
		return Return(directResult(t.state))
	case eventReturn:
		return Return(t.result(t.awaitedKind()))
	case eventBarrier:
		t.thawMore()
		return t.proceed(t.rt.stubs.ret)
	case eventReturnPoll:
		return t.returnPoll()
	case eventResolve:
		return t.resolve()
	case eventUnwind:
		return Throw(guest.Ref(t.state.Registers.General[t.rt.convention.IntArgs[0]]))
	case eventFault:
		return t.fault()
	case eventUnreached:
		return t.abort(errors.New("code called a routine that belongs to HotSpot's own entry and handler marks"))
	}

	t.saved, t.role = true, debuginfo.AtCall
	switch e {
	case eventTrap:
		return t.uncommonTrap()
	case eventTrapThrow:
		return t.uncommonThrow()
	case eventInvalidated:
		t.stack.setPC(t.sp(), t.stack.pc(t.sp())-uint64(t.rt.port.CallLength))
		return t.returnToInvalid()
	case eventEntryBarrier:
		return t.passEntryBarrier()
	}
	panic(fmt.Sprintf("jitkit: unknown event %d", e))
}

// proceed goes on in machine code, at the given stub.
func (m *machine) proceed(stub uint64) Outcome {
	m.state.Next = stub
	return gone
}

// deliver returns v to the top frame.
func (t *Thread) deliver(v guest.Value) Outcome {
	if t.running != nil {
		t.frame.Result = v
		return Outcome{op: opInterpret}
	}
	stubs, sp := &t.rt.stubs, t.sp()
	if sp == origin {
		return t.passBottom(Return(v))
	}
	if pc := t.stack.pc(sp); stubs.ownsFrame(pc) {
		switch pc {
		case stubs.finish:
			return t.passBottom(Return(v))
		case stubs.barrier:
			t.thawMore()
			return Return(v)
		case stubs.packed:
			t.unpack()
			return Return(v)
		case stubs.spill:
			t.unspill()
			return Return(v)
		}
	}
	t.setResult(v)
	if t.saved {
		return t.restore()
	}
	return t.proceed(stubs.ret)
}

// restore goes on in the top frame with all its registers.
func (t *Thread) restore() Outcome {
	if t.role == debuginfo.AtPoll {
		return t.resumeAfterPoll()
	}
	t.saved = false
	return t.proceed(t.rt.stubs.restore)
}

// passBottom takes a return or a throw past the oldest frame of a continuation,
// or of the activation.
func (t *Thread) passBottom(o Outcome) Outcome {
	t.saved = false
	switch {
	case t.stack != t.base:
		t.finishContinuation()
		return t.handToResumer(o)
	case o.op == opThrow:
		return t.leave(guest.Value{}, &guest.Exception{Ref: o.value.Ref()})
	}
	return t.leave(o.value, nil)
}

// leave ends the activation, which has no frames left.
func (t *Thread) leave(v guest.Value, err error) Outcome {
	t.first, t.err, t.state.Event = Return(v), err, eventLeft
	return t.proceed(t.rt.stubs.leave)
}

// finishedKind returns the result of the method that has just returned to stubs.finish.
func (t *Thread) finishedKind() abi.Kind {
	if t.stack != t.base {
		return t.stack.cont.method.result
	}
	return t.called
}

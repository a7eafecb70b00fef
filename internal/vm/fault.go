package vm

import (
	"fmt"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/sys"
)

var signalNames = map[uint64]string{
	sys.SignalIllegal: "SIGILL", sys.SignalBreakpoint: "SIGTRAP", sys.SignalBus: "SIGBUS",
	sys.SignalArithmetic: "SIGFPE", sys.SignalSegment: "SIGSEGV",
}

// fault deals with a hardware fault. All registers are saved, and no record is written.
func (t *Thread) fault() Outcome {
	state, s := t.state, t.stack
	pc, signal, code := state.FaultPC, state.FaultSignal, t.rt.codeAt(state.FaultPC)
	overflowed := signal == sys.SignalSegment && state.FaultAddress-sys.Address(s.memory) < guardBytes
	if code == nil || overflowed || !s.canRecord(t.sp()) {
		return t.strayFault(code, overflowed || t.sp() < s.floor()+recordBytes && t.sp() >= s.floor()-guardBytes)
	}
	table, offset := &code.shape.Table, code.offset(pc)
	if code.State() == Invalid {
		t.stopAt(t.sp(), pc, debuginfo.AtCall)
		return t.returnToInvalid()
	}
	if site, ok := table.Find(offset, debuginfo.AtImplicit); ok && signal != sys.SignalIllegal && signal != sys.SignalBreakpoint {
		if handler, ok := site.Handler(); ok {
			t.stopAt(t.sp(), code.text+uint64(handler), debuginfo.AtCall)
			return t.restore()
		}
		t.stopAt(t.sp(), pc, debuginfo.AtImplicit)
		cause := guest.Trap{Reason: guest.NullCheck, Action: guest.Reinterpret}
		if signal == sys.SignalArithmetic {
			cause.Reason = guest.DivideByZero
		}
		return t.deoptimize(cause, Return(guest.Value{}))
	}
	if _, err := code.findPoll(pc); err == nil && state.FaultAddress == armedPage {
		t.stopAt(t.sp(), pc, debuginfo.AtPoll)
		return t.poll(Return(guest.Value{}))
	}
	return t.strayFault(code, false)
}

// canRecord reports whether a frame at sp would lie within the stack.
func (s *stack) canRecord(sp int) bool {
	return sp >= s.floor()+recordBytes && sp <= origin && sp%8 == 0
}

// record makes the frame at sp the top frame, with the frame pointer from the saved registers.
func (t *Thread) record(sp int, pc uint64) {
	t.setSP(sp)
	t.stack.setPC(sp, pc)
	if fp := t.rt.convention.FP; fp != abi.NoRegister {
		*t.stack.word(sp + fpOffset) = t.state.Registers.General[fp]
	}
}

func (t *Thread) stopAt(sp int, pc uint64, role debuginfo.Role) {
	t.record(sp, pc)
	t.saved, t.role = true, role
}

func (c *Code) findPoll(pc uint64) (arch.Operand, error) {
	rt := c.method.rt
	return rt.port.Find(rt.cache.writable(c.text, c.size), c.offset(pc), arch.UsePoll)
}

// resumeAfterPoll skips the top frame's poll, whose register still holds the armed page.
func (t *Thread) resumeAfterPoll() Outcome {
	pc := t.stack.pc(t.sp())
	code := t.rt.codeAt(pc)
	if code.State() == Invalid {
		return t.deoptimize(guest.Trap{Reason: guest.Invalidated}, Return(guest.Value{}))
	}
	poll, err := code.findPoll(pc)
	if err != nil {
		panic(fmt.Sprintf("jitkit: the poll that stopped %q is gone: %v", code.method.name, err))
	}
	t.stack.setPC(t.sp(), code.text+uint64(poll.End))
	t.role = debuginfo.AtCall
	return t.restore()
}

// strayFault deals with a stack overflow, or a fault at no site. The faulting
// frame is lost, and its caller has to be guessed.
func (t *Thread) strayFault(code *Code, overflowed bool) Outcome {
	state := t.state
	fault := &guest.Fault{Signal: signalNames[state.FaultSignal], Address: state.FaultAddress}
	unbuilt := false
	if code != nil {
		fault.Method, fault.PC = code.method.name, code.offset(state.FaultPC)
		unbuilt = code.shape.FrameComplete < 0 || fault.PC < code.shape.FrameComplete
	}
	switch {
	case unbuilt && t.findCallerOfEntry():
		if overflowed {
			return t.overflow() // as if the call had raised it
		}
	case code != nil && t.findCallerAt(t.sp()+code.shape.FrameSize):
	case !unbuilt && t.findCallerOfEntry():
	case t.stack == t.base:
		t.setSP(t.baseSP)
	default:
		t.setSP(origin)
	}
	if fault.Trace = t.appendTrace(code.near(state.FaultPC), guest.MaxErrorTrace); overflowed {
		return t.abort(&guest.StackOverflow{Trace: fault.Trace})
	}
	return t.abort(fault)
}

// findCallerOfEntry makes the caller the top frame if the faulting method has built no frame.
func (t *Thread) findCallerOfEntry() bool {
	sp, link := t.sp(), t.rt.convention.Link
	var pc uint64
	if link != abi.NoRegister {
		pc = t.state.Registers.General[link]
	} else if sp += 8; t.stack.canRecord(sp) {
		pc = t.stack.pc(sp)
	}
	if !t.stack.canRecord(sp) || !t.isReturnAddress(sp, pc) {
		return false
	}
	t.record(sp, pc)
	return true
}

// findCallerAt makes the frame at sp the top frame if its record looks right.
func (t *Thread) findCallerAt(sp int) bool {
	if !t.stack.canRecord(sp) || !t.isReturnAddress(sp, t.stack.pc(sp)) {
		return false
	}
	t.setSP(sp)
	return true
}

func (t *Thread) isReturnAddress(sp int, pc uint64) bool {
	if sp%16 != 0 || t.stack == t.base && sp > t.baseSP {
		return false
	}
	if code := t.rt.codeAt(pc); code != nil {
		_, ok := code.shape.Table.Find(code.offset(pc), debuginfo.AtCall)
		return ok
	}
	return t.rt.stubs.ownsFrame(pc)
}

package jvm

import (
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// interpret runs a frame until it calls, returns or throws. All its state is in f,
// so it may have been made by a call, a deoptimization or a snapshot.
func (vm *VM) interpret(t *nmethod.Thread, m *method, f *guest.Frame) nmethod.Outcome {
	f.Stack = slices.Grow(f.Stack, m.MaxStack+spareSlots)
	err := vm.takeStep(t, m, f)
	for {
		if e, thrown := err.(*guest.Exception); thrown {
			if !vm.catch(m, f, e.Ref) {
				vm.unlockAll(t, f)
				return nmethod.Throw(e.Ref)
			}
		} else if err != nil {
			return t.Fail(err)
		}
		var outcome nmethod.Outcome
		var ended bool
		if outcome, ended, err = vm.advance(t, m, f); ended && err == nil {
			return outcome
		}
	}
}

// takeStep brings the frame to the start of an instruction.
func (vm *VM) takeStep(t *nmethod.Thread, m *method, f *guest.Frame) error {
	if f.Step == guest.Throw {
		return &guest.Exception{Ref: f.Result.Ref()}
	}
	if f.BCI < 0 || f.BCI >= len(m.Code) || m.Code[f.BCI].Before == nil {
		return fmt.Errorf("%q has no instruction at bci %d", m.Key, f.BCI)
	}
	switch f.Step {
	case guest.AfterCall:
		complete(f, &m.Code[f.BCI], f.Result)
	case guest.Enter:
		if m.Synchronized && m.Static {
			vm.lockInFrame(t, f, guest.Object(vm.heap.global(m.Holder.Mirror.Name)))
		} else if m.Synchronized {
			vm.lockInFrame(t, f, f.Locals[0])
		}
		if m.calls++; m.calls%hotCalls == 0 {
			return vm.compileMethod(t, m)
		}
	}
	return nil
}

// complete replaces the operands of in with its result, and goes on to the next instruction.
func complete(f *guest.Frame, in *program.Inst, result guest.Value) {
	f.Stack = append(f.Stack[:in.Base], result, guest.Value{})[:in.Base+program.Slots(in.Push)]
	f.BCI = in.Next
}

func (vm *VM) lockInFrame(t *nmethod.Thread, f *guest.Frame, owner guest.Value) {
	vm.Lock(t, owner.Ref())
	f.Locks = append(f.Locks, guest.Lock{Owner: owner})
}

// catch goes to the frame's handler for an exception, if it has one.
func (vm *VM) catch(m *method, f *guest.Frame, exception guest.Ref) bool {
	for _, h := range m.HandlersAt(f.BCI) {
		if h.Catches == nil || vm.heap.isInstance(exception, h.Catches) {
			f.BCI, f.Stack = h.Target, append(f.Stack[:0], guest.Object(exception))
			return true
		}
	}
	return false
}

// advance runs the frame through the next instruction that needs the runtime.
func (vm *VM) advance(t *nmethod.Thread, m *method, f *guest.Frame) (_ nmethod.Outcome, ended bool, err error) {
	exception, hot := vm.compute(m, f)
	if exception != "" {
		return nmethod.Outcome{}, false, vm.raise(t, exception)
	}
	if hot {
		code, err := vm.loopCode(t, m, f)
		if code != nil {
			return t.EnterOSR(code), true, nil
		}
		m.loops = 0
		return nmethod.Pause(), t.Pending(), err
	}

	in := &m.Code[f.BCI]
	operands := f.Stack[in.Base:]
	var result guest.Value
	switch in.Op {
	case program.Return:
		if vm.unlockAll(t, f); len(operands) > 0 {
			result = operands[0]
		}
		return nmethod.Return(result), true, nil
	case program.Invoke, program.InvokeVirtual:
		callee, err := vm.callee(in, operands)
		f.Stack = f.Stack[:in.Base]
		return t.Invoke(callee, withoutFillers(in, operands)...), true, err
	case program.Throw:
		err = &guest.Exception{Ref: operands[0].Ref()}
	case program.New, program.NewArray:
		lengths := make([]int32, 0, 4)
		for _, n := range operands {
			lengths = append(lengths, n.Int())
		}
		var ref guest.Ref
		ref, err = vm.allocate(t, in.Class, lengths...)
		result = guest.Object(ref)
	case program.MonitorEnter:
		vm.lockInFrame(t, f, operands[0])
	case program.MonitorExit:
		vm.Unlock(t, operands[0].Ref())
		f.Locks = f.Locks[:len(f.Locks)-1]
	default:
		err = fmt.Errorf("%q has an instruction at bci %d that is not supported", m.Key, f.BCI)
	}
	if err == nil {
		complete(f, in, result)
	}
	return nmethod.Outcome{}, false, err
}

func (vm *VM) callee(in *program.Inst, operands []guest.Value) (*nmethod.Method, error) {
	if in.Op == program.InvokeVirtual {
		return vm.override(vm.heap.classOf(operands[0].Ref()).Class, in.Method)
	}
	return vm.handle(in.Method)
}

// withoutFillers packs the operands of in, in place.
func withoutFillers(in *program.Inst, operands []guest.Value) []guest.Value {
	slot := 0
	for i, k := range in.Pops {
		operands[i] = operands[slot]
		slot += program.Slots(k)
	}
	return operands[:len(in.Pops)]
}

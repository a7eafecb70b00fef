package program

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/abi"
)

// Shape gives the kinds in a frame. A filler, and a local that holds nothing of use, is abi.Void.
type Shape struct {
	Locals, Stack []abi.Kind
	// Locks counts the monitors held, a synchronized method's own included.
	Locks int
}

// withFillers returns kinds as a frame holds them.
func withFillers(kinds ...abi.Kind) (slots []abi.Kind) {
	for _, k := range kinds {
		slots = append(slots, []abi.Kind{k, abi.Void}[:Slots(k)]...)
	}
	return slots
}

// entry returns the shape of a frame of m before its first instruction.
func (m *Method) entry() Shape {
	s := Shape{Locals: withFillers(m.Signature.Params...)}
	s.Locals = append(s.Locals, make([]abi.Kind, max(m.MaxLocals-len(s.Locals), 0))...)
	if m.Synchronized {
		s.Locks = 1
	}
	return s
}

// analyze finds each instruction's Before, and checks that it has its operands.
func (m *Method) analyze() error {
	if len(m.entry().Locals) > m.MaxLocals {
		return errors.New("its parameters do not fit its locals")
	}
	var work []int
	var err error
	reach := func(bci int, s Shape) {
		if bci < 0 || bci >= len(m.Code) || m.Code[bci].Next == 0 {
			err = fmt.Errorf("there is no instruction at bci %d", bci)
		} else if changed, ok := m.Code[bci].merge(s); !ok {
			err = fmt.Errorf("paths to bci %d differ in their operands or locks", bci)
		} else if changed {
			work = append(work, bci)
		}
	}
	for reach(0, m.entry()); len(work) > 0 && err == nil; {
		bci := work[len(work)-1]
		work = work[:len(work)-1]
		in := &m.Code[bci]
		after, ok := in.apply(*in.Before)
		if !ok || len(after.Stack) > m.MaxStack || after.Locks < m.entry().Locks ||
			in.Op == Return && (in.Kind != m.Signature.Result || after.Locks != m.entry().Locks) {
			return fmt.Errorf("bci %d: the operands, locals or locks are not those that the instruction needs", bci)
		}
		if in.mayThrow() {
			for _, h := range m.HandlersAt(bci) {
				reach(h.Target, Shape{in.Before.Locals, []abi.Kind{abi.Object}, in.Before.Locks})
			}
		}
		for _, target := range in.Jumps() {
			reach(target, after)
		}
		if !slices.Contains([]Op{Goto, Switch, Return, Throw, Unsupported}, in.Op) {
			reach(in.Next, after)
		}
	}
	return err
}

func (in *Inst) mayThrow() bool { return in.Op >= Throw || in.Op == Binary }

// merge makes in.Before hold for s too.
func (in *Inst) merge(s Shape) (changed, ok bool) {
	if in.Before == nil {
		in.Before = &Shape{slices.Clone(s.Locals), s.Stack, s.Locks}
		in.Base = len(s.Stack) - Slots(in.Pops...)
		in.Last = in.Base + Slots(in.Pops[:max(len(in.Pops)-1, 0)]...)
		return true, true
	}
	for i, k := range in.Before.Locals {
		if k != s.Locals[i] && k != abi.Void {
			in.Before.Locals[i], changed = abi.Void, true
		}
	}
	return changed, slices.Equal(in.Before.Stack, s.Stack) && in.Before.Locks == s.Locks
}

// apply returns the shape that in leaves, if it can run in s.
func (in *Inst) apply(s Shape) (_ Shape, ok bool) {
	kept := len(s.Stack) - Slots(in.Pops...)
	if kept < int(max(in.Copy+in.Under, in.Drop)) || !slices.Equal(s.Stack[kept:], withFillers(in.Pops...)) {
		return s, false
	}
	s.Stack = Shuffled(slices.Concat(s.Stack[:kept], withFillers(in.Push)), in)
	switch in.Op {
	case GetLocal:
		return s, in.Index < len(s.Locals) && s.Locals[in.Index] == in.Push
	case Increment:
		return s, in.Index < len(s.Locals) && s.Locals[in.Index] == abi.Int
	case PutLocal:
		if in.Index+Slots(in.Kind) > len(s.Locals) {
			return s, false
		}
		s.Locals = slices.Clone(s.Locals)
		copy(s.Locals[in.Index:], withFillers(in.Kind))
		if in.Index > 0 && s.Locals[in.Index-1].TwoSlots() {
			s.Locals[in.Index-1] = abi.Void
		}
	case MonitorEnter:
		s.Locks++
	case MonitorExit:
		s.Locks--
	}
	return s, true
}

package jvm

import (
	"cmp"
	"slices"

	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
)

// spareSlots is the room above a frame's stack that lets every instruction write a result and a filler.
const spareSlots = 2

// compute is the interpreter's inner loop, in which no object moves. It leaves f at
// an instruction that throws the returned exception, at the head of a loop that is
// hot, or else at an instruction that needs the runtime.
func (vm *VM) compute(m *method, f *guest.Frame) (exception string, hot bool) {
	h, code, locals, stack, bci := vm.heap, m.Code, f.Locals, f.Stack[:cap(f.Stack)], f.BCI
	count := int64(0)
loop:
	for !hot {
		in := &code[bci]
		x, next := stack[in.Base], in.Next
		count++
		if in.NeedsObject && x.Bits == 0 {
			exception = program.NullPointer
			break
		}
		switch in.Op {
		case program.Const:
			x = in.Value
		case program.GetLocal:
			x = locals[in.Index]
		case program.PutLocal:
			if locals[in.Index] = x; in.Kind.TwoSlots() {
				locals[in.Index+1] = guest.Value{}
			}
			if in.Index > 0 && locals[in.Index-1].Kind.TwoSlots() {
				locals[in.Index-1] = guest.Value{}
			}
		case program.Increment:
			locals[in.Index] = guest.Int(locals[in.Index].Int() + in.Value.Int())
		case program.Shuffle:
			program.Shuffled(stack[:in.Base], in)
			bci = next
			continue
		case program.Binary:
			if y := stack[in.Last]; in.Kind.Floating() {
				x = floating(in.Kind, floatingOp(in.Operator, asDouble(x), asDouble(y)))
			} else if y.Bits != 0 || in.Operator != emit.Div && in.Operator != emit.Rem {
				x = integerOp(in.Operator, in.Kind, x.Long(), y.Long())
			} else {
				exception = program.Arithmetic
				break loop
			}
		case program.Negate:
			x = negate(x)
		case program.Convert:
			x = convert(x, in.Kind)
		case program.Compare:
			x = compare(x, stack[in.Last], in.Value)
		case program.If, program.Goto, program.Switch:
			if next = destination(in, x, stack[in.Last]); next <= bci {
				m.loops++
				hot = m.loops >= hotLoops
			}
		case program.GetField:
			x = h.load(in.Kind, h.field(in, x))
		case program.PutField:
			h.store(in.Kind, h.field(in, x), stack[in.Last].Bits)
		case program.GetElement:
			index := stack[in.Last].Int()
			if exception = h.checkIndex(x.Ref(), index); exception != "" {
				break loop
			}
			x = h.load(in.Kind, h.element(x.Ref(), in.Kind, index))
		case program.PutElement:
			if exception = h.putElement(in.Kind, x.Ref(), stack[in.Base+1].Int(), stack[in.Last]); exception != "" {
				break loop
			}
		case program.ArrayLength:
			x = guest.Int(h.length(x.Ref()))
		case program.InstanceOf:
			x = boolean(h.isInstance(x.Ref(), in.Class))
		case program.CheckCast:
			if x.Ref() != 0 && !h.isInstance(x.Ref(), in.Class) {
				exception = program.ClassCast
				break loop
			}
		default:
			break loop
		}
		stack[in.Base], stack[in.Base+1], bci = x, guest.Value{}, next
	}
	vm.report.Bytecodes += count
	f.BCI, f.Stack = bci, stack[:len(code[bci].Before.Stack)]
	return exception, hot
}

// destination returns the bci at which a branch goes on, given its first and last operands.
func destination(in *program.Inst, x, y guest.Value) int {
	switch in.Op {
	case program.If:
		if len(in.Pops) == 1 {
			y = guest.Int(0)
		}
		if !meets(in.Cond, x.Long(), y.Long()) {
			return in.Next
		}
	case program.Switch:
		if i, ok := slices.BinarySearchFunc(in.Cases, x.Int(), func(c program.SwitchCase, key int32) int { return cmp.Compare(c.Key, key) }); ok {
			return in.Cases[i].Target
		}
	}
	return in.Target
}

// field returns the address of the field that in names, in the given object unless it is static.
func (h *heap) field(in *program.Inst, object guest.Value) uint64 {
	if in.Class != nil {
		return uint64(h.global(in.Class.Name)) + uint64(in.Index)
	}
	return object.Bits + uint64(in.Index)
}

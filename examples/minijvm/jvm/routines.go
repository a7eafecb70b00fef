package jvm

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/baseline"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

func (vm *VM) bindBaselineRoutines() error {
	bind := func(r baseline.Routine, f routine) error { return vm.bind(r.Name, r.Signature, nmethod.Java, f) }
	return errors.Join(
		bind(baseline.NewObject, func(t *nmethod.Thread, args []guest.Value) (guest.Value, error) {
			return vm.allocateSlowly(t, args[0])
		}),
		bind(baseline.NewArray, func(t *nmethod.Thread, args []guest.Value) (guest.Value, error) {
			return vm.allocateSlowly(t, args[1], args[0].Int())
		}),
		bind(baseline.NewArrays, func(t *nmethod.Thread, args []guest.Value) (guest.Value, error) {
			return vm.allocateArrays(t, args[2], args[1].Int(), args[0].Bits, 8)
		}),
		bind(baseline.Raise, func(t *nmethod.Thread, args []guest.Value) (guest.Value, error) {
			return guest.Value{}, vm.raise(t, vm.heap.classAt(args[0].Bits).Name)
		}),
		bind(baseline.PutElement, func(t *nmethod.Thread, args []guest.Value) (_ guest.Value, err error) {
			if exception := vm.heap.putElement(abi.Object, args[0].Ref(), args[1].Int(), args[2]); exception != "" {
				err = vm.raise(t, exception)
			}
			return guest.Value{}, err
		}),
		bind(baseline.InstanceOf, func(_ *nmethod.Thread, args []guest.Value) (guest.Value, error) {
			return boolean(vm.heap.isInstance(args[0].Ref(), vm.heap.classAt(args[1].Bits).Class)), nil
		}),
		bind(baseline.Lock, onObject(vm.Lock)),
		bind(baseline.Unlock, onObject(vm.Unlock)),
		bind(baseline.FloatRemainder, remainderRoutine),
		bind(baseline.DoubleRemainder, remainderRoutine),
	)
}

// bindGraalRoutines binds those that the captured code calls, and that are not the runtime's own.
func (vm *VM) bindGraalRoutines() (err error) {
	if vm.graal.Code == nil {
		return nil
	}
	for name, call := range vm.program.Layout.ForeignCalls {
		if sig, r := vm.graalRoutine(name); r != nil {
			convention := nmethod.Preserving
			if call.IsNative() {
				convention = nmethod.Native
			}
			err = errors.Join(err, vm.bind(name, sig, convention, r))
		}
	}
	return err
}

var plainCopy = regexp.MustCompile(`^(boolean|byte|char|short|int|long|float|double|Object)(Aligned)?(Disjoint)?Arraycopy`)

// graalRoutine returns the routine of the given name, or nil.
func (vm *VM) graalRoutine(name string) (abi.Signature, routine) {
	const word, integer, object = abi.Long, abi.Int, abi.Object
	switch name {
	case "new_instance_or_null":
		return abi.Sig(object, word), func(t *nmethod.Thread, args []guest.Value) (guest.Value, error) {
			return orNull(vm.allocateSlowly(t, args[0]))
		}
	case "new_array_or_null":
		return abi.Sig(object, word, integer), func(t *nmethod.Thread, args []guest.Value) (guest.Value, error) {
			return orNull(vm.allocateSlowly(t, args[0], args[1].Int()))
		}
	case "new_multi_array_or_null":
		return abi.Sig(object, word, integer, word), func(t *nmethod.Thread, args []guest.Value) (guest.Value, error) {
			return orNull(vm.allocateArrays(t, args[0], args[1].Int(), args[2].Bits, 4))
		}
	case "monitorenter":
		return abi.Sig(abi.Void, object), onObject(vm.Lock)
	case "monitorexit":
		return abi.Sig(abi.Void, object), onObject(vm.Unlock)
	case "arithmeticFrem":
		return baseline.FloatRemainder.Signature, remainderRoutine
	case "arithmeticDrem":
		return baseline.DoubleRemainder.Signature, remainderRoutine
	case "generic_arraycopy", "ObjectCheckcastArraycopy", "ObjectCheckcastArraycopyUninit":
		// These may give up with nothing copied. The code then calls System.arraycopy.
		return abi.Sig(integer), func(*nmethod.Thread, []guest.Value) (guest.Value, error) { return guest.Int(-1), nil }
	}
	if match := plainCopy.FindStringSubmatch(name); match != nil {
		k, _ := program.ParseKind(strings.ToLower(match[1]))
		return abi.Sig(abi.Void, word, word, word), func(_ *nmethod.Thread, args []guest.Value) (guest.Value, error) {
			vm.heap.copyElements(k, args[1].Bits, args[0].Bits, args[2].Int())
			return guest.Value{}, nil
		}
	}
	if function, ok := strings.CutPrefix(name, "arithmetic"); ok {
		for _, descriptor := range []string{"(D)D", "(DD)D"} {
			if f := functions["java.lang.Math."+strings.ToLower(function)+descriptor]; f != nil {
				sig, _ := abi.ParseDescriptor(descriptor, false)
				return sig, func(_ *nmethod.Thread, args []guest.Value) (guest.Value, error) {
					return f(args[0], args[len(args)-1]), nil
				}
			}
		}
	}
	return abi.Signature{}, nil
}

// allocateSlowly serves compiled code that could not allocate in its thread's buffer.
func (vm *VM) allocateSlowly(t *nmethod.Thread, klass guest.Value, lengths ...int32) (guest.Value, error) {
	ref, err := vm.allocate(t, vm.heap.classAt(klass.Bits).Class, lengths...)
	vm.heap.refill(t)
	return guest.Object(ref), err
}

// allocateArrays takes its lengths from the calling frame.
func (vm *VM) allocateArrays(t *nmethod.Thread, klass guest.Value, dimensions int32, address uint64, stride int) (guest.Value, error) {
	frame, err := t.FrameBytes(address, int(dimensions)*stride)
	if err != nil {
		return guest.Value{}, fmt.Errorf("reading an array's lengths: %w", err)
	}
	lengths := make([]int32, dimensions)
	for i := range lengths {
		lengths[i] = int32(order.Uint32(frame[i*stride:]))
	}
	return vm.allocateSlowly(t, klass, lengths...)
}

// orNull gives null for an exception. Graal's code then traps, and the interpreter throws it.
func orNull(v guest.Value, err error) (guest.Value, error) {
	if _, thrown := err.(*guest.Exception); thrown {
		return guest.Object(0), nil
	}
	return v, err
}

func onObject(f func(*nmethod.Thread, guest.Ref)) routine {
	return func(t *nmethod.Thread, args []guest.Value) (guest.Value, error) {
		f(t, args[0].Ref())
		return guest.Value{}, nil
	}
}

func remainderRoutine(_ *nmethod.Thread, args []guest.Value) (guest.Value, error) {
	return floating(args[0].Kind, remainder(asDouble(args[0]), asDouble(args[1]))), nil
}

// remainder is math.Mod, but with the processor's NaN, as the JVM has.
func remainder(x, y float64) float64 {
	if r := math.Mod(x, y); !math.IsNaN(r) {
		return r
	}
	product := x * y
	return product / product
}

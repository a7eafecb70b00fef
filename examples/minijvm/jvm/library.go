package jvm

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// library returns the interpreter of a method that has no bytecode. These are not
// host functions, because Graal inlines them and so may deoptimize into them.
func (vm *VM) library(m *program.Method) func(*nmethod.Thread, *guest.Frame) nmethod.Outcome {
	body := vm.libraryBody(m)
	return func(t *nmethod.Thread, f *guest.Frame) nmethod.Outcome {
		if vm.unlockAll(t, f); f.Step == guest.Throw {
			return nmethod.Throw(f.Result.Ref())
		}
		return body.outcome(t, f.Locals)
	}
}

// libraryBody returns a routine that takes m's locals.
func (vm *VM) libraryBody(m *program.Method) routine {
	f := functions[m.Key]
	switch name, _, _ := strings.Cut(m.Key, "("); {
	case name == "java.lang.System.arraycopy":
		return func(t *nmethod.Thread, a []guest.Value) (_ guest.Value, err error) {
			if exception := vm.heap.arraycopy(a[0].Ref(), a[1].Int(), a[2].Ref(), a[3].Int(), a[4].Int()); exception != "" {
				err = vm.raise(t, exception)
			}
			return guest.Value{}, err
		}
	case name == "java.lang.Object.clone":
		return vm.clone
	case name == "java.lang.Object.getClass":
		f = func(x, _ guest.Value) guest.Value {
			return guest.Object(vm.heap.global(vm.heap.classOf(x.Ref()).Mirror.Name))
		}
	case name == "java.lang.Throwable.fillInStackTrace":
		f = func(x, _ guest.Value) guest.Value { return guest.Object(x.Ref()) }
	case m.IsConstructor() && m.Holder.IsThrowable(),
		m.Holder.Name == "org.graalvm.compiler.api.directives.GraalDirectives" && m.Signature.Result == abi.Void:
		return func(*nmethod.Thread, []guest.Value) (guest.Value, error) { return guest.Value{}, nil }
	case f == nil:
		return func(*nmethod.Thread, []guest.Value) (guest.Value, error) {
			return guest.Value{}, fmt.Errorf("%q has no bytecode, and is not built in", m.Key)
		}
	}
	last := program.Slots(m.Signature.Params[:len(m.Signature.Params)-1]...)
	return func(_ *nmethod.Thread, locals []guest.Value) (guest.Value, error) {
		return f(locals[0], locals[last]), nil
	}
}

func (vm *VM) clone(t *nmethod.Thread, locals []guest.Value) (guest.Value, error) {
	h := vm.heap
	c := h.classOf(locals[0].Ref())
	if !c.IsArray() {
		return guest.Value{}, fmt.Errorf("only arrays can be cloned, not a %q", c.Name)
	}
	length := h.length(locals[0].Ref())
	copied, err := vm.allocate(t, c.Class, length)
	if err == nil {
		h.arraycopy(locals[0].Ref(), 0, copied, 0, length) // the local has followed its array
	}
	return guest.Object(copied), err
}

// function is a pure method of the JDK, of its first and last arguments.
type function func(x, y guest.Value) guest.Value

var functions = func() map[string]function {
	all := map[string]function{
		"java.lang.Math.pow(DD)D": func(x, y guest.Value) guest.Value { return guest.Double(math.Pow(x.Double(), y.Double())) },
	}
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "floor": math.Floor, "ceil": math.Ceil, "rint": math.RoundToEven,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "exp": math.Exp, "log": math.Log, "log10": math.Log10,
	} {
		all["java.lang.Math."+name+"(D)D"] = func(x, _ guest.Value) guest.Value { return guest.Double(f(x.Double())) }
	}
	add := func(key, letter string, f function) { all["java.lang."+strings.ReplaceAll(key, "?", letter)] = f }
	for _, letter := range []string{"F", "D"} {
		add("Math.abs(?)?", letter, func(x, _ guest.Value) guest.Value { return floating(x.Kind, math.Abs(asDouble(x))) })
		add("Math.min(??)?", letter, func(x, y guest.Value) guest.Value { return floating(x.Kind, min(asDouble(x), asDouble(y))) })
		add("Math.max(??)?", letter, func(x, y guest.Value) guest.Value { return floating(x.Kind, max(asDouble(x), asDouble(y))) })
	}
	for class, letter := range map[string]string{"Integer": "I", "Long": "J"} {
		add("Math.abs(?)?", letter, func(x, _ guest.Value) guest.Value { return guest.Of(x.Kind, uint64(max(x.Long(), -x.Long()))) })
		add("Math.min(??)?", letter, func(x, y guest.Value) guest.Value { return guest.Of(x.Kind, uint64(min(x.Long(), y.Long()))) })
		add("Math.max(??)?", letter, func(x, y guest.Value) guest.Value { return guest.Of(x.Kind, uint64(max(x.Long(), y.Long()))) })
		add(class+".compare(??)I", letter, func(x, y guest.Value) guest.Value { return guest.Int(int32(cmp.Compare(x.Long(), y.Long()))) })
		add(class+".bitCount(?)I", letter, countBits(func(n uint64, _ int) int { return bits.OnesCount64(n) }))
		add(class+".numberOfLeadingZeros(?)I", letter, countBits(func(n uint64, width int) int { return width - bits.Len64(n) }))
		add(class+".numberOfTrailingZeros(?)I", letter, countBits(func(n uint64, width int) int { return min(bits.TrailingZeros64(n), width) }))
		add(class+".rotateLeft(?I)?", letter, func(x, y guest.Value) guest.Value { return rotate(x, int(y.Int())) })
		add(class+".rotateRight(?I)?", letter, func(x, y guest.Value) guest.Value { return rotate(x, -int(y.Int())) })
	}
	for key, to := range map[string]abi.Kind{
		"Double.doubleToRawLongBits(D)J": abi.Long, "Double.longBitsToDouble(J)D": abi.Double,
		"Float.floatToRawIntBits(F)I": abi.Int, "Float.intBitsToFloat(I)F": abi.Float,
	} {
		add(key, "", func(x, _ guest.Value) guest.Value { return guest.Of(to, x.Bits) })
	}
	return all
}()

func countBits(count func(n uint64, width int) int) function {
	return func(x, _ guest.Value) guest.Value {
		width := 8 * x.Kind.Size()
		return guest.Int(int32(count(x.Bits&(1<<width-1), width)))
	}
}

func rotate(x guest.Value, left int) guest.Value {
	if x.Kind == abi.Int {
		return guest.Int(int32(bits.RotateLeft32(uint32(x.Bits), left)))
	}
	return guest.Long(int64(bits.RotateLeft64(x.Bits, left)))
}

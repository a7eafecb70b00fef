package toy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
)

// VM is a runtime with a program, whose functions are neither compiled nor
// interpreted until the test says so. These host functions are bound:
//
//	@r = call new class value
//	call gc
//
// A virtual call of f for class 3 goes to "f.3".
type VM struct {
	heap
	Runtime *nmethod.Runtime
	Thread  *nmethod.Thread
	Funcs   map[string]*Func
	// Interpreted counts the interpreter's turns, and Dispatched the questions about virtual calls.
	Interpreted, Dispatched atomic.Int64

	tb    testing.TB
	mu    sync.Mutex
	locks []string
}

// EachTarget runs test on the portable target and on the native one, if there is one.
func EachTarget(t *testing.T, test func(*testing.T, nmethod.Config)) {
	for _, target := range Targets() {
		t.Run(target.String(), func(t *testing.T) { test(t, nmethod.Config{Target: target}) })
	}
}

// Targets returns those that this build runs.
func Targets() []abi.Target {
	if abi.Host() == abi.Portable {
		return []abi.Target{abi.Portable}
	}
	return []abi.Target{abi.Host(), abi.Portable}
}

// New returns a VM that is closed when the test ends.
func New(tb testing.TB, config nmethod.Config, source string) *VM {
	tb.Helper()
	vm := &VM{tb: tb, Funcs: Parse(source)}
	if config.Dispatch == nil {
		config.Dispatch = vm.dispatch
	}
	if config.Monitors == nil {
		config.Monitors = vm
	}
	if config.CodeCacheBytes == 0 {
		config.CodeCacheBytes = 4 << 20
	}
	var err error
	vm.memory, err = nmethod.MapMemory(2*spaceSize, 0)
	vm.Check(err)
	vm.Runtime, err = nmethod.NewRuntime(config)
	vm.Check(err)
	tb.Cleanup(vm.Close)
	vm.Thread = vm.NewThread()

	vm.Bind("new", abi.Sig(abi.Object, abi.Int, abi.Int), func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
		return nmethod.Return(guest.Object(vm.New(t, args[0].Bits, args[1].Int())))
	})
	vm.Do("gc", func(t *nmethod.Thread) { vm.Collect(t) })
	for name, f := range map[string]func(*nmethod.Thread, guest.Ref){"lock": vm.Lock, "unlock": vm.Unlock} {
		vm.Bind(name, abi.Sig(abi.Void, abi.Object), func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
			f(t, args[0].Ref())
			return nmethod.Outcome{}
		})
	}
	return vm
}

// Close closes the VM, unless it is closed. No thread may be in use.
func (vm *VM) Close() {
	if vm.memory.Close() == nil {
		if err := vm.Runtime.Close(); err != nil && !errors.Is(err, guest.ErrClosed) {
			vm.tb.Error(err)
		}
	}
}

// Check fails the test on an error.
func (vm *VM) Check(err error) {
	if err != nil {
		vm.tb.Helper()
		vm.tb.Fatal(err)
	}
}

// NewThread returns another thread.
func (vm *VM) NewThread() *nmethod.Thread {
	t, err := vm.Runtime.NewThread()
	vm.Check(err)
	return t
}

// Bind binds a host function in the Java convention.
func (vm *VM) Bind(name string, sig abi.Signature, f nmethod.HostFunc) *nmethod.Method {
	m, err := vm.Runtime.Bind(name, sig, nmethod.Java, f)
	vm.Check(err)
	return m
}

// Do binds a host function with no parameter and no result.
func (vm *VM) Do(name string, f func(*nmethod.Thread)) {
	vm.Bind(name, abi.Signature{}, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
		f(t)
		return nmethod.Outcome{}
	})
}

// Method returns one of the program's functions, or a method that is bound.
func (vm *VM) Method(name string) *nmethod.Method {
	if vm.Funcs[name] == nil {
		return vm.Runtime.Lookup(name)
	}
	m, err := vm.Runtime.Declare(name, vm.Funcs[name].Signature)
	vm.Check(err)
	return m
}

// Unit compiles a function.
func (vm *VM) Unit(name string) *codestream.Unit {
	u, err := Compile(vm.Runtime.Target(), vm.Funcs[name], nil)
	vm.Check(err)
	return u
}

// Edit changes a unit's stream.
func (vm *VM) Edit(u *codestream.Unit, edit func(*codestream.Code)) {
	code, err := codestream.Decode(u.Stream, u.Format)
	vm.Check(err)
	edit(code)
	u.Stream, err = codestream.Encode(code, u.Format)
	vm.Check(err)
}

// Install compiles and installs a function.
func (vm *VM) Install(t *nmethod.Thread, name string) *nmethod.Code {
	code, err := installer.Install(t, vm.Unit(name), nil)
	vm.Check(err)
	return code
}

// Compile installs the named functions, or all if none is named.
func (vm *VM) Compile(names ...string) *VM {
	for _, name := range vm.orAll(names) {
		vm.Install(vm.Thread, name)
	}
	return vm
}

// Define gives interpreters to the named functions, or to all if none is named.
func (vm *VM) Define(names ...string) *VM {
	for _, name := range vm.orAll(names) {
		fn := vm.Funcs[name]
		_, err := vm.Runtime.Define(name, fn.Signature, nmethod.Interpreter{
			Locals: len(fn.Locals), Fingerprint: fmt.Sprint(len(fn.Code)),
			Run: func(t *nmethod.Thread, f *guest.Frame) nmethod.Outcome { return vm.interpret(t, fn, f) },
		})
		vm.Check(err)
	}
	return vm
}

func (vm *VM) orAll(names []string) []string {
	if len(names) == 0 {
		return slices.Sorted(maps.Keys(vm.Funcs))
	}
	return names
}

// Ints returns ints as arguments.
func Ints(ints ...int32) (args []guest.Value) {
	for _, n := range ints {
		args = append(args, guest.Int(n))
	}
	return args
}

// Call calls a function with ints.
func (vm *VM) Call(name string, ints ...int32) (guest.Value, error) {
	return vm.Thread.Call(vm.Method(name), Ints(ints...)...)
}

// Expect fails the test unless a call gives want.
func (vm *VM) Expect(want int32, name string, ints ...int32) {
	vm.tb.Helper()
	if got, err := vm.Call(name, ints...); err != nil || got != guest.Int(want) {
		vm.tb.Fatalf("%s%v = %v, %v; want %d", name, ints, got, err, want)
	}
}

func (vm *VM) dispatch(_ *nmethod.Thread, class uint64, selector *nmethod.Method) (*nmethod.Method, error) {
	vm.Dispatched.Add(1)
	return vm.Runtime.Declare(fmt.Sprintf("%s.%d", selector.Name(), class), selector.Signature())
}

// Lock and Unlock implement nmethod.Monitors. They only keep a record.
func (vm *VM) Lock(_ *nmethod.Thread, owner guest.Ref)   { vm.note("+", owner) }
func (vm *VM) Unlock(_ *nmethod.Thread, owner guest.Ref) { vm.note("-", owner) }

func (vm *VM) note(sign string, owner guest.Ref) {
	vm.mu.Lock()
	defer vm.mu.Unlock()
	vm.locks = append(vm.locks, fmt.Sprint(sign, vm.Value(owner)))
}

// Locks returns and forgets the record, such as "+1 +2 -2 -1" by the objects' ints.
func (vm *VM) Locks() string {
	vm.mu.Lock()
	defer vm.mu.Unlock()
	record := strings.Join(vm.locks, " ")
	vm.locks = nil
	return record
}

package nmethod_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

const endless = `
func main() int
	@r = call new 1 5; lock @r; x = call ping 0 catch caught @e; unlock @r; return x
caught:
	x = load @e; y = load @r; x = add x y; return x
func ping(n) int
	n = add n 1; n = call pong n 2 3 4 5 6 7 8 9; return n
func pong(n b c d e f g h i) int
	n = call ping n; return n`

func TestStackOverflowIsAnError(t *testing.T) {
	toy.EachMix(t, endless, func(t *testing.T, vm *toy.VM) {
		for range 2 {
			_, err := vm.Call("main")
			trace := toy.ErrorAs[*guest.StackOverflow](t, err).Trace
			toy.Equal(t, "trace length", len(trace), guest.MaxErrorTrace)
			toy.Equal(t, "methods alternate", trace[5].Method != trace[6].Method, true)
			toy.Equal(t, "locks", vm.Locks(), "+5 -5")
		}
	})
}

func TestStackOverflowBecomesAnException(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		var vm *toy.VM
		config.StackBytes = 64 << 10
		config.OnOverflow = func(t *nmethod.Thread, _ *guest.StackOverflow) error {
			vm.Collect(t)
			return &guest.Exception{Ref: vm.New(t, 1, 40)}
		}
		vm = toy.New(t, config, endless).Compile()
		vm.Expect(45, "main")
		vm.Define().Expect(45, "main")
		vm.Method("ping").Code().Retire()
		vm.Expect(45, "main")
	})
}

func TestEndlessRecursionThroughGoIsAnOverflow(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		if runtime.GOARCH == "wasm" {
			config.StackBytes = 16 << 10 // Node's own stack is small
		}
		vm := toy.New(t, config, threeFrames).Compile()
		vm.Bind("host", abi.Sig(abi.Int, abi.Int), func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
			_, err := t.Call(vm.Method("inner"), args...)
			return t.Fail(err)
		})
		_, err := vm.Call("inner", 1)
		toy.ErrorAs[*guest.StackOverflow](t, err)
	})
}

func TestFaultWithNoSiteIsAnError(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, threeFrames+"\nfunc host(n) int; ifzero n fine; crash; fine:; return 3").Compile()
		for range 2 {
			_, err := vm.Call("outer", 1)
			fault := toy.ErrorAs[*guest.Fault](t, err)
			toy.Equal(t, "fault", fmt.Sprint(fault.Method, " ", fault.Signal, " ", fault.Address|64), "host SIGSEGV 64") // s390x gives only the page
			toy.Equal(t, "callers", toy.Names(fault.Trace[1:]), "inner@0 middle@0 outer@2")
			toy.Equal(t, "locks", vm.Locks(), "+1 -1")
		}
		vm.Expect(3, "outer", 0)
	})
}

// The signal handler must leave Go's own faults to Go.
func TestNilDereferenceInHostFunctionPanics(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, threeFrames).Compile()
		var p *int32
		vm.Bind("host", abi.Sig(abi.Int, abi.Int), func(*nmethod.Thread, []guest.Value) nmethod.Outcome { return nmethod.Return(guest.Int(*p)) })
		func() {
			defer func() { toy.ErrorAs[runtime.Error](t, recover().(error)) }()
			_, _ = vm.Call("outer", 1)
		}()
		p = new(int32(4))
		vm.Expect(5, "outer", 1)
	})
}

func TestCallThroughNullIsAnError(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, threeFrames).Compile()
		vm.Build(backend.Function{Name: "host", Signature: abi.Sig(abi.Int, abi.Int)}, nil, func(b *backend.Builder, _ emit.Emitter) {
			r := config.Target.Convention().IntArgs[1]
			b.Const(r, 0)
			b.CallRegister(r, abi.Signature{}, nil)
			b.Return()
		})
		_, err := vm.Call("outer", 1)
		toy.Equal(t, "trace", toy.Names(toy.ErrorAs[*guest.Fault](t, err).Trace), "host@-5 inner@0 middle@0 outer@2")
		toy.Equal(t, "locks", vm.Locks(), "+1 -1")
	})
}

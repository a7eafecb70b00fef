package nmethod_test

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

const fib = toy.Fib

func TestRecursion(t *testing.T) {
	toy.EachMix(t, fib, func(t *testing.T, vm *toy.VM) {
		vm.Expect(610, "fib", 15)
		if compiled := vm.Method("fib").Code() != nil; compiled != (vm.Interpreted.Load() == 0) {
			t.Errorf("compiled: %v, but the interpreter had %d turns", compiled, vm.Interpreted.Load())
		}
	})
}

func TestStackArgumentsCrossTiersAndCollections(t *testing.T) {
	toy.EachMix(t, `
		func main() int
			@a = call new 1 100; @b = call new 1 2000
			x = call forward 1 2 3 4 5 6 7 8 @a 9 @b; return x
		func forward(a b c d e f g h @i j @k) int
			call gc; x = call sum j h g f e d c b @k a @i; call gc; y = load @i; x = add x y; return x
		func sum(a b c d e f g h @i j @k) int
			call gc; x = load @i; y = load @k; y = mul y 3; x = add x y
			x = add x a; x = mul x 2; x = add x g; x = mul x 2; x = add x h; x = mul x 2; x = add x j; return x`,
		func(t *testing.T, vm *toy.VM) {
			for range 2 { // through the resolver, then linked
				vm.Expect((((2000+300+9)*2+3)*2+2)*2+1+100, "main")
			}
		})
}

// The compiled method passes its arguments on untouched, so both directions must agree with the convention.
func TestEveryKindOfArgumentAndResult(t *testing.T) {
	var args []guest.Value
	for i := range 10 {
		args = append(args, guest.Int(int32(-i)), guest.Float(float32(i)+0.5), guest.Long(int64(-i)<<40), guest.Double(-1e100*float64(i)), guest.Object(guest.Ref(8*i)))
	}
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, "")
		convention := config.Target.Convention()
		for _, count := range []int{4, len(args)} {
			for _, want := range append(slices.Clone(args[5:10]), guest.Value{}) {
				sig, args := abi.Sig(want.Kind), args[:count]
				for _, a := range args {
					sig.Params = append(sig.Params, a.Kind)
				}
				name := fmt.Sprint(sig)
				vm.Bind("host "+name, sig, func(_ *nmethod.Thread, got []guest.Value) nmethod.Outcome {
					if !slices.Equal(got, args) {
						t.Errorf("the host function got %v, want %v", got, args)
					}
					return nmethod.Return(want)
				})
				stackBytes := convention.StackBytes(sig)
				code := vm.Build(backend.Function{Name: name, Signature: sig, Outgoing: stackBytes}, nil, func(b *backend.Builder, _ emit.Emitter) {
					scratch := backend.RegistersOf(config.Target).Reserved[0]
					for offset := convention.StackArgsAt; offset < convention.StackArgsAt+stackBytes; offset += 8 {
						b.Load(scratch, convention.SP, b.FrameSize()+offset)
						b.Store(scratch, convention.SP, offset)
					}
					b.Call("host "+name, sig, nil)
					b.Return()
				})
				if got, err := vm.Thread.Call(code.Method(), args...); got != want || err != nil {
					t.Errorf("%v gave %v, %v; want %v", sig, got, err, want)
				}
			}
		}
	})
}

func TestPreservingCallKeepsAndUpdatesRegisters(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, fib).Compile()
		_, err := vm.Runtime.Bind("busy", abi.Signature{}, nmethod.Preserving, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
			vm.Collect(t)
			_, err := t.Call(vm.Method("fib"), guest.Int(10))
			vm.Check(err)
			_, err = t.Call(vm.Method("gc"))
			vm.Check(err)
			return t.Invoke(vm.Method("gc"))
		})
		vm.Check(err)
		vm.CheckRegisters(t, func(b *backend.Builder, state *debuginfo.Info) { b.CallForeign("busy", state) }, func(m *nmethod.Method) {
			_, err := vm.Thread.Call(m)
			vm.Check(err)
		})
	})
}

func TestExceptionsCrossTiers(t *testing.T) {
	toy.EachMix(t, `
		func catcher(n) int
			@kept = call new 1 5; x = call middle n catch caught @e; return x
		caught:
			call gc; x = load @e; y = load @kept; x = add x y; return x
		func middle(n) int
			@l = call new 1 7; lock @l; x = call thrower n; unlock @l; return x
		func thrower(n) int
			ifzero n fine; @e = call new 1 n; throw @e
		fine:
			return -1`,
		func(t *testing.T, vm *toy.VM) {
			vm.Expect(-1, "catcher", 0)
			vm.Expect(45, "catcher", 40)
			_, err := vm.Call("middle", 3)
			if got := vm.Value(toy.ErrorAs[*guest.Exception](t, err).Ref); got != 3 {
				t.Errorf("Go got the exception %d, want 3", got)
			}
			if got := vm.Locks(); got != "+7 -7 +7 -7 +7 -7" {
				t.Errorf("locks: %s", got)
			}
		})
}

func TestExceptionSkipsFramesWithoutInterpreter(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, `
			func catcher() int
				call middle catch caught @e; return 0
			caught:
				x = load @e; return x
			func middle() void
				@l = call new 1 7; lock @l; call thrower; return`).Compile()
		vm.Bind("thrower", abi.Signature{}, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
			return nmethod.Throw(vm.New(t, 1, 9))
		})
		vm.Expect(9, "catcher")
		if got := vm.Locks(); got != "+7 -7" {
			t.Errorf("locks: %s", got)
		}
	})
}

const threeFrames = `
func outer(n) int
	@r = call new 1 n; lock @r; x = call middle n; unlock @r; y = load @r; x = add x y; return x
func middle(n) int
	x = call inner n; return x
func inner(n) int
	x = call host n; return x`

func recurse(n int) int {
	if n == 0 {
		return len(debug.Stack())
	}
	var ballast [64]int
	ballast[n%64] = recurse(n - 1)
	return slices.Max(ballast[:])
}

func TestHostFunctionDoesWhatGoCodeDoes(t *testing.T) {
	toy.EachMix(t, threeFrames, func(t *testing.T, vm *toy.VM) {
		vm.Bind("host", abi.Sig(abi.Int, abi.Int), func(thread *nmethod.Thread, args []guest.Value) nmethod.Outcome {
			n := args[0].Int()
			if n > 0 {
				v, err := thread.Call(vm.Method("outer"), guest.Int(n-1))
				if err != nil {
					return thread.Fail(err)
				}
				return nmethod.Return(v)
			}
			recurse(2000) // moves the goroutine's stack
			runtime.GC()
			vm.Collect(thread)
			done := make(chan bool)
			go close(done)
			<-done
			trace, err := thread.AppendTrace(nil)
			if want := strings.TrimSpace(strings.Repeat("inner@0 middle@0 outer@2 ", 3)); err != nil || toy.Names(trace) != want {
				t.Errorf("trace: %s, %v; want %s", toy.Names(trace), err, want)
			}
			return nmethod.Return(guest.Int(100))
		})
		vm.Expect(103, "outer", 2)
	})
}

func TestFailingHostFunctionLeavesThreadUsable(t *testing.T) {
	toy.EachMix(t, threeFrames, func(t *testing.T, vm *toy.VM) {
		var fail func() error
		vm.Bind("host", abi.Sig(abi.Int, abi.Int), func(thread *nmethod.Thread, args []guest.Value) nmethod.Outcome {
			switch n := args[0].Int(); {
			case n == 2:
				_, err := thread.Call(vm.Method("outer"), guest.Int(1))
				return thread.Fail(err)
			case n == 1:
				return thread.Fail(fail())
			}
			return nmethod.Return(guest.Int(0))
		})
		for _, fail = range toy.Failures {
			toy.Survive(t, func() error { _, err := vm.Call("outer", 2); return err })
			if got := vm.Locks(); got != "+2 +1 -1 -2" {
				t.Errorf("locks: %s", got)
			}
			if live := vm.Collect(vm.NewThread()); live != 0 {
				t.Errorf("%d objects are still roots", live)
			}
			vm.Expect(7, "outer", 7)
			vm.Locks()
		}
	})
}

func TestForwardingHostFunction(t *testing.T) {
	toy.EachMix(t, `
		func main() int
			x = call reflect 3; return x
		func target(a b c d e f g h i) int
			a = mul a i; return a`,
		func(t *testing.T, vm *toy.VM) {
			vm.Bind("reflect", abi.Sig(abi.Int, abi.Int), func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
				return t.Invoke(vm.Method("target"), toy.Ints(args[0].Int(), 0, 0, 0, 0, 0, 0, 0, 7)...)
			})
			vm.Expect(21, "main")
			vm.Expect(28, "reflect", 4)
		})
}

func TestInlineCaches(t *testing.T) {
	const classes = 70 // more than a site caches
	source := "func main(class) int\n @r = call new class 1000; x = vcall area @r; return x\n"
	for class := 1; class <= classes; class++ {
		source += fmt.Sprintf("func area.%d(@r) int\n x = load @r; x = add x %d; return x\n", class, class)
	}
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, source).Define().Compile("main", "area.1", "area.3")
		for range 3 {
			for class := range int32(5) {
				vm.Expect(1001+class, "main", class+1)
			}
		}
		if asked := vm.Dispatched.Load(); asked > 6 { // the first again, when the site meets a second
			t.Errorf("Dispatch was asked %d times about 5 classes", asked)
		}
		vm.Method("area.1").Code().Retire()
		vm.Check(vm.Thread.Sweep())
		vm.Compile("area.2")
		for range 2 {
			for class := range int32(classes) {
				vm.Expect(1001+class, "main", class+1)
			}
		}
		_, err := vm.Call("main", 999)
		toy.WantError(t, err, guest.ErrNoCode)
	})
}

func TestSiteWithOneClassFollowsItsCallee(t *testing.T) {
	const source = `
		func main(class) int; @r = call new class 0; x = vcall area @r; return x
		func other(class) int; @r = call new class 0; x = vcall area @r; return x
		func area.1(@r) int; return 1
		func area.2(@r) int; return 2`
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		var vm *toy.VM
		config.Dispatch = func(_ *nmethod.Thread, class uint64, _ *nmethod.Method) (*nmethod.Method, error) {
			vm.Dispatched.Add(1)
			return vm.Method(fmt.Sprint("area.", 2-class%2)), nil // class 3 inherits from 1
		}
		vm = toy.New(t, config, source).Define().Compile()
		expect := func(want int32, caller string, class int32) {
			vm.Expect(want, caller, class)
			asked := vm.Dispatched.Load()
			vm.Expect(want, caller, class)
			toy.Equal(t, "questions after linking", vm.Dispatched.Load(), asked)
		}
		expect(1, "main", 1)
		expect(1, "other", 3)
		vm.Funcs["area.1"] = toy.Parse("func area.1(@r) int; return 10")["area.1"]
		vm.Compile("area.1").Check(vm.Thread.Sweep())
		expect(10, "main", 1)
		expect(2, "main", 2)
		expect(10, "main", 1)
		expect(10, "other", 3)
	})
}

// After a few hundred calls, a thread takes a shortcut with checks of its own.
func TestWarmCallsCheckAndReturnEveryKind(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, "func deep(a b c d e f g h) int; return h").Compile()
		for _, v := range []guest.Value{guest.Int(-1), guest.Long(-1 << 40), guest.Float(-2.5), guest.Double(1e300), guest.Object(8), {}} {
			sig := abi.Sig(v.Kind, abi.Double, abi.Int)
			vm.Bind(fmt.Sprint("host", v.Kind), sig, func(_ *nmethod.Thread, args []guest.Value) nmethod.Outcome {
				toy.Equal(t, "arguments", [2]guest.Value(args), [2]guest.Value{guest.Double(0.5), guest.Int(-3)})
				return nmethod.Return(v)
			})
			m := vm.Build(backend.Function{Name: v.Kind.String(), Signature: sig}, nil, func(b *backend.Builder, _ emit.Emitter) {
				b.Call(fmt.Sprint("host", v.Kind), sig, nil)
				b.Return()
			}).Method()
			for range 3000 {
				got, err := vm.Thread.Call(m, guest.Double(0.5), guest.Int(-3))
				vm.Check(err)
				toy.Equal(t, "result", got, v)
			}
			for _, args := range [][]guest.Value{{guest.Double(0.5), guest.Long(-3)}, {guest.Float(0.5), guest.Int(-3)}, {guest.Double(0.5)}} {
				_, err := vm.Thread.Call(m, args...)
				toy.WantError(t, err, guest.ErrSignature)
			}
			got, err := vm.Thread.Call(vm.Method("deep"), toy.Ints(1, 2, 3, 4, 5, 6, 7, 8)...)
			vm.Check(err)
			toy.Equal(t, "a general call's result", got, guest.Int(8))
		}
	})
}

func TestLentStringStaysInPlace(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm, c := toy.New(t, config, ""), config.Target.Convention()
		vm.Do("collectGo", func(*nmethod.Thread) { runtime.GC() })
		m := vm.Build(backend.Function{Name: "third", Signature: abi.Sig(abi.Int, abi.Long), Slots: 1}, nil, func(b *backend.Builder, e emit.Emitter) {
			b.Store(c.IntArgs[0], c.SP, b.Slot(0))
			b.Call("collectGo", abi.Signature{}, nil)
			b.Load(c.IntArgs[0], c.SP, b.Slot(0))
			e.Load(abi.Byte, c.IntResult, c.IntArgs[0], 2)
			b.Return()
		}).Method()
		var loan nmethod.Loan
		defer loan.End()
		for _, s := range []string{"abc, a constant", strings.Repeat("abc", 100)} {
			got, err := vm.Thread.Call(m, nmethod.LendString(&loan, s))
			vm.Check(err)
			toy.Equal(t, "byte", got, guest.Int('c'))
		}
		toy.Equal(t, "an empty string", nmethod.LendString(&loan, ""), guest.Long(0))
	})
}

func TestResolveCompilesOnDemand(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		var vm *toy.VM
		var asked []string
		config.Resolve = func(t *nmethod.Thread, m *nmethod.Method) error {
			asked = append(asked, m.Name())
			vm.Collect(t) // the arguments are roots meanwhile
			vm.Install(t, m.Name())
			return nil
		}
		vm = toy.New(t, config, "func main() int; @r = call new 1 8; x = call read @r; return x; func read(@r) int; x = load @r; return x")
		vm.Expect(8, "main")
		vm.Expect(8, "main")
		if !slices.Equal(asked, []string{"main", "read"}) {
			t.Errorf("Resolve was asked for %v", asked)
		}
	})
}

func TestMisuse(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm, other := toy.New(t, config, threeFrames).Compile(), toy.New(t, config, threeFrames)
		var outcome func(*nmethod.Thread) nmethod.Outcome
		vm.Bind("host", abi.Sig(abi.Int, abi.Int), func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome { return outcome(t) })
		inner := vm.Method("inner")

		for _, args := range [][]guest.Value{nil, toy.Ints(1, 2), {guest.Long(1)}} {
			_, err := vm.Thread.Call(inner, args...)
			toy.WantError(t, err, guest.ErrSignature)
		}
		for _, m := range []*nmethod.Method{nil, other.Method("inner"), new(nmethod.Method)} {
			_, err := vm.Thread.Call(m, guest.Int(1))
			toy.WantError(t, err, guest.ErrNoCode)
		}
		_, err := vm.Runtime.Declare("inner", abi.Sig(abi.Void))
		toy.WantError(t, err, guest.ErrSignature)

		var kept *nmethod.Thread
		for name, c := range map[string]struct {
			outcome func(*nmethod.Thread) nmethod.Outcome
			want    string
		}{
			"result kind":   {func(*nmethod.Thread) nmethod.Outcome { return nmethod.Return(guest.Long(1)) }, "returned long"},
			"null thrown":   {func(*nmethod.Thread) nmethod.Outcome { return nmethod.Throw(0) }, "null"},
			"pause":         {func(*nmethod.Thread) nmethod.Outcome { return nmethod.Pause() }, "no interpreter"},
			"nil error":     {func(t *nmethod.Thread) nmethod.Outcome { return t.Fail(nil) }, "nil error"},
			"invoked badly": {func(t *nmethod.Thread) nmethod.Outcome { return t.Invoke(inner) }, "was called as"},
			"other result":  {func(t *nmethod.Thread) nmethod.Outcome { return t.Invoke(vm.Method("gc")) }, "cannot forward"},
			"outer thread":  {func(t *nmethod.Thread) nmethod.Outcome { _, err := vm.Call("inner", 1); return t.Fail(err) }, "in use"},
			"outer outcome": {func(*nmethod.Thread) nmethod.Outcome { return vm.Thread.Fail(io.EOF) }, "another Thread"},
			"close thread":  {func(t *nmethod.Thread) nmethod.Outcome { kept = t; return t.Fail(t.Close()) }, "in use"},
			"close runtime": {func(t *nmethod.Thread) nmethod.Outcome { return t.Fail(t.Runtime().Close()) }, "in use"},
		} {
			outcome = c.outcome
			if _, err := vm.Call("inner", 1); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got the error %v, want one with %q", name, err, c.want)
			}
		}
		_, err = kept.Call(inner, guest.Int(1))
		toy.WantError(t, err, guest.ErrClosed)

		code := inner.Code()
		code.Retire()
		vm.Check(vm.Thread.Sweep())
		_, err = vm.Call("middle", 1)
		toy.WantError(t, err, guest.ErrNoCode)
		vm.Check(vm.Thread.Invalidate(code))

		second := vm.NewThread()
		vm.Check(second.Close())
		toy.WantError(t, second.Close(), guest.ErrClosed)
		middle, unit := vm.Method("middle"), vm.Unit("middle")
		vm.Check(vm.Runtime.Close())
		toy.WantError(t, vm.Runtime.Close(), guest.ErrClosed)
		middle.Code().Retire()
		for _, f := range []func() error{
			func() error { _, err := vm.Thread.Call(middle, guest.Int(1)); return err },
			func() error { _, err := vm.Runtime.Call(context.Background(), middle, guest.Int(1)); return err },
			func() error { _, err := installer.Install(vm.Thread, unit, nil); return err },
			func() error { _, err := middle.Entry(); return err },
			vm.Thread.Sweep,
		} {
			toy.WantError(t, f(), guest.ErrClosed)
		}
	})
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, threeFrames).Compile()
		vm.Bind("host", abi.Sig(abi.Int, abi.Int), func(_ *nmethod.Thread, args []guest.Value) nmethod.Outcome { return nmethod.Return(args[0]) })
		m := vm.Method("middle")
		typed, err := nmethod.Func1[int32, int32](m)
		vm.Check(err)
		allocations := testing.AllocsPerRun(100, func() {
			a, _ := vm.Thread.Call(m, guest.Int(1))
			b, _ := vm.Runtime.Call(context.Background(), m, guest.Int(2))
			if c, _ := typed(vm.Thread, -7); a.Int()+b.Int()+c != -4 {
				t.Error("wrong result")
			}
		})
		if allocations != 0 {
			t.Errorf("%v allocations a round", allocations)
		}
		_, err = nmethod.Func1[int64, int32](m)
		toy.WantError(t, err, guest.ErrSignature)
	})
}

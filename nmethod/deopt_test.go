package nmethod_test

import (
	"context"
	"fmt"
	"io"
	"runtime"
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

const trapping = `
func outer(n) int
	@r = call new 1 100; lock @r; x = call inner n @r; unlock @r; y = load @r; x = add x y; return x
func inner(n @r) int
	k = mul n 2; ifzero n done; trap; call gc
done:
	y = load @r; k = add k y; return k`

func TestUncommonTrapGoesOnInTheInterpreter(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		var vm *toy.VM
		var traps []string
		config.OnTrap = func(t *nmethod.Thread, code *nmethod.Code, trap *guest.Trap) {
			traps = append(traps, fmt.Sprint(code.Method().Name(), " ", trap.Reason, " ", trap.Action, " ", trap.Scopes.Frames[0].BCI))
			vm.Collect(t)
		}
		vm = toy.New(t, config, trapping).Define().Compile()
		vm.Expect(200, "outer", 0)
		vm.Expect(206, "outer", 3)
		toy.Equal(t, "traps", strings.Join(traps, ";"), "inner unreached0 none 2")
		toy.Equal(t, "locks", vm.Locks(), "+100 -100 +100 -100")
		toy.Equal(t, "counted", vm.Runtime.Stats().Deoptimizations[guest.Unreached], 1)
	})
}

func TestTrapWithoutInterpreterIsAnError(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, trapping).Compile()
		_, err := vm.Call("outer", 3)
		trap := toy.ErrorAs[*guest.Trap](t, err)
		toy.Equal(t, "reason", trap.Reason, guest.Unreached)
		toy.Equal(t, "the local k", trap.Scopes.Frames[0].Locals[2], guest.Int(6))
		toy.Equal(t, "locks", vm.Locks(), "+100 -100")

		_, err = vm.Thread.Call(vm.Method("inner"), guest.Int(0), guest.Object(0))
		toy.Equal(t, "reason", toy.ErrorAs[*guest.Trap](t, err).Reason, guest.NullCheck)
		toy.Equal(t, "trap's method", toy.ErrorAs[*guest.Trap](t, err).Method, "inner")
	})
}

func TestImplicitNullCheckRetiresAndReexecutes(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, trapping).Define().Compile()
		code := vm.Method("inner").Code()
		_, err := vm.Thread.Call(vm.Method("inner"), guest.Int(0), guest.Object(0))
		toy.WantError(t, err, toy.ErrNull)
		toy.Equal(t, "state", code.State(), nmethod.NotEntrant)
	})
}

func TestInvalidatedFramesDeoptimizeLazily(t *testing.T) {
	const source = `
		func outer(n) int
			@kept = call new 1 1000; @r = call middle n catch caught @r
		caught:
			call gc; x = load @r; y = load @kept; x = add x y; return x
		func middle(n) ref
			@l = call new 1 7; lock @l; @r = call host n; unlock @l; return @r`
	for _, retireFirst := range []bool{false, true} {
		toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
			vm := toy.New(t, config, source).Define()
			vm.Bind("host", abi.Sig(abi.Object, abi.Int), func(thread *nmethod.Thread, args []guest.Value) nmethod.Outcome {
				codes, err := thread.CodeOnStack()
				vm.Check(err)
				toy.Equal(t, "code on the stack", len(codes), 2)
				if retireFirst {
					codes[0].Retire()
					codes[1].Retire()
				}
				vm.Check(thread.Invalidate(codes...))
				vm.Check(thread.Sweep())
				toy.Equal(t, "state under a frame", codes[0].State(), nmethod.Invalid)
				ref := vm.New(thread, 1, args[0].Int())
				if args[0].Int() < 0 {
					return nmethod.Throw(ref)
				}
				return nmethod.Return(guest.Object(ref))
			})
			for _, n := range []int32{5, -5} {
				vm.Compile().Interpreted.Store(0)
				vm.Expect(1000+n, "outer", n)
				toy.Equal(t, "locks", vm.Locks(), "+7 -7")
				toy.Equal(t, "interpreted", vm.Interpreted.Load() >= 2, true)
			}
		})
	}
}

func TestInvalidatedLoopDeoptimizesAtItsPoll(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, spin).Define().Compile()
		running, stop := startSpinning(vm)
		<-running
		vm.Check(vm.Thread.Invalidate(vm.Method("spin").Code()))
		for vm.Interpreted.Load() == 0 {
			runtime.Gosched()
		}
		vm.Collect(vm.Thread)
		toy.WantError(t, stop(), context.Canceled)
		toy.Equal(t, "deoptimized", vm.Runtime.Stats().Deoptimizations[guest.Invalidated], 1)
	})
}

// escapeHeap makes toy objects of virtual ones. It collects at every allocation,
// and keeps what they refer to on the side, by the objects' ints.
type escapeHeap struct {
	vm     *toy.VM
	failAt int32
	fail   func(*nmethod.Thread) error
	links  []string
}

func (h *escapeHeap) Allocate(t *nmethod.Thread, o guest.VirtualObject) (guest.Ref, error) {
	h.vm.Collect(t)
	if o.Values[0].Int() == h.failAt {
		return 0, h.fail(t)
	}
	return h.vm.New(t, 1, o.Values[0].Int()), nil
}

func (h *escapeHeap) Fill(ref guest.Ref, o guest.VirtualObject) {
	h.links = append(h.links, fmt.Sprintf("%d>%d", h.vm.Value(ref), h.vm.Value(o.Values[1].Ref())))
}

// installEscaping installs "outer" with "inner" inlined. At its trap, objects 1
// and 2 form a cycle, and 3 refers to the real argument. The locks alternate
// between eliminated and held.
func installEscaping(vm *toy.VM, heap *escapeHeap, rethrow bool) {
	heap.vm = vm
	convention := vm.Runtime.Target().Convention()
	virtual := func(i int64) debuginfo.Value {
		return debuginfo.Value{Kind: abi.Object, Form: debuginfo.Virtual, Bits: i}
	}
	vm.Build(backend.Function{Name: "outer", Signature: vm.Funcs["outer"].Signature, Slots: 3}, func(installer.SymbolKind, string) (uint64, bool) { return 1, true },
		func(b *backend.Builder, _ emit.Emitter) {
			b.Store(convention.IntArgs[1], convention.SP, b.Slot(0))
			first, second := debuginfo.Reg(abi.Object, convention.IntArgs[0]), debuginfo.Slot(abi.Object, b.Slot(0))
			word := debuginfo.Slot(abi.Object, b.Slot(1))
			inner := debuginfo.Frame{
				Method: b.Method("inner", vm.Funcs["inner"].Signature), BCI: 1, Locals: []debuginfo.Value{virtual(1), virtual(2)},
				Locks: []debuginfo.Lock{{Owner: virtual(1), Slot: word, Eliminated: true}, {Owner: second, Slot: word}},
			}
			if rethrow {
				inner.Rethrow, inner.Stack = true, []debuginfo.Value{virtual(2)}
			}
			state := b.State(debuginfo.Frame{
				BCI: 0, DuringCall: true, Locals: []debuginfo.Value{first, virtual(0)},
				Locks: []debuginfo.Lock{{Owner: virtual(0), Slot: word, Eliminated: true}, {Owner: first, Slot: word}},
			}, inner)
			for i, field := range []debuginfo.Value{virtual(1), virtual(0), first} {
				state.Objects = append(state.Objects, debuginfo.VirtualObject{
					Class: b.Class("Node"), Values: []debuginfo.Value{debuginfo.Const(abi.Int, int64(i+1)), field},
				})
			}
			b.Trap(guest.Unreached, guest.NoAction, state)
		})
}

const escaping = `
func main() int
	@a = call new 1 10; @b = call new 1 20; x = call outer @a @b catch caught @e; return x
caught:
	x = load @e; x = mul x -1; return x
func outer(@a @b) int
	x = call inner @a @b; y = load @a; x = add x y; y = load @b; x = add x y; return x
func inner(@a @b) int
	return -1; x = load @a; x = mul x 1000; y = load @b; y = mul y 100; x = add x y; return x`

func TestVirtualObjectsAndEliminatedLocks(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		heap := new(escapeHeap)
		config.Heap = heap
		vm := toy.New(t, config, escaping).Define().Compile("main")
		installEscaping(vm, heap, false)
		vm.Expect(2000+300+10+1, "main")
		toy.Equal(t, "fields", strings.Join(heap.links, " "), "1>2 2>1 3>10")
		toy.Equal(t, "locks, outermost first", vm.Locks(), "+1 +2")

		installEscaping(vm, heap, true)
		vm.Expect(-3, "main")
		toy.Equal(t, "locks after a rethrow", vm.Locks(), "+1 +2 -20 -2 -10 -1")
	})
}

func TestFailedAllocationUnwindsCleanly(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		heap := new(escapeHeap)
		config.Heap = heap
		vm := toy.New(t, config, escaping).Define().Compile("main")
		installEscaping(vm, heap, false)
		for heap.failAt = 1; heap.failAt <= 3; heap.failAt++ {
			heap.fail = func(t *nmethod.Thread) error { return &guest.Exception{Ref: vm.New(t, 1, 99)} }
			vm.Expect(-99, "main")
			toy.Equal(t, "held locks, innermost first", vm.Locks(), "-20 -10")
			for name, fail := range toy.Failures {
				heap.fail = func(*nmethod.Thread) error { return fail() }
				toy.Survive(t, func() error { _, err := vm.Call("main"); return err })
				toy.Equal(t, "locks after "+name, vm.Locks(), "-20 -10")
				toy.Equal(t, "roots after "+name, vm.Collect(vm.Thread), 0)
			}
		}
		vm.Expect(2311, "main")
	})
}

func TestUncommonThrowRethrowsInTheInterpreter(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, "func main(@e) int; call gc catch caught @e; return 0; caught:; x = load @e; return x").Define()
		convention := config.Target.Convention()
		vm.Build(backend.Function{Name: "main", Signature: vm.Funcs["main"].Signature}, nil, func(b *backend.Builder, _ emit.Emitter) {
			b.Store(convention.IntArgs[0], convention.Thread, abi.DefaultThreadLayout().ExceptionOop)
			b.CallForeign(abi.UncommonThrow, b.State(debuginfo.Frame{DuringCall: true}))
		})
		got, err := vm.Thread.Call(vm.Method("main"), guest.Object(vm.New(vm.Thread, 1, 9)))
		vm.Check(err)
		toy.Equal(t, "caught", got, guest.Int(9))
	})
}

// faulty is a heap and monitors whose method of the given name ends badly once.
type faulty struct {
	escapeHeap
	failing string
	once    func() error
}

func (f *faulty) inject(name string) {
	if fail := f.once; name == f.failing && fail != nil {
		f.once = nil
		_ = fail() // it does not return
	}
}

func (f *faulty) Fill(guest.Ref, guest.VirtualObject) { f.inject("Fill") }
func (f *faulty) Lock(*nmethod.Thread, guest.Ref)     { f.inject("Lock") }
func (f *faulty) Unlock(*nmethod.Thread, guest.Ref)   { f.inject("Unlock") }

func TestCallbacksWithNoErrorMayPanic(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		f := new(faulty)
		config.Heap, config.Monitors = f, f
		config.Holds = func(guest.Assumption) bool { f.inject("Holds"); return true }
		vm := toy.New(t, config, escaping).Define().Compile("main")
		installEscaping(vm, &f.escapeHeap, false)
		call := func() { _, _ = vm.Call("main") }
		for name, provoke := range map[string]func(){
			"Fill": call, "Lock": call, "Holds": func() { vm.Compile("main") },
			"Unlock": func() {
				f.failAt, f.fail = 2, func(*nmethod.Thread) error { return io.EOF }
				defer func() { f.failAt = 0 }()
				call()
			},
			"the collector": func() { _ = vm.Thread.StopTheWorld(func(*nmethod.World) { f.inject("the collector") }) },
		} {
			for _, how := range []string{"panic", "Goexit"} {
				f.failing, f.once = name, toy.Failures[how]
				toy.Survive(t, func() error { provoke(); return nil })
				toy.Equal(t, "roots after "+name, vm.Collect(vm.NewThread()), 0)
				vm.Expect(2311, "main")
			}
		}
	})
}

// A callback that fails must leave the thread usable, with no lock held and no root kept.
func TestEveryCallbackMayFail(t *testing.T) {
	const source = `
		func main(n) int
			@r = call new 1 n; lock @r; x = call late n; x = vcall area @r; x = call deep n; unlock @r; return x
		func late(n) int
			trap; return n
		func area.1(@r) int
			return 1
		func deep(n) int
			ifzero n done; n = call deep n
		done:
			return n`
	for _, failing := range []string{"Resolve", "Dispatch", "OnTrap", "OnOverflow", "OnEntryBarrier"} {
		toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
			var vm *toy.VM
			var fail func() error
			inject := func(name string) error {
				if name != failing || fail == nil {
					return nil
				}
				return fail()
			}
			config.StackBytes = 16 << 10
			config.Resolve = func(t *nmethod.Thread, m *nmethod.Method) error {
				err := inject("Resolve")
				if err == nil {
					vm.Define(m.Name())
					vm.Install(t, m.Name())
				}
				return err
			}
			config.Dispatch = func(*nmethod.Thread, uint64, *nmethod.Method) (*nmethod.Method, error) {
				return vm.Method("area.1"), inject("Dispatch")
			}
			config.OnOverflow = func(*nmethod.Thread, *guest.StackOverflow) error { return inject("OnOverflow") }
			mustNotReturn := func(err error) {
				if err != nil {
					panic(err)
				}
			}
			config.OnTrap = func(*nmethod.Thread, *nmethod.Code, *guest.Trap) { mustNotReturn(inject("OnTrap")) }
			config.OnEntryBarrier = func(code *nmethod.Code) {
				if code.Method().Name() == "area.1" {
					mustNotReturn(inject("OnEntryBarrier"))
				}
			}
			for name, f := range toy.Failures {
				vm = toy.New(t, config, source).Compile("main", "area.1")
				vm.Check(vm.Thread.StopTheWorld((*nmethod.World).ArmEntryBarriers))
				fail = f
				toy.Survive(t, func() error { _, err := vm.Call("main", 1); return err })
				toy.Equal(t, failing+" "+name+": locks", vm.Locks(), "+1 -1")
				toy.Equal(t, failing+" "+name+": roots", vm.Collect(vm.NewThread()), 0)
				fail = nil
				vm.Expect(0, "main", 0)
			}
		})
	}
}

package nmethod_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

// constant installs a method that returns n.
func constant(vm *toy.VM, t *nmethod.Thread, name string, n int) *nmethod.Code {
	u, err := toy.Compile(vm.Runtime.Target(), toy.Parse(fmt.Sprintf("func %s() int; return %d", name, n))[name], nil)
	vm.Check(err)
	code, err := installer.Install(t, u, nil)
	vm.Check(err)
	return code
}

func TestReplacingRelinksRunningCallers(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, "func await() int; call started; again:; x = call version; ifzero x again; return x").Compile()
		old := constant(vm, vm.Thread, "version", 0)
		var installing sync.WaitGroup
		vm.Do("started", func(*nmethod.Thread) {
			installing.Go(func() {
				other := vm.NewThread()
				for range 20 {
					constant(vm, other, "version", 0)
					vm.Check(other.Sweep())
				}
				constant(vm, other, "version", 2)
			})
		})
		vm.Expect(2, "await")
		installing.Wait()
		vm.Check(vm.Thread.Sweep())
		toy.Equal(t, "old code", old.State(), nmethod.Freed)
		stats := vm.Runtime.Stats()
		toy.Equal(t, "in use, not entrant, freed", [3]int{stats.InUse, stats.NotEntrant, stats.Freed}, [3]int{2, 0, 21})
	})
}

func TestOneMethodIsFreedAndItsSpaceReused(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, "")
		constant(vm, vm.Thread, "a", 1)
		middle := constant(vm, vm.Thread, "b", 2)
		constant(vm, vm.Thread, "c", 3)
		hole, _ := middle.Range()
		middle.Retire()
		vm.Check(vm.Thread.Sweep())
		address, _ := constant(vm, vm.Thread, "d", 4).Range()
		toy.Equal(t, "address", address, hole)
		vm.Expect(1, "a")
		vm.Expect(3, "c")
		vm.Expect(4, "d")
		_, err := vm.Thread.Call(middle.Method())
		toy.WantError(t, err, guest.ErrNoCode)
	})
}

func TestCodeOutlivesItsHandlesAndItsRetirement(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, threeFrames).Compile()
		var inner *nmethod.Code
		vm.Bind("host", abi.Sig(abi.Int, abi.Int), func(thread *nmethod.Thread, args []guest.Value) nmethod.Outcome {
			runtime.GC()
			if args[0].Int() == 2 {
				inner = vm.Method("inner").Code()
				inner.Retire()
			}
			vm.Check(thread.Sweep())
			constant(vm, thread, "filler", 0)
			return nmethod.Return(args[0])
		})
		vm.Expect(2, "outer", 1)
		vm.Expect(4, "outer", 2)
		toy.Equal(t, "state", inner.State(), nmethod.NotEntrant)
		vm.Check(vm.Thread.Sweep())
		toy.Equal(t, "state", inner.State(), nmethod.Freed)
	})
}

// The frame of a warm call from Go deoptimizes, and its code is swept, before the call ends in other code.
func TestWarmCallOutlivesItsCode(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, "func f(n) int; ifzero n done; trap; done:; return 1").Compile()
		m := vm.Method("f")
		_, err := vm.Runtime.Define("f", m.Signature(), nmethod.Interpreter{Run: func(t *nmethod.Thread, _ *guest.Frame) nmethod.Outcome {
			vm.Check(t.Invalidate(m.Code()))
			vm.Check(t.Sweep())
			for i := range 10 {
				constant(vm, t, fmt.Sprint("filler", i), 0)
			}
			return t.EnterOSR(m.OSR(1))
		}})
		vm.Check(err)
		vm.Build(backend.Function{Name: "f", Signature: m.Signature(), OSR: true, EntryBCI: 1}, nil, func(b *backend.Builder, _ emit.Emitter) {
			b.Const(config.Target.Convention().IntResult, 7)
			b.Return()
		})
		for i := range int32(3001) {
			vm.Expect(1+i/3000*6, "f", i/3000)
		}
	})
}

func TestInstallAndFreeHoldMemoryLevel(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		config.CodeCacheBytes = 64 << 10
		vm := toy.New(t, config, fib)
		unit := vm.Unit("fib")
		round := func() {
			code, err := installer.Install(vm.Thread, unit, nil)
			vm.Check(err)
			vm.Expect(2, "fib", 3)
			code.Retire()
		}
		level := func() (mapped int64, heap uint64) {
			var m runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&m)
			return vm.Runtime.Stats().MappedBytes, m.HeapAlloc
		}
		round()
		mapped, heap := level()
		restore := debug.SetGCPercent(-1) // no finalizer has a part in it
		for range toy.Scaled(100_000) {
			round()
		}
		debug.SetGCPercent(restore)
		if nowMapped, nowHeap := level(); nowMapped != mapped || nowHeap > heap+1<<20 {
			t.Errorf("mapped bytes went from %d to %d, and Go's heap from %d to %d", mapped, nowMapped, heap, nowHeap)
		}
	})
}

// assuming returns a unit that relies on all kinds of assumption, and those as the runtime names them.
func assuming(vm *toy.VM) (*codestream.Unit, []guest.Assumption) {
	unit, err := toy.Compile(vm.Runtime.Target(), vm.Funcs["fib"], func(b *backend.Builder) {
		b.Assume(codestream.Assumption{Kind: codestream.NoFinalizableSubclass, Class: b.Class("A")})
		b.Assume(codestream.Assumption{Kind: codestream.ConcreteSubtype, Class: b.Class("A"), Subtype: b.Class("B")})
		b.Assume(codestream.Assumption{Kind: codestream.LeafType, Class: b.Class("B")})
		b.Assume(codestream.Assumption{Kind: codestream.ConcreteMethod, Class: b.Class("A"), Method: b.Method("A.m", abi.Signature{})})
		b.Assume(codestream.Assumption{Kind: codestream.CallSiteTarget, CallSite: b.Object("site"), Target: b.Object("target")})
	})
	vm.Check(err)
	vm.Edit(unit, func(c *codestream.Code) { c.Methods = []uint64{c.Method} })
	return unit, []guest.Assumption{
		{Claim: guest.NoFinalizableSubclass, Subject: "A"}, {Claim: guest.ConcreteSubtype, Subject: "A", Detail: "B"},
		{Claim: guest.LeafType, Subject: "B"}, {Claim: guest.ConcreteMethod, Subject: "A", Detail: "A.m"},
		{Claim: guest.CallSiteTarget, Subject: "site"}, {Claim: guest.MethodUnchanged, Subject: "fib"},
	}
}

func anySymbol(installer.SymbolKind, string) (uint64, bool) { return 8, true }

func TestBrokenAssumptionInvalidatesAndRefuses(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		unit, assumptions := assuming(toy.New(t, config, fib))
		for _, a := range assumptions {
			vm := toy.New(t, config, fib)
			code, err := installer.Install(vm.Thread, unit, anySymbol)
			vm.Check(err)
			broken, err := vm.Thread.Break(guest.Assumption{Claim: a.Claim, Subject: "another"})
			toy.Equal(t, "broken by another", len(broken), 0)
			vm.Check(err)
			broken, err = vm.Thread.Break(a)
			if err != nil || !slices.Equal(broken, []*nmethod.Code{code}) || code.State() != nmethod.Invalid {
				t.Fatalf("breaking %v gave %v, %v, and the code is %v", a, broken, err, code.State())
			}
			_, err = installer.Install(vm.Thread, unit, anySymbol)
			toy.WantError(t, err, guest.ErrDependenciesFailed)
		}
	})
}

func TestNoInstallSlipsPastABreak(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		var holds atomic.Bool
		config.Holds = func(guest.Assumption) bool {
			defer runtime.Gosched()
			return holds.Load()
		}
		vm := toy.New(t, config, fib)
		unit, assumptions := assuming(vm)
		other := vm.NewThread()
		for round := range toy.Scaled(5000) {
			holds.Store(true)
			var breaking sync.WaitGroup
			breaking.Go(func() {
				for range round % 10 {
					runtime.Gosched()
				}
				holds.Store(false)
				_, err := other.Break(assumptions[round%len(assumptions)])
				vm.Check(err)
			})
			code, err := installer.Install(vm.Thread, unit, anySymbol)
			if breaking.Wait(); err != nil {
				toy.WantError(t, err, guest.ErrDependenciesFailed)
			} else {
				toy.Equal(t, "state", code.State(), nmethod.Invalid)
			}
		}
	})
}

func TestEntryBarrierReportsOncePerArming(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		entries := 0
		config.OnEntryBarrier = func(*nmethod.Code) { entries++ }
		vm := toy.New(t, config, fib).Compile()
		for armed := range 3 {
			vm.Expect(55, "fib", 10)
			toy.Equal(t, "entries", entries, armed)
			vm.Check(vm.Thread.StopTheWorld((*nmethod.World).ArmEntryBarriers))
		}
	})
}

// The stub saves its caller's registers around a collection, and says where in its callee-save map.
func TestRuntimeStubKeepsItsCallersReferences(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, "")
		target, sp := config.Target, config.Target.Convention().SP
		registers := backend.RegistersOf(target)
		all := slices.Concat(registers.General, registers.Float)

		var text []byte
		b := backend.New(&text, backend.Function{Target: target, Name: "stub", Slots: len(all)})
		e, _ := emit.New(target, &text)
		state := new(debuginfo.Info)
		each := func(op func(abi.Kind, abi.Register, abi.Register, int)) {
			for i, r := range all {
				op(map[bool]abi.Kind{true: abi.Double, false: abi.Long}[target.IsFloat(r)], r, sp, b.Slot(i))
			}
		}
		b.Prologue()
		each(func(kind abi.Kind, r, base abi.Register, offset int) {
			if e.Store(kind, r, base, offset); r != target.Convention().FP { // the frame's record has that
				state.CalleeSave = append(state.CalleeSave, debuginfo.SavedRegister{Register: r, Slot: int32(offset / 8)})
			}
		})
		b.CallForeign("gc", state)
		each(e.Load)
		b.ReturnWithoutPoll()
		unit, err := b.Unit()
		vm.Check(err)
		vm.Edit(unit, func(c *codestream.Code) { c.Stub, c.Name, c.Method, c.Methods = true, "stub", 0, nil })
		_, err = installer.Install(vm.Thread, unit, nil)
		vm.Check(err)

		vm.CheckRegisters(t, func(b *backend.Builder, state *debuginfo.Info) { b.CallForeign("stub", state) }, func(m *nmethod.Method) {
			_, err := vm.Thread.Call(m)
			vm.Check(err)
		})
	})
}

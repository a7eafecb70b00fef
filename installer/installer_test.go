package installer_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/fixtures"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/internal/corpus"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

// standIns gives every symbol a value, for code that never runs.
func standIns(installer.SymbolKind, string) (uint64, bool) { return 0x10000, true }

func TestCorpusInstallsAndIsFreed(t *testing.T) {
	c := corpus.Need(t)
	files := c.Files(corpus.JDKMethods, corpus.Programs)
	if testing.Short() {
		files = c.Files(corpus.Programs)
	}
	installed := 0
	for _, file := range files {
		entries, err := c.Read(file)
		toy.Equal(t, "reading "+file, err, nil)
		if len(entries) == 0 || nmethod.Supported(entries[0].Unit.Format.Target) != nil {
			continue
		}
		vm := toy.New(t, nmethod.Config{CodeCacheBytes: 64 << 20}, "")
		empty := vm.Runtime.Stats().CacheUsedBytes
		var codes []*nmethod.Code
		for _, e := range entries {
			code, err := installer.Install(vm.Thread, e.Unit, standIns)
			if err != nil {
				t.Errorf("%s, %s: %v", file, e.ID, err)
				continue
			}
			codes, installed = append(codes, code), installed+1
		}
		vm.Check(vm.Thread.Invalidate(codes...))
		vm.Check(vm.Thread.Sweep())
		// A stub that another unit calls keeps its lasting entry.
		if stats := vm.Runtime.Stats(); stats.Freed != len(codes) || stats.CacheUsedBytes > empty+64<<10 {
			t.Errorf("%s: after freeing %d units: %+v", file, len(codes), stats)
		}
	}
	if installed == 0 {
		t.Skip("this host runs none of the corpus's code")
	}
}

// needy returns a unit with a symbol of each kind that needs a value.
func needy(vm *toy.VM) *codestream.Unit {
	unit, err := toy.Compile(vm.Runtime.Target(), vm.Funcs["fib"], func(b *backend.Builder) {
		r := backend.RegistersOf(vm.Runtime.Target()).General[0]
		b.LoadObject(r, "the object")
		b.LoadClass(r, "the class")
		b.LoadClass(r, "the class")
		b.LoadSymbol(r, "the value")
		b.CallLeaf("the routine")
	})
	vm.Check(err)
	return unit
}

// refuse checks that an install fails and leaves the runtime as it was.
func refuse(t *testing.T, vm *toy.VM, unit *codestream.Unit, symbols installer.Symbols) error {
	t.Helper()
	before := vm.Runtime.Stats()
	_, err := installer.Install(vm.Thread, unit, symbols)
	toy.Equal(t, "the error's method", toy.ErrorAs[*installer.Error](t, err).Method, unit.Name)
	toy.Equal(t, "figures", fmt.Sprint(vm.Runtime.Stats()), fmt.Sprint(before))
	return err
}

func TestRefusalsLeaveTheOldCodeInUse(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, toy.Fib).Compile()
		vm.Expect(55, "fib", 10)

		unresolved := toy.ErrorAs[*installer.UnresolvedError](t, refuse(t, vm, needy(vm), nil))
		toy.Equal(t, "unresolved", unresolved.Error(), `unresolved symbols: object "the object", class "the class", value "the value", routine "the routine"`)

		unit := vm.Unit("fib")
		unit.Stream = unit.Stream[:len(unit.Stream)/2]
		toy.ErrorAs[*codestream.DecodeError](t, refuse(t, vm, unit, nil))

		unit, pc := vm.Unit("fib"), 0
		vm.Edit(unit, func(c *codestream.Code) {
			pc = int(c.Sites[slices.IndexFunc(c.Sites, func(s codestream.Site) bool { return s.Kind == codestream.SiteCall })].PC)
		})
		clear(unit.Text[pc:][:4])
		toy.Equal(t, "the pc of a call that is none", toy.ErrorAs[*installer.Error](t, refuse(t, vm, unit, nil)).PC, pc)

		unit = vm.Unit("fib")
		unit.Features = []string{"avx9000"}
		toy.WantError(t, refuse(t, vm, unit, nil), guest.ErrUnsupported)

		for _, target := range []abi.Target{abi.AMD64, abi.ARM64, abi.S390X, abi.Portable} {
			if unit, _ := toy.Compile(target, vm.Funcs["fib"], nil); target != config.Target {
				toy.WantError(t, refuse(t, vm, unit, nil), guest.ErrUnsupported)
			}
		}

		unit, err := toy.Compile(config.Target, toy.Parse("func fib(@r) int; return 0")["fib"], nil)
		vm.Check(err)
		toy.WantError(t, refuse(t, vm, unit, nil), guest.ErrSignature)

		before := vm.Runtime.Stats().CacheUsedBytes
		for _, name := range []string{"panic", "Goexit"} {
			toy.Survive(t, func() error {
				_, err := installer.Install(vm.Thread, needy(vm), func(installer.SymbolKind, string) (uint64, bool) { return 0, toy.Failures[name]() == nil })
				return err
			})
		}
		toy.Equal(t, "cache use", vm.Runtime.Stats().CacheUsedBytes, before)
		vm.Expect(55, "fib", 10)
	})
}

func TestFullCacheIsItsOwnErrorAndLeaksNothing(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		config.CodeCacheBytes = 16 << 10
		vm := toy.New(t, config, "")
		var last *nmethod.Code
		for i := 0; ; i++ {
			// A call under a lock takes a stub as well, so either may be what does not fit.
			name := fmt.Sprint("f", i)
			unit, err := toy.Compile(config.Target, toy.Parse("func " + name + "(@r) void; lock @r; call gc; call gc; unlock @r; return")[name], nil)
			vm.Check(err)
			code, err := installer.Install(vm.Thread, unit, nil)
			if err == nil {
				last = code
				continue
			}
			toy.WantError(t, refuse(t, vm, unit, nil), guest.ErrCacheFull)
			toy.Equal(t, "the method", vm.Runtime.Lookup(name), nil)
			last.Retire()
			_, err = installer.Install(vm.Thread, unit, nil)
			vm.Check(err)
			return
		}
	})
}

// The routine lies in another runtime's cache, gigabytes away.
func TestForeignCallOutOfRangeGoesThroughAThunk(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		if config.Target == abi.Portable {
			t.Skip("portable code calls only into its own cache")
		}
		build := func(vm *toy.VM, symbols installer.Symbols, body func(*backend.Builder)) *nmethod.Code {
			return vm.Build(backend.Function{Name: "f", Signature: abi.Sig(abi.Int)}, symbols, func(b *backend.Builder, _ emit.Emitter) {
				body(b)
				b.ReturnWithoutPoll()
			})
		}
		routine, _ := build(toy.New(t, config, ""), nil, func(b *backend.Builder) { b.Const(config.Target.Convention().IntResult, 42) }).Range()
		for range 100 {
			vm := toy.New(t, config, "")
			address, _ := build(vm, func(installer.SymbolKind, string) (uint64, bool) { return routine, true }, func(b *backend.Builder) { b.CallLeaf("far") }).Range()
			vm.Expect(42, "f")
			if max(address, routine)-min(address, routine) > 3<<30 {
				return
			}
		}
		t.Error("no cache lay far enough away")
	})
}

// What the verifier lets through must install or be refused, and then be safe
// to visit, invalidate and free. It is never run.
func FuzzInstall(f *testing.F) {
	samples := map[string]*codestream.Unit{}
	for _, set := range fixtures.SampleSets() {
		units, err := fixtures.Samples(set)
		toy.Equal(f, "reading samples", err, nil)
		for i, u := range units {
			if target := u.Format.Target; (target == abi.Host() || target == abi.Portable) && (i%4 == 0 || len(units) < 4) {
				samples[set+u.Name] = u
				f.Add(set+u.Name, u.Stream, u.Text, u.Data)
			}
		}
	}
	f.Fuzz(func(t *testing.T, name string, stream, text, data []byte) {
		if samples[name] == nil {
			return
		}
		unit := *samples[name]
		unit.Stream, unit.Text, unit.Data = stream, text, data
		vm := toy.New(t, nmethod.Config{Target: unit.Format.Target}, "")
		code, err := installer.Install(vm.Thread, &unit, standIns)
		if err != nil {
			toy.ErrorAs[*installer.Error](t, refuse(t, vm, &unit, standIns))
			return
		}
		vm.Check(vm.Thread.StopTheWorld(func(w *nmethod.World) { w.VisitRoots(func(r guest.Ref) guest.Ref { return r + 8 }) }))
		vm.Check(vm.Thread.Invalidate(code))
		vm.Check(vm.Thread.Sweep())
		toy.Equal(t, "state", code.State(), nmethod.Freed)
	})
}

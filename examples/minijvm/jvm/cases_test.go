package jvm_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/examples/minijvm/captured"
	"github.com/jitkit/jitkit/examples/minijvm/jvm"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/nmethod"
)

// suite is a program with its cases.
type suite struct {
	*program.Program
	cases      []program.Case
	stackBytes int
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newSuite(p *program.Program) suite { return suite{Program: p, cases: must(p.Cases())} }

// builtIn gives the programs a small stack, since some recurse until it is full.
func builtIn(narrow bool) suite {
	s := newSuite(must(captured.Load(abi.Host(), narrow)))
	s.stackBytes = 1 << 20
	return s
}

var (
	wide   = sync.OnceValue(func() suite { return builtIn(false) })
	narrow = sync.OnceValue(func() suite { return builtIn(true) })
	native = sync.OnceValue(jvm.BestTarget)
)

func newVM(tb testing.TB, p *program.Program, o jvm.Options) *jvm.VM {
	tb.Helper()
	if err := jvm.CanRunGraal(p, cmp.Or(o.Target, native())); o.Tier == jvm.Graal && err != nil {
		tb.Skip(err)
	}
	vm, err := jvm.New(p, o)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := vm.Close(); err != nil {
			tb.Error(err)
		}
	})
	return vm
}

// check runs a case from a fresh state, and compares what it does with what the JVM did.
func (s suite) check(t *testing.T, vm *jvm.VM, c program.Case) jvm.Report {
	t.Helper()
	if err := vm.Reset(); err != nil {
		t.Fatal(err)
	}
	got, err := vm.Run(s.Methods[c.Entry], c.Arguments()...)
	if err != nil || !got.Equal(c.Expected) {
		t.Errorf("%s %v:\n got %+v, %v\nwant %+v", c.Entry, c.Args, got.Outcome, err, c.Expected)
	}
	return got
}

// checkStressed also checks that each stress did its work.
func (s suite) checkStressed(t *testing.T, vm *jvm.VM, c program.Case) jvm.Report {
	t.Helper()
	got, o := s.check(t, vm, c), vm.Options()
	calls := len(got.Events)
	if calls > 1024 { // from there on the stresses thin out
		return got
	}
	suspensions := count(got.Events, "yield") - got.Pins
	if o.Stress&jvm.GC != 0 && got.Collections < calls ||
		o.Stress&jvm.Evict != 0 && got.Freezes < suspensions ||
		o.Stress&jvm.Snapshot != 0 && got.Snapshots != suspensions ||
		o.Stress&jvm.Deopt != 0 && o.Stress&jvm.Snapshot == 0 && calls > 0 && got.Deopts == 0 && (o.Tier == jvm.Graal || o.Tier == jvm.Baseline) {
		t.Errorf("%s %v: %d Host calls and %d suspensions gave only %+v", c.Entry, c.Args, calls, suspensions, got)
	}
	return got
}

func count(events []string, prefix string) int {
	return len(slices.DeleteFunc(slices.Clone(events), func(e string) bool { return !strings.HasPrefix(e, prefix) }))
}

// stress runs the cases under all stresses at once, and then under each of the others. A
// case that calls no Host method can feel only GC, and one that does not allocate not even that.
func (s suite) stress(t *testing.T, o jvm.Options, others ...jvm.Stress) {
	o.StackBytes = s.stackBytes
	felt := make([]jvm.Stress, len(s.cases))
	for _, o.Stress = range append([]jvm.Stress{jvm.AllStresses}, others...) {
		t.Run(o.Stress.String(), func(t *testing.T) {
			o.Seed, o.Dialect = uint64(o.Stress), []codestream.Dialect{codestream.JDK17, codestream.JDK25}[(o.Stress^o.Stress>>1)&1]
			vm := newVM(t, s.Program, o)
			for i, c := range s.cases {
				if o.Stress != jvm.AllStresses && (o.Stress&^felt[i] != 0 || o.Stress == felt[i]) {
					continue
				}
				if got := s.checkStressed(t, vm, c); len(got.Events) > 0 {
					felt[i] = jvm.AllStresses
				} else if got.Collections > 0 {
					felt[i] = jvm.GC
				}
			}
		})
	}
}

// combinations returns those short of all stresses, in two halves that each have every stress both on and off.
func combinations() (halves [2][]jvm.Stress) {
	for s := range jvm.AllStresses {
		half := bits.OnesCount(uint(s)) % 2
		halves[half] = append(halves[half], s)
	}
	return halves
}

// TestEveryTierAndStress shares each tier's combinations out between the two layouts.
func TestEveryTierAndStress(t *testing.T) {
	if testing.Short() {
		t.Skip("TestAllStressesAtOnce stands in for it")
	}
	for half, s := range []suite{wide(), narrow()} {
		for _, tier := range jvm.Tiers {
			targets := []abi.Target{native()}
			if tier == jvm.Baseline || tier == jvm.Mixed {
				targets = slices.Compact(append(targets, abi.Portable))
			}
			for _, target := range targets {
				t.Run(fmt.Sprint([]string{"wide", "narrow"}[half], "/", tier, "/", target), func(t *testing.T) {
					t.Parallel()
					s.stress(t, jvm.Options{Tier: tier, Target: target}, combinations()[half]...)
				})
			}
		}
	}
}

func TestAllStressesAtOnce(t *testing.T) {
	for tier, s := range map[jvm.Tier]suite{jvm.Graal: narrow(), jvm.Baseline: wide()} {
		t.Run(string(tier), func(t *testing.T) { s.stress(t, jvm.Options{Tier: tier}) })
	}
}

// checkTraps runs Graal's code with no stress. It must trap where it did in HotSpot, and nowhere
// else. The entries in unlogged may deoptimize for a cause that HotSpot logs no trap for.
func (s suite) checkTraps(t *testing.T, dialect codestream.Dialect, unlogged ...string) {
	onlyGraal := true
	vm := newVM(t, s.Program, jvm.Options{Tier: jvm.Graal, Dialect: dialect, StackBytes: s.stackBytes, OnInstall: func(tier jvm.Tier, _ *codestream.Unit, _ *nmethod.Code) {
		onlyGraal = onlyGraal && tier == jvm.Graal
	}})
	for _, c := range s.cases {
		onlyGraal = true
		got := s.check(t, vm, c)
		if len(c.Traps) == 0 {
			if left := got.Deopts > 0 || got.Bytecodes > 0 || !onlyGraal; got.FirstTrap != nil || left && !slices.Contains(unlogged, c.Entry) {
				t.Errorf("%s %v left Graal's code: %+v, %+v", c.Entry, c.Args, got, got.FirstTrap)
			}
			continue
		}
		want := c.Traps[0]
		if trap := got.FirstTrap; trap != nil {
			want.PC = cmp.Or(want.PC, trap.PC)
			if strings.HasSuffix(want.Reason, "_or_"+trap.Reason) { // HotSpot names both meanings of the number
				want.Reason = trap.Reason
			}
		}
		if got.FirstTrap == nil || *got.FirstTrap != want {
			t.Errorf("%s %v: the first trap is %+v, and HotSpot's %+v", c.Entry, c.Args, got.FirstTrap, want)
		}
	}
}

func TestTrapsAreHotSpots(t *testing.T) {
	// One breaks an assumption, and the other throws into a call that has no compiled handler.
	unlogged := []string{"programs.Tiers.herd(II)J", "programs.Opcodes.checkedCopies(I)J"}
	wide().checkTraps(t, codestream.JDK17, unlogged...)
	if !testing.Short() {
		wide().checkTraps(t, codestream.JDK25, unlogged...)
		narrow().checkTraps(t, codestream.JDK17, unlogged...)
		narrow().checkTraps(t, codestream.JDK25, unlogged...)
	}
}

// corpus calls test for each folder of runnable programs in the corpus.
func corpus(t *testing.T, test func(*testing.T, suite)) {
	dir := cmp.Or(os.Getenv("JITKIT_CORPUS"), filepath.Join("..", "shared", "corpus"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join("..", "..", "..", dir) // from the project's root
	}
	files := os.DirFS(dir)
	found := must(fs.Glob(files, "run/*/program.json*"))
	if len(found) == 0 {
		t.Skipf("there are no runnable programs in %s (set JITKIT_CORPUS)", dir)
	}
	for _, file := range found {
		t.Run(path.Base(path.Dir(file)), func(t *testing.T) {
			t.Parallel()
			test(t, newSuite(must(program.Load(files, path.Dir(file)))))
		})
	}
}

func TestCorpusTraps(t *testing.T) {
	corpus(t, func(t *testing.T, s suite) {
		s.checkTraps(t, codestream.JDK25)
		if !testing.Short() {
			s.checkTraps(t, codestream.JDK17)
		}
	})
}

func TestCorpusStress(t *testing.T) {
	if testing.Short() {
		t.Skip("the built-in programs stand in for the corpus")
	}
	corpus(t, func(t *testing.T, s suite) {
		t.Run("baseline", func(t *testing.T) { s.stress(t, jvm.Options{Tier: jvm.Baseline}) })
		if err := jvm.CanRunGraal(s.Program, native()); err != nil {
			t.Skip(err)
		}
		halves := combinations()
		t.Run("graal", func(t *testing.T) { s.stress(t, jvm.Options{Tier: jvm.Graal}, slices.Concat(halves[:]...)...) })
	})
}

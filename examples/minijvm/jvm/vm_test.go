package jvm_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/examples/minijvm/captured"
	"github.com/jitkit/jitkit/examples/minijvm/jvm"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

func Example() {
	p := must(captured.Load(abi.Host(), false))
	vm := must(jvm.New(p, jvm.Options{}))
	defer vm.Close()
	report := must(vm.Run(must(p.Entry("Conts.generator")), guest.Int(4)))
	fmt.Println(report.Result, report.Events)
	// Output: long 3 [yield 0 yield 1 yield 1 yield 2]
}

// find returns the last case of a method, which is its largest.
func (s suite) find(name string) program.Case {
	key := must(s.Entry(name)).Key
	for _, c := range slices.Backward(s.cases) {
		if c.Entry == key {
			return c
		}
	}
	panic("no case of " + name)
}

func (s suite) start(vm *jvm.VM, c program.Case) {
	must(0, vm.Reset())
	must(0, vm.Start(s.Methods[c.Entry], c.Arguments()...))
}

// recordOSR notes the compiler of each piece of OSR code.
func recordOSR(tiers *[]jvm.Tier) func(jvm.Tier, *codestream.Unit, *nmethod.Code) {
	return func(tier jvm.Tier, _ *codestream.Unit, code *nmethod.Code) {
		if code.Method().Code() != code {
			*tiers = append(*tiers, tier)
		}
	}
}

func TestLoopsEnterGraalsOSRCode(t *testing.T) {
	for _, name := range []string{"Tiers.hotLoop", "Tiers.lockedLoop"} {
		var osr []jvm.Tier
		s := wide()
		got := s.check(t, newVM(t, s.Program, jvm.Options{Tier: jvm.Graal, OnInstall: recordOSR(&osr)}), s.find(name))
		if !slices.Equal(osr, []jvm.Tier{jvm.Graal}) || got.Bytecodes > 5000 {
			t.Errorf("%s interpreted %d bytecodes, with OSR code from %v", name, got.Bytecodes, osr)
		}
	}
}

func TestRestoredFramesGetBackToCompiledCode(t *testing.T) {
	var osr []jvm.Tier
	s := wide()
	vm := newVM(t, s.Program, jvm.Options{Tier: jvm.Baseline, Stress: jvm.Snapshot, OnInstall: recordOSR(&osr)})
	if got := s.check(t, vm, s.find("Tiers.hotLoop")); len(osr) != got.Snapshots || got.Bytecodes > 20000 {
		t.Errorf("%d snapshots were followed by %d OSR compilations and %d bytecodes", got.Snapshots, len(osr), got.Bytecodes)
	}
}

func TestNewSubclassBreaksAssumption(t *testing.T) {
	s := wide()
	c := s.find("Tiers.herd")
	t.Run("graal", func(t *testing.T) {
		if got := s.check(t, newVM(t, s.Program, jvm.Options{Tier: jvm.Graal}), c); got.Deopts != 1 || got.FirstTrap != nil {
			t.Errorf("got %+v, want one frame invalidated", got)
		}
	})
	t.Run("baseline", func(t *testing.T) {
		deopts := 0
		for seed := range uint64(8) {
			deopts += s.check(t, newVM(t, s.Program, jvm.Options{Tier: jvm.Mixed, Target: abi.Portable, Seed: seed, HeapBytes: 1 << 20}), c).Deopts
		}
		if deopts == 0 {
			t.Error("no code was invalidated")
		}
	})
}

func TestBaselineNeedsNoInterpreter(t *testing.T) {
	s := narrow()
	vm := newVM(t, s.Program, jvm.Options{Tier: jvm.Baseline})
	for _, c := range s.cases {
		if len(c.Traps) > 0 || !testing.Short() {
			if got := s.check(t, vm, c); got.Bytecodes > 0 {
				t.Errorf("%s %v interpreted %d bytecodes", c.Entry, c.Args, got.Bytecodes)
			}
		}
	}
}

func TestHeldMonitorsPinUnlessTheyTravel(t *testing.T) {
	s := wide()
	for travel, pins := range map[bool]int{false: 1, true: 0} {
		vm := newVM(t, s.Program, jvm.Options{LocksTravel: travel, Stress: jvm.AllStresses})
		if got := s.check(t, vm, s.find("Locks.yieldHolding")); got.Pins != pins || got.Snapshots != 2-pins {
			t.Errorf("with LocksTravel %v: got %+v, want %d pins", travel, got, pins)
		}
	}
}

func TestFullHeapThrowsAndRecovers(t *testing.T) {
	s := wide()
	for _, tier := range jvm.Tiers {
		t.Run(string(tier), func(t *testing.T) {
			vm := newVM(t, s.Program, jvm.Options{Tier: tier, HeapBytes: 128 << 10})
			for _, name := range []string{"Heap.list", "Heap.arraySum"} {
				m := must(s.Entry(name))
				if got := must(vm.Run(m, guest.Int(100000))); got.Throws != program.OutOfMemory {
					t.Errorf("%s gave %+v", name, got.Outcome)
				}
				if got := must(vm.Run(m, guest.Int(0))); got.Result.String() != "long 0" {
					t.Errorf("%s then gave %+v", name, got.Outcome)
				}
			}
		})
	}
}

// TestSnapshotsCrossTiersAndLayouts hands each case that yields back and forth between two unlike VMs.
func TestSnapshotsCrossTiersAndLayouts(t *testing.T) {
	vms := []*jvm.VM{
		newVM(t, wide().Program, jvm.Options{LocksTravel: true}),
		newVM(t, narrow().Program, jvm.Options{LocksTravel: true, Tier: jvm.Mixed, Target: abi.Portable}),
	}
	for _, c := range wide().cases {
		if yields := count(c.Expected.Events, "yield"); yields == 0 || yields > 20 {
			continue
		}
		wide().start(vms[0], c)
		for must(vms[0].Resume()) {
			var snapshot bytes.Buffer
			if err := errors.Join(vms[0].Save(&snapshot), vms[1].Restore(&snapshot)); err != nil {
				t.Fatalf("%s %v: %v", c.Entry, c.Args, err)
			}
			slices.Reverse(vms)
		}
		if got := vms[0].Report(); !got.Equal(c.Expected) {
			t.Errorf("%s %v:\n got %+v\nwant %+v", c.Entry, c.Args, got.Outcome, c.Expected)
		}
		if vms[0].Options().Tier == jvm.Mixed {
			slices.Reverse(vms)
		}
	}
}

func TestRestoreRefusesAndLeavesTheVMUsable(t *testing.T) {
	s := wide()
	c, vm := s.find("Conts.deep"), newVM(t, s.Program, jvm.Options{})
	s.start(vm, c)
	must(vm.Resume())
	var snapshot bytes.Buffer
	must(0, vm.Save(&snapshot))
	whole := snapshot.Bytes()

	if err := vm.Restore(bytes.NewReader(whole[:len(whole)/2])); !errors.Is(err, cont.ErrDamaged) {
		t.Errorf("half a snapshot gave %v", err)
	}
	if _, err := vm.Resume(); err == nil {
		t.Error("a call is under way after a failed restore")
	}
	s.check(t, vm, c)

	small := newVM(t, s.Program, jvm.Options{HeapBytes: 32 << 10})
	if err := small.Restore(bytes.NewReader(whole)); err == nil || !strings.Contains(err.Error(), "do not fit") {
		t.Errorf("a small heap gave %v", err)
	}
}

func BenchmarkTiers(b *testing.B) {
	s := narrow()
	for _, name := range []string{"Arith.fib", "Arith.intLoop", "Heap.churn", "Heap.list"} {
		for _, tier := range []jvm.Tier{jvm.Graal, jvm.Baseline, jvm.Interp} {
			b.Run(name+"/"+string(tier), func(b *testing.B) {
				c, vm := s.find(name), newVM(b, s.Program, jvm.Options{Tier: tier})
				for b.Loop() {
					must(vm.Run(s.Methods[c.Entry], c.Arguments()...))
				}
			})
		}
	}
}

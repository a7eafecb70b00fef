package jvm

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// Options are a VM's settings. The zero Options run the best tier on the best target that the host has.
type Options struct {
	Tier    Tier
	Target  abi.Target
	Dialect codestream.Dialect
	Stress  Stress
	// Seed decides each method's tier under Mixed.
	Seed uint64
	// HeapBytes is the most that live objects may take. It is 256 MiB by default.
	HeapBytes int
	// StackBytes is the size of a call's stack: 8 MiB by default.
	StackBytes int
	// LocksTravel lets a yield suspend with monitors held. Otherwise they pin it.
	LocksTravel bool
	// OnInstall is told of each piece of code, and of the compiler that made it.
	OnInstall func(Tier, *codestream.Unit, *nmethod.Code)
}

// Tier says what runs a method.
type Tier string

// The tiers. In all but Interp, a frame that has deoptimized gets back to compiled
// code in its next hot loop, and a method that has lost its code gets new code.
const (
	// Graal runs the captured code, and the baseline compiler's where that cannot be used.
	Graal    Tier = "graal"
	Baseline Tier = "baseline"
	Interp   Tier = "interp"
	// Mixed gives each method one of the other tiers that can run.
	Mixed Tier = "mixed"
)

// Tiers lists them.
var Tiers = []Tier{Graal, Baseline, Interp, Mixed}

// Stress is a set of ways to make the runtime work as hard as it can. A long run gets them ever more seldom.
type Stress uint8

// The stresses.
const (
	// GC moves every object at every Host call and allocation.
	GC Stress = 1 << iota
	// Evict freezes to the heap at every yield, and resumes on another thread.
	Evict
	// Deopt invalidates all code at every Host call, and installs it afresh.
	Deopt
	// Snapshot goes on from every yield in a new runtime, by way of bytes.
	Snapshot

	AllStresses = GC | Evict | Deopt | Snapshot
)

var stressNames = []string{"gc", "evict", "deopt", "snapshot"}

// ParseStress returns the set with the given names.
func ParseStress(names ...string) (s Stress, err error) {
	for _, name := range names {
		i := slices.Index(stressNames, name)
		if i < 0 {
			return 0, fmt.Errorf("unknown stress %q: want any of %s", name, strings.Join(stressNames, ", "))
		}
		s |= 1 << i
	}
	return s, nil
}

func (s Stress) String() string {
	var names []string
	for i, name := range stressNames {
		if s&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, ","), "none")
}

// BestTarget returns the native target if the system lets it run, and otherwise the portable one.
func BestTarget() abi.Target {
	if nmethod.Supported(abi.Host()) != nil {
		return abi.Portable
	}
	return abi.Host()
}

// CanRunGraal says why the captured code of p cannot run on target here, or returns nil.
func CanRunGraal(p *program.Program, target abi.Target) error {
	if captured := p.Layout.Target(); captured != target {
		return fmt.Errorf("%w: Graal's code is for %v, and the target is %v", guest.ErrUnsupported, captured, target)
	}
	return nmethod.Supported(target, p.Features()...)
}

// sizes returns the default bytes of a heap's space, a stack and the code cache.
func sizes() (heap, stack, code int) {
	if runtime.GOARCH == "wasm" { // where pages that are never touched take room all the same
		return 32 << 20, 2 << 20, 1 << 20
	}
	return 256 << 20, 8 << 20, 32 << 20
}

package nmethod_test

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

// burn runs fib until the profilers have had time for some samples.
func burn(vm *toy.VM) {
	for start := time.Now(); time.Since(start) < 400*time.Millisecond; {
		vm.Expect(6765, "main", 20)
	}
}

const burner = fib + "\nfunc main(n) int; n = call fib n; call nap; return n"

// stacks returns the profile's samples as lines of function names, innermost first.
func stacks(t *testing.T, r io.Reader) (lines []string) {
	p, err := profile.Parse(r)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range p.Sample {
		var names []string
		for _, l := range s.Location {
			for _, line := range l.Line {
				names = append(names, fmt.Sprintf("%s@%d", line.Function.Name, line.Line))
			}
		}
		lines = append(lines, strings.Join(names, " "))
	}
	return lines
}

func TestGuestProfileNamesMethodsAndBCIs(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("no timer can interrupt a goroutine")
	}
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, burner).Compile()
		vm.Do("nap", func(*nmethod.Thread) {})
		var out bytes.Buffer
		stop, err := vm.Runtime.StartProfile(&out)
		vm.Check(err)
		if _, err := vm.Runtime.StartProfile(io.Discard); err == nil {
			t.Error("a second profile started")
		}
		burn(vm)
		vm.Check(stop())
		if lines := stacks(t, &out); !slices.ContainsFunc(lines, regexp.MustCompile(`^fib@\d+ (fib@[45] )+main@0$`).MatchString) {
			t.Errorf("the samples are %q", lines)
		}
	})
}

func TestGoProfileKeepsItsCallChain(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux runs native code")
	}
	vm := toy.New(t, nmethod.Config{}, burner).Compile()
	vm.Do("nap", func(*nmethod.Thread) {})
	var out bytes.Buffer
	if err := pprof.StartCPUProfile(&out); err != nil {
		t.Skip(err)
	}
	burn(vm)
	pprof.StopCPUProfile()
	if lines := stacks(t, &out); !slices.ContainsFunc(lines, regexp.MustCompile(`^\S+\.Run@.*\(\*Thread\)\.Call@.*\.burn@.*testing\.tRunner`).MatchString) {
		t.Errorf("the samples are %q", lines)
	}
}

// The tracer and the block profiler follow Go's frame pointers, which compiled code uses for anything.
func TestTracerSurvivesJunkInEveryRegister(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		if err := trace.Start(io.Discard); err != nil {
			t.Skip(err)
		}
		defer trace.Stop()
		runtime.SetBlockProfileRate(1)
		defer runtime.SetBlockProfileRate(0)
		vm := toy.New(t, config, "")
		_, err := vm.Runtime.Bind("block", abi.Signature{}, nmethod.Preserving, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
			<-time.After(time.Microsecond)
			vm.Collect(t)
			return nmethod.Outcome{}
		})
		vm.Check(err)
		vm.CheckRegisters(t, func(b *backend.Builder, state *debuginfo.Info) { b.CallForeign("block", state) }, func(m *nmethod.Method) {
			_, err := vm.Thread.Call(m)
			vm.Check(err)
		})
	})
}

func TestPerfMapKeepsNamesOnOneLine(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		var perfMap strings.Builder
		config.PerfMap = &perfMap
		vm := toy.New(t, config, "")
		address, size := vm.Build(backend.Function{Name: "größe\n1 1 forged\x1b"}, nil, func(b *backend.Builder, _ emit.Emitter) { b.Return() }).Range()
		if want := fmt.Sprintf("\n%x %x größe\\n1 1 forged\\x1b\n", address, size); !strings.HasSuffix(perfMap.String(), want) {
			t.Errorf("the map is\n%s\nand should end in%s", &perfMap, want)
		}
	})
}

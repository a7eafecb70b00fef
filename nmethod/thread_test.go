package nmethod_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

const blocking = `
func plain() int
	@r = call new 1 5; call block; x = load @r; return x
func handing() int
	@r = call new 1 6; @s = call blockWith @r; x = load @s; return x`

// call starts a call on a thread of its own, and returns the function that checks its result.
func call(vm *toy.VM, t *testing.T, name string, want int32) (finish func()) {
	done := make(chan error, 1)
	go func() {
		got, err := vm.Runtime.Call(context.Background(), vm.Method(name))
		if err == nil && got != guest.Int(want) {
			err = fmt.Errorf("%s = %v, want %d", name, got, want)
		}
		done <- err
	}()
	return func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
}

func TestBlockedHostCallHoldsUpNobody(t *testing.T) {
	toy.EachMix(t, blocking, func(t *testing.T, vm *toy.VM) {
		gate := make(chan bool)
		wait := func() { gate <- true; <-gate }
		vm.Do("block", func(*nmethod.Thread) { wait() })
		vm.Bind("blockWith", abi.Sig(abi.Object, abi.Object), func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
			wait()
			vm.Check(t.Detach())
			wait()
			vm.Check(t.Attach())
			return nmethod.Return(args[0])
		})
		changeCode := func(name string) {
			vm.Check(vm.Thread.Invalidate(vm.Method(name).Code(), vm.Install(vm.Thread, name)))
			vm.Check(vm.Thread.Sweep())
		}

		vm.Compile("plain")
		finish := call(vm, t, "plain", 5)
		<-gate
		toy.Equal(t, "live objects", vm.Collect(vm.Thread), 1)
		changeCode("plain")
		gate <- true
		finish()

		// With a reference in its hands, it holds up only those who may move objects.
		vm.Compile("handing")
		finish = call(vm, t, "handing", 6)
		<-gate
		changeCode("handing")
		gate <- true
		<-gate
		toy.Equal(t, "live objects", vm.Collect(vm.Thread), 1)
		gate <- true
		finish()
	})
}

func TestThreadSharedByGoroutinesIsBusyNotCorrupt(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, fib).Compile()
		var group sync.WaitGroup
		var finished atomic.Int64
		for n := range int32(4) {
			group.Go(func() {
				for range toy.Scaled(100_000) {
					got, err := vm.Call("fib", n+3)
					if err == nil && got.Int() == []int32{2, 3, 5, 8}[n] {
						finished.Add(1)
					} else if !errors.Is(err, guest.ErrBusy) {
						t.Errorf("fib(%d) = %v, %v", n+3, got, err)
						return
					}
				}
			})
		}
		group.Wait()
		toy.Equal(t, "some calls finished", finished.Load() > 0, true)
	})
}

// Raising the limit step by step makes each mapping in turn the one that fails.
func TestEachMappingMayFail(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		config.CodeCacheBytes, config.StackBytes = 64<<10, 16<<10
		unit := toy.New(t, config, fib).Unit("fib")
		failures := map[string]bool{}
		for config.MaxMappedBytes = 1 << 10; !failures[""]; config.MaxMappedBytes += 2 << 10 {
			rt, err := nmethod.NewRuntime(config)
			if err != nil {
				toy.WantError(t, err, guest.ErrMemoryLimit)
				failures["runtime"] = true
				continue
			}
			step, err := useRuntime(rt, unit)
			if failures[step] = true; step != "" {
				toy.WantError(t, err, guest.ErrMemoryLimit)
			}
			toy.Equal(t, "closing", rt.Close(), nil)
			toy.Equal(t, "mapped after a failed "+step, rt.Stats().MappedBytes, 0)
		}
		toy.Equal(t, "steps that failed", strings.Join(slices.Sorted(maps.Keys(failures)), " "), " call resume runtime thread")
	})
}

func useRuntime(rt *nmethod.Runtime, unit *codestream.Unit) (failedStep string, err error) {
	t, err := rt.NewThread()
	if err != nil {
		return "thread", err
	}
	code, err := installer.Install(t, unit, nil)
	if err != nil {
		return "install", err
	}
	if _, err := t.Call(code.Method(), guest.Int(5)); err != nil {
		return "call", err
	}
	c, err := cont.New(t, nil, code.Method(), guest.Int(5))
	if err != nil {
		return "new", err
	}
	if _, status, err := c.Resume(t, guest.Value{}); status != cont.Done {
		return "resume", err
	}
	return "", nil
}

func TestAThousandRuntimesComeAndGo(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		unit := toy.New(t, config, fib).Unit("fib")
		before := toy.ProcessUsage(t)
		runtimes := make([]*nmethod.Runtime, toy.Scaled(1000))
		for i := range runtimes {
			rt, err := nmethod.NewRuntime(config)
			toy.Equal(t, "NewRuntime", err, nil)
			_, err = useRuntime(rt, unit)
			toy.Equal(t, "using it", err, nil)
			runtimes[i] = rt
		}
		for _, rt := range runtimes {
			toy.Equal(t, "Close", rt.Close(), nil)
		}
		// Go's own heap may have taken a few mappings.
		if after := toy.ProcessUsage(t); after.Descriptors != before.Descriptors || after.Mappings > before.Mappings+20 {
			t.Errorf("the process had %+v, and has %+v", before, after)
		}
	})
}

func TestTwentyThousandGoroutinesBlockInHostCalls(t *testing.T) {
	vm := toy.New(t, nmethod.Config{}, blocking).Compile()
	var blocked sync.WaitGroup
	release := make(chan bool)
	vm.Do("block", func(*nmethod.Thread) {
		blocked.Done()
		<-release
	})
	finishes := make([]func(), toy.Scaled(20_000))
	blocked.Add(len(finishes))
	for i := range finishes {
		finishes[i] = call(vm, t, "plain", 5)
	}
	blocked.Wait()
	toy.Equal(t, "live objects", vm.Collect(vm.Thread), len(finishes))
	close(release)
	for _, finish := range finishes {
		finish()
	}
	if threads := vm.Runtime.Stats().Threads; threads > 2*max(32, 4*runtime.NumCPU())+1 {
		t.Errorf("%d threads are left", threads)
	}
}

func TestIdleStackPagesGoBack(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for seconds")
	}
	const stack = 256 << 20
	vm := toy.New(t, nmethod.Config{StackBytes: stack}, endless).Compile()
	_, err := vm.Call("ping", 0)
	toy.ErrorAs[*guest.StackOverflow](t, err)
	full := toy.ProcessUsage(t).ResidentBytes
	for deadline := time.Now().Add(20 * time.Second); toy.ProcessUsage(t).ResidentBytes > full-stack*3/4; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the stack is still resident")
		}
	}
	_, err = vm.Call("gc")
	vm.Check(err)
}

func TestBadConfigNamesTheField(t *testing.T) {
	overlapping := abi.DefaultThreadLayout()
	overlapping.PollingPage = overlapping.PollingWord
	for field, config := range map[string]nmethod.Config{
		"StackBytes": {StackBytes: -1}, "CodeCacheBytes": {CodeCacheBytes: 1}, "Layout.PollingPage": {Layout: overlapping},
		"target": {Target: 99},
	} {
		if _, err := nmethod.NewRuntime(config); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("got the error %v, want one that names %s", err, field)
		}
	}
	toy.WantError(t, nmethod.Supported(abi.Host(), "no such feature"), guest.ErrUnsupported)
}

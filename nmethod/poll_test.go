package nmethod_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

const spin = `
func spin() int
	@r = call new 1 7; call started
again:
	x = load @r; x = add x -7; ifzero x again; return x`

// startSpinning runs spin on a goroutine and a thread of its own. stop cancels it and returns its error.
func startSpinning(vm *toy.VM) (running chan bool, stop func() error) {
	running = make(chan bool, 1)
	vm.Do("started", func(*nmethod.Thread) { running <- true })
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() {
		_, err := vm.Runtime.Call(ctx, vm.Method("spin"))
		done <- err
	}()
	return running, func() error {
		cancel()
		return <-done
	}
}

// spinBesideGo fails by hanging, if a compiled loop or recursion keeps the only CPU from Go.
func spinBesideGo(t *testing.T, config nmethod.Config) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	vm := toy.New(t, config, spin+fib).Compile()
	running, stop := startSpinning(vm)
	<-running
	for range 3 {
		runtime.GC()
		toy.Equal(t, "live objects", vm.Collect(vm.Thread), 1)
	}
	toy.WantError(t, stop(), context.Canceled)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	go runtime.GC()
	_, err := vm.Runtime.Call(ctx, vm.Method("fib"), guest.Int(90))
	toy.WantError(t, err, context.DeadlineExceeded)
	vm.Expect(55, "fib", 10)
}

func TestPollsLetGoRun(t *testing.T) { toy.EachTarget(t, spinBesideGo) }

func TestCancelledContextStopsEveryTier(t *testing.T) {
	toy.EachMix(t, spin, func(t *testing.T, vm *toy.VM) {
		ctx, cancel := context.WithCancel(t.Context())
		vm.Do("started", func(*nmethod.Thread) { cancel() })
		vm.Check(vm.Thread.SetContext(ctx))
		for range 2 {
			_, err := vm.Call("spin")
			toy.WantError(t, err, context.Canceled)
		}
		vm.Check(vm.Thread.SetContext(t.Context()))
		_, err := vm.Call("gc")
		vm.Check(err)
	})
}

// A pooled thread keeps watching a context that it is given again and again.
func TestRepeatedContextCancelsOnlyItsOwnCalls(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, spin+fib).Compile()
		call := func(ctx context.Context, name string, args ...int32) error {
			_, err := vm.Runtime.Call(ctx, vm.Method(name), toy.Ints(args...)...)
			return err
		}
		var cancel context.CancelFunc
		vm.Do("started", func(*nmethod.Thread) { cancel() })
		for _, duringACall := range []bool{true, false} {
			var ctx context.Context
			ctx, cancel = context.WithCancel(t.Context())
			for range 5 {
				vm.Check(call(ctx, "fib", 5))
				vm.Check(call(context.Background(), "fib", 5))
			}
			if duringACall {
				toy.WantError(t, call(ctx, "spin"), context.Canceled)
			}
			cancel()
			for range 3 {
				vm.Check(call(context.Background(), "fib", 15))
				toy.WantError(t, call(ctx, "fib", 5), context.Canceled)
			}
		}
	})
}

func TestPollKeepsAndUpdatesRegisters(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, "")
		other, done := vm.NewThread(), make(chan bool)
		// From a leaf call, the thread goes on to its poll however the world waits.
		_, err := vm.Runtime.Bind("provoke", abi.Signature{}, nmethod.Preserving, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
			go func() {
				vm.Collect(other)
				done <- true
			}()
			for !t.Pending() {
				runtime.Gosched()
			}
			time.Sleep(time.Millisecond) // the polls are armed a moment after the request
			return nmethod.Outcome{}
		})
		vm.Check(err)
		vm.CheckRegisters(t, func(b *backend.Builder, state *debuginfo.Info) {
			b.CallLeaf("provoke")
			b.Poll(state)
		}, func(m *nmethod.Method) {
			_, err := vm.Thread.Call(m)
			vm.Check(err)
			<-done
		})
	})
}

func TestResultInTransitIsARoot(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		vm := toy.New(t, config, `
			func main(n) int
			again:
				@r = call make n; x = load @r; x = mul x -1; x = add x n; ifzero x good; return -1
			good:
				n = add n -1; ifzero n done; jump again
			done:
				return 0
			func make(n) ref
				@r = call new 1 n; @r = call same @r; return @r
			func same(@r) ref
				return @r`).Compile()
		var done atomic.Bool
		var collector sync.WaitGroup
		collector.Go(func() {
			for other := vm.NewThread(); !done.Load(); runtime.Gosched() {
				vm.Collect(other)
			}
		})
		vm.Expect(0, "main", int32(toy.Scaled(200_000)))
		done.Store(true)
		collector.Wait()
	})
}

package cont_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

// world is a VM whose programs can yield ints and references, to any scope or to one of two.
type world struct {
	*toy.VM
	t            *testing.T
	outer, inner *cont.Scope
}

func newWorld(t *testing.T, vm *toy.VM, options cont.Options) *world {
	w := &world{vm, t, cont.NewScope("outer", options), cont.NewScope("inner", options)}
	for name, scope := range map[string]*cont.Scope{"yield": nil, "yieldOuter": w.outer, "yieldInner": w.inner} {
		_, err := cont.BindYield(vm.Runtime, name, abi.Sig(abi.Int, abi.Int), scope)
		vm.Check(err)
	}
	_, err := cont.BindYield(vm.Runtime, "yieldRef", abi.Sig(abi.Object, abi.Object), nil)
	vm.Check(err)
	return w
}

// eachMix runs test for each mix of tiers, first with calls to the yields
// linked lazily, and then with the code installed after they were bound.
func eachMix(t *testing.T, source string, options cont.Options, test func(*testing.T, *world)) {
	for _, reinstall := range []bool{false, true} {
		toy.EachMix(t, source, func(t *testing.T, vm *toy.VM) {
			w := newWorld(t, vm, options)
			for name := range vm.Funcs {
				if reinstall && vm.Method(name).Code() != nil {
					vm.Compile(name)
				}
			}
			test(t, w)
		})
	}
}

// eachTarget runs test with all functions compiled, and an interpreter behind them.
func eachTarget(t *testing.T, source string, options cont.Options, test func(*testing.T, *world)) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		w := newWorld(t, toy.New(t, config, source), options)
		w.Define().Compile()
		test(t, w)
	})
}

func (w *world) start(scope *cont.Scope, name string, args ...int32) *cont.Continuation {
	c, err := cont.New(w.Thread, scope, w.Method(name), toy.Ints(args...)...)
	w.Check(err)
	return c
}

// step resumes c with in, and checks what comes out.
func (w *world) step(c *cont.Continuation, in, out int32, status cont.Status) {
	w.t.Helper()
	got, gotStatus, err := c.Resume(w.Thread, guest.Int(in))
	if got != guest.Int(out) || gotStatus != status || c.Status() != status || err != nil {
		w.t.Fatalf("resuming gave %v, %v, %v; want %d, %v", got, gotStatus, err, out, status)
	}
}

// upsets are the things that may happen to a parked continuation without its noticing.
var upsets = map[string]func(*world, *cont.Continuation){
	"nothing": func(*world, *cont.Continuation) {},
	"collect": func(w *world, _ *cont.Continuation) { w.Collect(w.Thread) },
	"freeze":  func(w *world, c *cont.Continuation) { w.Check(c.Freeze(w.Thread)); w.Collect(w.Thread) },
	"move":    func(w *world, _ *cont.Continuation) { w.Thread = w.NewThread(); w.Collect(w.Thread) },
	"close its thread": func(w *world, _ *cont.Continuation) {
		w.Check(w.Thread.Close())
		w.Thread = w.NewThread()
		w.Collect(w.Thread)
	},
	"invalidate in place": func(w *world, _ *cont.Continuation) { w.replaceCode() },
	"invalidate frozen": func(w *world, c *cont.Continuation) {
		w.Check(c.Freeze(w.Thread))
		w.replaceCode()
		w.Check(w.Thread.Sweep())
		w.Collect(w.Thread)
	},
}

func (w *world) replaceCode() {
	for name := range w.Funcs {
		if code := w.Method(name).Code(); code != nil {
			w.Check(w.Thread.Invalidate(code))
			w.Compile(name)
		}
	}
}

// climb goes down with stack arguments and a reference in each frame, and
// yields at the bottom and at each level on the way back.
const climb = `
func main(depth) int
	@r = call new 1 1000; x = call down depth 2 3 4 5 6 7 @r 9; return x
func down(n b c d e f g @h i) int
	@own = call new 1 n; ifzero n bottom; m = add n -1; x = call down m b c d e f g @h i
bottom:
	y = load @own; x = add x y; x = call yield x; y = load @h; x = add x y; x = add x i; return x`

func TestYieldAtAnyDepthSurvivesEveryUpset(t *testing.T) {
	for _, options := range []cont.Options{{}, {FullThaw: true}} {
		eachMix(t, climb, options, func(t *testing.T, w *world) {
			for _, upset := range upsets {
				const depth = 6
				c := w.start(w.outer, "main", depth)
				upset(w, c)
				w.step(c, 0, 0, cont.Yielded)
				for n := int32(1); n <= depth; n++ {
					upset(w, c)
					w.step(c, 100*n, 100*n+1009+n, cont.Yielded)
				}
				upset(w, c)
				w.step(c, 1, 1010, cont.Done)
				toy.Equal(t, "live objects", w.Collect(w.Thread), 0)
			}
		})
	}
}

func TestReferencesPassInAndOut(t *testing.T) {
	eachMix(t, "func main(@a @b) ref; @c = call yieldRef @b; call gc; @c = call yieldRef @c; return @a", cont.Options{}, func(t *testing.T, w *world) {
		for _, upset := range upsets {
			var conts [2]*cont.Continuation
			for i := range conts {
				c, err := cont.New(w.Thread, nil, w.Method("main"), guest.Object(w.New(w.Thread, 1, 1)), guest.Object(w.New(w.Thread, 1, 2)))
				w.Check(err)
				conts[i] = c
			}
			for _, want := range []int32{2, 3, 1} {
				for _, c := range conts {
					upset(w, c)
					v, _, err := c.Resume(w.Thread, guest.Object(w.New(w.Thread, 1, 3)))
					w.Check(err)
					toy.Equal(t, "object", w.Value(v.Ref()), want)
				}
			}
		}
	})
}

const guarded = `
func main(depth) int
	@r = call new 1 1000; x = call down depth catch caught @e; return x
caught:
	x = load @e; x = call yield x; y = load @r; x = add x y; return x
func down(n) int
	ifzero n bottom; n = add n -1; x = call down n; return x
bottom:
	x = call probe; x = call yield x; y = call probe; ifzero x fine; @e = call new 1 x; throw @e
fine:
	return y`

// probe gives the length of the stack trace.
func (w *world) bindProbe() {
	w.Bind("probe", abi.Sig(abi.Int), func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
		w.Collect(t)
		trace, err := t.AppendTrace(nil)
		w.Check(err)
		return nmethod.Return(guest.Int(int32(len(trace))))
	})
}

func TestLazyThawIsInvisible(t *testing.T) {
	const depth = 1500 // more than is ever thawed at once
	eachMix(t, guarded, cont.Options{}, func(t *testing.T, w *world) {
		w.bindProbe()
		for _, name := range []string{"freeze", "invalidate frozen"} {
			park := func() *cont.Continuation {
				c := w.start(nil, "main", depth)
				w.step(c, 0, depth+2, cont.Yielded)
				upsets[name](w, c)
				return c
			}
			w.step(park(), 0, depth+2, cont.Done)

			c := park()
			w.step(c, 7, 7, cont.Yielded) // thrown through the barrier
			w.step(c, 1, 1001, cont.Done)

			c = park()
			v, status, err := c.Throw(w.Thread, w.New(w.Thread, 1, 8))
			if v != guest.Int(8) || status != cont.Yielded || err != nil {
				t.Fatalf("throwing gave %v, %v, %v", v, status, err)
			}
			w.Check(c.Close(w.Thread))
		}
	})
}

func TestAMillionFramesDeep(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		config.StackBytes = 128 << 20
		w := newWorld(t, toy.New(t, config, guarded), cont.Options{})
		w.Define().Compile()
		w.bindProbe()
		depth := int32(toy.Scaled(1_000_000))
		c := w.start(nil, "main", depth)
		w.step(c, 0, depth+2, cont.Yielded)
		upsets["move"](w, c)
		w.step(c, 0, depth+2, cont.Done)
	})
}

func TestRestoredFramesThatDoNotFitChangeNothing(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		big := newWorld(t, toy.New(t, config, guarded).Define(), cont.Options{})
		config.StackBytes = 16 << 10
		small := newWorld(t, toy.New(t, config, guarded).Define(), cont.Options{})
		big.bindProbe()
		c := big.start(nil, "main", 5000)
		big.step(c, 0, 5002, cont.Yielded)
		c = small.restore(big.save(c))[0]
		_, status, err := c.Resume(small.Thread, guest.Int(0))
		toy.ErrorAs[*guest.StackOverflow](t, err)
		toy.Equal(t, "status", status, cont.Yielded)
		big.step(big.restore(small.save(c))[0], 0, 5002, cont.Done)
	})
}

func TestInvalidatedCodeIsNeverResumed(t *testing.T) {
	eachTarget(t, climb, cont.Options{}, func(t *testing.T, w *world) {
		const depth = 300
		c := w.start(nil, "main", depth)
		w.step(c, 0, 0, cont.Yielded)
		code := w.Method("down").Code()
		w.Check(w.Thread.Invalidate(code))
		for n := int32(1); n <= depth; n++ { // frame by frame, with a freeze after each deoptimization
			upsets["freeze"](w, c)
			w.Check(w.Thread.Sweep())
			toy.Equal(t, "state", code.State(), nmethod.Invalid)
			toy.Equal(t, "frames deoptimized", w.Runtime.Stats().Deoptimizations[guest.Invalidated], uint64(2*n-2)-uint64(max(n-2, 0)))
			w.step(c, 0, 1009+n, cont.Yielded)
		}
		w.step(c, 0, 1009, cont.Done)
		w.Check(w.Thread.Sweep())
		toy.Equal(t, "state", code.State(), nmethod.Freed)
	})
}

func TestDroppedContinuationLetsGoOfItsObjectsAndCode(t *testing.T) {
	eachTarget(t, climb, cont.Options{}, func(t *testing.T, w *world) {
		code := w.Method("down").Code()
		for range 100 {
			w.step(w.start(nil, "main", 3), 0, 0, cont.Yielded)
		}
		code.Retire()
		for tries := 0; code.State() != nmethod.Freed; tries++ {
			toy.Equal(t, "too many tries", tries > 10, false)
			w.Check(w.Thread.Sweep())
			runtime.GC()
		}
		toy.Equal(t, "live objects", w.Collect(w.Thread), 0)
	})
}

func TestEveryArgumentArrives(t *testing.T) {
	names, body, args, want := "", "", []int32{}, int32(0)
	for i := range int32(9) { // more than any target has registers for
		names, body = fmt.Sprint(names, " a", i), fmt.Sprint(body, "x = mul x 10; x = add x a", i, "; ")
		args, want = append(args, i+1), 10*want+i+1
		eachTarget(t, "func main("+names+") int; y = call yield 0; "+body+"return x", cont.Options{}, func(t *testing.T, w *world) {
			for range 2 { // the second finds its stack mapped
				c := w.start(nil, "main", args...)
				w.step(c, 0, 0, cont.Yielded)
				w.step(c, 0, want, cont.Done)
			}
		})
	}
}

// No collector or sweep comes by here, and the thread is never idle.
func TestDroppedContinuationIsCollectedBesideABusyThread(t *testing.T) {
	eachTarget(t, climb, cont.Options{}, func(t *testing.T, w *world) {
		c := w.start(nil, "main", 3)
		w.step(c, 0, 0, cont.Yielded)
		dropped := weak.Make(c)
		w.step(w.start(nil, "main", 3), 0, 0, cont.Yielded) // evicts it
		w.Check(w.Thread.Attach())
		for start := time.Now(); dropped.Value() != nil; runtime.GC() {
			toy.Equal(t, "too long a wait", time.Since(start) > 20*time.Second, false)
			time.Sleep(50 * time.Millisecond)
		}
	})
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestParkedContinuationsHoldLittleElse(t *testing.T) {
	const source = "func down(n) int; ifzero n bottom; n = add n -1; n = call down n; return n; bottom:; n = call yield 0; return n"
	eachTarget(t, source, cont.Options{}, func(t *testing.T, w *world) {
		frozenAt := func(depth int32) *cont.Continuation {
			c := w.start(nil, "down", depth)
			w.step(c, 0, 0, cont.Yielded)
			w.Check(c.Freeze(w.Thread))
			return c
		}
		const deep = 200 // 6 KiB or more
		frozenAt(0)      // maps a stack, which on wasm is in the heap
		before, shallow := liveHeap(), make([]*cont.Continuation, 1000)
		for i := range shallow {
			w.Check(frozenAt(deep).Close(w.Thread))
			shallow[i] = frozenAt(0)
		}
		toy.Equal(t, "that shallow ones keep the buffers of deep ones", liveHeap()-before > 1<<20, false)
		runtime.KeepAlive(shallow)

		for range 4000 {
			frozenAt(deep)
		}
		toy.Equal(t, "that dropped ones pile up", liveHeap()-before > 12<<20, false)
	})
}

// There are more than a thread keeps track of by itself, and some finish early.
func TestManyNewContinuationsAreAllRoots(t *testing.T) {
	eachTarget(t, "func main() int; @o = call new 1 7; x = call yield 1; x = load @o; return x", cont.Options{}, func(t *testing.T, w *world) {
		var kept []*cont.Continuation
		for i := range 40_000 {
			c := w.start(nil, "main")
			w.step(c, 0, 1, cont.Yielded)
			if w.Check(c.Freeze(w.Thread)); i%4 == 0 {
				w.Check(c.Close(w.Thread))
			} else {
				kept = append(kept, c)
			}
		}
		toy.Equal(t, "live objects", w.Collect(w.Thread), len(kept))
		runtime.KeepAlive(kept)
	})
}

func TestInstallsSweepLessOftenBesideManyFrames(t *testing.T) {
	eachTarget(t, climb+"\nfunc other() int; return 1", cont.Options{}, func(t *testing.T, w *world) {
		installsUntilSwept := func() (n int) {
			w.Check(w.Thread.Sweep())
			for first := w.Method("other").Code(); first.State() != nmethod.Freed; n++ {
				w.Compile("other")
			}
			return n
		}
		alone, parked := installsUntilSwept(), make([]*cont.Continuation, 60)
		for i := range parked {
			parked[i] = w.start(nil, "main", 1000)
			w.step(parked[i], 0, 0, cont.Yielded)
		}
		if beside := installsUntilSwept(); beside < alone*3/2 {
			t.Errorf("a sweep came after %d installs, and with no frames after %d", beside, alone)
		}
		runtime.KeepAlive(parked)
	})
}

func TestOwnedContinuationIsNoGlobalRoot(t *testing.T) {
	eachTarget(t, climb, cont.Options{Owned: true}, func(t *testing.T, w *world) {
		kept, lost := w.start(w.outer, "main", 1), w.start(w.outer, "main", 1)
		w.step(lost, 0, 0, cont.Yielded)
		w.step(kept, 0, 0, cont.Yielded)
		toy.Equal(t, "live objects", w.Collect(w.Thread, kept), 3)
		w.step(kept, 0, 1010, cont.Yielded)
	})
}

func TestEndingEarlyAndMisuse(t *testing.T) {
	eachMix(t, "func main() int; x = call yield 1; call host; x = call yield 2; return x", cont.Options{}, func(t *testing.T, w *world) {
		var host func(*nmethod.Thread) error
		w.Bind("host", abi.Signature{}, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
			if err := host(t); err != nil {
				return t.Fail(err)
			}
			return nmethod.Outcome{}
		})
		parked := func() *cont.Continuation {
			c := w.start(nil, "main")
			w.step(c, 0, 1, cont.Yielded)
			w.Check(c.Freeze(w.Thread))
			return c
		}

		c := parked()
		_, status, err := c.Resume(w.Thread, guest.Long(1))
		toy.WantError(t, err, guest.ErrSignature)
		toy.Equal(t, "status", status, cont.Yielded)
		host = func(inside *nmethod.Thread) error {
			toy.Equal(t, "current", cont.Current(inside), c)
			_, _, err := c.Resume(w.NewThread(), guest.Value{})
			toy.WantError(t, err, guest.ErrRunning)
			toy.WantError(t, c.Close(inside), guest.ErrRunning)
			_, err = c.Inspect(inside)
			toy.WantError(t, err, guest.ErrRunning)
			return nil
		}
		w.step(c, 0, 2, cont.Yielded)
		w.Check(c.Close(w.Thread))
		_, _, err = c.Resume(w.Thread, guest.Value{})
		toy.WantError(t, err, guest.ErrFinished)

		for _, fail := range toy.Failures {
			c, host = parked(), func(*nmethod.Thread) error { return fail() }
			toy.Survive(t, func() error { _, _, err := c.Resume(w.Thread, guest.Value{}); return err })
			toy.WantError(t, c.Close(w.Thread), guest.ErrFinished)
			toy.WantError(t, c.Close(w.Thread), guest.ErrFinished)
		}

		_, status, err = w.start(nil, "main").Throw(w.Thread, w.New(w.Thread, 1, 4))
		toy.Equal(t, "thrown back", w.Value(toy.ErrorAs[*guest.Exception](t, err).Ref), 4)
		toy.Equal(t, "status", status, cont.Done)
		_, err = w.Call("main")
		toy.WantError(t, err, guest.ErrNoScope)
		_, _, err = new(cont.Continuation).Resume(w.Thread, guest.Value{})
		toy.WantError(t, err, guest.ErrNoCode)

		ctx, cancel := context.WithCancel(t.Context())
		c, host = parked(), func(t *nmethod.Thread) error {
			for cancel(); !t.Pending(); {
				runtime.Gosched()
			}
			return nil
		}
		w.Check(w.Thread.SetContext(ctx))
		_, status, err = c.Resume(w.Thread, guest.Value{})
		toy.WantError(t, err, context.Canceled)
		toy.Equal(t, "status", status, cont.Done)
	})
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	eachTarget(t, "func main(n) int; ifzero n loop; n = add n -1; n = call main n; loop:; n = call yield n; jump loop", cont.Options{}, func(t *testing.T, w *world) {
		a, b := w.start(nil, "main", 10), w.start(nil, "main", 100)
		allocations := testing.AllocsPerRun(100, func() {
			for _, c := range []*cont.Continuation{a, a, b} {
				_, _, err := c.Resume(w.Thread, guest.Int(1))
				w.Check(err)
			}
		})
		toy.Equal(t, "allocations a round", allocations, 0)
	})
}

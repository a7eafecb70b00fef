package cont_test

import (
	"bytes"
	"flag"
	"io"
	"maps"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

var soakTime = flag.Duration("soak", 0, "run TestSoak for this long on each target, and watch for growth")

// worker yields a running sum for ever, from varying depths. What it adds comes
// from objects, so a stale reference or a lost frame shows in the result.
const worker = `
func main(n) int
	@one = call new 1 1
again:
	n = call descend 3 n @one; n = call descend 40 n @one; jump again
func descend(depth n @one) int
	@own = call new 1 depth; ifzero depth bottom
	d = add depth -1; n = call descend d n @one catch caught @e; x = load @own; x = mul x -1; x = add x depth; n = add n x; return n
caught:
	n = load @e; return n
bottom:
	x = vcall value @one; n = add n x; n = call yield n; @e = call new 1 n; throw @e
func value.1(@r) int
	x = load @r; return x`

// Goroutines share continuations, and so evict and take them from each other's
// stacks, while others install, invalidate, sweep, collect and take snapshots.
func TestSoak(t *testing.T) {
	eachTarget(t, worker+toy.Fib, cont.Options{}, func(t *testing.T, w *world) {
		if *soakTime > 0 {
			w.Check(pprof.StartCPUProfile(io.Discard))
			defer pprof.StopCPUProfile()
			w.Check(trace.Start(io.Discard))
			defer trace.Stop()
		}
		type task struct {
			c     *cont.Continuation
			count int32
		}
		tasks := make(chan task, 16)
		for range cap(tasks) {
			tasks <- task{c: w.start(nil, "main", 0)}
		}
		resume := func(thread *nmethod.Thread) {
			task := <-tasks
			defer func() { tasks <- task }()
			for range 1 + rand.N(3) {
				v, _, err := task.c.Resume(thread, guest.Int(task.count))
				if task.count++; err != nil || v.Int() != task.count {
					t.Fatalf("got %v, %v; want %d", v, err, task.count)
				}
			}
			switch rand.N(200) {
			case 0: // dropped
				c, err := cont.New(thread, nil, w.Method("main"), guest.Int(task.count))
				w.Check(err)
				task.c = c
			case 1:
				var b bytes.Buffer
				w.Check(cont.Save(&b, thread, w.Codec(thread), task.c))
				w.Check(task.c.Close(thread))
				conts, err := cont.Restore(&b, thread, w.Codec(thread))
				w.Check(err)
				task.c = conts[0]
			}
		}
		names := slices.Collect(maps.Keys(w.Funcs))
		jobs := []func(*nmethod.Thread){
			resume, resume, resume, resume,
			func(*nmethod.Thread) {
				if v, err := w.Runtime.Call(t.Context(), w.Method("fib"), guest.Int(15)); err != nil || v.Int() != 610 {
					t.Fatalf("fib(15) = %v, %v", v, err)
				}
			},
			func(thread *nmethod.Thread) {
				code := w.Install(thread, names[rand.N(len(names))])
				if time.Sleep(rand.N(time.Millisecond)); rand.N(3) == 0 {
					w.Check(thread.Invalidate(code))
				}
			},
			func(thread *nmethod.Thread) {
				time.Sleep(rand.N(5 * time.Millisecond))
				w.Collect(thread)
				if rand.N(10) == 0 {
					runtime.GC()
					w.Check(thread.Sweep())
				}
			},
		}
		var rounds atomic.Int64
		period := func() {
			end := time.Now().Add(max(*soakTime, time.Second) / 4)
			var group sync.WaitGroup
			for _, job := range jobs {
				group.Go(func() {
					thread := w.NewThread()
					defer thread.Close()
					for ; time.Now().Before(end) && !t.Failed(); runtime.Gosched() {
						job(thread)
						rounds.Add(1)
					}
				})
			}
			group.Wait()
		}
		period()
		if *soakTime == 0 {
			return
		}
		debug.FreeOSMemory()
		before := toy.ProcessUsage(t)
		for range 3 {
			period()
		}
		debug.FreeOSMemory()
		after := toy.ProcessUsage(t)
		t.Logf("%d rounds; from %+v to %+v; %+v", rounds.Load(), before, after, w.Runtime.Stats())
		// Go's heap and its threads vary a little.
		if after.Descriptors > before.Descriptors || after.Mappings > before.Mappings+40 || after.ResidentBytes > before.ResidentBytes*5/4+16<<20 {
			t.Error("the process has grown")
		}
	})
}

// Scheduler runs a million green threads, each a continuation of compiled code,
// on a few goroutines.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
)

const turns = 10

func main() {
	count := flag.Int("n", 1_000_000, "the number of green threads")
	flag.Parse()
	start := time.Now()
	sum, err := run(*count, runtime.GOMAXPROCS(0))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d green threads yielded %d times each in %v; their ids add up to %d\n", *count, turns, time.Since(start).Round(time.Millisecond), sum)
}

// compile installs func(id long) long { yield(); ...; yield(); return id }.
func compile(t *nmethod.Thread) (*nmethod.Code, error) {
	if _, err := cont.BindYield(t.Runtime(), "yield", abi.Sig(abi.Void), nil); err != nil {
		return nil, err
	}
	var text []byte
	target := t.Runtime().Target()
	c := target.Convention()
	b := backend.New(&text, backend.Function{Target: target, Name: "green", Signature: abi.Sig(abi.Long, abi.Long), Slots: 1})
	b.Prologue()
	b.Store(c.IntArgs[0], c.SP, b.Slot(0))
	for range turns {
		b.Call("yield", abi.Sig(abi.Void), nil)
	}
	b.Load(c.IntResult, c.SP, b.Slot(0))
	b.Return()
	unit, err := b.Unit()
	if err != nil {
		return nil, err
	}
	return installer.Install(t, unit, nil)
}

// run returns the sum of the green threads' results.
func run(count, workers int) (int64, error) {
	var config nmethod.Config
	if nmethod.Supported(abi.Host()) != nil {
		config.Target = abi.Portable
	}
	rt, err := nmethod.NewRuntime(config)
	if err != nil {
		return 0, err
	}
	defer rt.Close()
	t, err := rt.NewThread()
	if err != nil {
		return 0, err
	}
	green, err := compile(t)
	if err != nil {
		return 0, err
	}
	all := make([]*cont.Continuation, max(count, 0))
	for id := range all {
		if all[id], err = cont.New(t, nil, green.Method(), guest.Long(int64(id))); err != nil {
			return 0, err
		}
	}

	s := newScheduler(all)
	errs := make([]error, workers)
	var group sync.WaitGroup
	for i := range workers {
		group.Go(func() { errs[i] = s.work(rt) })
	}
	group.Wait()
	return s.sum.Load(), errors.Join(errs...)
}

// scheduler has one run queue. It holds batches, since a channel costs more than a switch.
type scheduler struct {
	queue   chan []*cont.Continuation
	batches atomic.Int64 // those that have not ended
	sum     atomic.Int64
}

func newScheduler(all []*cont.Continuation) *scheduler {
	batches := append(slices.Collect(slices.Chunk(all, 256)), nil) // at least one, to close the queue
	s := &scheduler{queue: make(chan []*cont.Continuation, len(batches))}
	s.batches.Store(int64(len(batches)))
	for _, batch := range batches {
		s.queue <- batch
	}
	return s
}

// work gives turns to whatever is next, so green threads move between goroutines.
func (s *scheduler) work(rt *nmethod.Runtime) (failed error) {
	t, err := rt.NewThread()
	if err != nil {
		return err
	}
	for batch := range s.queue {
		batch = slices.DeleteFunc(batch, func(c *cont.Continuation) bool {
			v, status, err := c.Resume(t, guest.Value{})
			if err != nil {
				failed = err
			} else if status == cont.Done {
				s.sum.Add(v.Long())
			}
			return err != nil || status == cont.Done
		})
		if len(batch) > 0 {
			s.queue <- batch
		} else if s.batches.Add(-1) == 0 {
			close(s.queue)
		}
	}
	return failed
}

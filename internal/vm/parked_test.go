package vm

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

func TestRestoredContinuationsStayRootsBesideTheJanitor(t *testing.T) {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	rt, err := NewRuntime(Config{})
	check(err)
	defer rt.Close()
	thread, err := rt.NewThread()
	check(err)
	m, err := rt.Declare("f", abi.Sig(abi.Void, abi.Object))
	check(err)

	var stop atomic.Bool
	var janitor sync.WaitGroup
	defer janitor.Wait()
	defer stop.Store(true)
	janitor.Go(func() {
		for i := 0; !stop.Load(); i++ {
			if thread.emptyNursery(); i%1000 == 0 {
				runtime.Gosched() // for hosts with one thread
			}
		}
	})
	conts := make([]*Cont, 20_000)
	for i := range conts {
		conts[i] = thread.NewShell(nil, m)
		check(thread.Restore([]Image{{Cont: conts[i], Status: guest.Unstarted, Method: m, Values: []guest.Value{guest.Object(8)}}}, nil))
	}
	roots := 0
	check(thread.StopTheWorld(func(w *World) {
		w.VisitRoots(func(ref guest.Ref) guest.Ref {
			roots++
			return ref
		})
	}))
	if roots != len(conts) {
		t.Errorf("%d roots were visited, want %d", roots, len(conts))
	}
	runtime.KeepAlive(conts)
}

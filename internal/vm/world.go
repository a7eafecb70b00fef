package vm

import (
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/jitkit/jitkit/internal/sys"
)

// World is a runtime whose threads are all stopped.
type World struct {
	rt       *Runtime
	machines []*machine
}

// StopTheWorld runs f while every other thread is at a safepoint or detached.
func (t *Thread) StopTheWorld(f func(*World)) error {
	if err := t.enter(); err != nil {
		return err
	}
	defer t.exit()
	t.stop(attached, f)
	return nil
}

// changeCode runs f, which moves no object, while no other thread is at work. So
// it waits for no host function, whatever references that holds.
func (t *Thread) changeCode(f func(*World)) error {
	return t.Do(func() error {
		t.stop(working, f)
		return nil
	})
}

// stop runs f while no other machine has the given presence or more.
func (m *machine) stop(least presence, f func(*World)) {
	rt := m.rt
	if !rt.world.TryLock() {
		m.stepBack(detached) // whoever has the lock may be waiting for this thread
		rt.world.Lock()
		sys.Announce(&m.presence, working)
	}
	defer rt.world.Unlock()
	if least == working {
		rt.codeChange.Lock()
		defer rt.codeChange.Unlock()
	}
	w := &World{rt: rt, machines: rt.holdThreads(m)}
	defer func() {
		w.rt = nil
		rt.releaseThreads()
	}()
	for _, other := range w.machines {
		if other != m && other.is(least) {
			other.arm()
		}
	}
	for _, other := range w.machines {
		for tries := 0; other != m && other.is(least); tries++ {
			backOff(tries)
		}
	}
	f(w)
}

// holdThreads keeps every thread but self from attaching, and returns them all.
func (rt *Runtime) holdThreads(self *machine) []*machine {
	rt.mu.Lock()
	rt.stopping = true
	machines := rt.machines.all()
	rt.mu.Unlock()
	for _, m := range machines {
		if m != self {
			m.requests.Or(requestStop)
		}
	}
	if len(machines) > 1 {
		sys.Fence()
	}
	return machines
}

func (rt *Runtime) releaseThreads() {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.stopping = false
	for _, m := range rt.machines.all() {
		m.requests.And(^requestStop)
	}
}

// backOff waits a little, and longer as the tries mount.
func backOff(tries int) {
	if tries < 1000 {
		runtime.Gosched()
	} else {
		time.Sleep(min(time.Duration(tries-999)*10*time.Microsecond, time.Millisecond))
	}
}

// check stops a World from being used after its function has returned.
func (w *World) check() *Runtime {
	if w.rt == nil {
		panic("jitkit: World used after StopTheWorld returned")
	}
	return w.rt
}

// Invalidate ends the given code: its frames deoptimize before they go on.
func (t *Thread) Invalidate(codes []*Code) error {
	if slices.ContainsFunc(codes, func(c *Code) bool { return c == nil || c.method.rt != t.rt }) {
		return errors.New("cannot invalidate code that is nil or belongs to another runtime")
	}
	return t.changeCode(func(w *World) { w.invalidate(codes) })
}

func (w *World) invalidate(codes []*Code) {
	w.rt.mu.Lock()
	defer w.rt.mu.Unlock()
	for _, c := range codes {
		w.rt.invalidate(c)
	}
	w.rt.cache.memory.SyncCores()
}

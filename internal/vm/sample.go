package vm

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// Sampler is told of ticks that found a thread in guest code, by that thread.
type Sampler func(trace guest.Trace, ticks uint64)

// StartSampling has s called for every sys.TickPeriod of guest time, until stop.
func (rt *Runtime) StartSampling(s Sampler) (stop func(), err error) {
	if !rt.sampler.CompareAndSwap(nil, &s) {
		return nil, errors.New("the runtime is already being profiled")
	}
	done := make(chan struct{})
	if !rt.native {
		go rt.tickPortable(done)
	}
	return func() {
		close(done)
		rt.sampler.Store(nil)
	}, nil
}

// tickPortable does for the portable target what the signal handler does for native ones.
func (rt *Runtime) tickPortable(done <-chan struct{}) {
	ticker := time.NewTicker(sys.TickPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		rt.mu.Lock()
		for _, m := range rt.machines.all() {
			if m.is(working) {
				atomic.AddUint64(&m.state.Ticks, 1)
				m.arm()
			}
		}
		rt.mu.Unlock()
	}
}

// sample reports the ticks since the last poll. A stack can be walked only at a
// site, but the innermost position is taken from the pc that the tick found.
func (t *Thread) sample() {
	ticks := atomic.LoadUint64(&t.state.Ticks) - t.ticksSeen
	t.ticksSeen += ticks
	sampler := t.rt.sampler.Load()
	if ticks == 0 || sampler == nil {
		return
	}
	code := t.rt.codeAt(t.state.TickPC)
	trace, c := code.near(t.state.TickPC), new(cursor)
	t.eachActivation(c, func(a *Thread) {
		if a == t && c.kind == compiledFrame && c.code == code && t.state.Event != eventReturnPoll {
			c.next()
		}
		trace = appendFrames(trace, c, guest.MaxErrorTrace)
	})
	(*sampler)(trace, ticks)
}

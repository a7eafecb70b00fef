package vm

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// threadPool keeps threads for callers that have none of their own. A goroutine
// starts looking at a slot of its own, so that it gets the same thread each time
// and shares no cache line with others.
type threadPool []struct {
	thread atomic.Pointer[Thread]
	_      [120]byte
}

func newThreadPool() threadPool { return make(threadPool, 4*runtime.NumCPU()) }

// Call calls m on a thread from the pool.
func (rt *Runtime) Call(ctx context.Context, m *Method, args []guest.Value) (guest.Value, error) {
	pool := rt.idle
	home := int(uint64(uint32(sys.Token())*0x9E3779B1) * uint64(len(pool)) >> 32)
	var t *Thread
	for i := 0; t == nil && i < len(pool); i++ {
		if slot := &pool[(home+i)%len(pool)].thread; slot.Load() != nil {
			t = slot.Swap(nil)
		}
	}
	if t == nil {
		var err error
		if t, err = rt.NewThread(); err != nil {
			return guest.Value{}, err
		}
	}
	defer pool.put(t, home)
	if ctx.Done() == nil {
		t.ctx = ctx
	} else if err := t.SetContext(ctx); err != nil {
		return guest.Value{}, err
	}
	return t.Call(m, args)
}

// put keeps t, or closes it if the pool is full. Either fails only if the runtime has closed it.
func (pool threadPool) put(t *Thread, home int) {
	if t.ctx.Done() != nil {
		_ = t.SetContext(context.Background())
	}
	t.ctx = context.Background()
	for i := range pool {
		if pool[(home+i)%len(pool)].thread.CompareAndSwap(nil, t) {
			return
		}
	}
	_ = t.Close()
}

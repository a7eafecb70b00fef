package vm

import (
	"context"
	"runtime"
	"sync"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// threadPool keeps threads for callers that have none of their own. Each
// goroutine has a home, whose lease becomes biased to it and so costs next to
// nothing. If another has that, it takes one of the spares.
type threadPool struct {
	homes []home

	sync.Mutex
	spares []*Thread
}

type home struct {
	lease    sys.Owner
	thread   *Thread
	lastDone <-chan struct{} // of the last context that could end
	_        [72]byte        // so that no two share a cache line
}

// poolSize is the number of homes, and the most spares that are kept.
func poolSize() int { return max(32, 4*runtime.NumCPU()) }

// Call calls m on a thread from the pool.
func (rt *Runtime) Call(ctx context.Context, m *Method, args []guest.Value) (v guest.Value, err error) {
	pool, token := &rt.pool, sys.Token()
	home := &pool.homes[uint64(uint32(token)*0x9E3779B1)*uint64(len(pool.homes))>>32]
	var t *Thread
	if home.lease.Claim(token) {
		t = home.thread
	} else {
		home, t = nil, pool.takeSpare()
	}
	unwatch := false
	defer func() {
		if unwatch {
			_ = t.SetContext(context.Background()) // fails only if the runtime is closed
		} else if t != nil {
			t.ctx = context.Background()
		}
		if home != nil {
			home.thread = t
			home.lease.Release()
		} else if t != nil {
			pool.putSpare(t)
		}
	}()
	if t == nil {
		if t, err = rt.NewThread(); err != nil {
			return v, err
		}
	}
	if ctx == nil {
		ctx = context.Background()
	}
	if done := ctx.Done(); done == nil || t.watches(ctx, done) {
		t.ctx = ctx
	} else {
		// A context that comes twice in a row keeps its watcher.
		if unwatch = home == nil || home.lastDone != done; home != nil {
			home.lastDone = done
		}
		if err = t.SetContext(ctx); err != nil {
			return v, err
		}
	}
	return t.Call(m, args)
}

func (pool *threadPool) takeSpare() (t *Thread) {
	pool.Lock()
	defer pool.Unlock()
	if last := len(pool.spares) - 1; last >= 0 {
		t, pool.spares = pool.spares[last], pool.spares[:last]
	}
	return t
}

// putSpare keeps t, or closes it if there are enough.
func (pool *threadPool) putSpare(t *Thread) {
	pool.Lock()
	enough := len(pool.spares) == len(pool.homes)
	if !enough {
		pool.spares = append(pool.spares, t)
	}
	if pool.Unlock(); enough {
		_ = t.Close() // fails only if the runtime has closed it
	}
}

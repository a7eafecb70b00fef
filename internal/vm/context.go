package vm

import "context"

// A watcher makes a thread poll when some context ends. A request from one whose
// context is no longer the thread's does no harm.
type watcher struct {
	done <-chan struct{}
	stop func() bool
}

// watches reports whether ctx needs no new watcher, which costs as much as thirty calls.
func (m *machine) watches(ctx context.Context, done <-chan struct{}) bool {
	w := m.watcher.Load()
	return w != nil && w.done == done && ctx.Err() == nil
}

func (m *machine) stopWatching() {
	if w := m.watcher.Swap(nil); w != nil {
		w.stop()
	}
}

// SetContext makes ctx cancel the thread's calls, now and later.
func (t *Thread) SetContext(ctx context.Context) error {
	if ctx == nil {
		ctx = context.Background()
	}
	return t.Do(func() error {
		m, done := t.machine, ctx.Done()
		if m.ctx = ctx; m.watches(ctx, done) {
			return nil
		}
		if m.stopWatching(); ctx.Err() != nil {
			m.request(requestCancel)
		} else if done != nil {
			w := &watcher{done: done}
			w.stop = context.AfterFunc(ctx, func() {
				m.watcher.CompareAndSwap(w, nil) // a pooled thread must not keep ctx's values
				m.request(requestCancel)
			})
			m.watcher.Store(w)
		}
		return nil
	})
}

// cancelled returns the context's error, if it has one.
func (m *machine) cancelled() error {
	if m.requests.Load()&requestCancel == 0 {
		return nil
	}
	if m.ctx.Err() == nil { // the request came from an earlier context
		if m.requests.And(^requestCancel); m.ctx.Err() == nil {
			return nil
		}
		m.requests.Or(requestCancel)
	}
	return m.ctx.Err()
}

// Context returns what SetContext set.
func (t *Thread) Context() context.Context { return t.ctx }

package vm

import (
	"fmt"
	"sync/atomic"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/inline"
	"github.com/jitkit/jitkit/internal/sys"
)

// presence says who must wait for a machine before they stop the world.
type presence = uint32

const (
	trimmed  presence = iota // idle, and the janitor has given its pages back
	idle                     // detached when the janitor last looked
	detached                 // nobody
	attached                 // those who may move objects: its Go code holds references
	working                  // everybody: it uses its stacks and the code
)

func (m *machine) is(least presence) bool { return atomic.LoadUint32(&m.presence) >= least }

// stepBack lowers the machine's presence.
func (m *machine) stepBack(p presence) { sys.Release(&m.presence, p) }

// callOut returns the Thread for a callback that is about to run. That may block,
// so only those who move objects are to wait for it.
func (t *Thread) callOut() *Thread {
	t.stepBack(attached)
	return t.inner
}

// work must follow every callback, and come before the machine touches a stack.
// It is a safepoint only for a machine that was detached.
func (m *machine) work() { m.heedStop(m.announceWork()) }

// announceWork returns the presence that it replaces, for heedStop.
func (m *machine) announceWork() presence {
	was := atomic.LoadUint32(&m.presence)
	sys.Announce(&m.presence, working)
	return was
}

func (m *machine) heedStop(was presence) {
	if m.requests.Load()&requestStop != 0 && was != working {
		m.giveWay(was)
	}
}

// giveWay goes back to an earlier presence for as long as the world is stopped without it.
func (m *machine) giveWay(p presence) {
	lock := &m.rt.world
	if p == attached {
		lock = &m.rt.codeChange
	}
	m.stepBack(p)
	// It starts work under the lock, and so gets to run before the next stop.
	lock.RLock()
	atomic.StoreUint32(&m.presence, working)
	lock.RUnlock()
}

var (
	errThreadBusy   = fmt.Errorf("%w: by another goroutine, or by the call that this callback serves (use the Thread that it was given)", guest.ErrBusy)
	errThreadClosed = fmt.Errorf("thread is %w, or the callback that it was given to has ended", guest.ErrClosed)
)

// enter claims t and sets it to work, until exit. For a thread that was attached
// it is no safepoint, so the references among its caller's arguments stay good.
func (t *Thread) enter() error {
	if token := sys.Token(); !t.enterBiased(token) {
		return t.enterAs(token)
	}
	return nil
}

// enterBiased is enter where that is quick: t is the embedder's own, is biased to
// the goroutine with this token, and has no request waiting. Otherwise it does nothing.
func (t *Thread) enterBiased(token uintptr) bool {
	return inline.Call(func() bool {
		if bias := t.owner.Bias(); bias.FreeFor(token) && t.ready {
			if bias.Hold(); t.owner.Bias() == bias {
				m := t.machine
				if m.presence = working; m.requests.Load() == 0 {
					return true
				}
				m.presence = t.afterwards
			}
			bias.Release()
		}
		return false
	})
}

// enterAs takes its token from a caller that has tried enterBiased, so that both use the same one.
func (t *Thread) enterAs(token uintptr) error {
	if !t.owner.Claim(token) {
		return errThreadBusy
	}
	if !t.open {
		t.owner.Release()
		return errThreadClosed
	}
	was := t.announceWork()
	t.heedStop(was)
	t.afterwards = max(was, detached)
	return nil
}

func (t *Thread) exit() {
	t.stepBack(t.afterwards)
	t.owner.Release()
}

// Do runs f with the thread claimed and at work.
func (t *Thread) Do(f func() error) error {
	if err := t.enter(); err != nil {
		return err
	}
	defer t.exit()
	return f()
}

// SetAttached says whether those who may move objects must wait for this thread.
func (t *Thread) SetAttached(attach bool) error {
	return t.Do(func() error {
		if t.afterwards = detached; attach {
			t.afterwards = attached
		}
		return nil
	})
}

// Attached runs f with the thread attached but not claimed, so that f can use it.
func (t *Thread) Attached(f func() error) error {
	if t.is(attached) {
		return f()
	}
	if err := t.SetAttached(true); err != nil {
		return err
	}
	defer func() { _ = t.SetAttached(false) }() // fails only if f closed the thread
	return f()
}

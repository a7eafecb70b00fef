package vm

import (
	"fmt"
	"sync/atomic"

	"github.com/jitkit/jitkit/guest"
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

// work must follow every callback, and come before the machine touches a stack.
// It is a safepoint only for a machine that was detached.
func (m *machine) work() {
	if was := atomic.LoadUint32(&m.presence); was != working {
		if sys.Announce(&m.presence, working); m.requests.Load()&requestStop != 0 {
			m.giveWay(was)
		}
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
	token := sys.Token()
	claim := t.owner.ClaimBiased(token)
	if !claim.Held() {
		if claim = t.owner.Claim(token); !claim.Held() {
			return errThreadBusy
		}
	}
	if !t.open {
		claim.Release()
		return errThreadClosed
	}
	t.claim, t.afterwards = claim, max(atomic.LoadUint32(&t.presence), detached)
	t.work()
	return nil
}

func (t *Thread) exit() {
	t.stepBack(t.afterwards)
	t.claim.Release()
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

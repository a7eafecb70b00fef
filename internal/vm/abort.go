package vm

import (
	"slices"

	"github.com/jitkit/jitkit/guest"
)

// abort ends the activation with err. No handler runs.
func (t *Thread) abort(err error) Outcome {
	t.unlock(t.dropFrames())
	return t.leave(guest.Value{}, err)
}

// dropFrames removes the activation's frames, and returns the owners of their locks.
func (t *Thread) dropFrames() (owners []guest.Value) {
	if c := &t.deopt.cursor; t.rt.config.Monitors != nil {
		for c.start(t); !c.done(); c.next() {
			owners = t.appendHeld(owners, c)
		}
	}
	for t.stack != t.base {
		t.finishContinuation()
	}
	t.setSP(t.baseSP)
	t.running, t.saved = nil, false
	return owners
}

// abandon ends the activation when a callback panics or ends its goroutine.
func (t *Thread) abandon() {
	t.work()
	var owners []guest.Value
	for _, r := range slices.Backward(t.protected) {
		owners = append(owners, r.heldOwners()...)
	}
	t.protected = nil
	defer t.close()
	t.unlock(append(owners, t.dropFrames()...))
}

// close ends an activation that has no frames, however its callbacks ended.
func (t *Thread) close() {
	t.work()
	t.protected = nil
	t.endCallbacks()
	_, _ = t.end(guest.Value{}, nil)
}

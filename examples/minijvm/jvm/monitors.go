package jvm

import (
	"errors"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// monitors implements nmethod.Monitors. With one call at a time no lock is ever
// contended, so it only counts, in the upper half of an object's mark word.
type monitors struct {
	heap *heap
	held int
	// misused is set by an unlock that no lock came before.
	misused bool
}

const oneLock = 1 << 32

func (m *monitors) Lock(_ *nmethod.Thread, owner guest.Ref) {
	mark := m.heap.at(uint64(owner))
	order.PutUint64(mark, order.Uint64(mark)+oneLock)
	m.held++
}

func (m *monitors) Unlock(_ *nmethod.Thread, owner guest.Ref) {
	mark := m.heap.at(uint64(owner))
	if order.Uint64(mark) < oneLock {
		m.misused = true
		return
	}
	order.PutUint64(mark, order.Uint64(mark)-oneLock)
	m.held--
}

func (m *monitors) checkAllReleased() error {
	if m.held != 0 || m.misused {
		return errors.New("the call did not release exactly the monitors that it took")
	}
	return nil
}

// unlockAll releases the locks of an interpreted frame that ends.
func (m *monitors) unlockAll(t *nmethod.Thread, f *guest.Frame) {
	for _, l := range f.Locks {
		m.Unlock(t, l.Owner.Ref())
	}
	f.Locks = f.Locks[:0]
}

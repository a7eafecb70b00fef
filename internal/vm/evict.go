package vm

import (
	"sync/atomic"

	"github.com/jitkit/jitkit/guest"
)

// vacate empties s, freezing the continuation that is parked there. Another
// thread may be taking that continuation at the same time.
func (m *machine) vacate(s *stack) {
	for tries := 0; s.cont != nil; tries++ {
		k := s.cont
		if s.vacated.Load() {
			s.vacated.Store(false)
			break
		}
		status := guest.Status(atomic.LoadUint32(&k.status))
		if !parked(status) || !atomic.CompareAndSwapUint32(&k.status, uint32(status), uint32(status|borrowed)) {
			backOff(tries)
			continue
		}
		if k.stack == s {
			if m.freeze(k); !k.registered {
				m.register(k)
			}
			s.cont = nil
		}
		k.release(status)
	}
	s.cont = nil
}

// evictAll freezes every continuation that is parked on the thread's stacks.
func (m *machine) evictAll() {
	for s := m.stack.child; s != nil; s = s.child {
		m.vacate(s)
	}
	m.turns = turns{} // which may keep the frames of finished ones
}

// Freeze moves a parked continuation, and those suspended inside it, to the heap.
func (t *Thread) Freeze(k *Cont) error {
	return t.eachBorrowed(k, func(k *Cont, _ guest.Status) error {
		if s := k.stack; s != nil {
			t.freeze(k)
			t.register(k)
			s.vacated.Store(true)
		}
		return nil
	})
}

// eachBorrowed calls f for k and for each continuation suspended inside it, with all of them borrowed.
func (t *Thread) eachBorrowed(k *Cont, f func(*Cont, guest.Status) error) error {
	if err := t.checkCont(k); err != nil {
		return err
	}
	return t.Do(func() error {
		for ; k != nil; k = k.child() {
			status, err := k.borrow()
			if err != nil {
				return err
			}
			defer k.release(status)
			if err := f(k, status); err != nil {
				return err
			}
		}
		return nil
	})
}

package vm

import (
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/jitkit/jitkit/guest"
)

// parkedSet finds the continuations that are on no stack, without keeping them
// from Go's collector. A weak pointer costs more than a continuation's whole
// short life, so one is added only when it is first evicted.
type parkedSet struct {
	sync.Mutex
	conts   []weak.Pointer[Cont]
	pruneAt int
}

// register adds k, which is claimed.
func (s *parkedSet) register(k *Cont) {
	if k.registered {
		return
	}
	k.registered = true
	p := weak.Make(k)
	s.Lock()
	defer s.Unlock()
	if len(s.conts) >= s.pruneAt {
		s.prune(func(*Cont) {})
	}
	s.conts = append(s.conts, p)
}

// prune drops those that are collected or finished, and calls f for the others.
func (s *parkedSet) prune(f func(*Cont)) {
	s.conts = slices.DeleteFunc(s.conts, func(p weak.Pointer[Cont]) bool {
		k := p.Value()
		if k == nil || k.Status() == guest.Done {
			return true
		}
		f(k)
		return false
	})
	if cap(s.conts) > 8*len(s.conts)+64 {
		s.conts = slices.Clone(s.conts)
	}
	s.pruneAt = 2*len(s.conts) + 64
}

// keepFresh makes k the thread's fresh continuation. The last one is registered if it has yet to start.
func (m *machine) keepFresh(k *Cont) {
	if old := m.fresh; old != nil && atomic.LoadUint32(&old.status) != uint32(guest.Done) {
		m.rt.parked.registerUnstarted(old)
	}
	m.fresh = k
}

func (s *parkedSet) registerUnstarted(k *Cont) {
	if status, err := k.claim(func(s guest.Status) bool { return s == guest.Unstarted }, whileBorrowed); err == nil {
		s.register(k)
		k.release(status)
	}
}

// eachParked calls f once for each continuation that has frames or arguments and is not running.
func (w *World) eachParked(f func(*Cont)) {
	for _, m := range w.machines {
		if k := m.fresh; k != nil && k.Status() == guest.Unstarted && !k.registered {
			f(k)
		}
		for s := m.stack.child; s != nil; s = s.child {
			if k := s.cont; k != nil && !s.vacated.Load() && !k.registered {
				f(k)
			}
		}
	}
	s := &w.rt.parked
	s.Lock()
	defer s.Unlock()
	s.prune(func(k *Cont) {
		if parked(k.Status()) {
			f(k)
		}
	})
}

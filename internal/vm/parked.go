package vm

import (
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/jitkit/jitkit/guest"
)

// Roots and sweeps must find every parked continuation, yet one that the embedder
// drops must be collected. A weak pointer does both, but costs more than most
// continuations' whole lives. So one is found by the cheapest way that it has not outlived:
//
//   - as its thread's fresh one, or as the one that is in place on a stack;
//   - in a thread's nursery, until that is full, or the janitor, a sweep or a walk of the roots comes by;
//   - by a weak pointer, in the parkedSet.

// A nursery is full when its thread has allocated about nurseryBytes for continuations:
// their frames, and contBytes for the rest of each. That bounds what it keeps from Go's collector.
const nurseryBytes, contBytes = 8 << 20, 256

// nursery has the continuations that a thread has registered lately.
type nursery struct {
	allocated int // only the thread uses it

	sync.Mutex
	conts []*Cont
}

// parkedSet has the others that are registered.
type parkedSet struct {
	sync.Mutex
	conts   []weak.Pointer[Cont]
	pruneAt int
}

// register makes sure that k, which is claimed and so not finished, will be found off any stack.
func (m *machine) register(k *Cont) {
	if !k.registered {
		k.registered = true
		m.nursery.Lock()
		m.nursery.conts = append(m.nursery.conts, k)
		m.nursery.Unlock()
		m.noteAllocated(contBytes)
	}
}

func (m *machine) noteAllocated(bytes int) {
	if m.nursery.allocated += bytes; m.nursery.allocated > nurseryBytes {
		m.nursery.allocated = 0
		m.emptyNursery()
	}
}

func (k *Cont) done() bool { return k.Status() == guest.Done }

// emptyNursery may be called by any goroutine.
func (m *machine) emptyNursery() {
	n := &m.nursery
	n.Lock()
	defer n.Unlock()
	if len(n.conts) > 0 {
		m.rt.parked.add(slices.DeleteFunc(n.conts, (*Cont).done))
		n.conts = nil
	}
}

func (s *parkedSet) add(conts []*Cont) {
	s.Lock()
	defer s.Unlock()
	if len(s.conts) >= s.pruneAt {
		s.prune(func(*Cont) {})
	}
	for _, k := range conts {
		s.conts = append(s.conts, weak.Make(k))
	}
}

// prune drops those that are collected or finished, and calls f for the others.
func (s *parkedSet) prune(f func(*Cont)) {
	s.conts = slices.DeleteFunc(s.conts, func(p weak.Pointer[Cont]) bool {
		k := p.Value()
		if k.done() { // as nil is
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
	if old := m.fresh; old != nil && atomic.LoadUint32(&old.status)&^uint32(borrowed) == uint32(guest.Unstarted) {
		m.registerUnstarted(old)
	}
	m.fresh = k
}

func (m *machine) registerUnstarted(k *Cont) {
	if status, err := k.claim(func(s guest.Status) bool { return s == guest.Unstarted }, whileBorrowed); err == nil {
		m.register(k)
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
		m.emptyNursery()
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

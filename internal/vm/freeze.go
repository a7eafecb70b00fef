package vm

import (
	"slices"
	"sync/atomic"

	"github.com/jitkit/jitkit/guest"
)

// A yield copies nothing. The frames stay in place until their stack is needed,
// and are then frozen: copied to a buffer in which each keeps its place. A thaw
// copies back only the top few, and puts the return barrier in the record of the
// next, which is still frozen. So a freeze need copy only what was thawed.
const (
	// firstThaw is how many bytes a resume thaws at least. It thaws whole frames.
	firstThaw = 32
	// keptThaw is the most that is thawed on a resume merely because it was live before.
	keptThaw = 256
	// barrierThaw is how many bytes the barrier thaws at least.
	barrierThaw = 512
	// A continuation that hits the barrier probably returns a long way each time.
	// If it has at most eagerThaw bytes, the barrier thaws them all, and so do the
	// next eagerResumes resumes.
	eagerThaw, eagerResumes = 16 << 10, 15
)

// view returns the frames of a parked continuation.
func (k *Cont) view() view {
	if k.stack != nil {
		return k.stack.view()
	}
	return view{frozen: k.frozen, split: allFrozen}
}

// freeze moves the frames of k, which is claimed, from its stack to the heap.
func (m *machine) freeze(k *Cont) {
	s, top, split := k.stack, int(k.sp)-recordBytes, int(k.split)
	if need := -top; need > len(k.frozen) || split == 0 && len(k.frozen) > 4*need+eagerThaw {
		// Growing by a quarter keeps a continuation that goes deeper with every resume linear.
		buffer := slices.Grow([]byte(nil), max(need, min(2*need, len(k.frozen)+len(k.frozen)/4)))
		buffer = buffer[:cap(buffer)&^15]
		copy(buffer[len(buffer)+split:], k.frozen[len(k.frozen)+split:])
		k.frozen = buffer
	}
	frozen := view{frozen: k.frozen, split: allFrozen}
	copy(frozen.at(top), s.at(top)[:split-top])
	if k.barrier != 0 {
		*frozen.word(int(k.barrier) + s.pcOffset) = s.barrierPC
	}
	k.stack = nil
	m.freezes.Increment()
}

// thaw copies the top frames of k, which is claimed, to its empty stack s.
func (m *machine) thaw(k *Cont, s *stack) {
	sp := int(k.sp)
	switch {
	case k.eager > 0 && -sp <= eagerThaw:
		k.eager--
		k.split, k.barrier = 0, 0
	case k.scope.get().FullThaw || -sp <= keptThaw/2:
		k.split, k.barrier = 0, 0
	case k.barrier <= k.sp || k.barrier == 0 || int(k.split)-sp > keptThaw:
		k.placeBarrier(sp, firstThaw)
	}
	m.copyIn(k, sp-recordBytes, sp)
}

// thawMore deals with a return or a throw that has come to the barrier.
func (m *machine) thawMore() {
	s := m.stack
	k, sp := s.cont, m.sp()
	from := int(k.split)
	s.setPC(sp, s.barrierPC)
	if -sp <= eagerThaw {
		k.split, k.barrier, k.eager = 0, 0, eagerResumes
	} else {
		frozen := view{frozen: k.frozen, split: allFrozen}
		*frozen.word(sp + s.pcOffset) = s.barrierPC
		k.placeBarrier(sp, barrierThaw)
	}
	m.copyIn(k, from, sp)
}

// placeBarrier finds the first frozen frame, at least size bytes above sp, that
// can do without the frames above it.
func (k *Cont) placeBarrier(sp, size int) {
	var c cursor
	c.reset(k.method.rt, view{frozen: k.frozen, split: allFrozen}, sp)
	for c.load(); !c.done(); {
		// Registers do not survive the barrier, and stack arguments go with the callee.
		keepsRegisters := c.kind == spillKind || c.kind == compiledFrame && c.code.shape.Stub
		arguments := 0
		if c.kind == compiledFrame {
			arguments = c.code.argumentBytes()
		}
		if c.leave(); c.sp-sp >= size && !keepsRegisters && c.sp < origin {
			k.barrier, k.split = int32(c.sp), int32(c.sp+c.rt.payloadOffset()+arguments)
			return
		}
		c.load()
	}
	k.split, k.barrier = 0, 0
}

// copyIn copies k's frames from the place from up to its split, and sets the barrier.
func (m *machine) copyIn(k *Cont, from, sp int) {
	s := k.stack
	copy(s.at(from), k.frozen[len(k.frozen)+from:len(k.frozen)+int(k.split)])
	if barrier := int(k.barrier); barrier != 0 {
		s.barrierPC = s.pc(barrier)
		s.setPC(barrier, m.rt.stubs.barrier)
	}
	if m.rt.port.BackChain {
		m.rechain(k, sp)
	}
}

// rechain points the back chain of each thawed frame into its new stack.
func (m *machine) rechain(k *Cont, sp int) {
	var c cursor
	c.reset(m.rt, k.view(), sp)
	for c.load(); !c.done() && c.sp < int(k.split); c.next() {
		*c.word(c.sp) = k.stack.base + uint64(c.sp+c.size)
	}
}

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
			m.freeze(k)
			m.rt.parked.register(k)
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
}

// Freeze moves a parked continuation, and those suspended inside it, to the heap.
func (t *Thread) Freeze(k *Cont) error {
	return t.eachBorrowed(k, func(k *Cont, _ guest.Status) error {
		if s := k.stack; s != nil {
			t.freeze(k)
			t.rt.parked.register(k)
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

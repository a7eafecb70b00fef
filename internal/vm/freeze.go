package vm

import (
	"slices"
	"sync"

	"github.com/jitkit/jitkit/internal/sys"
)

// A yield copies nothing. The frames stay in place until their stack is needed,
// and are then frozen: copied to a buffer in which each keeps its place. A thaw
// copies back only the top few, and puts the return barrier in the record of the
// next, which is still frozen. So a freeze need copy only what was thawed.
const (
	// firstThaw is how many bytes a resume thaws at least. It thaws whole frames.
	firstThaw = 32
	// barrierThaw is how many bytes the barrier thaws at least. That grows fourfold
	// each time that it is hit in the same resume, up to mostAtOnce.
	barrierThaw, mostAtOnce = 256, 16 << 10
	// A continuation that hits the barrier probably returns as far each time. So the barrier
	// stays where it ends up, until the resumes after have thawed about thawCredit bytes.
	thawCredit = 256 << 10
)

// frozen is what a continuation has on the heap.
type frozen struct {
	rest []byte // ends at place 0
	// The frames from split on are in rest. Those below it are on a stack or in top,
	// and the one at barrier, unless that is 0, has the return barrier in place of barrierPC.
	split, barrier int32
	barrierPC      uint64
	credit         int32 // the bytes that thaws may yet take without moving the barrier
	hits           uint8 // of the barrier, since the last thaw
	inTop          bool
	successor      sys.Hint // see turns
	// top ends at split. Green threads that take turns mostly need no other frames.
	// It keeps those of many close together, where in rest each would take a page.
	top topFrames
}

type topFrames [120]byte

// spareFrozen has those of finished continuations.
var spareFrozen = sync.Pool{New: func() any { return new(frozen) }}

// newFrozen returns one for frames of the given size. Many continuations are resumed
// only once after their first freeze, so that thaw will take everything.
func newFrozen(size int) *frozen {
	f := spareFrozen.Get().(*frozen)
	if f.split, f.barrier, f.credit = 0, 0, 1; len(f.rest) > 2*size {
		f.rest = nil
	}
	return f
}

func (f *frozen) recycle() {
	if len(f.rest) <= mostAtOnce {
		spareFrozen.Put(f)
	}
}

// view returns the frames of a parked continuation.
func (k *Cont) view() view {
	switch f := k.frozen; {
	case k.stack != nil:
		return k.stack.view()
	case f == nil:
		return view{}
	case f.inTop:
		return f.view(f.top[:], len(f.top)-int(f.split))
	}
	return restView(k.frozen.rest)
}

// view returns f's frames, of which those that are not in rest are in live, with place 0 at end.
func (f *frozen) view(live []byte, end int) view {
	return view{live, f.rest, end, int(f.split), f.barrierPC}
}

func restView(rest []byte) view { return view{frozen: rest, split: allFrozen} }

// topOf returns the memory of s that f.top stands for.
func (f *frozen) topOf(s *stack) *topFrames {
	return (*topFrames)(s.at(int(f.split) - len(f.top)))
}

// freeze moves the frames of k, which is claimed, from its stack to the heap.
func (m *machine) freeze(k *Cont) {
	s, top := k.stack, int(k.sp)-recordBytes
	if k.frozen == nil {
		k.frozen = newFrozen(-top)
	}
	f := k.frozen
	if f.inTop = int(f.split)-top <= len(f.top); f.inTop {
		f.top = *f.topOf(s)
	} else {
		m.takeAll(f, s, top)
	}
	k.stack = nil
	m.freezes.Increment()
}

// takeAll copies to f.rest what s has from the place top on.
func (m *machine) takeAll(f *frozen, s *stack, top int) {
	split := int(f.split)
	if need := -top; need > len(f.rest) || split == 0 && len(f.rest) > 4*need+mostAtOnce {
		// Growing by a quarter keeps a continuation that goes deeper with every resume linear.
		buffer := slices.Grow([]byte(nil), max(need, min(2*need, len(f.rest)+len(f.rest)/4)))
		buffer = buffer[:cap(buffer)&^15]
		copy(buffer[len(buffer)+split:], f.rest[len(f.rest)+split:])
		f.rest = buffer
		m.noteAllocated(len(buffer))
	}
	copy(f.rest[len(f.rest)+top:], s.at(top)[:split-top])
	f.restorePC(s)
}

// restorePC gives the frame at the barrier its own pc in f.rest.
func (f *frozen) restorePC(s *stack) {
	if f.barrier != 0 {
		*sys.At[uint64](f.rest, len(f.rest)+int(f.barrier)+s.pcOffset) = f.barrierPC
	}
}

// thaw copies the top frames of k, which is claimed and frozen, to its empty stack.
func (m *machine) thaw(k *Cont) {
	f, sp := k.frozen, int(k.sp)
	switch f.hits = 0; {
	case f.inTop:
		m.turns.note(k, nil)
		if *f.topOf(k.stack) = f.top; m.rt.port.BackChain {
			m.rechain(k, sp)
		}
		return
	case f.credit > 0 && int(f.split)-sp <= mostAtOnce:
		f.credit -= f.split - k.sp
	case !k.scope.get().FullThaw:
		k.placeBarrier(sp, firstThaw)
	}
	m.turns.note(k, f.rest[len(f.rest)+sp-recordBytes:len(f.rest)+int(f.split)])
	m.copyIn(k, sp-recordBytes, sp)
}

// thawMore deals with a return or a throw that has come to the barrier.
func (m *machine) thawMore() {
	s := m.stack
	k, sp := s.cont, m.sp()
	f := k.frozen
	from, size := int(f.split), barrierThaw<<(2*f.hits)
	if f.credit = thawCredit; size < mostAtOnce {
		f.hits++
	}
	s.setPC(sp, f.barrierPC)
	f.restorePC(s)
	k.placeBarrier(sp, size)
	m.copyIn(k, from, sp)
}

// placeBarrier moves the barrier to the first frozen frame, at least size bytes above
// sp, that can do without the frames above it. It leaves none if few frames would be left.
func (k *Cont) placeBarrier(sp, size int) {
	if k.frozen.split, k.frozen.barrier = 0, 0; -sp <= 2*size {
		return
	}
	var c cursor
	c.reset(k.method.rt, restView(k.frozen.rest), sp)
	for c.load(); !c.done(); {
		// Registers do not survive the barrier, and stack arguments go with the callee.
		keepsRegisters := c.kind == spillKind || c.kind == compiledFrame && c.code.shape.Stub
		arguments := 0
		if c.kind == compiledFrame {
			arguments = c.code.argumentBytes()
		}
		if c.leave(); c.sp-sp >= size && !keepsRegisters && c.sp < origin {
			k.frozen.barrier, k.frozen.split = int32(c.sp), int32(c.sp+c.rt.payloadOffset()+arguments)
			return
		}
		c.load()
	}
}

// copyIn copies k's frames from the place from up to its split, and sets the barrier.
func (m *machine) copyIn(k *Cont, from, sp int) {
	s, f := k.stack, k.frozen
	copy(s.at(from), f.rest[len(f.rest)+from:len(f.rest)+int(f.split)])
	if barrier := int(f.barrier); barrier != 0 {
		f.barrierPC = s.pc(barrier)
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
	for c.load(); !c.done() && c.sp < c.split; c.next() {
		*c.word(c.sp) = k.stack.base + uint64(c.sp+c.size)
	}
}

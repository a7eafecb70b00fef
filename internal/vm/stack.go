package vm

import (
	"fmt"
	"os"
	"sync/atomic"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// A place on a stack is an offset from the stack's high end, so it is negative,
// and it stays the same when frames move to the heap or to another stack.
//
//	0        ┬
//	origin   ┤ the bottom: its record has the pc stubs.finish
//	         │ frames, oldest first
//	sp       ┤ the top frame
//	         │ its record, or on a target with a back chain, nothing
//	-limit   ┤ Config.StackBytes
//	         │ the shadow, which prologues probe
//	         ┤ guard pages
const (
	origin = -16
	// recordBytes is the size of a frame's record: its pc and frame pointer, or its back chain and pc.
	recordBytes = 16
	fpOffset    = -16
	// guardBytes is more than any prologue steps without a probe.
	guardBytes = 256 << 10
)

// stack is the memory for one level of a thread's frames: level 0 for plain
// calls, and one more for each continuation that runs inside another.
type stack struct {
	memory   []byte // nil until it is first needed
	base     uint64 // the address of place 0
	limit    uint64 // and of its floor
	pcOffset int

	level         int
	parent, child *stack

	// cont is the continuation that runs here or is parked in place.
	cont *Cont
	// vacated is set by a thread that has taken cont's frames elsewhere.
	vacated  atomic.Bool
	critical int // the depth of critical sections

	// While a continuation runs on the child:
	sp          int      // the top frame, which waits for it
	expect      abi.Kind // the kind of value that the frame waits for
	mayHoldLock uint32

	_ [64]byte // so that no two share a cache line
}

func (m *machine) mapStack(s *stack) (err error) {
	shadow := alignUp(abi.StackShadow, os.Getpagesize())
	if s.memory, err = m.rt.mapMemory(guardBytes+shadow+m.rt.config.StackBytes, guardBytes); err == nil {
		s.base, s.pcOffset = sys.Address(s.memory)+uint64(len(s.memory)), m.rt.port.PCOffset
		s.limit = s.base + uint64(s.floor())
		s.setPC(origin, m.rt.stubs.finish)
	}
	return err
}

// at returns the memory from place p upward.
func (s *stack) at(p int) []byte { return s.memory[len(s.memory)+p:] }

func (s *stack) word(p int) *uint64 { return sys.At[uint64](s.memory, len(s.memory)+p) }

// pc and setPC reach the record of the frame at sp.
func (s *stack) pc(sp int) uint64        { return *s.word(sp + s.pcOffset) }
func (s *stack) setPC(sp int, pc uint64) { *s.word(sp + s.pcOffset) = pc }

// floor returns the lowest place that is no guard page.
func (s *stack) floor() int { return guardBytes - len(s.memory) }

// sp returns the top frame of the current stack.
func (m *machine) sp() int { return int(m.state.SP - m.stack.base) }

func (m *machine) setSP(sp int) { m.state.SP = m.stack.base + uint64(sp) }

// switchTo makes the frame at sp on s the top frame.
func (m *machine) switchTo(s *stack, sp int) {
	state := m.state
	m.stack, state.SP, state.StackLimit = s, s.base+uint64(sp), s.limit
}

// hasRoom reports whether the runtime may push frames of size bytes.
func (m *machine) hasRoom(size int) bool { return m.sp()-size >= -m.rt.config.StackBytes }

// payloadOffset returns where the contents of one of the runtime's own frames start, from its sp.
func (rt *Runtime) payloadOffset() int {
	if rt.port.BackChain {
		return recordBytes
	}
	return 0
}

// push adds one of the runtime's own frames, for which there must be room, and returns its contents.
func (m *machine) push(size int, pc uint64) []byte {
	s, sp := m.stack, m.sp()-size
	if m.rt.port.BackChain {
		*s.word(sp) = m.state.SP
	}
	s.setPC(sp, pc)
	m.setSP(sp)
	return s.at(sp + m.rt.payloadOffset())[:size-recordBytes]
}

// topPayload returns the contents of the top frame, which is one of the runtime's own.
func (m *machine) topPayload() []byte { return m.stack.at(m.sp() + m.rt.payloadOffset()) }

// FrameBytes returns the n bytes at an address in the frames on the current stack.
func (t *Thread) FrameBytes(address uint64, n int) (b []byte, err error) {
	err = t.Do(func() error {
		top, end := t.state.SP, t.stack.base
		if t.outer == nil || address < top || address > end || uint64(n) > end-address {
			return fmt.Errorf("the %d bytes at %#x are not in a calling frame", n, address)
		}
		b = t.stack.at(-int(end - address))[:n:n]
		return nil
	})
	return b, err
}

// overflow raises a stack overflow in the top frame.
func (t *Thread) overflow() Outcome {
	overflow := &guest.StackOverflow{Trace: t.errorTrace()}
	hook := t.rt.config.OnOverflow
	if hook == nil || t.overflowing {
		return t.raise(overflow)
	}
	t.overflowing = true
	defer func() { t.overflowing = false }()
	err := hook(t.callOut(), overflow)
	if t.work(); err == nil {
		err = overflow
	}
	return t.raise(err)
}

package vm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// machine is one guest thread: its registers and stacks.
type machine struct {
	rt        *Runtime
	native    bool
	state     *sys.State
	registers []byte // state.Registers
	stack     *stack // the one with the top frame
	presence  presence
	requests  atomic.Uint32
	id        uint32
	running   uint32 // the status of a continuation that runs here
	freezes   sys.Counter

	turns turns
	root  stack
	top   *Thread
	// fresh is the last continuation made here with references among its arguments.
	// It may not have started, and then nothing else knows of those roots.
	fresh       *Cont
	nursery     nursery
	preempting  atomic.Pointer[Cont]
	overflowing bool        // Config.OnOverflow is running
	spares      []*contRare // for the next yield through a nested continuation
	osrBuffer   []uint64
	ticksSeen   uint64

	data    any
	ctx     context.Context
	watcher atomic.Pointer[watcher]

	unmapping sync.Mutex // keeps memory mapped while another goroutine arms the polls
	memory    []byte     // holds state

	_ [64]byte // so that no two share a cache line
}

// Thread is a machine as one piece of Go code sees it. The embedder's own has no
// outer. Callbacks get the inner of the one whose call they serve, so a call from
// a host function can be told from a second goroutine's use of a busy thread.
//
// A call on a Thread is an activation: a run of guest frames that ends, at base
// and baseSP, in the Go code that waits for it.
type Thread struct {
	*machine
	state        *sys.State // the machine's, one load nearer
	owner        sys.Owner
	open         bool
	ready        bool     // it is the embedder's own, is open, and has a stack
	afterwards   presence // what exit leaves the machine as
	outer, inner *Thread
	depth        int

	base   *stack
	baseSP int
	called abi.Kind // the result of the method that Call called
	first  Outcome
	err    error
	status guest.Status // of the last continuation to suspend or finish

	// While the guest is stopped, these are roots.
	args      []guest.Value // of the call being made
	value     guest.Value   // a result or an exception on its way
	running   *version      // that of frame, if that is the top frame
	frame     guest.Frame
	protected []*rebuild

	// saved says that state.Registers has the top frame's registers, at a site of the given role.
	saved   bool
	role    debuginfo.Role
	spilled bool // they are in a spill frame for the length of inner's call

	callee  *Method
	pending pending
	deopt   deoptScratch
	// relocking has the locks that a restored continuation takes before restoredStep.
	relocking    rebuild
	restoredStep Outcome
}

// NewThread returns a thread. Its stacks are mapped when it first needs them.
func (rt *Runtime) NewThread() (*Thread, error) {
	memory, err := rt.mapMemory(int(unsafe.Sizeof(sys.State{})), 0)
	if err != nil {
		return nil, err
	}
	m := &machine{rt: rt, native: rt.native, memory: memory, state: sys.At[sys.State](memory, 0), presence: detached, ctx: context.Background()}
	m.registers = memory[registersField:][:unsafe.Sizeof(sys.Registers{})]
	m.top = &Thread{machine: m, state: m.state, open: true, afterwards: detached, base: &m.root, baseSP: origin}
	m.switchTo(&m.root, origin)
	m.state.Callback, m.state.FaultStub = sys.CallbackAddress(), rt.stubs.fault
	m.preparePolls()

	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.closed {
		return nil, errors.Join(errRuntimeClosed, rt.unmapMemory(memory))
	}
	if rt.stopping {
		m.requests.Store(requestStop)
	}
	if rt.janitor == nil {
		rt.janitor = time.AfterFunc(janitorPeriod, rt.tidy)
	}
	*m.field32(rt.config.Layout.BarrierGuard) = rt.barrierEpoch
	m.id = rt.machines.reserve()
	m.running = uint32(guest.Running) | m.id<<statusBits
	rt.machines.set(m.id, m)
	return m.top, nil
}

// Close returns the thread's mappings. Continuations parked on it move to the heap.
func (t *Thread) Close() error {
	if t.outer != nil {
		return fmt.Errorf("a callback cannot close its thread: %w", guest.ErrBusy)
	}
	if err := t.enter(); err != nil {
		return err
	}
	t.afterwards = detached
	defer t.exit()
	t.open, t.ready = false, false
	t.evictAll()
	t.keepFresh(nil)
	t.emptyNursery()
	t.rt.mu.Lock()
	t.rt.forget(t.machine)
	t.rt.mu.Unlock()
	return t.unmap()
}

func (rt *Runtime) forget(m *machine) {
	rt.closedFreezes += m.freezes.Load()
	rt.machines.remove(m.id)
}

func (m *machine) unmap() (err error) {
	m.unmapping.Lock()
	defer m.unmapping.Unlock()
	m.stopWatching()
	for s := &m.root; s != nil; s = s.child {
		err = errors.Join(err, m.rt.unmapMemory(s.memory))
		s.memory = nil
	}
	err = errors.Join(err, m.rt.unmapMemory(m.memory))
	m.memory = nil
	return err
}

// Runtime returns the thread's runtime.
func (t *Thread) Runtime() *Runtime { return t.rt }

// ID returns a number that no other open thread of the runtime has.
func (t *Thread) ID() int { return int(t.id) }

// Data and SetData reach the embedder's own state for the thread.
func (t *Thread) Data() any        { return t.data }
func (t *Thread) SetData(data any) { t.data = data }

// Fields returns the area at the thread register, or nil if the thread is closed.
func (t *Thread) Fields() []byte {
	if t.memory == nil {
		return nil
	}
	return t.memory[:abi.ThreadBytes:abi.ThreadBytes]
}

func (m *machine) field(offset int) *uint64   { return sys.At[uint64](m.memory, offset) }
func (m *machine) field32(offset int) *uint32 { return sys.At[uint32](m.memory, offset) }

// active reports whether t has guest frames, which wait for a callback.
func (t *Thread) active() bool { return t.inner != nil && t.inner.open }

// callbacks returns the Thread that t's callbacks get.
//
//go:noinline
func (t *Thread) callbacks() *Thread {
	if t.inner == nil {
		t.inner = &Thread{machine: t.machine, state: t.state, outer: t, depth: t.depth + 1}
		t.args = slices.Grow(t.args, len(t.rt.convention.IntArgs)+len(t.rt.convention.FloatArgs)) // for Stopped's shortcut
	}
	return t.inner
}

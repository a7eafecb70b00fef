package vm

import (
	"context"
	"errors"
	"fmt"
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
	state     *sys.State
	registers []byte // state.Registers
	stack     *stack // the one with the top frame
	presence  uint32
	requests  atomic.Uint32
	id        uint32
	freezes   sys.Counter

	root stack
	top  *Thread
	// fresh is the last continuation made here with references among its arguments.
	// It may not have started, and then nothing else knows of those roots.
	fresh       *Cont
	preempting  atomic.Pointer[Cont]
	overflowing bool // Config.OnOverflow is running
	osrBuffer   []uint64
	ticksSeen   uint64

	data        any
	ctx         context.Context
	stopWatcher func() bool

	unmapping sync.Mutex // keeps memory mapped while another goroutine arms the polls
	memory    []byte     // holds state
}

// The values of machine.presence. All but attached mean detached.
const (
	detached = iota
	attached
	idle    // the janitor has seen it detached
	trimmed // and has given its pages back
)

// Thread is a machine as one piece of Go code sees it. The embedder's own has no
// outer. Callbacks get the inner of the one whose call they serve, so a call from
// a host function can be told from a second goroutine's use of a busy thread.
//
// A call on a Thread is an activation: a run of guest frames that ends, at base
// and baseSP, in the Go code that waits for it.
type Thread struct {
	*machine
	owner        sys.Owner
	claim        sys.Claim
	open         bool
	wasAttached  bool
	outer, inner *Thread
	depth        int

	base   *stack
	baseSP int
	called *Method // the method that Call called
	first  Outcome
	err    error
	status Status // of the last continuation to suspend or finish

	// While the guest is stopped, these are roots.
	args      []guest.Value // of the call being made
	value     guest.Value   // a result or an exception on its way
	running   *Method       // the method of frame, if that is the top frame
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
	m := &machine{rt: rt, memory: memory, state: sys.At[sys.State](memory, 0), ctx: context.Background()}
	m.registers = memory[registersField:][:unsafe.Sizeof(sys.Registers{})]
	m.top = &Thread{machine: m, open: true, base: &m.root, baseSP: origin}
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
	t.wasAttached = false
	defer t.exit()
	t.open = false
	t.evictAll()
	t.keepFresh(nil)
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
	if m.stopWatcher != nil {
		m.stopWatcher()
	}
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

var (
	errThreadBusy   = fmt.Errorf("%w: by another goroutine, or by the call that this callback serves (use the Thread that it was given)", guest.ErrBusy)
	errThreadClosed = fmt.Errorf("thread is %w, or the callback that it was given to has ended", guest.ErrClosed)
)

// enter claims t and attaches it, until exit. For a thread that was attached it
// is no safepoint, so the references among its caller's arguments stay good.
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
	t.claim, t.wasAttached = claim, t.isAttached()
	t.attach()
	return nil
}

func (t *Thread) exit() {
	if !t.wasAttached {
		t.detach()
	}
	t.claim.Release()
}

func (m *machine) isAttached() bool { return atomic.LoadUint32(&m.presence) == attached }

func (m *machine) detach() { sys.Release(&m.presence, detached) }

// attach undoes a detach, if there was one: any callback may have made one.
func (m *machine) attach() {
	if !m.isAttached() {
		if sys.Announce(&m.presence, attached); m.requests.Load()&requestStop != 0 {
			m.awaitWorld()
		}
	}
}

// awaitWorld lets the world be stopped, and waits until it goes on. It attaches
// under the lock, so the thread gets to run before the next stop.
func (m *machine) awaitWorld() {
	m.detach()
	m.rt.world.RLock()
	atomic.StoreUint32(&m.presence, attached)
	m.rt.world.RUnlock()
}

// SetAttached says whether the world must wait for this thread before it stops.
func (t *Thread) SetAttached(attached bool) error {
	if err := t.enter(); err != nil {
		return err
	}
	t.wasAttached = attached
	t.exit()
	return nil
}

// Do runs f with the thread claimed and attached.
func (t *Thread) Do(f func() error) error {
	if err := t.enter(); err != nil {
		return err
	}
	defer t.exit()
	return f()
}

// active reports whether t has guest frames, which wait for a callback.
func (t *Thread) active() bool { return t.inner != nil && t.inner.open }

// callbacks returns the Thread that t's callbacks get.
func (t *Thread) callbacks() *Thread {
	if t.inner == nil {
		t.inner = &Thread{machine: t.machine, outer: t, depth: t.depth + 1}
	}
	return t.inner
}

// Attached runs f with the thread attached but not claimed, so that f can use it.
func (t *Thread) Attached(f func() error) error {
	if err := t.enter(); err != nil {
		return err
	}
	was := t.wasAttached
	t.wasAttached = true
	t.exit()
	defer func() { _ = t.SetAttached(was) }() // fails only if f closed the thread
	return f()
}

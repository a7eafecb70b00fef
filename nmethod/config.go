package nmethod

import (
	"io"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/vm"
)

// Config holds a runtime's settings and its embedder's callbacks. The zero
// Config runs native code that needs nothing from an embedder.
//
// A callback may run on any of the runtime's threads, and on several at once. It
// may use the Thread that it is given to call, install or collect. If it returns
// a *[guest.Exception], that is thrown in the guest; any other error ends the call from Go.
type Config struct {
	// Target is [abi.Host], the default, or [abi.Portable].
	Target abi.Target
	// Layout is [abi.DefaultThreadLayout] if left zero.
	Layout abi.ThreadLayout

	// CodeCacheBytes is the size of the code cache: 128 MiB by default.
	CodeCacheBytes int
	// StackBytes is the size of each guest stack: 1 MiB by default, 1 GiB at most.
	StackBytes int
	// MaxMappedBytes limits the address space that cache, threads and stacks take
	// together: 64 GiB by default. Only pages that are touched take memory.
	MaxMappedBytes int64

	// NarrowRefs and NarrowClasses say how 4-byte references and classes are compressed.
	NarrowRefs, NarrowClasses guest.Compression

	// Dispatch returns the method that a virtual call of selector goes to for a
	// receiver of the given class. It must always give the same answer, which is cached.
	Dispatch func(t *Thread, class uint64, selector *Method) (*Method, error)
	// ClassOffset is the distance from a receiver's address to its class, which
	// takes 4 bytes if NarrowClassField is set and 8 otherwise.
	ClassOffset      int
	NarrowClassField bool

	// Resolve is called for a method that is needed and has no implementation,
	// or that must deoptimize and has no interpreter. It may install or define one.
	Resolve func(t *Thread, m *Method) error

	// Heap rebuilds the objects whose allocation the compiler removed.
	Heap Heap
	// Monitors takes and releases the locks that no guest code will.
	Monitors Monitors

	// Holds says whether an assumption of code that is being installed is still
	// true. If it is nil, all hold but those given to [Thread.Break].
	Holds func(guest.Assumption) bool

	// OnTrap is told of each frame that deoptimizes. trap is good only during the
	// call. If OnTrap is nil, the runtime retires code whose trap asks for that.
	OnTrap func(t *Thread, code *Code, trap *guest.Trap)
	// OnOverflow may turn a stack overflow into a guest exception. The stack is
	// still full while it runs.
	OnOverflow func(t *Thread, overflow *guest.StackOverflow) error
	// OnEntryBarrier is told of the first entry to a piece of code since
	// [World.ArmEntryBarriers]. That is no safepoint, so it gets no Thread.
	OnEntryBarrier func(code *Code)

	// PerfMap, if set, gets a line for each piece of code in the format that
	// Linux's perf reads from /tmp/perf-PID.map. It must not use the runtime.
	PerfMap io.Writer
}

// Heap is what deoptimization needs of the embedder's heap.
type Heap interface {
	// Allocate returns a new, zeroed object of o's class, with len(o.Values)
	// elements if it is an array. It may collect.
	Allocate(t *Thread, o guest.VirtualObject) (guest.Ref, error)
	// Fill stores o.Values in an object from Allocate. It must not collect.
	Fill(ref guest.Ref, o guest.VirtualObject)
}

// Monitors is what the runtime needs of the embedder's locks.
type Monitors interface {
	// Lock takes a lock that the compiler eliminated, or that a snapshot held.
	Lock(t *Thread, owner guest.Ref)
	// Unlock releases a lock of a frame that is dropped without running its
	// handlers. A frame lists a lock from the call that takes it, so if that call
	// failed, the thread does not hold the lock.
	Unlock(t *Thread, owner guest.Ref)
}

type heapAdapter struct{ Heap }

func (h heapAdapter) Allocate(t *vm.Thread, o guest.VirtualObject) (guest.Ref, error) {
	return h.Heap.Allocate((*Thread)(t), o)
}

type monitorsAdapter struct{ Monitors }

func (m monitorsAdapter) Lock(t *vm.Thread, owner guest.Ref) { m.Monitors.Lock((*Thread)(t), owner) }
func (m monitorsAdapter) Unlock(t *vm.Thread, owner guest.Ref) {
	m.Monitors.Unlock((*Thread)(t), owner)
}

func (c Config) internal() vm.Config {
	config := vm.Config{
		Target: c.Target, Layout: c.Layout, PerfMap: c.PerfMap, Holds: c.Holds,
		CodeCacheBytes: c.CodeCacheBytes, StackBytes: c.StackBytes, MaxMappedBytes: c.MaxMappedBytes,
		NarrowRefs: c.NarrowRefs, NarrowClasses: c.NarrowClasses, ClassOffset: c.ClassOffset, NarrowClassField: c.NarrowClassField,
	}
	if c.Heap != nil {
		config.Heap = heapAdapter{c.Heap}
	}
	if c.Monitors != nil {
		config.Monitors = monitorsAdapter{c.Monitors}
	}
	if c.Dispatch != nil {
		config.Dispatch = func(t *vm.Thread, class uint64, selector *vm.Method) (*vm.Method, error) {
			m, err := c.Dispatch((*Thread)(t), class, (*Method)(selector))
			return m.vm(), err
		}
	}
	if c.Resolve != nil {
		config.Resolve = func(t *vm.Thread, m *vm.Method) error { return c.Resolve((*Thread)(t), (*Method)(m)) }
	}
	if c.OnTrap != nil {
		config.OnTrap = func(t *vm.Thread, code *vm.Code, trap *guest.Trap) { c.OnTrap((*Thread)(t), (*Code)(code), trap) }
	}
	if c.OnOverflow != nil {
		config.OnOverflow = func(t *vm.Thread, o *guest.StackOverflow) error { return c.OnOverflow((*Thread)(t), o) }
	}
	if c.OnEntryBarrier != nil {
		config.OnEntryBarrier = func(code *vm.Code) { c.OnEntryBarrier((*Code)(code)) }
	}
	return config
}

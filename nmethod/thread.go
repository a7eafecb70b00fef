package nmethod

import (
	"context"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/vm"
)

// Thread runs guest code for one goroutine at a time. Using it while it is in use
// gives [guest.ErrBusy].
//
// A callback is given a Thread of its own: the same thread, as seen from inside
// the call. It must use that one, and only until it returns.
type Thread vm.Thread

func (t *Thread) vm() *vm.Thread { return (*vm.Thread)(t) }

// Call runs m to its end. The arguments' kinds must be those of its signature,
// with ints for the kinds below Int.
//
// The guest's failures come back as errors: *[guest.Exception],
// *[guest.StackOverflow], *[guest.Fault], *[guest.Trap], *[guest.Pin], the
// context's error, or what a host function failed with. A callback's panic goes
// on through Call. After any of these the thread is as good as before.
func (t *Thread) Call(m *Method, args ...guest.Value) (guest.Value, error) {
	return (*vm.Thread)(t).Call((*vm.Method)(m), args) // so written that it inlines
}

// Close returns the thread's mappings. Continuations that are parked on it live on.
func (t *Thread) Close() error { return t.vm().Close() }

// Runtime returns the thread's runtime.
func (t *Thread) Runtime() *Runtime { return (*Runtime)(t.vm().Runtime()) }

// ID returns a positive number that no other open thread of the runtime has.
func (t *Thread) ID() int { return t.vm().ID() }

// SetContext makes ctx cancel the thread's calls, at their next poll, until it is
// replaced. A nil ctx never ends.
func (t *Thread) SetContext(ctx context.Context) error { return t.vm().SetContext(ctx) }

// Context returns the thread's context, for a host function that blocks.
func (t *Thread) Context() context.Context { return t.vm().Context() }

// SetData keeps the embedder's own state for the thread.
func (t *Thread) SetData(data any) { t.vm().SetData(data) }

// Data returns what SetData kept.
func (t *Thread) Data() any { return t.vm().Data() }

// Fields returns the [abi.ThreadBytes] at the thread register, where compiled
// code finds the embedder's fields, such as its allocation buffer. The memory
// is good until the thread is closed.
func (t *Thread) Fields() []byte { return t.vm().Fields() }

// FrameBytes returns the n bytes at an address in the calling frame, which
// compiled code has passed to a host function. They are good until that returns.
func (t *Thread) FrameBytes(address uint64, n int) ([]byte, error) {
	return t.vm().FrameBytes(address, n)
}

// AppendTrace appends the thread's stack trace, with inlined scopes and frozen
// frames, to trace. Only a callback's thread has any frames.
func (t *Thread) AppendTrace(trace guest.Trace) (guest.Trace, error) {
	return t.vm().AppendTrace(trace)
}

// Attach makes [Thread.StopTheWorld] on other threads wait for this one, so that
// the references which Go code holds stay good. They go stale only at a safepoint
// of its own: a call, a resume, an install, or anything that stops the world.
//
// A thread is attached while it runs guest code. Otherwise this matters only if
// another thread may move objects: installing, invalidating and sweeping wait for
// no host function. A callback's choice ends with the callback.
func (t *Thread) Attach() error { return t.vm().SetAttached(true) }

// Detach lets the world stop without this thread. One that is attached must
// detach before it blocks. A host function's args are up to date again after Attach.
func (t *Thread) Detach() error { return t.vm().SetAttached(false) }

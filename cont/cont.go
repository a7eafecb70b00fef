// Package cont gives guest code continuations: calls that can suspend at any
// depth, and go on later on any thread, or from a snapshot in another process.
//
// A yield copies nothing. The frames stay in place until their stack is needed,
// and are then frozen to Go's heap. They thaw a few at a time, as they are
// returned to. A continuation that is dropped is collected like any Go value, once it
// has been off its stack for a second.
package cont

import (
	"iter"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/inline"
	"github.com/jitkit/jitkit/internal/vm"
	"github.com/jitkit/jitkit/nmethod"
)

// Continuation is a call that can be suspended. It is safe for concurrent use:
// of two threads that resume it at once, one gets [guest.ErrRunning].
type Continuation vm.Cont

func (c *Continuation) vm() *vm.Cont { return (*vm.Cont)(c) }

// Status is a continuation's stage of life.
type Status = guest.Status

// The statuses. The first three can be resumed.
const (
	Unstarted = guest.Unstarted
	Yielded   = guest.Yielded
	Preempted = guest.Preempted
	// Nested is suspended inside another continuation, and goes on when that does.
	Nested  = guest.Nested
	Running = guest.Running
	// Done has returned, failed or been closed.
	Done = guest.Done
)

// New returns a continuation that will call m when it is first resumed. scope may be nil.
func New(t *nmethod.Thread, scope *Scope, m *nmethod.Method, args ...guest.Value) (*Continuation, error) {
	c, err := (*vm.Thread)(t).NewCont(scope.vm(), (*vm.Method)(m), args)
	return (*Continuation)(c), err
}

// Resume runs c on t until it suspends or ends. It returns what c yields or
// returns, and the status that it is left in.
//
// v becomes the result of the yield that c waits in. It must have that result's
// kind, or be the zero Value, which stands for a zero of any kind. It is ignored
// if the yield has no result, or c is unstarted or preempted.
//
// The errors are those of [nmethod.Thread.Call], which leave c [Done], and those
// for a continuation that cannot be resumed, which leave it as it was.
func (c *Continuation) Resume(t *nmethod.Thread, v guest.Value) (guest.Value, Status, error) {
	return inline.Call3(func() (guest.Value, Status, error) {
		t := (*vm.Thread)(t)
		if run, err := t.BeginResume(c.vm(), v); err != nil {
			return guest.Value{}, c.Status(), err
		} else if run {
			t.Run()
		}
		return t.EndResume()
	})
}

// Throw is Resume with an exception in place of a result, so that c's handlers
// and finally blocks run.
func (c *Continuation) Throw(t *nmethod.Thread, exception guest.Ref) (guest.Value, Status, error) {
	return (*vm.Thread)(t).Throw(c.vm(), exception)
}

// Close ends a suspended continuation without running any more of it. Locks that
// travel with it are released. It returns [guest.ErrFinished] if c is already [Done].
func (c *Continuation) Close(t *nmethod.Thread) error { return (*vm.Thread)(t).CloseCont(c.vm()) }

// Values returns the values that c yields, resuming it with the zero Value.
// A failure just ends the loop, so call result afterwards: it gives what c returned
// or failed with. Leaving the loop early closes c, which is no failure.
func (c *Continuation) Values(t *nmethod.Thread) (values iter.Seq[guest.Value], result func() (guest.Value, error)) {
	var last guest.Value
	var err error
	return func(yield func(guest.Value) bool) {
		for {
			var status Status
			if last, status, err = c.Resume(t, guest.Value{}); err != nil || status == Done {
				return
			}
			if status == Yielded && !yield(last) {
				last, err = guest.Value{}, c.Close(t)
				return
			}
		}
	}, func() (guest.Value, error) { return last, err }
}

// Status returns c's stage of life.
func (c *Continuation) Status() Status { return c.vm().Status() }

// Scope returns the scope that c was made with.
func (c *Continuation) Scope() *Scope { return (*Scope)(c.vm().Scope()) }

// Preempt asks c to suspend at its next poll, with all its registers, and reports
// whether it was running. Any goroutine may call it, and it does not wait. If c is
// pinned at that poll, it runs on: ask again.
func (c *Continuation) Preempt() bool { return c.vm().Preempt() }

// Freeze moves a suspended continuation's frames to the heap now, as happens by
// itself when their stack is needed.
func (c *Continuation) Freeze(t *nmethod.Thread) error { return (*vm.Thread)(t).Freeze(c.vm()) }

// Inspect describes the frames of a suspended continuation and of those suspended
// inside it, with their scopes, values and monitors.
func (c *Continuation) Inspect(t *nmethod.Thread) (guest.Stack, error) {
	return (*vm.Thread)(t).Inspect(c.vm())
}

// VisitRoots is [nmethod.World.VisitRoots] for a continuation of an Owned scope.
// The collector calls it once in each pass, when it reaches the owner.
func (c *Continuation) VisitRoots(w *nmethod.World, move func(guest.Ref) guest.Ref) {
	(*vm.World)(w).VisitOwned(c.vm(), move)
}

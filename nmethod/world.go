package nmethod

import (
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/vm"
)

// World is a runtime whose threads are all stopped. It is good only inside
// [Thread.StopTheWorld].
type World vm.World

func (w *World) vm() *vm.World { return (*vm.World)(w) }

// StopTheWorld runs f while every other thread is at a safepoint or detached.
// f must use no thread: t is busy, and any other, or [Runtime.Call], would wait for f for ever.
func (t *Thread) StopTheWorld(f func(*World)) error {
	return t.vm().StopTheWorld(func(w *vm.World) { f((*World)(w)) })
}

// VisitRoots calls move once for each place in which the runtime holds a
// reference that is not null, and stores the result there. The places are in
// frames, running and parked; in registers; in code; and in arguments and results
// on their way. Narrow and derived pointers are seen as whole references.
func (w *World) VisitRoots(move func(guest.Ref) guest.Ref) { w.vm().VisitRoots(move) }

// EachThread calls f for every open thread, of which f may use only the Fields,
// Data and ID: to reset allocation buffers, say.
func (w *World) EachThread(f func(*Thread)) {
	w.vm().EachThread(func(t *vm.Thread) { f((*Thread)(t)) })
}

// ArmEntryBarriers makes all code that has an entry barrier report its next
// entry to Config.OnEntryBarrier.
func (w *World) ArmEntryBarriers() { w.vm().ArmEntryBarriers() }

// Invalidate makes code [Invalid]. Once it returns, no frame of that code goes
// on, whether it is running on any thread or parked: each deoptimizes when its
// turn comes. It stops the world.
func (t *Thread) Invalidate(codes ...*Code) error {
	return t.vm().Invalidate(convert(codes, (*Code).vm))
}

// Break invalidates the code that relies on an assumption, and returns it. An
// empty Detail stands for any. Make Config.Holds deny the assumption first: then
// no install can slip through.
func (t *Thread) Break(a guest.Assumption) ([]*Code, error) {
	codes, err := t.vm().Break(a)
	return convert(codes, publicCode), err
}

// Sweep frees the retired code that no frame uses. It stops the world.
func (t *Thread) Sweep() error { return t.vm().Sweep() }

// CodeOnStack returns the code that the thread has frames of, frozen ones too.
func (t *Thread) CodeOnStack() ([]*Code, error) {
	codes, err := t.vm().CodeOnStack()
	return convert(codes, publicCode), err
}

func publicCode(c *vm.Code) *Code { return (*Code)(c) }

func convert[From, To any](from []From, f func(From) To) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = f(v)
	}
	return to
}

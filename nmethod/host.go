package nmethod

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
	"github.com/jitkit/jitkit/internal/vm"
)

// HostFunc is a method written in Go. It runs on the calling goroutine, and may
// block, allocate, panic and call guest code. t and args are good until it
// returns, and the references in args are roots meanwhile.
//
// If its signature has a reference, it starts attached (see [Thread.Attach]).
// Otherwise it starts detached, and blocking in it holds up no other thread.
type HostFunc func(t *Thread, args []guest.Value) Outcome

// HostConvention says how compiled code calls a host function.
type HostConvention uint8

// The conventions.
const (
	// Java is the convention between compiled methods: no register survives.
	Java = HostConvention(vm.Java)
	// Preserving passes arguments as Java does, and keeps every register but
	// the result's. Graal calls its allocation and locking routines so.
	Preserving = HostConvention(vm.Preserving)
	// Native is Preserving with the arguments where the system's C compiler puts them.
	Native = HostConvention(vm.Native)
)

// Bind makes f the method with the given name, for good. Both calls and foreign
// calls link to it by that name; for a foreign call, bind before installing.
func (rt *Runtime) Bind(name string, sig abi.Signature, convention HostConvention, f HostFunc) (*Method, error) {
	m, err := rt.vm().Bind(name, sig, vm.Convention(convention), sys.Recast[vm.HostFunc](f))
	return (*Method)(m), err
}

// Interpreter runs one method without machine code. It is what the method's
// compiled frames deoptimize to.
type Interpreter struct {
	// Locals is the number of slots in a frame's Locals. A scope that has fewer is padded with dead ones.
	Locals int
	// Fingerprint tells one version of the method from another. A snapshot
	// restores only where it is the same.
	Fingerprint string
	// Run takes f's Step and goes on until it has an outcome. It starts attached,
	// and f's references are roots. After a call or a yield, Run gets the frame again,
	// perhaps on another thread, with the Step AfterCall or Throw: so all its state
	// must be in f, and no Go frame lies between guest frames.
	Run func(t *Thread, f *guest.Frame) Outcome
}

// Define gives the method with the given name an interpreter.
//
// Defining it again makes a new version, for all later calls. Code that was
// compiled from the old one, or inlines it, is retired, so install the new code
// afterwards. Frames that have begun, parked ones too, finish as the old version.
func (rt *Runtime) Define(name string, sig abi.Signature, in Interpreter) (*Method, error) {
	run := sys.Recast[func(*vm.Thread, *guest.Frame) vm.Outcome](in.Run)
	m, err := rt.vm().Define(name, sig, vm.Interpreter{Locals: in.Locals, Fingerprint: in.Fingerprint, Run: run})
	return (*Method)(m), err
}

// Outcome is how a host function or an interpreter ends. One that comes from a
// Thread's method must be returned at once. Package cont has more of them.
// The zero Outcome returns nothing.
type Outcome vm.Outcome

// Return returns v, whose kind must be the method's result's, to the caller.
func Return(v guest.Value) Outcome { return Outcome(vm.Return(v)) }

// Throw throws an exception in the caller.
func Throw(exception guest.Ref) Outcome { return Outcome(vm.Throw(exception)) }

// Fail ends the call from Go with err, dropping its guest frames. If err is a
// *[guest.Exception], it is thrown in the caller instead, so the error of a
// nested call can be passed on as it is.
func (t *Thread) Fail(err error) Outcome { return Outcome(t.vm().Fail(err)) }

// Invoke calls m with no Go frame in between, so it pins no continuation. An
// interpreter gets its frame back when m ends. A host function is replaced by m,
// which must have its kind of result.
func (t *Thread) Invoke(m *Method, args ...guest.Value) Outcome {
	return Outcome(t.vm().Invoke(m.vm(), args))
}

// Pending reports whether another goroutine wants this thread to stop, be
// cancelled or be preempted. An interpreter asks in its loops, and ends with [Pause].
func (t *Thread) Pending() bool { return t.vm().Pending() }

// Pause is an interpreter's safepoint. It gets its frame back with the Step Execute.
func Pause() Outcome { return Outcome(vm.Pause()) }

// EnterOSR replaces an interpreter's frame, whose stack must be empty, with one
// of code from [Method.OSR]. If the code has been retired, it is like [Pause].
func (t *Thread) EnterOSR(code *Code) Outcome { return Outcome(t.vm().EnterOSR(code.vm())) }

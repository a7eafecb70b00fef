package guest

import (
	"errors"
	"fmt"
)

// Errors for [errors.Is]. The runtime wraps them with the particulars.
var (
	ErrUnsupported = errors.New("the code cannot run here")
	ErrClosed      = errors.New("already closed")
	ErrBusy        = errors.New("thread is in use")
	ErrSignature   = errors.New("signature mismatch")
	ErrNoCode      = errors.New("method has no code")
	ErrCacheFull   = errors.New("code cache is full")
	ErrMemoryLimit = errors.New("limit on mapped memory reached")
	// ErrDependenciesFailed refuses code that relies on an assumption which is already broken.
	ErrDependenciesFailed = errors.New("dependencies_failed")

	ErrRunning  = errors.New("continuation is running")
	ErrFinished = errors.New("continuation has finished")
	ErrNested   = errors.New("continuation is suspended inside another")
	ErrNoScope  = errors.New("no enclosing continuation")
)

// Exception is the error for an exception that no guest frame caught.
type Exception struct {
	Ref Ref
}

func (e *Exception) Error() string { return fmt.Sprintf("uncaught guest exception %#x", uint64(e.Ref)) }

// StackOverflow is the error for frames that do not fit the stack.
type StackOverflow struct {
	Trace Trace
}

func (e *StackOverflow) Error() string { return "guest stack overflow" + e.Trace.where() }

// Fault is the error for a hardware fault at which the code has no site.
type Fault struct {
	Method  string // empty if the pc is in no method's code
	PC      int    // the offset in the method's code
	Signal  string // such as "SIGSEGV"
	Address uint64
	Trace   Trace
}

func (e *Fault) Error() string {
	switch {
	case e.Method == "":
		return fmt.Sprintf("%s at address %#x, outside any method's code, on a call%s", e.Signal, e.Address, e.Trace.where())
	case e.Signal == "SIGFPE":
		return fmt.Sprintf("SIGFPE: an integer division failed in %s, pc %d, which has no site", printable(e.Method), e.PC)
	}
	return fmt.Sprintf("%s at address %#x in %s, pc %d, which has no site", e.Signal, e.Address, printable(e.Method), e.PC)
}

// PinReason says what keeps a continuation from suspending.
type PinReason uint8

// The reasons.
const (
	// PinnedByMonitor: a frame holds a lock.
	PinnedByMonitor PinReason = iota + 1
	// PinnedByNative: a host function waits for the guest code that it called.
	PinnedByNative
	// PinnedByCriticalSection: the continuation is inside a critical section.
	PinnedByCriticalSection
)

func (r PinReason) String() string {
	switch r {
	case PinnedByMonitor:
		return "a monitor"
	case PinnedByNative:
		return "a native frame"
	case PinnedByCriticalSection:
		return "a critical section"
	}
	return fmt.Sprintf("reason(%d)", uint8(r))
}

// Pin describes a yield that could not suspend. It is also the error that such
// a yield ends with by default.
type Pin struct {
	Reason PinReason
	// Frame is the innermost frame that pins, or that made the yield in a critical section.
	Frame Position
	// Lock is the monitor's owner, for PinnedByMonitor.
	Lock Ref
	// Value is what was to be yielded.
	Value Value
}

func (p *Pin) Error() string {
	return fmt.Sprintf("continuation is pinned by %v in %v", p.Reason, p.Frame)
}

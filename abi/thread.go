package abi

// ThreadBytes is the size of the area at the thread register that belongs to
// compiled code and the embedder. The runtime's own state lies beyond it.
const ThreadBytes = 4096

// StackShadow is how far below sp a prologue probes the stack. The runtime
// keeps that much mapped, and unused, below the deepest frame.
const StackShadow = 80 << 10

// ThreadLayout gives the offsets, from the thread register, of the fields that
// both compiled code and the runtime touch. The rest of the [ThreadBytes]
// starts as zero and is the embedder's.
type ThreadLayout struct {
	// PollingWord is compared with sp after a frame is popped: if sp is higher
	// (unsigned), the code jumps to [ReturnPollHandler].
	PollingWord int
	// PollingPage holds the address that a loop poll reads. The read faults
	// while the poll is armed.
	PollingPage int
	// SavedExceptionPC gets a pc of the returning method before the jump to
	// [ReturnPollHandler].
	SavedExceptionPC int
	// PendingDeoptimization (4 bytes) gets the request before a call to [UncommonTrap].
	PendingDeoptimization int
	// ExceptionOop and ExceptionPC hold the exception and the return address
	// that it came to when a handler starts.
	ExceptionOop, ExceptionPC int
	// BarrierGuard (4 bytes) is what an entry barrier compares its guard with.
	BarrierGuard int
}

// DefaultThreadLayout returns the layout of GraalVM 23.0 on JDK 17.
func DefaultThreadLayout() ThreadLayout {
	return ThreadLayout{
		PollingWord: 832, PollingPage: 840, SavedExceptionPC: 856, PendingDeoptimization: 880,
		ExceptionOop: 984, ExceptionPC: 992, BarrierGuard: 36,
	}
}

// The routines that the runtime provides to foreign call sites, under the names
// that Graal uses.
const (
	// ReturnPollHandler is jumped to from an armed return poll, with the result in its register.
	ReturnPollHandler = "polling_page_return_handler_blob()"
	// UnwindToCaller is jumped to, with the frame popped and an exception as
	// the first argument, to throw it in the caller.
	UnwindToCaller = "unwindExceptionToCaller"
	// UncommonTrap is called, with debug info, to deoptimize the frame.
	UncommonTrap = "deopt_blob()->uncommon_trap()"
	// UncommonThrow is called, with debug info, to deoptimize the frame and
	// throw the exception in ThreadLayout.ExceptionOop.
	UncommonThrow = "deopt_blob()->unpack_with_exception_in_tls()"
	// EntryBarrier is called by an armed entry barrier. It preserves all registers.
	EntryBarrier = "nmethod_entry_barrier"
	// OSRMigrationEnd is called when OSR code has read its buffer.
	OSRMigrationEnd = "OSR_migration_end"
	// InlineCacheMiss, ExceptionHandler and DeoptHandler are called from the
	// unverified entry and the two handler marks. The runtime never sends
	// control there, but links them so that Graal's code installs.
	InlineCacheMiss  = "icMissHandler"
	ExceptionHandler = "exceptionHandler"
	DeoptHandler     = "deopt_blob()->unpack()"
)

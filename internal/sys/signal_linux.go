//go:build amd64 || arm64 || s390x

package sys

import (
	"os"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The signal handler, in assembly, stands in front of Go's. A signal that does
// not find the thread in a code cache goes straight on to Go's handler. Otherwise:
//
//   - A fault is recorded in the State, and the thread goes on at its fault stub.
//   - Any other signal arms the thread's polls. That is how Go's preemption
//     (SIGURG) gets a compiled loop to yield.
//   - Go's handler is shown a thread that has just entered Run, so that profiles
//     and SIGQUIT dumps keep the Go call chain.
//
// SIGURG may never come: GODEBUG and os/signal can both switch it off. So a timer
// on the process's CPU time also sends a tick, which only arms the polls. It
// uses a signal that os/signal cannot take away and Linux never sends.
const (
	tickSignal = 16 // SIGSTKFLT
	timerCode  = -2 // SI_TIMER

	faultSignals = 1<<SignalIllegal | 1<<SignalBreakpoint | 1<<SignalBus | 1<<SignalArithmetic | 1<<SignalSegment
	// chainedSignals are those that the handler has work to do for.
	chainedSignals = faultSignals | 1<<tickSignal | 1<<unix.SIGURG | 1<<unix.SIGPROF | 1<<unix.SIGQUIT | 1<<unix.SIGABRT
)

// previousHandlers is read by the signal handler.
var previousHandlers [65]uint64

// signals is the process-wide state behind the code caches.
var signals struct {
	sync.Mutex
	users   int
	ticking bool
	timer   int32
}

// sigaction is the kernel's struct of that name.
type sigaction struct {
	handler, flags, restorer, mask uint64
}

func setAction(signal int, action, old *sigaction) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(action.mask), 0, 0)
	return syscallError("rt_sigaction", errno)
}

// chained reports whether the handler must stand in front of a signal's. On arm64
// that is all of them, since Go's handler would take the thread register for its g.
func chained(signal int) bool {
	return runtime.GOARCH == "arm64" || uint64(chainedSignals)>>signal&1 != 0
}

// chainHandlers puts our handler in front of those that are installed, keeping their
// flags and masks. It stays for the life of the process, since another library may
// chain to it. So it goes in front of a signal's handler again only if that is the same.
func chainHandlers() error {
	const (
		ignored  = 1 // SIG_IGN, which follows SIG_DFL
		withInfo = 4 // SA_SIGINFO, without which a handler gets no context
	)
	_, onSignal := addresses()
	for signal := 1; signal < len(previousHandlers); signal++ {
		if !chained(signal) {
			continue
		}
		var found, replaced sigaction
		if err := setAction(signal, nil, &found); err != nil {
			return err
		}
		previous := &previousHandlers[signal]
		if found.handler <= ignored || found.flags&withInfo == 0 || *previous != 0 && *previous != found.handler {
			continue
		}
		ours := found
		*previous, ours.handler = found.handler, onSignal
		err := setAction(signal, &ours, &replaced)
		if err == nil && replaced != found { // os/signal came between
			err = setAction(signal, &replaced, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RenewSignals chains the handlers that Go has installed since MapCode, as
// signal.Notify does for a job-control signal or one that was ignored.
func RenewSignals() {
	signals.Lock()
	defer signals.Unlock()
	if signals.users > 0 {
		_ = chainHandlers() // the same calls succeeded for MapCode
	}
}

// retainSignals makes it safe to run guest code until releaseSignals.
func retainSignals() error {
	signals.Lock()
	defer signals.Unlock()
	if err := chainHandlers(); err != nil {
		return err
	}
	// A library built with -buildmode=c-shared has no handler for the tick, which would kill it.
	if !signals.ticking && previousHandlers[tickSignal] != 0 {
		if err := startTicks(); err != nil {
			return err
		}
		signals.ticking = true
	}
	signals.users++
	return nil
}

func releaseSignals() {
	signals.Lock()
	defer signals.Unlock()
	if signals.users--; signals.users == 0 && signals.ticking {
		stopTicks()
		signals.ticking = false
	}
}

func startTicks() error {
	event := struct { // the kernel's sigevent, with SIGEV_SIGNAL
		_      uint64
		signal int32
		_      [13]int32
	}{signal: tickSignal}
	_, _, errno := unix.RawSyscall(unix.SYS_TIMER_CREATE, unix.CLOCK_PROCESS_CPUTIME_ID,
		uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&signals.timer)))
	if errno != 0 {
		return syscallError("timer_create", errno)
	}
	period := unix.NsecToTimespec(int64(TickPeriod / time.Nanosecond))
	_, _, errno = unix.RawSyscall6(unix.SYS_TIMER_SETTIME, uintptr(signals.timer), 0,
		uintptr(unsafe.Pointer(&unix.ItimerSpec{Interval: period, Value: period})), 0, 0, 0)
	if errno != 0 {
		stopTicks()
	}
	return syscallError("timer_settime", errno)
}

func stopTicks() { unix.RawSyscallNoError(unix.SYS_TIMER_DELETE, uintptr(signals.timer), 0, 0) }

func syscallError(name string, errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return os.NewSyscallError(name, errno)
}

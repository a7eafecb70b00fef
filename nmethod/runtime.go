package nmethod

import (
	"context"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/vm"
)

// Runtime is a code cache with its methods and threads. It is safe for concurrent use.
type Runtime vm.Runtime

func (rt *Runtime) vm() *vm.Runtime { return (*vm.Runtime)(rt) }

// NewRuntime returns a runtime, which must be closed. If the host cannot run the
// target, the error wraps [guest.ErrUnsupported].
//
// The first native runtime puts a signal handler in front of Go's.
func NewRuntime(config Config) (*Runtime, error) {
	rt, err := vm.NewRuntime(config.internal())
	return (*Runtime)(rt), err
}

// Supported returns nil if this host can run code for target that uses the given
// CPU features, such as "avx2". Otherwise its error wraps [guest.ErrUnsupported].
func Supported(target abi.Target, features ...string) error {
	rt, err := NewRuntime(Config{Target: target, CodeCacheBytes: 64 << 10})
	if err != nil {
		return err
	}
	defer rt.Close()
	return rt.vm().CheckTarget(rt.Target(), features)
}

// Close closes the runtime's threads and returns all its mappings. If a thread
// is in use, it does nothing and returns [guest.ErrBusy].
func (rt *Runtime) Close() error { return rt.vm().Close() }

// Target returns the target whose code the runtime runs.
func (rt *Runtime) Target() abi.Target { return rt.vm().Config().Target }

// NewThread returns a thread, which lasts until it or the runtime is closed.
func (rt *Runtime) NewThread() (*Thread, error) {
	t, err := rt.vm().NewThread()
	return (*Thread)(t), err
}

// Call is [Thread.Call] on a thread from a pool, with ctx to cancel it.
func (rt *Runtime) Call(ctx context.Context, m *Method, args ...guest.Value) (guest.Value, error) {
	return rt.vm().Call(ctx, m.vm(), args)
}

// Stats are a runtime's figures.
type Stats struct {
	CacheUsedBytes, CacheBytes int
	// MappedBytes is what counts towards Config.MaxMappedBytes.
	MappedBytes int64
	Threads     int
	// These count the pieces of code in each [CodeState].
	InUse, NotEntrant, Invalid, Freed int
	// Deoptimizations counts compiled frames.
	Deoptimizations map[guest.Reason]uint64
	// Freezes counts copies of a continuation's frames off a stack, and Pins the yields that could not suspend.
	Freezes, Pins uint64
}

// Stats returns the runtime's figures.
func (rt *Runtime) Stats() Stats { return Stats(rt.vm().Stats()) }

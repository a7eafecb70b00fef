package vm

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/ports"
	"github.com/jitkit/jitkit/internal/sys"
)

// Runtime is a code cache with its methods and threads.
type Runtime struct {
	// These never change.
	config       Config
	port         *arch.Port
	convention   *abi.Convention
	hasShortcuts bool // its assembler has arch.Shortcuts
	native       bool
	stubs        stubs
	results      [16]slot // by kind

	// Anyone may read these; changes to the tables are made under mu.
	codes    table[Code]
	entered  table[Method] // the methods that stubs name by number
	versions table[version]
	machines table[machine]
	// scanAlways is set once code holds a lock at a call that no stub can be put into.
	scanAlways atomic.Bool
	sweepIsDue atomic.Bool
	sampler    atomic.Pointer[Sampler]
	mapped     atomic.Int64
	deopts     [guest.Invalidated + 1]atomic.Uint64
	pins       atomic.Uint64

	world sync.RWMutex // held to stop the world; stopped threads wait on it
	// codeChange is held as well if the stop moves no object. Attached threads wait on it.
	codeChange sync.RWMutex
	parked     parkedSet
	pool       threadPool

	mu            sync.Mutex
	closed        bool
	stopping      bool // new threads must start stopped
	cache         cache
	assembly      []byte // the assembler's buffer
	methods       methodSet
	dependencies  dependencies
	withObjects   map[*Code]struct{}
	retired       []*Code
	replaced      []*version // those that have an id
	retiredBytes  int        // of those retired since the last sweep
	sweptFrames   int        // that it looked at
	codeCounts    [Freed + 1]int
	barrierEpoch  uint32
	closedFreezes uint64
	janitor       *time.Timer
}

// NewRuntime maps a code cache and writes the stubs.
func NewRuntime(config Config) (*Runtime, error) {
	config.Target = cmp.Or(config.Target, abi.Host())
	if config.Target != abi.Portable && config.Target != abi.Host() {
		return nil, fmt.Errorf("%w: target is %v, and this build runs %v", guest.ErrUnsupported, config.Target, abi.Host())
	}
	port := ports.For(config.Target)
	if err := config.complete(port); err != nil {
		return nil, err
	}
	sys.PrepareFences()
	rt := &Runtime{
		config: config, port: port, convention: config.Target.Convention(), native: config.Target != abi.Portable,
		methods:      methodSet{known: map[string]*Method{}, demoted: map[string]weak.Pointer[Method]{}, layouts: map[string]*layout{}},
		withObjects:  map[*Code]struct{}{},
		pool:         threadPool{homes: make([]home, poolSize())},
		dependencies: dependencies{map[guest.Assumption]*dependents{}, map[guest.Assumption]bool{}},
	}
	rt.locateResults()
	_, rt.hasShortcuts = port.NewAssembler(nil, 0).(arch.Shortcuts)
	if err := rt.openCache(); err != nil {
		return nil, err
	}
	if err := rt.writeStubs(); err != nil {
		return nil, errors.Join(err, rt.closeCache())
	}
	return rt, nil
}

// Config returns the settings, with the defaults filled in.
func (rt *Runtime) Config() *Config { return &rt.config }

// Port returns the runtime's target.
func (rt *Runtime) Port() *arch.Port { return rt.port }

var errRuntimeClosed = fmt.Errorf("runtime is %w", guest.ErrClosed)

// Close closes all threads and returns all mappings, or does nothing if a thread is in use.
func (rt *Runtime) Close() error {
	machines, err := rt.shutDown()
	if err != nil {
		return err
	}
	rt.world.Lock() // waits for the janitor
	defer rt.world.Unlock()
	for _, m := range machines {
		err = errors.Join(err, m.unmap())
	}
	return errors.Join(err, rt.closeCache())
}

// shutDown makes the runtime and its threads refuse all further use.
func (rt *Runtime) shutDown() ([]*machine, error) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.closed {
		return nil, errRuntimeClosed
	}
	machines := rt.machines.all()
	for _, m := range machines {
		if !m.top.owner.Claim(sys.Token()) {
			return nil, fmt.Errorf("cannot close the runtime: %w", guest.ErrBusy)
		}
		defer m.top.owner.Release()
	}
	for _, m := range machines {
		m.top.open, m.top.ready = false, false
		rt.forget(m)
	}
	if rt.janitor != nil {
		rt.janitor.Stop()
	}
	rt.closed = true
	return machines, nil
}

// charge counts size more bytes as mapped, within the limit.
func (rt *Runtime) charge(size int) error {
	if total := rt.mapped.Add(int64(size)); total > rt.config.MaxMappedBytes {
		rt.mapped.Add(-int64(size))
		return fmt.Errorf("%w: %d bytes are needed and MaxMappedBytes is %d", guest.ErrMemoryLimit, total, rt.config.MaxMappedBytes)
	}
	return nil
}

// mapMemory maps size bytes, of which the first guard fault when touched.
func (rt *Runtime) mapMemory(size, guard int) ([]byte, error) {
	if err := rt.charge(size); err != nil {
		return nil, err
	}
	b, err := sys.Map(size)
	if err == nil && guard > 0 && rt.native {
		if err = sys.Guard(b[:guard]); err != nil {
			err = errors.Join(err, sys.Unmap(b))
		}
	}
	if err != nil {
		rt.mapped.Add(-int64(size))
		return nil, fmt.Errorf("%w: %w", guest.ErrMemoryLimit, err)
	}
	return b, nil
}

func (rt *Runtime) unmapMemory(b []byte) error {
	if b == nil {
		return nil
	}
	rt.mapped.Add(-int64(len(b)))
	return sys.Unmap(b)
}

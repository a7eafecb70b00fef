//go:build amd64 || arm64 || s390x

package sys_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/google/pprof/profile"
	"golang.org/x/sys/unix"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/ports"
	"github.com/jitkit/jitkit/internal/sys"
)

var (
	port       = ports.For(abi.Host())
	convention = abi.Host().Convention()
)

// The fields of the State's embedder area that the tests' code uses.
const wordField, pageField, resultField, loopField, stackField = 0, 8, 16, 24, 32

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// lab runs code on one thread, with no runtime.
type lab struct {
	*sys.State
	memory  sys.CodeMemory
	used    int
	leave   uint64 // makes Run return
	stopped func()
}

func newLab(t *testing.T) *lab {
	memory, err := sys.MapCode(1<<20, false)
	if err != nil {
		t.Skip(err)
	}
	block := must(sys.Map(64 << 10))
	l := &lab{State: sys.At[sys.State](block, 0), memory: memory}
	t.Cleanup(func() { must(0, l.memory.Unmap()); must(0, sys.Unmap(block)) })
	base := sys.Address(block)
	l.leave = l.emit(arch.Assembler.ReturnToGo)
	l.Callback, l.FaultStub = sys.CallbackAddress(), l.leave
	l.PollingWord, l.PollingPage, l.ArmedPage = base+wordField, base+pageField, 0x8000
	l.field(stackField).Store(base + uint64(len(block)) - 256)
	return l
}

func (l *lab) Stopped() { l.stopped() }

func (l *lab) field(offset int) *atomic.Uint64 { return sys.At[atomic.Uint64](l.Embedder[:], offset) }

func (l *lab) emit(write func(a arch.Assembler)) uint64 {
	address := sys.Address(l.memory.Executable[l.used:])
	a := port.NewAssembler(nil, address)
	write(a)
	a.Align(16)
	size := copy(l.memory.Writable[l.used:], a.Bytes())
	l.memory.Flush(l.used, size)
	l.memory.SyncCores()
	l.used += size
	return address
}

// entry emits code for State.Next, which runs on a stack of its own.
func (l *lab) entry(write func(a arch.Assembler)) uint64 {
	return l.emit(func(a arch.Assembler) {
		a.Load(convention.SP, convention.Thread, stackField)
		write(a)
	})
}

func (l *lab) run(entry uint64) {
	l.Next = entry
	sys.Run(l.State, l)
}

func setResult(a arch.Assembler, n uint64) {
	a.Const(convention.IntResult, n)
	a.Store(convention.IntResult, convention.Thread, resultField)
}

func TestRewrittenCodeRuns(t *testing.T) {
	l := newLab(t)
	start := l.used
	for n := range uint64(20) {
		l.used = start
		l.run(l.entry(func(a arch.Assembler) { setResult(a, n); a.ReturnToGo() }))
		if got := l.field(resultField).Load(); got != n {
			t.Fatalf("version %d of the code gave %d", n, got)
		}
	}
}

func TestRunningCodeSeesARelinkedBranch(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	l := newLab(t)
	// Each round goes through Go, which may want to stop the world.
	var end uint64
	branch := l.entry(func(a arch.Assembler) { a.Link(a.PC()); end = a.PC() })
	var targets [2]uint64
	for n := range targets {
		targets[n] = l.emit(func(a arch.Assembler) { setResult(a, uint64(n)); a.CallGo() })
	}
	relink := func(target uint64) {
		offset := int(end - 4 - sys.Address(l.memory.Executable))
		word := port.Relink([4]byte(l.memory.Writable[offset:]), end, target)
		sys.At[atomic.Uint32](l.memory.Writable, offset).Store(binary.NativeEndian.Uint32(word[:]))
		l.memory.Flush(offset, 4)
	}
	relink(targets[0])
	l.stopped = func() {}
	var running sync.WaitGroup
	running.Go(func() { l.run(branch) })
	defer running.Wait()
	defer relink(l.leave)
	deadline := time.Now().Add(time.Minute)
	for i := range uint64(50) {
		for relink(targets[i%2]); l.field(resultField).Load() != i%2; time.Sleep(10 * time.Microsecond) {
			if time.Now().After(deadline) {
				t.Fatalf("change %d was never seen", i)
			}
		}
	}
}

func TestFaultsAreRecorded(t *testing.T) {
	l := newLab(t)
	const address = 0x9000 // s390x reports no more than the page
	var pc uint64
	l.run(l.entry(func(a arch.Assembler) {
		a.Const(convention.IntResult, address)
		pc = a.PC()
		a.Load(convention.IntResult, convention.IntResult, 0)
	}))
	if l.FaultPC != pc || l.FaultSignal != sys.SignalSegment || l.FaultAddress != address {
		t.Errorf("a load at %#x gave signal %d at %#x, for address %#x", pc, l.FaultSignal, l.FaultPC, l.FaultAddress)
	}

	pc = sys.Address(l.memory.Executable[4096:])
	l.memory.Flush(4096, copy(l.memory.Writable[4096:], port.Halt))
	if l.run(l.entry(func(a arch.Assembler) { a.Jump(pc) })); l.FaultPC != pc {
		t.Errorf("a halt at %#x gave signal %d at %#x", pc, l.FaultSignal, l.FaultPC)
	}

	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("Go's own nil dereference did not panic")
		}
	}()
	var none *lab
	none.used++
}

// junk overwrites every register that guest code may.
func junk(a arch.Assembler) {
	const goOnS390X = 13
	for r := range abi.Register(map[abi.Target]int{abi.AMD64: 16, abi.ARM64: 31, abi.S390X: 16}[port.Target]) {
		if r != convention.SP && r != convention.Thread && (port.Target != abi.S390X || r != goOnS390X) {
			a.Const(r, 0x0bad_0000_0bad)
		}
	}
	for n := range 16 {
		a.Load(port.Target.Float(n), convention.Thread, int(unsafe.Offsetof(sys.State{}.Callback)))
	}
}

// deep makes the goroutine's stack grow, and so move.
func deep(n int) int {
	var pad [64]int
	if pad[n%64] = n; n == 0 {
		return 0
	}
	return deep(n-1) + pad[n%64]
}

func TestCallbacksMayMoveTheStackAndPanic(t *testing.T) {
	l := newLab(t)
	entry, calls := l.entry(func(a arch.Assembler) { junk(a); a.CallGo() }), 0
	l.stopped = func() {
		calls++
		if deep(100 * calls); calls == 10 {
			l.Next = l.leave
		}
		runtime.GC() // which shrinks it again
	}
	if l.run(entry); calls != 10 {
		t.Errorf("Run returned after %d calls", calls)
	}

	l.stopped = func() { panic("from the handler") }
	defer func() {
		if got := recover(); got != "from the handler" {
			t.Errorf("recovered %v", got)
		}
	}()
	l.run(entry)
}

// underSignals calls f while Go collects, profiles and traces, and while the
// calling thread is sent a signal that the library has no use for. It returns the profile.
func underSignals(t *testing.T, f func()) *profile.Profile {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var samples bytes.Buffer
	if pprof.StartCPUProfile(&samples) != nil || trace.Start(io.Discard) != nil {
		t.Skip("the test binary is being profiled or traced")
	}
	received := make(chan os.Signal, 1)
	signal.Notify(received, unix.SIGWINCH)
	defer signal.Stop(received)

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var done atomic.Bool
	var others sync.WaitGroup
	repeat := func(f func()) {
		others.Go(func() {
			for ; !done.Load(); time.Sleep(time.Millisecond) {
				f()
			}
		})
	}
	thread := unix.Gettid()
	repeat(func() { must(0, unix.Tgkill(unix.Getpid(), thread, unix.SIGWINCH)) })
	repeat(runtime.GC)
	f()
	done.Store(true)
	others.Wait()
	trace.Stop()
	pprof.StopCPUProfile()
	if len(received) == 0 {
		t.Error("os/signal saw no signal")
	}
	return must(profile.Parse(&samples))
}

// cpuTime returns what the calling thread has used.
func cpuTime() time.Duration {
	var now unix.Timespec
	must(0, unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now))
	return time.Duration(now.Nano())
}

const stressTime = 300 * time.Millisecond

// pollingLoop returns a loop that ends when its poll is armed.
func (l *lab) pollingLoop() uint64 {
	return l.entry(func(a arch.Assembler) {
		junk(a)
		top := a.PC()
		a.Load(convention.IntResult, convention.Thread, pageField)
		a.Load(convention.IntResult, convention.IntResult, 0)
		a.Jump(top)
	})
}

func TestSignalsArmThePollsOfALoop(t *testing.T) {
	l := newLab(t)
	loop := l.pollingLoop()
	samples := underSignals(t, func() {
		for start := cpuTime(); cpuTime()-start < stressTime; {
			l.field(wordField).Store(0)
			l.field(pageField).Store(l.PollingWord)
			if l.run(loop); l.FaultAddress != l.ArmedPage || l.field(wordField).Load() != 1 {
				t.Errorf("the loop ended at address %#x, with the polling word %d", l.FaultAddress, l.field(wordField).Load())
				return
			}
		}
	})
	if !slices.ContainsFunc(samples.Sample, func(s *profile.Sample) bool {
		return strings.HasSuffix(s.Location[0].Line[0].Function.Name, "sys.Run") && slices.ContainsFunc(s.Location, func(l *profile.Location) bool {
			return strings.HasSuffix(l.Line[len(l.Line)-1].Function.Name, t.Name())
		})
	}) {
		t.Error("no sample shows the guest as Run, under its Go callers")
	}
}

// On arm64, Go's own handler would take the thread register for its g.
func TestHandlersInstalledLaterAreChained(t *testing.T) {
	l, received := newLab(t), make(chan os.Signal, 1)
	loop := l.pollingLoop()
	signal.Ignore(unix.SIGURG, unix.SIGUSR1)
	signal.Notify(received, unix.SIGCONT, unix.SIGUSR1)
	signal.Notify(make(chan os.Signal, 1), unix.SIGURG)
	defer signal.Stop(received)
	sys.RenewSignals()
	if !sys.Chains(int(unix.SIGURG)) {
		t.Error("SIGURG has lost its handler")
	}

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread := unix.Gettid()
	for _, sent := range []unix.Signal{unix.SIGCONT, unix.SIGUSR1} {
		time.AfterFunc(5*time.Millisecond, func() { must(0, unix.Tgkill(os.Getpid(), thread, sent)) })
		for len(received) == 0 {
			l.field(pageField).Store(l.PollingWord)
			l.run(loop)
		}
		if got := <-received; got != sent {
			t.Errorf("got %v, want %v", got, sent)
		}
	}
}

// Short visits spend much of their time where the registers are half Go's. A
// routine outside the code cache has none of Go's, and no pc that the handler knows.
func TestSignalsAtTheBorders(t *testing.T) {
	l := newLab(t)
	outside := must(sys.Map(os.Getpagesize()))
	defer sys.Unmap(outside)
	a := port.NewAssembler(nil, sys.Address(outside))
	for range 5 {
		junk(a)
	}
	a.JumpVia(convention.Thread, loopField)
	copy(outside, a.Bytes())
	must(0, unix.Mprotect(outside, unix.PROT_READ|unix.PROT_EXEC))

	l.field(loopField).Store(l.emit(arch.Assembler.CallGo))
	visit := l.entry(func(a arch.Assembler) { a.JumpFar(sys.Address(outside)) })
	calls, want := 0, 0
	l.stopped = func() {
		if calls++; calls%10 == 0 {
			l.Next = l.leave
		}
	}
	underSignals(t, func() {
		for start := cpuTime(); cpuTime()-start < stressTime; want += 1000 {
			for range 100 {
				l.run(visit)
			}
		}
	})
	if calls != want {
		t.Errorf("%d calls were made, want %d", calls, want)
	}
}

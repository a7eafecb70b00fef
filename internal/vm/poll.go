package vm

import (
	"sync/atomic"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch/portable"
	"github.com/jitkit/jitkit/internal/sys"
)

// What other goroutines ask of a thread, in machine.requests.
const (
	requestStop uint32 = 1 << iota
	requestCancel
	requestPreempt
)

const (
	// armedPage is an address that no process has mapped.
	armedPage = 0x8000
	// disarmedWord is above every sp.
	disarmedWord = ^uint64(1)
)

func (m *machine) preparePolls() {
	layout, base := &m.rt.config.Layout, sys.Address(m.memory)
	m.state.PollingWord, m.state.PollingPage = base+uint64(layout.PollingWord), base+uint64(layout.PollingPage)
	m.state.ArmedPage = armedPage
	m.disarm()
}

func (m *machine) setPolls(word, page uint64) {
	atomic.StoreUint64(m.field(m.rt.config.Layout.PollingWord), word)
	atomic.StoreUint64(m.field(m.rt.config.Layout.PollingPage), page)
}

// disarm is for the thread itself, which looks at its requests afterwards.
func (m *machine) disarm() { m.setPolls(disarmedWord, sys.Address(m.memory)) }

// arm makes the thread stop at its next poll. Any goroutine may call it.
func (m *machine) arm() {
	m.unmapping.Lock()
	defer m.unmapping.Unlock()
	if m.memory != nil {
		m.setPolls(1, armedPage)
	}
}

func (m *machine) request(bit uint32) {
	m.requests.Or(bit)
	m.arm()
}

// Pending reports whether an interpreter should pause.
func (t *Thread) Pending() bool {
	portable.ShareThread() // or on wasm, whoever would make a request could never run
	return t.requests.Load() != 0
}

// poll serves the requests at a safepoint. next is the step that was to be
// taken: a return to the top frame, or the interpreter's turn.
func (t *Thread) poll(next Outcome) Outcome {
	t.disarm()
	t.sample()
	if t.requests.Load()&requestStop != 0 {
		t.value = next.value
		t.giveWay(detached)
		next.value = t.value
	}
	if err := t.cancelled(); err != nil {
		t.arm() // for the frames beyond a host function that ignores the error
		return t.abort(err)
	}
	if t.requests.Load()&requestPreempt != 0 {
		t.requests.And(^requestPreempt)
		return t.preempt(t.preempting.Swap(nil), next)
	}
	return next
}

// returnPoll deals with a return that found the polls armed. The result is in
// no oop map, so its kind comes from the method that returned.
func (t *Thread) returnPoll() Outcome {
	code := t.rt.codeAt(*t.field(t.rt.config.Layout.SavedExceptionPC))
	if code == nil {
		return t.abort(&guest.Fault{Signal: "a return poll that saved no pc", Trace: t.errorTrace()})
	}
	return t.poll(Return(t.result(code.method.result)))
}

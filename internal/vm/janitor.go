package vm

import (
	"os"
	"sync/atomic"
	"time"

	"github.com/jitkit/jitkit/internal/sys"
)

// janitorPeriod is how often idle threads and new signal handlers are looked for.
// A thread that was detached for a whole period gives back its stacks' unused pages.
const janitorPeriod = time.Second

func (rt *Runtime) tidy() {
	sys.RenewSignals()
	var idlers []*machine
	rt.mu.Lock()
	machines := rt.machines.all()
	for _, m := range machines {
		if !atomic.CompareAndSwapUint32(&m.presence, detached, idle) && atomic.LoadUint32(&m.presence) == idle {
			idlers = append(idlers, m)
		}
	}
	if !rt.closed {
		rt.janitor.Reset(janitorPeriod)
	}
	rt.mu.Unlock()
	for _, m := range machines {
		m.emptyNursery()
	}
	if len(idlers) == 0 || !rt.world.TryLock() {
		return
	}
	defer rt.world.Unlock()
	// The others need not stop, and none of these can be closed while it is held.
	for _, m := range idlers {
		m.requests.Or(requestStop)
	}
	sys.Fence()
	for _, m := range idlers {
		if m.memory != nil && atomic.CompareAndSwapUint32(&m.presence, idle, trimmed) {
			m.trim()
		}
		m.requests.And(^requestStop)
	}
}

// trim gives back the pages below each stack's top frame.
func (m *machine) trim() {
	m.evictAll()
	for s := &m.root; s != nil; s = s.child {
		top := origin - recordBytes // the bottom's record is written only once
		if s.level < m.stack.level {
			top = s.sp - recordBytes
		} else if s == m.stack && m.top.active() {
			top = m.sp() - recordBytes
		}
		if end := (len(s.memory) + top) &^ (os.Getpagesize() - 1); end > guardBytes {
			sys.Discard(s.memory[guardBytes:end])
		}
	}
}

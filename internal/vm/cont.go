package vm

import (
	"fmt"
	"sync/atomic"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// Scope is what a yield names, and holds the settings of its continuations. A nil
// Scope has the defaults.
type Scope struct {
	settings ScopeSettings
}

// ScopeSettings mirrors cont.Options.
type ScopeSettings struct {
	Name                         string
	LocksTravel, Owned, FullThaw bool
	OnPinned                     func(t *Thread, pin *guest.Pin) error
}

// NewScope returns a scope that is like no other.
func NewScope(settings ScopeSettings) *Scope { return &Scope{settings} }

var defaultSettings ScopeSettings

func (s *Scope) get() *ScopeSettings {
	if s == nil {
		return &defaultSettings
	}
	return &s.settings
}

// Name returns the scope's name.
func (s *Scope) Name() string { return s.get().Name }

const (
	// borrowed is added to a status for the short while that a thread copies or reads a parked continuation.
	borrowed guest.Status = 8
	// The bits above these number the thread of a running continuation.
	statusBits = 4
)

func resumable(s guest.Status) bool { return s <= guest.Preempted }
func parked(s guest.Status) bool    { return s <= guest.Nested }

// Cont is a continuation. Whoever changes status to running, or borrows it, has the other fields.
type Cont struct {
	status uint32
	sp     int32 // its top frame, while it is parked

	// valueKind and valueBits are the first argument until it starts, and what its
	// top frame gets if it was preempted.
	valueKind  abi.Kind
	expect     abi.Kind // the kind that its yield returns
	registered bool     // it is in a nursery or in Runtime.parked
	valueBits  uint64

	method *Method
	scope  *Scope
	stack  *stack  // where its top frames are, or nil
	frozen *frozen // nil until it first leaves a stack
	rare   *contRare
}

// contRare is what few continuations need.
type contRare struct {
	args  []guest.Value // after the first, until it starts
	child *Cont         // suspended inside it
	// relock has the locks, oldest first, that it must take when it is next resumed.
	relock []guest.Value
}

func (k *Cont) needRare() *contRare {
	if k.rare == nil {
		k.rare = new(contRare)
	}
	return k.rare
}

func (k *Cont) child() *Cont {
	if k.rare == nil {
		return nil
	}
	return k.rare.child
}

func (k *Cont) value() guest.Value { return guest.Value{Kind: k.valueKind, Bits: k.valueBits} }

func (k *Cont) setValue(v guest.Value) { k.valueKind, k.valueBits = v.Kind, v.Bits }

// Status returns the continuation's stage of life.
func (k *Cont) Status() guest.Status {
	if k == nil {
		return guest.Done
	}
	return guest.Status(atomic.LoadUint32(&k.status)) & (borrowed - 1)
}

// Scope returns the continuation's scope.
func (k *Cont) Scope() *Scope { return k.scope }

// release hands the continuation, and all that was written to it, to whoever claims it next.
func (k *Cont) release(s guest.Status) { sys.Release(&k.status, uint32(s)) }

// claim replaces a status that allowed accepts with the one that next gives, and
// returns the old one. It waits for a borrower.
func (k *Cont) claim(allowed func(guest.Status) bool, next func(guest.Status) guest.Status) (guest.Status, error) {
	for tries := 0; ; tries++ {
		old := guest.Status(atomic.LoadUint32(&k.status))
		switch status := old & (1<<statusBits - 1); {
		case status&borrowed != 0:
			backOff(tries)
		case !allowed(status):
			return status, statusError(status)
		case atomic.CompareAndSwapUint32(&k.status, uint32(old), uint32(next(status))):
			return status, nil
		}
	}
}

// borrow claims a parked continuation until it is released with the returned status.
func (k *Cont) borrow() (guest.Status, error) {
	return k.claim(parked, whileBorrowed)
}

func whileBorrowed(s guest.Status) guest.Status { return s | borrowed }

// take claims a continuation for m to run.
func (m *machine) take(k *Cont, allowed func(guest.Status) bool) (guest.Status, error) {
	return k.claim(allowed, func(guest.Status) guest.Status { return guest.Status(m.running) })
}

func statusError(s guest.Status) error {
	switch s {
	case guest.Running:
		return guest.ErrRunning
	case guest.Nested:
		return guest.ErrNested
	}
	return guest.ErrFinished
}

// NewCont returns a continuation that will call m.
func (t *Thread) NewCont(scope *Scope, m *Method, args []guest.Value) (*Cont, error) {
	if m == nil || m.rt != t.rt || !m.accepts(args) {
		return nil, t.rt.checkCall(m, args)
	}
	k := new(Cont)
	k.method, k.scope, k.sp = m, scope, origin
	k.setArguments(args)
	if !m.takesRefs || scope.get().Owned {
		return k, nil
	}
	if err := t.enter(); err != nil {
		return nil, err
	}
	t.keepFresh(k)
	t.exit()
	return k, nil
}

func (k *Cont) setArguments(args []guest.Value) {
	if len(args) > 0 {
		k.setValue(args[0])
	}
	if len(args) > 1 {
		both := new(struct { // one allocation, for all but long lists
			contRare
			room [3]guest.Value
		})
		k.rare, both.args = &both.contRare, append(both.room[:0], args[1:]...)
	}
}

func (k *Cont) appendArguments(args []guest.Value) []guest.Value {
	if len(k.method.params) > 0 {
		args = append(args, k.value())
	}
	if k.rare != nil {
		args = append(args, k.rare.args...)
	}
	return args
}

// finish lets go of all that a claimed continuation holds.
func (k *Cont) finish() {
	if k.frozen != nil {
		k.frozen.recycle()
	}
	k.stack, k.frozen, k.rare, k.sp, k.valueKind = nil, nil, nil, origin, abi.Void
	k.release(guest.Done)
}

func (t *Thread) checkCont(k *Cont) error {
	if k == nil || k.method == nil || k.method.rt != t.rt {
		return fmt.Errorf("%w: the continuation is nil or belongs to another runtime", guest.ErrNoCode)
	}
	return nil
}

// CloseCont ends a continuation, and those suspended inside it, without running it.
func (t *Thread) CloseCont(k *Cont) error {
	if err := t.checkCont(k); err != nil {
		return err
	}
	return t.withCallbacks(func() error {
		if _, err := t.take(k, resumable); err != nil {
			return err
		}
		var owners []guest.Value
		for c := &t.deopt.cursor; k != nil; {
			var own []guest.Value
			if t.rt.config.Monitors != nil && (k.rare == nil || k.rare.relock == nil) {
				for c.startParked(k); !c.done(); c.next() {
					own = t.appendHeld(own, c)
				}
			}
			owners = append(own, owners...)
			child := k.child()
			if k.stack != nil {
				k.stack.vacated.Store(true)
			}
			if k.finish(); child != nil {
				_, _ = t.take(child, parked) // only its parent can end or resume it
			}
			k = child
		}
		t.unlock(owners)
		return nil
	})
}

// Preempt asks a running continuation to suspend at its next poll, and reports whether it was running.
func (k *Cont) Preempt() bool {
	status := guest.Status(atomic.LoadUint32(&k.status))
	if status&(1<<statusBits-1) != guest.Running {
		return false
	}
	m := k.method.rt.machines.at(uint32(status >> statusBits))
	if m == nil {
		return false
	}
	m.preempting.Store(k)
	m.request(requestPreempt)
	return true
}

// Current returns the innermost continuation that runs on the thread, or nil.
func (t *Thread) Current() (k *Cont) {
	_ = t.Do(func() error { // a thread that cannot be used runs none for the caller
		k = t.stack.cont
		return nil
	})
	return k
}

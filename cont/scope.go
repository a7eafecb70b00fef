package cont

import (
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/vm"
	"github.com/jitkit/jitkit/nmethod"
)

// Scope is a kind of continuation, such as generators or green threads. A yield
// that names a scope suspends the innermost continuation of that scope, with all
// that run inside it. A nil *Scope has the zero [Options], and as the scope of a
// yield stands for any.
type Scope vm.Scope

func (s *Scope) vm() *vm.Scope { return (*vm.Scope)(s) }

// Options are the settings of a scope's continuations.
type Options struct {
	// OnPinned is told of a yield to the scope that cannot suspend. If it returns
	// nil, the yield returns a zero at once. Without it, the resume fails with the Pin.
	OnPinned func(t *nmethod.Thread, pin *guest.Pin) error
	// LocksTravel lets them suspend with monitors held, for an embedder whose
	// locks belong to the continuation and not to the thread.
	LocksTravel bool
	// Owned leaves them out of [nmethod.World.VisitRoots] while they are suspended.
	// A guest object owns each, and the collector calls [Continuation.VisitRoots].
	Owned bool
	// FullThaw thaws all frames on a resume, and so never uses the return barrier.
	FullThaw bool
}

// NewScope returns a new scope. Its name shows in errors and snapshots.
func NewScope(name string, o Options) *Scope {
	settings := vm.ScopeSettings{Name: name, LocksTravel: o.LocksTravel, Owned: o.Owned, FullThaw: o.FullThaw}
	if o.OnPinned != nil {
		settings.OnPinned = func(t *vm.Thread, pin *guest.Pin) error { return o.OnPinned((*nmethod.Thread)(t), pin) }
	}
	return (*Scope)(vm.NewScope(settings))
}

// Name returns the scope's name, which is empty for a nil scope.
func (s *Scope) Name() string { return s.vm().Name() }

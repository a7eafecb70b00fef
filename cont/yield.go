package cont

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/vm"
	"github.com/jitkit/jitkit/nmethod"
)

// BindYield makes the method with the given name a yield to scope, which enters no
// Go function. Its parameter, if it has one, is the value to yield, and its result
// is the value of the next resume. Calls to it are fastest in code installed afterwards.
func BindYield(rt *nmethod.Runtime, name string, sig abi.Signature, scope *Scope) (*nmethod.Method, error) {
	m, err := (*vm.Runtime)(rt).BindYield(name, sig, scope.vm())
	return (*nmethod.Method)(m), err
}

// Yield is the outcome that yields v to scope. The value of the next resume
// becomes a host function's result, or the Result of an interpreter's frame.
func Yield(t *nmethod.Thread, scope *Scope, v guest.Value) nmethod.Outcome {
	return nmethod.Outcome((*vm.Thread)(t).Yield(scope.vm(), v))
}

// Enter is the outcome that resumes c with v, for guest code that resumes a
// continuation. What c yields or returns becomes the result, and what it throws
// is thrown on. Unlike [Continuation.Resume] in a host function, it leaves no Go
// frame, so c can yield to an outer scope.
func (c *Continuation) Enter(t *nmethod.Thread, v guest.Value) nmethod.Outcome {
	return nmethod.Outcome((*vm.Thread)(t).Switch(c.vm(), vm.Return(v)))
}

// EnterThrowing is to [Continuation.Throw] what Enter is to Resume.
func (c *Continuation) EnterThrowing(t *nmethod.Thread, exception guest.Ref) nmethod.Outcome {
	return nmethod.Outcome((*vm.Thread)(t).Switch(c.vm(), vm.Throw(exception)))
}

// Current returns the innermost continuation that runs on t, or nil.
func Current(t *nmethod.Thread) *Continuation { return (*Continuation)((*vm.Thread)(t).Current()) }

// BeginCritical pins the current continuation until the matching [EndCritical].
func BeginCritical(t *nmethod.Thread) error { return (*vm.Thread)(t).Critical(+1) }

// EndCritical ends the innermost critical section.
func EndCritical(t *nmethod.Thread) error { return (*vm.Thread)(t).Critical(-1) }

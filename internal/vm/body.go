package vm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// HostFunc mirrors nmethod.HostFunc.
type HostFunc func(t *Thread, args []guest.Value) Outcome

// Interpreter mirrors nmethod.Interpreter.
type Interpreter struct {
	Locals      int
	Fingerprint string
	Run         func(t *Thread, f *guest.Frame) Outcome
}

// Convention says how compiled code calls a host function.
type Convention uint8

// The conventions, as in nmethod.
const (
	Java Convention = iota
	Preserving
	Native
)

// maxLocals bounds an interpreted frame's locals, as the stream does a scope's.
const maxLocals = 1<<16 - 1

// body is the Go code behind a method: a host function, an interpreter or a yield.
type body struct {
	method *Method
	result slot

	host       HostFunc
	params     []slot // of a yield, or in the host function's convention
	preserving bool
	presence   presence // of the thread while the host function runs

	version *version // of an interpreter

	yields bool
	scope  *Scope
}

// builtIn reports whether the body is all there will ever be to its method.
func (b *body) builtIn() bool { return b != nil && b.version == nil }

// calleeOf returns the body whose stub has just reported eventHost or eventYield.
func calleeOf(state *sys.State) *body { return sys.Pointer[body](state.Callee) }

// yielded returns the argument of that call of a yield.
func (b *body) yielded(state *sys.State) (v guest.Value) {
	if len(b.params) > 0 {
		v.Kind, v.Bits = b.params[0].kind, b.params[0].bits(state.Values[0])
	}
	return v
}

// Bind makes f the method with the given name, for good.
func (rt *Runtime) Bind(name string, sig abi.Signature, convention Convention, f HostFunc) (*Method, error) {
	if f == nil || convention > Native {
		return nil, fmt.Errorf("cannot bind %q: the function is nil or the convention unknown", name)
	}
	if err := sig.Check(); err != nil {
		return nil, fmt.Errorf("%w: %q: %w", guest.ErrSignature, name, err)
	}
	b := &body{host: f, preserving: convention != Java, presence: detached}
	if sig.Result == abi.Object || slices.Contains(sig.Params, abi.Object) {
		b.presence = attached
	}
	registers := *rt.convention
	if convention == Native {
		registers.IntArgs = rt.port.NativeArgs
	}
	var stackBytes int
	if b.params, stackBytes = rt.argumentSlots(&registers, sig); convention == Native && stackBytes > 0 {
		return nil, fmt.Errorf("%w: %q: in the native convention, all arguments must fit in registers", guest.ErrSignature, name)
	}
	return rt.implement(name, sig, b)
}

// BindYield makes the method with the given name suspend the continuation of scope.
func (rt *Runtime) BindYield(name string, sig abi.Signature, scope *Scope) (*Method, error) {
	if len(sig.Params) > 1 {
		return nil, fmt.Errorf("%w: the yield %q has %d parameters; it may have one", guest.ErrSignature, name, len(sig.Params))
	}
	return rt.implement(name, sig, &body{yields: true, scope: scope})
}

// Define gives the method with the given name an interpreter, or a new one.
func (rt *Runtime) Define(name string, sig abi.Signature, in Interpreter) (*Method, error) {
	if in.Run == nil || in.Locals < 0 || in.Locals > maxLocals {
		return nil, fmt.Errorf("cannot define %q: it needs a Run function and 0 to %d locals", name, maxLocals)
	}
	return rt.implement(name, sig, &body{version: &version{Interpreter: in}})
}

func (rt *Runtime) implement(name string, sig abi.Signature, b *body) (*Method, error) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.closed {
		return nil, errRuntimeClosed
	}
	m, err := rt.declare(name, sig)
	if err != nil {
		return nil, err
	}
	defer rt.methods.release(m)
	_, reserved := rt.Routine(name)
	if old := m.body.Load(); reserved || old.builtIn() || b.builtIn() && (old != nil || m.code.Load() != nil) {
		return nil, fmt.Errorf("%q is already implemented, and a host function or yield cannot share its name", name)
	}
	if b.method, b.result = m, m.resultSlot; b.builtIn() {
		rt.number(m)
	}
	stub, leafStub := m.stub, m.leafStub
	switch {
	case b.version != nil:
		if b.version.method = m; m.version() != nil {
			rt.replace(m.version())
		} else {
			rt.methods.retain(m)
		}
	case b.yields:
		b.params = m.params
		stub, err = rt.writeMethodStub(m, b, eventYield)
		leafStub = stub
	case b.host != nil:
		var leafErr error
		e := eventHost
		if b.preserving || m.stackBytes > 0 {
			e = eventEnter | m.id<<eventBits
		}
		stub, err = rt.writeMethodStub(m, b, e)
		leafStub, leafErr = rt.writeMethodStub(m, b, eventEnterLeaf|m.id<<eventBits)
		err = errors.Join(err, leafErr)
	}
	if err != nil {
		return nil, err
	}
	m.body.Store(b)
	m.stub, m.leafStub = stub, leafStub
	rt.relink(m)
	return m, nil
}

// Callable reports whether a foreign call can be linked to m.
func (m *Method) Callable() bool { return m.body.Load() != nil || m.code.Load() != nil }

// Fingerprint returns that of the method's interpreter, if it has one.
func (m *Method) Fingerprint() (fingerprint string, ok bool) {
	if v := m.version(); v != nil {
		return v.Fingerprint, true
	}
	return "", false
}

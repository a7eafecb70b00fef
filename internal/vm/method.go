package vm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

// Method is a name that can be called, whatever implements it at the moment.
type Method struct {
	rt         *Runtime
	params     []slot
	result     abi.Kind // widened
	resultSlot slot
	callStub   uint64 // enters it from Go, or 0 if it has stack arguments
	stackBytes int    // of its stack arguments
	takesRefs  bool
	code       atomic.Pointer[Code]
	body       atomic.Pointer[body]
	osr        atomic.Pointer[[]*Code]
	name       string
	signature  abi.Signature
	id         uint32 // in Runtime.entered; given out before the first body or stub

	// Runtime.mu guards the rest.
	users      int // the code that names it, and one more for good once it has an id
	links      []*link
	stub       uint64 // takes a call to Go
	leafStub   uint64 // the same, for a host function called from no safepoint
	entry      uint64 // a lasting address that leads to whatever implements it
	dependents dependents
}

// Name returns the method's name.
func (m *Method) Name() string { return m.name }

// Signature returns a copy of the method's signature.
func (m *Method) Signature() abi.Signature {
	return abi.Sig(m.signature.Result, slices.Clone(m.signature.Params)...)
}

// Code returns the code that calls go to, or nil.
func (m *Method) Code() *Code { return m.code.Load() }

// OSR returns the code that can be entered at bci, or nil.
func (m *Method) OSR(bci int) *Code {
	for _, code := range m.osrCode() {
		if code.bci == bci {
			return code
		}
	}
	return nil
}

func (m *Method) osrCode() []*Code {
	if list := m.osr.Load(); list != nil {
		return *list
	}
	return nil
}

// accepts reports whether args suit m.
func (m *Method) accepts(args []guest.Value) bool {
	if len(args) != len(m.params) {
		return false
	}
	for i := range m.params {
		if args[i].Kind != m.params[i].kind {
			return false
		}
	}
	return true
}

// checkCall says why rt cannot call m with args, or returns nil.
func (rt *Runtime) checkCall(m *Method, args []guest.Value) error {
	if m == nil || m.rt != rt {
		return fmt.Errorf("%w: it is nil or belongs to another runtime", guest.ErrNoCode)
	}
	if m.accepts(args) {
		return nil
	}
	given := abi.Signature{Result: m.signature.Result}
	for _, a := range args {
		given.Params = append(given.Params, a.Kind)
	}
	return fmt.Errorf("%w: %q is %v, and was called as %v", guest.ErrSignature, m.name, m.signature, given)
}

// methodSet finds methods by name. It keeps those that have users, and the
// others only while the embedder does, so that dead names do not pile up.
type methodSet struct {
	used    map[string]*Method
	unused  map[string]weak.Pointer[Method]
	pruneAt int
}

func (s *methodSet) find(name string) *Method {
	if m := s.used[name]; m != nil {
		return m
	}
	return s.unused[name].Value()
}

func (s *methodSet) retain(m *Method) {
	if m.users++; m.users == 1 {
		if s.used == nil {
			s.used = map[string]*Method{}
		}
		s.used[m.name] = m
		delete(s.unused, m.name)
	}
}

func (s *methodSet) release(m *Method) {
	if m.users--; m.users > 0 {
		return
	}
	delete(s.used, m.name)
	if s.unused == nil {
		s.unused = map[string]weak.Pointer[Method]{}
	}
	if len(s.unused) >= s.pruneAt {
		maps.DeleteFunc(s.unused, func(_ string, p weak.Pointer[Method]) bool { return p.Value() == nil })
		s.pruneAt = 2*len(s.unused) + 64
	}
	s.unused[m.name] = weak.Make(m)
}

// declare finds or makes a method, and retains it. A name that nothing uses may
// take a new signature.
func (rt *Runtime) declare(name string, sig abi.Signature) (*Method, error) {
	m := rt.methods.find(name)
	if m == nil || !m.signature.Equal(sig) {
		if m != nil && m.users > 0 {
			return nil, fmt.Errorf("%w: %q is in use as %v, so it cannot be %v", guest.ErrSignature, name, m.signature, sig)
		}
		if err := sig.Check(); err != nil {
			return nil, fmt.Errorf("%w: %q: %w", guest.ErrSignature, name, err)
		}
		m = &Method{rt: rt, name: name, signature: abi.Sig(sig.Result, slices.Clone(sig.Params)...), result: sig.Result.Widened()}
		m.params, m.stackBytes = rt.argumentSlots(rt.convention, sig)
		m.resultSlot, m.callStub = *rt.resultSlot(m.result), rt.stubs.callFor(m)
		m.takesRefs = slices.Contains(sig.Params, abi.Object)
	}
	rt.methods.retain(m)
	return m, nil
}

// Declare returns the method with the given name, making it if need be.
func (rt *Runtime) Declare(name string, sig abi.Signature) (*Method, error) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.closed {
		return nil, errRuntimeClosed
	}
	m, err := rt.declare(name, sig)
	if err == nil {
		rt.methods.release(m)
	}
	return m, err
}

// Lookup returns the method with the given name if anything uses it, or nil.
func (rt *Runtime) Lookup(name string) *Method {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return rt.methods.used[name]
}

// number gives m an id, and with that keeps it for good.
func (rt *Runtime) number(m *Method) {
	if m.id == 0 {
		m.id = rt.entered.reserve()
		rt.entered.set(m.id, m)
		rt.methods.retain(m)
	}
}

// Entry returns an address that compiled code can call for as long as the runtime is open.
func (m *Method) Entry() (uint64, error) {
	m.rt.mu.Lock()
	defer m.rt.mu.Unlock()
	switch {
	case m.rt.closed:
		return 0, errRuntimeClosed
	case m.rt.methods.find(m.name) != m:
		return 0, fmt.Errorf("%w: %q has been declared anew", guest.ErrSignature, m.name)
	}
	return m.rt.entryOf(m)
}

// target returns where a linked call to m goes.
func (m *Method) target() uint64 {
	if code := m.code.Load(); code != nil {
		return code.entry
	}
	return cmp.Or(m.stub, m.rt.stubs.resolve)
}

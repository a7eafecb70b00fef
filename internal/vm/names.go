package vm

import (
	"fmt"
	"maps"
	"slices"
	"weak"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

// methodSet finds methods by name. It keeps those that have users, and the
// others only while the embedder does, so that dead names do not pile up.
type methodSet struct {
	// known has all that are used, and up to as many more as ever were: a weak
	// pointer costs too much to make one whenever code is replaced.
	known      map[string]*Method
	used, peak int
	demoted    map[string]weak.Pointer[Method]
	// layouts has those of the signatures seen lately, which methods share.
	layouts map[string]*layout
}

// layout is a signature with the places of its arguments.
type layout struct {
	signature  abi.Signature
	params     []slot
	stackBytes int      // of its stack arguments
	result     abi.Kind // widened
	takesRefs  bool
	resultSlot slot
	callStub   uint64 // enters it from Go, or 0 if it has stack arguments
}

func (s *methodSet) find(name string) *Method {
	m := s.known[name]
	if m == nil && len(s.demoted) > 0 {
		if m = s.demoted[name].Value(); m != nil {
			s.known[name] = m
		}
		delete(s.demoted, name)
	}
	return m
}

// forget frees m's name for another method.
func (s *methodSet) forget(m *Method) {
	m.forgotten.Store(true)
	delete(s.known, m.name)
}

// inUse returns the method with the given name if it has users.
func (s *methodSet) inUse(name string) *Method {
	if m := s.find(name); m != nil && m.users > 0 {
		return m
	}
	return nil
}

func (s *methodSet) retain(m *Method) {
	if m.users++; m.users == 1 {
		s.used++
		s.peak = max(s.peak, s.used)
	}
}

func (s *methodSet) release(m *Method) {
	if m.users--; m.users > 0 {
		return
	}
	if s.used--; len(s.known) > 2*s.peak+len(s.demoted)/4+64 {
		s.demoteUnused()
	}
}

func (s *methodSet) demoteUnused() {
	maps.DeleteFunc(s.demoted, func(_ string, p weak.Pointer[Method]) bool { return p.Value() == nil })
	for name, m := range s.known {
		if m.users == 0 {
			s.demoted[name] = weak.Make(m)
			delete(s.known, name)
		}
	}
}

// declare finds or makes a method, and retains it. A name that nothing uses may
// take a new signature.
func (rt *Runtime) declare(name string, sig abi.Signature) (*Method, error) {
	m := rt.methods.find(name)
	if m == nil || !m.signature.Equal(sig) {
		if m != nil && m.users > 0 {
			return nil, fmt.Errorf("%w: %q is %v to its code, its interpreter or a caller, so it cannot be %v before Runtime.Forget", guest.ErrSignature, name, m.signature, sig)
		}
		if err := sig.Check(); err != nil {
			return nil, fmt.Errorf("%w: %q: %w", guest.ErrSignature, name, err)
		}
		if m != nil {
			rt.methods.forget(m)
		}
		m = &Method{rt: rt, name: name, layout: rt.layoutOf(sig)}
		rt.methods.known[name] = m
	}
	rt.methods.retain(m)
	return m, nil
}

func (rt *Runtime) layoutOf(sig abi.Signature) *layout {
	const mostLayouts = 4096
	key := append(make([]byte, 0, 32), byte(sig.Result))
	for _, kind := range sig.Params {
		key = append(key, byte(kind))
	}
	layouts := rt.methods.layouts
	l := layouts[string(key)]
	if l != nil {
		return l
	}
	l = &layout{signature: abi.Sig(sig.Result, slices.Clone(sig.Params)...), result: sig.Result.Widened(), takesRefs: slices.Contains(sig.Params, abi.Object)}
	l.params, l.stackBytes = rt.argumentSlots(rt.convention, sig)
	l.resultSlot, l.callStub = *rt.resultSlot(l.result), rt.stubs.callFor(l)
	if len(layouts) == mostLayouts {
		clear(layouts)
	}
	layouts[string(key)] = l
	return l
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
	return rt.methods.inUse(name)
}

// Forget frees a name for another method.
func (rt *Runtime) Forget(name string) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if m := rt.methods.find(name); m != nil {
		rt.methods.forget(m)
		if m.version() != nil {
			rt.methods.release(m)
		}
	}
}

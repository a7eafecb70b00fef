package vm

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

// Method is a name that can be called, whatever implements it at the moment.
type Method struct {
	// An install touches only these, which share a cache line.
	rt *Runtime
	*layout
	code atomic.Pointer[Code]
	body atomic.Pointer[body]
	name string
	// Runtime.mu guards these two, and those from links on.
	users      int // the code that names it, its interpreter, and its id
	dependents dependents

	osr       atomic.Pointer[[]*Code]
	forgotten atomic.Bool // its name is free for another
	id        uint32      // in Runtime.entered; given out before its first stub
	links     []*link
	stub      uint64 // takes a call to Go
	leafStub  uint64 // the same, for a host function called from no safepoint
	entry     uint64 // a lasting address that leads to whatever implements it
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
	if m.rt.closed {
		return 0, errRuntimeClosed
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

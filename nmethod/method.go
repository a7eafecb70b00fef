package nmethod

import (
	"fmt"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/vm"
)

// Method is a name that can be called. A call goes to its [Code] if it has any
// in use, and otherwise to its [Interpreter] or [HostFunc].
type Method vm.Method

func (m *Method) vm() *vm.Method { return (*vm.Method)(m) }

// Declare returns the method with the given name, which need have no
// implementation yet. A name has one signature for as long as anything uses it.
func (rt *Runtime) Declare(name string, sig abi.Signature) (*Method, error) {
	m, err := rt.vm().Declare(name, sig)
	return (*Method)(m), err
}

// Lookup returns the method with the given name if it is implemented or installed
// code mentions it, and otherwise nil.
func (rt *Runtime) Lookup(name string) *Method { return (*Method)(rt.vm().Lookup(name)) }

// Forget frees a name, so that it can stand for a new method of any signature.
// The old method lives on for the code and handles that have it: to end its code, retire that.
func (rt *Runtime) Forget(name string) { rt.vm().Forget(name) }

// String returns the method's name and signature.
func (m *Method) String() string { return fmt.Sprintf("%q %v", m.Name(), m.Signature()) }

// Name returns the method's name.
func (m *Method) Name() string { return m.vm().Name() }

// Signature returns the method's signature.
func (m *Method) Signature() abi.Signature { return m.vm().Signature() }

// Code returns the code that calls go to, or nil.
func (m *Method) Code() *Code { return (*Code)(m.vm().Code()) }

// OSR returns the code that [Thread.EnterOSR] can enter at bci, or nil.
func (m *Method) OSR(bci int) *Code { return (*Code)(m.vm().OSR(bci)) }

// Entry returns an address that compiled code may store and call through a
// register, as a closure's or a virtual table's entry. It leads to whatever
// implements the method at the time, for as long as the runtime is open.
func (m *Method) Entry() (uint64, error) { return m.vm().Entry() }

// Code is one installed piece of machine code: an nmethod, or a runtime stub.
type Code vm.Code

func (c *Code) vm() *vm.Code { return (*vm.Code)(c) }

// CodeState is a stage in the life of a [Code]. It only ever moves forward.
type CodeState uint32

// The states.
const (
	// InUse code gets the calls to its method.
	InUse = CodeState(vm.InUse)
	// NotEntrant code gets no more calls, and its frames run on.
	NotEntrant = CodeState(vm.NotEntrant)
	// Invalid code never runs again: its frames deoptimize before they go on.
	Invalid = CodeState(vm.Invalid)
	// Freed code has no frames left, and its space is reused.
	Freed = CodeState(vm.Freed)
)

func (s CodeState) String() string {
	if s < InUse || s > Freed {
		return fmt.Sprintf("state(%d)", uint32(s))
	}
	return [...]string{InUse: "in use", NotEntrant: "not entrant", Invalid: "invalid", Freed: "freed"}[s]
}

// Method returns the method that the code implements.
func (c *Code) Method() *Method { return (*Method)(c.vm().Method()) }

// String returns the method's name and the code's state.
func (c *Code) String() string { return fmt.Sprintf("code of %q, %v", c.Method().Name(), c.State()) }

// State returns the code's stage of life.
func (c *Code) State() CodeState { return CodeState(c.vm().State()) }

// Range returns where the machine code lies, until it is freed.
func (c *Code) Range() (address uint64, size int) { return c.vm().Range() }

// Retire makes the code [NotEntrant] and unlinks its callers, without stopping
// any thread. Installing new code for a method retires the old. c may be nil.
//
// Retired code is freed once no stack or parked continuation has a frame of it:
// by a later install, when enough has piled up, or by [Thread.Sweep].
func (c *Code) Retire() { c.vm().Retire() }

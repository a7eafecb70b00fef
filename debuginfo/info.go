// Package debuginfo describes the state of a compiled frame at a site: where
// its references are, and the scopes, monitors and virtual objects from which
// interpreted frames can be rebuilt. [Info] is the plain form that a backend
// writes; [Table] is the packed form that the runtime searches by pc.
package debuginfo

import "github.com/jitkit/jitkit/abi"

// Info is the debug info of one site. An infopoint uses only the Method and
// BCI of its Frames.
type Info struct {
	// MaxRegisterSize is the width in bytes of the widest live register.
	MaxRegisterSize int
	// Oops is the oop map. Roots come from it alone, never from the scopes.
	Oops []Oop
	// CalleeSave says where a stub keeps its caller's registers. The stream
	// tells nil from empty.
	CalleeSave []SavedRegister
	// Objects are the objects whose allocation the compiler removed.
	Objects []VirtualObject
	// Frames are the scopes, outermost first: each is inlined into the one before.
	Frames []Frame
}

// Location is a place in an oop map.
type Location struct {
	Register abi.Register // abi.NoRegister for the stack
	Offset   int32        // bytes from sp, or into a vector register
}

// AtSP returns the stack location offset bytes above sp.
func AtSP(offset int) Location { return Location{abi.NoRegister, int32(offset)} }

// OnStack reports whether l is a stack location.
func (l Location) OnStack() bool { return l.Register == abi.NoRegister }

// Oop is an entry of an oop map.
type Oop struct {
	At   Location
	Size uint16 // 8, or 4 for a narrow reference
	// Derived marks a pointer into the object at Base, which needs an entry of its own.
	Derived bool
	Base    Location
}

// SavedRegister says that the caller's value of Register is at sp + 8*Slot.
type SavedRegister struct {
	Register abi.Register
	Slot     int32
}

// VirtualObject is an object that exists only as its field values.
type VirtualObject struct {
	Class   uint64 // an address that the unit names
	AutoBox bool
	Values  []Value // fields in offset order, or elements; no fillers
}

// Frame is one scope: the state of a method's activation, inlined or not.
type Frame struct {
	Method uint64 // an address that the unit names
	BCI    int32
	// DuringCall says that the call at BCI is under way, its arguments popped.
	// Without it the instruction at BCI is yet to run.
	DuringCall bool
	// Rethrow says that Stack holds only an exception, to be thrown at BCI.
	Rethrow bool
	// In Locals and Stack (bottom first), a filler follows each long and double.
	Locals, Stack []Value
	Locks         []Lock // oldest first
}

// HoldsLocks reports whether f has a lock that is [Lock.Held].
func (f *Frame) HoldsLocks() bool {
	for i := range f.Locks {
		if f.Locks[i].Held() {
			return true
		}
	}
	return false
}

// Lock is a monitor that a scope holds.
type Lock struct {
	Owner Value
	// Slot is the lock's word in the frame. It has kind Object but is no root.
	Slot Value
	// Eliminated says that the code never took the lock; deoptimization must.
	Eliminated bool
}

// Held reports whether the code took the lock. A lock on null locks nothing.
func (l *Lock) Held() bool { return !l.Eliminated && l.Owner.Form != Null }

// Values of Frame.BCI that name no instruction.
const (
	UnwindBCI         = -1 // unwinding, with the method's lock held
	BeforeBCI         = -2 // before entry, not locked yet
	AfterBCI          = -3 // after return, unlocked
	AfterExceptionBCI = -4 // unwinding, unlocked
	UnknownBCI        = -5 // no position
	InvalidBCI        = -6 // not a place to deoptimize to
)

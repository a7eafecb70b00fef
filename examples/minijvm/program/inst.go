package program

import (
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
)

// Op is a family of the JVM's opcodes.
type Op uint8

// The families, with the fields of [Inst] that they use.
const (
	Unsupported Op = iota // invokedynamic, jsr and ret
	Const                 // Value
	GetLocal              // Index
	PutLocal              // Index
	Increment             // Index, Value
	Shuffle               // Copy, Under, Drop
	Binary                // Operator
	Negate
	Convert // Kind is the result's, before it is widened to an int
	Compare // Value is the result for NaN
	If      // Cond, Target. A single operand is compared with zero
	Goto    // Target
	Switch  // Cases, and Target for the default
	Return
	Throw
	GetField   // Kind, Index, and Class if it is static
	PutField   // the same
	GetElement // Kind
	PutElement
	ArrayLength
	Invoke        // Method
	InvokeVirtual // Method
	New           // Class
	NewArray      // Class, with an operand for each dimension
	CheckCast     // Class
	InstanceOf    // Class
	MonitorEnter
	MonitorExit
)

// Inst is an instruction in the form that the interpreter and the baseline compiler share.
type Inst struct {
	Op       Op
	Operator emit.Op
	Cond     emit.Cond
	// Kind is that of the field or element, or else of the first operand.
	Kind abi.Kind
	// NeedsObject says that a null first operand throws.
	NeedsObject bool
	// Push is the kind of the result, and Pops are those of the operands.
	Push abi.Kind
	Pops []abi.Kind
	// Base is the depth on the stack of the first operand and of the result, and Last that of the last operand.
	Base, Last int
	// Next and Target are bcis. Index is a local's number or a field's offset.
	Next, Target, Index int
	Value               guest.Value

	// A Shuffle copies the top Copy slots to below the next Under, and then drops the top Drop.
	Copy, Under, Drop uint8
	Class             *Class
	Method            *Method
	Cases             []SwitchCase // in the order of their keys

	// Before describes the frame as the instruction finds it. It is nil if nothing leads here.
	Before *Shape
}

// SwitchCase is one way out of a Switch.
type SwitchCase struct {
	Key    int32
	Target int
}

// Jumps returns the bcis to which in may jump.
func (in *Inst) Jumps() (targets []int) {
	if in.Op == If || in.Op == Goto || in.Op == Switch {
		targets = append(targets, in.Target)
	}
	for _, c := range in.Cases {
		targets = append(targets, c.Target)
	}
	return targets
}

// Shuffled applies a Shuffle to a stack of anything.
func Shuffled[T any](stack []T, in *Inst) []T {
	top := len(stack)
	stack = slices.Insert(stack, top-int(in.Copy+in.Under), stack[top-int(in.Copy):]...)
	return stack[:len(stack)-int(in.Drop)]
}

// Slots returns the number of slots that values of the given kinds take.
func Slots(kinds ...abi.Kind) (n int) {
	for _, k := range kinds {
		if k.TwoSlots() {
			n += 2
		} else if k != abi.Void {
			n++
		}
	}
	return n
}

// Package guest is the plain data that passes between Go and the code that a
// runtime runs: values, frames, stack traces, traps and errors.
package guest

import (
	"fmt"
	"math"

	"github.com/jitkit/jitkit/abi"
)

// Ref is a reference: a word that only the embedder interprets, so it may be
// tagged or NaN-boxed. Zero is null. Under a moving collector, a Ref in a Go
// variable is good only until the thread's next safepoint.
type Ref uint64

// Value is an argument, a result or a frame's slot. The zero Value has kind
// abi.Void: no result, or a dead slot.
type Value struct {
	Kind abi.Kind
	// Bits holds the value. Those of 32 bits, floats too, are sign-extended.
	Bits uint64
}

// Virtual is the kind of a Value that stands for an object which was never
// allocated. Its Bits index [Stack.Objects]. Running code never sees one.
const Virtual abi.Kind = 0xFF

// Of returns the value of the given kind that is held in the low bits of word.
func Of(kind abi.Kind, word uint64) Value {
	switch kind {
	case abi.Long, abi.Double, abi.Object:
		return Value{kind, word}
	case abi.Void:
		return Value{}
	}
	return Value{kind, uint64(int32(word))}
}

// Int returns an int. Booleans, bytes, chars and shorts travel as ints too.
func Int(v int32) Value { return Value{abi.Int, uint64(v)} }

// Long returns a long.
func Long(v int64) Value { return Value{abi.Long, uint64(v)} }

// Float returns a float.
func Float(v float32) Value { return Value{abi.Float, uint64(int32(math.Float32bits(v)))} }

// Double returns a double.
func Double(v float64) Value { return Value{abi.Double, math.Float64bits(v)} }

// Object returns a reference.
func Object(r Ref) Value { return Value{abi.Object, uint64(r)} }

// Int reads v as an int. Like the other accessors, it does not look at the kind.
func (v Value) Int() int32 { return int32(v.Bits) }

// Long reads v as a long.
func (v Value) Long() int64 { return int64(v.Bits) }

// Float reads v as a float.
func (v Value) Float() float32 { return math.Float32frombits(uint32(v.Bits)) }

// Double reads v as a double.
func (v Value) Double() float64 { return math.Float64frombits(v.Bits) }

// Ref reads v as a reference.
func (v Value) Ref() Ref { return Ref(v.Bits) }

// String returns text such as "long 42" or "object 0x1000".
func (v Value) String() string {
	switch v.Kind {
	case abi.Void:
		return "void"
	case Virtual:
		return fmt.Sprintf("virtual %d", v.Bits)
	case abi.Object:
		return fmt.Sprintf("object %#x", v.Bits)
	case abi.Float:
		return fmt.Sprintf("float %v", v.Float())
	case abi.Double:
		return fmt.Sprintf("double %v", v.Double())
	}
	return fmt.Sprintf("%v %d", v.Kind, v.Long())
}

// Compression says how an address is held in 4 bytes: as (address - Base) >> Shift,
// with 0 for null.
type Compression struct {
	Base  uint64
	Shift uint8
}

// Widen returns the address that narrow stands for.
func (c Compression) Widen(narrow uint32) uint64 {
	if narrow == 0 {
		return 0
	}
	return c.Base + uint64(narrow)<<c.Shift
}

// Narrow returns the compressed form of address, if it has one.
func (c Compression) Narrow(address uint64) (narrow uint32, ok bool) {
	if address != 0 {
		narrow = uint32((address - c.Base) >> c.Shift)
	}
	return narrow, c.Widen(narrow) == address
}

package debuginfo

import (
	"fmt"

	"github.com/jitkit/jitkit/abi"
)

// Form says where a [Value] is to be found, and so what its Bits mean.
type Form uint8

// The forms.
const (
	Dead       Form = iota // nowhere: a dead slot or a filler
	InRegister             // Bits is an abi.Register
	OnStack                // Bits is a byte offset; see Value.AddFrameSize
	Constant               // Bits is the value; an int or a float's 32 bits are sign-extended
	Raw                    // Bits is 64 untyped bits
	Null                   // the null reference
	Virtual                // Bits indexes Info.Objects
	Pooled                 // Bits indexes the unit's object pool
	Handle                 // Bits is a handle to an object, which the unit names
)

// Shape says how a reference is held in a register or on the stack.
type Shape uint8

// The shapes.
const (
	Word   Shape = iota // 8 bytes; also the shape of all that is no reference
	Narrow              // 4 bytes, compressed
	Vector              // several references, one to a lane
)

// Value describes one local, operand, field or lock owner at a site. The zero
// Value is a dead slot, and also the filler that follows a long or a double.
type Value struct {
	Kind  abi.Kind
	Form  Form
	Shape Shape
	// AddFrameSize makes a stack offset count from the frame's end, not from sp.
	AddFrameSize bool
	Bits         int64
}

// Reg describes a value in a register.
func Reg(kind abi.Kind, r abi.Register) Value {
	return Value{Kind: kind, Form: InRegister, Bits: int64(r)}
}

// Slot describes a value on the stack, offset bytes above sp.
func Slot(kind abi.Kind, offset int) Value {
	return Value{Kind: kind, Form: OnStack, Bits: int64(offset)}
}

// Const describes a primitive constant.
func Const(kind abi.Kind, bits int64) Value { return Value{Kind: kind, Form: Constant, Bits: bits} }

// StackOffset returns the bytes from sp to an OnStack value in a frame of the given size.
func (v Value) StackOffset(frameSize int) int {
	if v.AddFrameSize {
		return int(v.Bits) + frameSize
	}
	return int(v.Bits)
}

var formNames = [...]string{
	Dead: "dead", InRegister: "register", OnStack: "stack", Constant: "constant", Raw: "raw",
	Null: "null", Virtual: "virtual", Pooled: "pooled", Handle: "handle",
}

func (f Form) String() string {
	if int(f) >= len(formNames) {
		return fmt.Sprintf("form(%d)", uint8(f))
	}
	return formNames[f]
}

// String returns text such as "int register 3" or "object stack sp+16 narrow".
func (v Value) String() string {
	text := v.Kind.String() + " " + v.Form.String()
	switch {
	case v.Form == OnStack && v.AddFrameSize:
		text += fmt.Sprintf(" frame%+d", v.Bits)
	case v.Form == OnStack:
		text += fmt.Sprintf(" sp%+d", v.Bits)
	case v.Form == Handle:
		text += fmt.Sprintf(" %#x", uint64(v.Bits))
	case v.Form != Dead && v.Form != Null || v.Bits != 0:
		text += fmt.Sprintf(" %d", v.Bits)
	}
	switch v.Shape {
	case Word:
		return text
	case Narrow:
		return text + " narrow"
	case Vector:
		return text + " vector"
	}
	return fmt.Sprintf("%s shape(%d)", text, v.Shape)
}

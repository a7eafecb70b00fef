package abi

import "fmt"

// Kind is the type of a value, as far as machine code and a collector care.
type Kind uint8

// The kinds. All but Void have HotSpot's basic type numbers.
const (
	// Void is the kind of no value: a missing result, a dead slot, or the
	// filler after a Long or Double. The stream calls it "illegal" (99).
	Void    Kind = 0
	Boolean Kind = 4
	Char    Kind = 5
	Float   Kind = 6
	Double  Kind = 7
	Byte    Kind = 8
	Short   Kind = 9
	Int     Kind = 10
	Long    Kind = 11
	// Object is a reference: a word that only the embedder interprets.
	Object Kind = 12
)

var kindNames = [...]string{
	Void: "void", Boolean: "boolean", Char: "char", Float: "float", Double: "double",
	Byte: "byte", Short: "short", Int: "int", Long: "long", Object: "object",
}

// Valid reports whether k is one of the kinds.
func (k Kind) Valid() bool { return k == Void || k >= Boolean && k <= Object }

func (k Kind) String() string {
	if !k.Valid() {
		return fmt.Sprintf("kind(%d)", uint8(k))
	}
	return kindNames[k]
}

// Floating reports whether k travels in a floating-point register.
func (k Kind) Floating() bool { return k == Float || k == Double }

// TwoSlots reports whether a filler follows k among a frame's locals and stack.
func (k Kind) TwoSlots() bool { return k == Long || k == Double }

// Widened returns the kind that k travels as: Int for the kinds below it.
func (k Kind) Widened() Kind {
	switch k {
	case Boolean, Char, Byte, Short:
		return Int
	}
	return k
}

// Size returns the bytes that k takes in a stack slot.
func (k Kind) Size() int {
	switch k {
	case Void:
		return 0
	case Long, Double, Object:
		return 8
	}
	return 4
}

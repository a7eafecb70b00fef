package codestream

import "github.com/jitkit/jitkit/debuginfo"

// Code is all that a stream says about one compilation, in no particular
// dialect. Methods, classes and foreign targets are bare addresses, to which a
// [Unit] gives names. A pc is a byte offset into the machine code.
type Code struct {
	// Name is optional for a method. Unnamed writes the null string in its place.
	Name    string
	Unnamed bool
	// Stub marks a runtime stub, which has none of the fields from Method to Methods.
	Stub bool

	Method uint64
	// OSR marks code that is entered from an interpreted frame at EntryBCI.
	// Without it the stream says -1.
	OSR             bool
	EntryBCI        int32
	CompileState    uint64
	HasUnsafeAccess bool
	HasScopedAccess bool // dialect 25 only
	CompileID       int32
	Methods         []uint64 // the methods whose bytecode the code depends on

	Assumptions []Assumption

	CodeSize  int32
	FrameSize int32 // bytes, the return address included
	// RescueSlot is the stack slot in which HotSpot keeps a deoptimized frame's pc.
	RescueSlot *RescueSlot

	DataSize      int32
	DataAlignment int32
	DataPatches   []DataPatch

	Sites    []Site
	Comments []Comment
}

// RescueSlot is at sp + Offset, plus the frame size if AddFrameSize is set.
type RescueSlot struct {
	Offset       int32
	AddFrameSize bool
}

// DataPatch asks for a constant at an offset in the data section.
type DataPatch struct {
	Offset int32
	Ref    Ref
}

// Comment is a compiler's remark about the instruction at PC.
type Comment struct {
	PC   int32
	Text string
	Null bool // the stream has the null string in place of Text
}

// AssumptionKind says what an [Assumption] claims.
type AssumptionKind uint8

// The kinds of assumption.
const (
	NoFinalizableSubclass AssumptionKind = iota + 1 // of Class
	ConcreteSubtype                                 // Subtype is the only one of Class
	LeafType                                        // Class has no subtype
	ConcreteMethod                                  // no subtype of Class overrides Method
	CallSiteTarget                                  // CallSite's target is Target
)

var assumptionKindNames = [...]string{
	NoFinalizableSubclass: "NoFinalizableSubclass", ConcreteSubtype: "ConcreteSubtype", LeafType: "LeafType",
	ConcreteMethod: "ConcreteMethod", CallSiteTarget: "CallSiteTargetValue",
}

func (k AssumptionKind) String() string {
	return nameOf(assumptionKindNames[:], uint8(k), "assumption")
}

// Assumption is a fact on which the code relies.
type Assumption struct {
	Kind                   AssumptionKind
	Class, Subtype, Method uint64
	CallSite, Target       debuginfo.Value
}

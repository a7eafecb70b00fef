package verify

import (
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/arch"
)

// Plan is what the linker must do for a unit that has passed. All of it but the
// Table is the Verifier's memory.
type Plan struct {
	Code  *codestream.Code
	Entry int
	// UnverifiedFirst says that the code starts with an unverified entry, which nothing calls.
	UnverifiedFirst bool
	FrameComplete   int           // or -1
	Barrier         *arch.Operand // or nil
	// Methods has the unit's Methods, and then its own method if they leave that out.
	Methods []codestream.MethodSymbol
	// Self is the index in Methods of the unit's own method, or -1 for a stub.
	Self int
	// Unchanged indexes the Methods whose bytecode the code depends on, each once.
	Unchanged []int32
	// Calls are in pc order.
	Calls   []Call
	Patches []Patch
	// Table has the same indexes as the patches for methods, classes and objects.
	Table debuginfo.Table

	methods, classes, foreign, handles addressIndex
	pooled                             int
}

// CallKind says how a call is linked.
type CallKind uint8

// The kinds of call.
const (
	Direct   CallKind = iota // to one method
	Virtual                  // by the receiver's class
	Register                 // to an address that the code computes
	Foreign                  // to a named routine
)

// Call is a call site.
type Call struct {
	Kind    CallKind
	PC      int32
	Operand arch.Operand
	// Symbol indexes Plan.Methods, or the unit's Foreign for a Foreign call.
	Symbol               int32
	HasDebug, HoldsLocks bool
}

// PatchKind says what a patch puts in, and so what its Symbol means.
type PatchKind uint8

// The kinds of patch. Object, Class and Method are constants.
const (
	Object     PatchKind = iota // Symbol indexes the unit's Objects, followed by its Handles
	Class                       // Symbol indexes the unit's Classes
	Method                      // Symbol indexes Plan.Methods
	Data                        // Symbol is an offset into the data section
	Relocation                  // Symbol indexes the unit's Relocations
)

// Patch is an operand to fill in. If it is InData, PC and Operand.At are both its
// offset in the data section.
type Patch struct {
	Kind           PatchKind
	Narrow, InData bool
	PC             int32
	Operand        arch.Operand
	Symbol         int32
}

// MethodIndex returns the index in p.Methods of a method that p.Code mentions.
func (p *Plan) MethodIndex(address uint64) int { return p.methods.find(address) }

// ClassIndex returns the index in the unit's Classes of a class that p.Code mentions.
func (p *Plan) ClassIndex(address uint64) int { return p.classes.find(address) }

// ObjectIndex returns the index, as in an [Object] patch, of a Pooled or Handle
// value of p.Code.
func (p *Plan) ObjectIndex(v debuginfo.Value) int {
	if v.Form == debuginfo.Handle {
		return p.pooled + p.handles.find(uint64(v.Bits))
	}
	return int(v.Bits)
}

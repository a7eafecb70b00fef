package codestream

import (
	"fmt"

	"github.com/jitkit/jitkit/debuginfo"
)

// SiteKind says what is at a [Site], and so which of its fields count.
type SiteKind uint8

// The kinds of site.
const (
	SiteMark              SiteKind = iota + 1 // Mark
	SiteCall                                  // Target, Direct, Debug
	SiteForeignCall                           // Target, and Debug if it is a safepoint
	SiteSafepoint                             // Debug
	SiteInfopoint                             // Debug, with positions only
	SiteImplicitException                     // Debug; a fault deoptimizes
	SiteImplicitDispatch                      // Debug; a fault goes on at Handler, or deoptimizes if that is PC
	SiteDataPatch                             // Ref
	SiteExceptionHandler                      // Handler; PC is a call's return address
)

var siteKindNames = [...]string{
	SiteMark: "mark", SiteCall: "call", SiteForeignCall: "foreignCall", SiteSafepoint: "safepoint",
	SiteInfopoint: "infopoint", SiteImplicitException: "implicitException", SiteImplicitDispatch: "implicitDispatch",
	SiteDataPatch: "dataPatch", SiteExceptionHandler: "exceptionHandler",
}

func (k SiteKind) String() string { return nameOf(siteKindNames[:], uint8(k), "site") }

// nameOf returns names[n], or else n and what it is a number of.
func nameOf(names []string, n uint8, what string) string {
	if int(n) < len(names) && names[n] != "" {
		return names[n]
	}
	return fmt.Sprintf("%s(%d)", what, n)
}

// Site is a place in the machine code that the installer or the runtime must know of.
type Site struct {
	PC      int32 // where the instruction starts
	Handler int32
	Kind    SiteKind
	Mark    Mark
	Direct  bool
	Target  uint64 // the address of a method or of a foreign routine
	Ref     Ref
	Debug   *debuginfo.Info
}

// RefKind says what a [Ref] refers to, and so what its Bits mean.
type RefKind uint8

// The kinds of reference.
const (
	RefObject RefKind = iota + 1 // Bits indexes the object pool
	RefHandle                    // Bits is a handle to an object
	RefClass                     // Bits is a class's address
	RefMethod                    // Bits is a method's address
	RefData                      // Bits is an offset into the data section
)

var refKindNames = [...]string{
	RefObject: "object", RefHandle: "handle", RefClass: "class", RefMethod: "method", RefData: "data",
}

func (k RefKind) String() string { return nameOf(refKindNames[:], uint8(k), "ref") }

// Ref is what a patch puts into the code or the data section.
type Ref struct {
	Kind   RefKind
	Narrow bool // compressed to 4 bytes; for objects and classes
	Bits   uint64
}

func (r Ref) String() string {
	if r.Narrow {
		return fmt.Sprintf("narrow %v %#x", r.Kind, r.Bits)
	}
	return fmt.Sprintf("%v %#x", r.Kind, r.Bits)
}

// outside reports whether r refers past a data section of the given size.
func (r Ref) outside(dataSize int32) bool {
	return r.Kind == RefData && r.Bits >= uint64(max(dataSize, 0))
}

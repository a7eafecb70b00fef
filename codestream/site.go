package codestream

import "github.com/jitkit/jitkit/debuginfo"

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

// Ref is what a patch puts into the code or the data section.
type Ref struct {
	Kind   RefKind
	Narrow bool // compressed to 4 bytes; for objects and classes
	Bits   uint64
}

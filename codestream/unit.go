package codestream

import "github.com/jitkit/jitkit/abi"

// Dialect is a version of the wire format, named for its JDK release.
type Dialect uint8

// The dialects.
const (
	JDK17 Dialect = 17 // also JDK 21
	JDK25 Dialect = 25
)

// Format is what one must know to read a stream, and the stream does not say.
type Format struct {
	// Target decides byte order and register numbers.
	Target abi.Target
	// Dialect is JDK25 if left zero.
	Dialect Dialect
	// TypeInfo puts a width and a label before every field.
	TypeInfo bool
}

// Unit is a stream with all else that it takes to install it. The stream's
// addresses mean something only within the unit: linking is by name.
type Unit struct {
	// Name and Signature are those of the method or stub that the code implements.
	Name      string
	Signature abi.Signature

	Format Format
	Stream []byte
	// Text and Data are the machine code and the data section, unpatched.
	Text, Data []byte

	// Methods names the stream's method addresses. It may leave out the unit's own.
	Methods []MethodSymbol
	// Classes, Foreign and Handles name the stream's other addresses.
	Classes, Foreign, Handles []Symbol
	// Objects names the entries of the object pool.
	Objects []string
	// Relocations are the values in Text that no site describes.
	Relocations []Relocation

	Conventions Conventions
	// Features lists the CPU features that Text needs, such as "avx2".
	Features []string
}

// Symbol names an address.
type Symbol struct {
	Address uint64
	Name    string
}

// MethodSymbol names a method's address.
type MethodSymbol struct {
	Address   uint64
	Name      string
	Signature abi.Signature
}

// Relocation asks for the 64-bit value of the symbol Name at Offset in the
// machine code: 8 bytes there, or on arm64 a movz and three movk.
type Relocation struct {
	Offset int32
	Name   string
}

// Conventions are the habits of the machine code that do not follow from the
// stream's dialect.
type Conventions struct {
	// Reasons says whose numbers deoptimization requests use: JDK25's if left zero.
	Reasons Dialect
	// Extension is the most bytes by which an entry grows the argument area
	// before it builds the frame, or 0. If it is set, the third word from the
	// end of every frame holds the frame's real size less 16, and the real
	// return address and saved frame pointer end the real frame.
	Extension int32
	// OldExtension selects the older amd64 layout, in which that word holds the
	// real size less 8 and the saved frame pointer stays in the declared frame.
	OldExtension bool
}

package arch

// Use says what a site claims about the instruction at its pc.
type Use uint8

// The uses.
const (
	// UseLinkedCall is a direct call that can be relinked while it runs: the 4
	// bytes before its return address are aligned, and hold its whole target.
	UseLinkedCall   Use = iota
	UseRegisterCall     // a call through a register, which is left as it is
	UseForeignCall      // a near or far call or jump
	UseWord             // the load of a 64-bit constant
	UseNarrow           // an instruction with a 32-bit constant
	UseData             // a pc-relative reference to the data section
	UseRelocation       // a codestream.Relocation
	UsePoll             // the read of the polling page; nothing to patch
	// UseBarrier is an entry barrier. Its operand is the 4-byte guard, unless
	// At is negative: then the guard is the first word of the data section.
	UseBarrier
)

// Operand is the patchable part of an instruction, or of a short sequence.
type Operand struct {
	At   int32 // the offset that Patch works from
	End  int32 // the offset of the next instruction: a call's return address
	Form uint8 // the port's own name for the encoding
}

// GuardInData returns the operand of an entry barrier at pc whose guard is in the
// data section. It is empty, since the guard's load has a data patch of its own.
func GuardInData(pc int) Operand { return Operand{At: -1, End: int32(pc)} }

// Patcher finds and rewrites operands.
type Patcher interface {
	// Find decodes the instruction at text[pc:]. It is safe for any bytes and any pc.
	Find(text []byte, pc int, use Use) (Operand, error)
	// Patch sets an operand of text, which runs at address. For a call or a data
	// reference, value is an absolute address. If value is out of the operand's
	// reach, Patch changes nothing and returns false.
	Patch(text []byte, address uint64, op Operand, value uint64) bool
	// Relink takes the last 4 bytes of a UseLinkedCall, Assembler.Link or
	// Assembler.LinkIfEqual, which end at the address end, and returns them as
	// they must be to reach target.
	Relink(old [4]byte, end, target uint64) [4]byte
	// CallToJump turns the UseLinkedCall that ends at text[end] into a jump.
	CallToJump(text []byte, end int)
}

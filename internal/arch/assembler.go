package arch

import "github.com/jitkit/jitkit/abi"

// Assembler emits the few operations from which package vm writes the runtime's
// stubs once for all targets. Targets of jumps are absolute addresses in the
// same code cache, unless noted.
//
// On a target with a link register, any operation marked (s) may overwrite the
// convention's scratch registers. Nothing else is overwritten but the flags.
//
// A method's code starts in the entry state: its return address is pushed, or in
// the link register. In the suspended state, sp is the caller's and the caller's
// record (see Port.PCOffset) is written.
type Assembler interface {
	// Bytes returns the code so far, and PC the address of its end.
	Bytes() []byte
	PC() uint64
	// Align pads with no-ops until PC is a multiple of n.
	Align(n int)

	// Load and Store move 8 bytes between memory and a general register, sp (s),
	// or the start of a floating-point register. Offsets lie in -256..16383, and
	// beyond 255 are multiples of the size.
	Load(dst, base abi.Register, offset int)
	Store(src, base abi.Register, offset int)
	// Load32 loads 4 bytes and extends them with zeros.
	Load32(dst, base abi.Register, offset int)
	// StoreConst stores 4 bytes (s).
	StoreConst(value uint32, base abi.Register, offset int)
	Const(dst abi.Register, value uint64)
	// AddSP adds n, which is below 8192, to sp (s).
	AddSP(n int)

	Jump(target uint64)
	// JumpFar reaches any address (s).
	JumpFar(target uint64)
	// Call is a direct call of Port.CallLength bytes, at any alignment.
	Call(target uint64)
	// JumpVia and CallVia take their target from memory (s).
	JumpVia(base abi.Register, offset int)
	CallVia(base abi.Register, offset int)
	// Link is a jump whose last 4 bytes Patcher.Relink can rewrite while it runs.
	// LinkIfEqual is such a jump that is taken if a equals b.
	Link(target uint64)
	LinkIfEqual(a, b abi.Register, target uint64)

	// Return goes from the entry state back to the caller.
	Return()
	// Suspend goes from the entry state to the suspended state, and Unsuspend,
	// which also loads the frame-pointer register from the record, goes back.
	Suspend()
	Unsuspend()
	// SetReturn goes to the entry state as a call that returns to pc would. It
	// may overwrite the scratch registers on every target.
	SetReturn(pc uint64)

	// SaveRegisters stores every register but sp and the thread's in the
	// sys.State, vectors at the full width of this CPU. It does not touch the
	// stack. RestoreRegisters loads them again. Both are (s).
	SaveRegisters()
	RestoreRegisters()

	// CallGo has the sys.Handler called, after which the thread goes on at
	// sys.State.Next, with the thread register set and sp yet to be loaded.
	// ReturnToGo makes sys.Run return.
	CallGo()
	ReturnToGo()
}

// Shortcuts are the further operations of an Assembler on whose target the runtime
// takes shortcuts: for calls from Go, for virtual calls that see one class, and for
// yields. A port need not have them.
type Shortcuts interface {
	// These jumps reach anywhere in the code cache.
	JumpIfNotEqual(a, b abi.Register, target uint64)
	JumpIfByteIsNot(value uint8, base abi.Register, offset int, target uint64)
	// Extend32 extends the low half of r with its sign.
	Extend32(r abi.Register)
	// JumpToGo is ReturnToGo by a jump, which leaves the CPU's return predictor as it is.
	JumpToGo()
}

// Package arch says what a port to a target must supply: facts about its
// frames, the patching of its instructions, and an assembler for the runtime's
// stubs. Ports are plain Go and work on every host. Package ports lists them.
package arch

import (
	"unsafe"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/sys"
)

// Port is one target.
type Port struct {
	Target abi.Target
	Patcher
	// NewAssembler starts a piece of code that will run at the given address,
	// reusing buffer's memory.
	NewAssembler func(buffer []byte, address uint64) Assembler

	// A frame that waits for a callee is known by its sp alone. The pc at which
	// it goes on is at sp+PCOffset. If the target has a frame-pointer register,
	// its value for that frame is at sp-16. These words are the frame's record.
	PCOffset int
	// BackChain says that each frame starts with 16 bytes of its own: its
	// caller's sp, then its pc.
	BackChain bool

	// NativeArgs are the integer argument registers of the system's C convention.
	NativeArgs []abi.Register
	// ExceptionPC gets the return address that an exception came to, when the
	// handler starts. The exception is in the integer result register.
	ExceptionPC abi.Register
	// HeapBase holds the base of narrow references, or is abi.NoRegister.
	HeapBase abi.Register

	// Halt is an instruction that faults. Dead code is filled with it.
	Halt []byte
	// CallLength is the length of what Assembler.Call emits.
	CallLength int
	// MaxCodeCache is the span within which every direct branch reaches.
	MaxCodeCache int

	// LoopsMidLine, which may be nil, is positive if text is better placed HalfLine
	// into a cache line, and negative if it is better placed at the start of one.
	LoopsMidLine func(text []byte) int
}

// HalfLine is half a cache line, and the alignment that machine code can count on.
const HalfLine = 32

// RegisterOffset returns the offset of r within sys.Registers.
func (p *Port) RegisterOffset(r abi.Register) int {
	var file sys.Registers
	if p.Target.IsFloat(r) {
		return int(unsafe.Offsetof(file.Vector)) + int(r-p.Target.Float(0))*int(unsafe.Sizeof(file.Vector[0]))
	}
	return int(unsafe.Offsetof(file.General)) + int(r)*8
}

// Package portable is the port to jitkit's own instruction set, and the loop
// that stands in for its hardware.
package portable

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
	isa "github.com/jitkit/jitkit/portable"
)

// Port describes the portable target. Its frames are those of amd64.
var Port = arch.Port{
	Target:       abi.Portable,
	Patcher:      patcher{},
	NewAssembler: newAssembler,
	PCOffset:     -8,
	NativeArgs:   abi.Portable.Convention().IntArgs,
	ExceptionPC:  isa.R3,
	HeapBase:     abi.NoRegister,
	Halt:         isa.Inst{Op: isa.Halt}.Append(nil),
	CallLength:   8,
	MaxCodeCache: 1<<31 - 1<<16,
}

// Package arm64 is the port to AArch64.
package arm64

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
)

// Port describes the target.
var Port = arch.Port{
	Target:       abi.ARM64,
	Patcher:      patcher{},
	NewAssembler: func(buffer []byte, address uint64) arch.Assembler { return &assembler{buffer[:0], address} },
	PCOffset:     -8,
	NativeArgs:   []abi.Register{0, 1, 2, 3, 4, 5, 6, 7},
	ExceptionPC:  3,
	HeapBase:     27,
	Halt:         []byte{0, 0, 0, 0}, // udf
	CallLength:   4,
	MaxCodeCache: 128 << 20,
}

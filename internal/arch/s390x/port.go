// Package s390x is the port to z/Architecture, from z13 on.
package s390x

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
)

// Port describes the target.
var Port = arch.Port{
	Target:       abi.S390X,
	Patcher:      patcher{},
	NewAssembler: func(buffer []byte, address uint64) arch.Assembler { return &assembler{buffer[:0], address} },
	PCOffset:     pcOffset,
	BackChain:    true,
	NativeArgs:   []abi.Register{2, 3, 4, 5, 6},
	ExceptionPC:  3,
	HeapBase:     abi.NoRegister,
	Halt:         []byte{0, 0},
	CallLength:   rilBytes,
	MaxCodeCache: 1<<31 - 1<<16,
}

const pcOffset = 8

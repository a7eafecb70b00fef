// Package amd64 is the port to x86-64.
package amd64

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
)

// Port describes the target.
var Port = arch.Port{
	Target:       abi.AMD64,
	Patcher:      Patcher{},
	NewAssembler: func(buffer []byte, address uint64) arch.Assembler { return &assembler{buffer[:0], address} },
	PCOffset:     -8,
	NativeArgs:   []abi.Register{7, 6, 2, 1, 8, 9}, // rdi, rsi, rdx, rcx, r8, r9
	ExceptionPC:  2,                                // rdx
	HeapBase:     12,
	Halt:         []byte{0xF4},
	CallLength:   5,
	MaxCodeCache: 1 << 30,
	LoopsMidLine: loopsMidLine,
}

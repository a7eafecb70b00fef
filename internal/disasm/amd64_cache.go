package disasm

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"sync/atomic"
)

// An encoding is an amd64 instruction, apart from its pc and from the distance
// with which a jump or a call ends.
type encoding struct {
	key          window
	text         atomic.Pointer[spelling] // nil until it is asked for
	distanceSize int
	inst         Inst
}

// target returns the Target of e as it stands at pc, at the start of code.
func (e *encoding) target(code []byte, pc int) int {
	if e.distanceSize == 0 {
		return pc + e.inst.Target
	}
	distance := int(int8(code[e.inst.Len-1]))
	for i := 2; i <= e.distanceSize; i++ {
		distance = distance<<8 | int(code[e.inst.Len-i])
	}
	return pc + e.inst.Len + distance
}

// recent holds the latest encodings, since x86asm is slow and compilers repeat
// themselves. Only decoding tells an instruction's length, so that is guessed
// from its first bytes. No instruction starts with another, so a wrong guess finds nothing.
var (
	recent  [1 << hashBits]atomic.Pointer[encoding] // by key
	lengths [1 << hashBits]atomic.Uint32            // by the key of the first three bytes
)

const hashBits = 14

// A window is 16 bytes of code: an instruction, and at least one byte more.
type window struct{ low, high uint64 }

// key returns w's first n bytes, with n in place of the last byte.
func (w window) key(n int) window {
	return window{w.low & (1<<(8*n) - 1), w.high&(1<<(8*max(n-8, 0))-1) | uint64(n)<<56}
}

func (w window) hash() uint64 {
	const golden = 0x9E3779B97F4A7C15
	return (w.low ^ bits.RotateLeft64(w.high*golden, 32)) * golden >> (64 - hashBits)
}

// encodingOf returns the instruction at the start of code.
func encodingOf(code []byte) *encoding {
	// Near the end, bytes can mean something else: x86asm accepts a VEX opcode without its operands.
	if len(code) < 16 {
		return newEncoding(code)
	}
	w := window{binary.LittleEndian.Uint64(code), binary.LittleEndian.Uint64(code[8:])}
	guess := &lengths[w.key(3).hash()]
	// A key of one or two bytes is followed by anything, so it has no guess.
	for _, length := range [...]int{int(guess.Load()), 1, 2} {
		key := w.key(length)
		if e := recent[key.hash()].Load(); e != nil && e.key == key {
			return e
		}
	}
	e := newEncoding(code)
	if e.inst.Flow != Invalid {
		length := e.inst.Len - e.distanceSize
		e.key = w.key(length)
		recent[e.key.hash()].Store(e)
		guess.Store(uint32(length))
	}
	return e
}

func newEncoding(code []byte) *encoding {
	inst, distanceSize := classifyAMD64(code)
	return &encoding{inst: inst, distanceSize: distanceSize}
}

func decodeAMD64(code []byte, pc int) Inst {
	e := encodingOf(code)
	inst := e.inst
	inst.Target = e.target(code, pc)
	return inst
}

func textAMD64(dst, code []byte, pc int) []byte {
	e := encodingOf(code)
	s := e.text.Load()
	if s == nil {
		s = new(spellAMD64(code))
		e.text.Store(s)
	}
	if dst = append(dst, s.text...); s.relative {
		dst = fmt.Appendf(dst, " %#x", e.target(code, pc))
	}
	return dst
}

package amd64

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/internal/arch"
)

// loopsMidLine counts the loops of text that start in the middle of a cache line, less
// those that start one. It knows a loop by the nops with which its compiler aligned it.
func loopsMidLine(text []byte) (balance int) {
	vote := 1
	for at := arch.HalfLine; at < len(text); at, vote = at+arch.HalfLine, -vote {
		if endsInNop(binary.BigEndian.Uint64(text[at-8 : at])) {
			balance += vote
		}
	}
	return balance
}

// endsInNop knows all nops but a lone byte, which follows every call.
func endsInNop(bytes uint64) bool {
	return uint16(bytes) == 0x66_90 || bytes<<40>>40 == 0x66_90_90 || uint32(bytes) == 0x0F_1F_40_00 || bytes<<24>>24 == 0x0F_1F_44_00_00 ||
		bytes<<8>>8 == 0x0F_1F_80_00_00_00_00 || bytes == 0x0F_1F_84_00_00_00_00_00
}

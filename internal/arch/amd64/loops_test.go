package amd64

import (
	"bytes"
	"encoding/hex"
	"testing"
)

func TestLoopsMidLine(t *testing.T) {
	for _, test := range []struct {
		name string
		ends map[int]string // the bytes that end at each offset
		want int
	}{
		{"no loop", nil, 0},
		{"at a line", map[int]string{64: "6690"}, -1},
		{"mid line", map[int]string{96: "660f1f440000"}, 1},
		{"the majority", map[int]string{32: "0f1f4000", 64: "0f1f8000000000", 96: "0f1f840000000000", 160: "6666669090"}, 2},
		{"after a call", map[int]string{32: "e80000000090"}, 0},
		{"aligned to less", map[int]string{48: "6690"}, 0},
		{"before nothing", map[int]string{192: "6690"}, 0},
	} {
		text := bytes.Repeat([]byte{0xF4}, 192)
		for end, digits := range test.ends {
			nop, _ := hex.DecodeString(digits)
			copy(text[end-len(nop):], nop)
		}
		if got := loopsMidLine(text); got != test.want {
			t.Errorf("%s: got %d, want %d", test.name, got, test.want)
		}
	}
}

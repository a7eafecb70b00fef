package disasm

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// TestRecentEncodings changes an instruction a byte at a time and cuts it off,
// so that the cache is full of near misses.
func TestRecentEncodings(t *testing.T) {
	starts := []string{"", "\x48", "\x0f", "\x0f\x84", "\xe8", "\x74", "\x66\xe9", "\x66\x48\x0f\x85", "\xc7\xf8", "\x48\x8d\x05", "\xc5\xfb\x58", "\xc5\xf8\x77", "\xc4\xe2\x79", "\x62\xf1\x7c\x48"}
	random := rand.New(rand.NewPCG(1, 2))
	var buffer [24]byte
	for i := range 200_000 {
		buffer[random.IntN(8)] = byte(random.Uint32())
		copy(buffer[:], starts[i/100%len(starts)])
		code, pc := buffer[:1+random.IntN(len(buffer))], random.IntN(100)
		want, _ := classifyAMD64(code)
		want.Target += pc
		if got := decodeAMD64(code, pc); got != want {
			t.Fatalf("% x: got %+v, want %+v", code, got, want)
		}
		if want.Flow == Invalid {
			continue
		}
		s := spellAMD64(code)
		if s.relative {
			s.text += fmt.Sprintf(" %#x", want.Target)
		}
		if got := string(textAMD64(nil, code, pc)); got != s.text {
			t.Fatalf("% x: got %q, want %q", code, got, s.text)
		}
	}
}

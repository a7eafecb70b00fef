package codestream

import (
	"fmt"

	"github.com/jitkit/jitkit/internal/branchless"
	"github.com/jitkit/jitkit/internal/sys"
)

// An output is a plain stream being written. It keeps the first error.
type output struct {
	buffer []byte
	end    int // of the stream so far
	err    *EncodeError
}

// A block is room at the end of an output. Runs of fields are written into one,
// since an offset of one byte needs no check, and each field by itself needs several.
type block [blockReach + windowSize]byte

const blockReach = 1 << 8

func (b *block) window(at uint8) *window { return (*window)(b[at:]) }

func (o *output) bytes() []byte { return o.buffer[:o.end] }

// room returns the block that follows the stream. Whoever fills it moves o.end.
func (o *output) room() *block {
	if o.end+len(block{}) > len(o.buffer) {
		o.buffer = append(o.buffer, make([]byte, len(o.buffer)+len(block{}))...)
	}
	return sys.At[block](o.buffer, o.end)
}

func checkSize(size int) error {
	if size > MaxStreamSize {
		return &EncodeError{Offset: MaxStreamSize, Site: -1, Cause: fmt.Sprint("a stream is limited to ", MaxStreamSize, " bytes")}
	}
	return nil
}

func (o *output) refuse(format string, args ...any) {
	if o.err == nil {
		o.err = &EncodeError{Offset: o.end, Site: -1, Cause: fmt.Sprintf(format, args...)}
	}
}

// put writes the low size bytes of v.
func (o *output) put(v uint64, size int) {
	o.room().window(0).setU8(0, v)
	o.end += size
}

func (o *output) u1(v byte)   { o.put(uint64(v), 1) }
func (o *output) flag(v bool) { o.u1(branchless.BitIf(v, 1)) }
func (o *output) s4(v int32)  { o.put(uint64(v), 4) }
func (o *output) u8(v uint64) { o.put(v, 8) }

func (o *output) u2(v int, what string) { o.put(uint64(o.asU2(v, what)), 2) }

func (o *output) asU2(v int, what string) uint16 {
	if uint(v) > MaxCount {
		o.refuseU2(v, what)
	}
	return uint16(v)
}

//go:noinline
func (o *output) refuseU2(v int, what string) {
	o.refuse("%s is %d, outside 0..%d", what, v, MaxCount)
}

func (o *output) text(s string, null bool) {
	switch {
	case null && s != "":
		o.refuse("a null string has the text %.40q", s)
	case o.end+len(s) > MaxStreamSize:
		o.refuse("a string of %d bytes takes the stream past its limit of %d", len(s), MaxStreamSize)
	case null:
		o.s4(-1)
	default:
		o.s4(int32(len(s)))
		longer := append(o.bytes(), s...)
		o.buffer, o.end = longer[:max(len(longer), len(o.buffer))], len(longer)
		o.u1(0)
	}
}

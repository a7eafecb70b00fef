package codestream

// A block is room at the end of a stream. Most of a stream is written into blocks,
// since an offset of one byte needs no check, and an append for each field needs several.
type block [blockReach + windowSize]byte

const blockReach = 1 << 8

func (b *block) window(at uint8) *window { return (*window)(b[at:]) }

// withBlock returns b, moved if need be, and the block that follows it.
func withBlock(b []byte) ([]byte, *block) {
	n := len(b)
	if cap(b)-n < len(block{}) {
		b = append(b, make([]byte, len(block{}))...)[:n]
	}
	return b, (*block)(b[n : n+len(block{})])
}

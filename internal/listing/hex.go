package listing

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/dumptext"
)

const bytesPerRow = 16

// Hex writes a stream with each field's bytes, label and value. chunks are
// shown where they start, and refusal, if not nil, at its field. Without code,
// or past a fault, the bytes have no labels.
func Hex(w io.Writer, u *codestream.Unit, code *codestream.Code, chunks []dumptext.Chunk, refusal *dumptext.Refusal, options Options) {
	h := hexer{page: newPage(w, options), stream: u.Stream, chunks: chunks}
	h.line(Title, "%s", cmp.Or(u.Name, "(no name)"))
	if code != nil {
		h.fields(newNames(u, code), refusal)
	}
	h.bytes(len(u.Stream), Bad, []byte("not decoded"))
}

type hexer struct {
	*page
	stream []byte
	shown  int // bytes

	chunks               []dumptext.Chunk // those yet to start
	chunkIndex, chunkEnd int
}

func (h *hexer) fields(n *names, refusal *dumptext.Refusal) {
	site, typeRecord := -1, []byte("type record")
	var label []byte
	// The caller has the error from decoding.
	_ = codestream.Fields(h.stream, n.unit.Format, func(f codestream.Field) {
		if f.Site != site && f.Site >= 0 {
			h.put(n.numberedSite(h.start("  "), f.Site), 0, Accent)
		}
		site = f.Site
		start := h.shown
		h.bytes(f.Offset, Faint, typeRecord)
		label = n.field(label[:0], f)
		h.bytes(f.Offset+f.Size, Plain, label)
		if refusal != nil && start <= refusal.Offset && refusal.Offset < h.shown {
			h.row(indent, Bad, "^ HotSpot stopped here: %s", refusal.Message)
		}
	})
}

// bytes shows the stream up to end, with a label on the first row.
func (h *hexer) bytes(end int, style Style, label []byte) {
	for h.shown < end {
		for len(h.chunks) > 0 && h.shown >= h.chunkEnd {
			c, place := h.chunks[0], ""
			if c.Address != 0 {
				place = fmt.Sprintf(" at 0x%016x", c.Address)
			}
			h.line(Good, "  chunk %d: %d bytes%s", h.chunkIndex, c.Size, place)
			h.chunks, h.chunkIndex, h.chunkEnd = h.chunks[1:], h.chunkIndex+1, h.chunkEnd+c.Size
		}
		stop := min(end, h.shown+bytesPerRow)
		if h.chunkEnd > h.shown {
			stop = min(stop, h.chunkEnd)
		}
		const offsetEnd, labelStart = 8, 44
		var digits [20]byte
		offset := strconv.AppendInt(digits[:0], int64(h.shown), 10)
		margin := append(pad(h.buffer, offsetEnd-len(offset)), offset...)
		if margin = hex.AppendEncode(append(margin, "  "...), h.stream[h.shown:stop]); len(label) > 0 {
			margin = pad(margin, labelStart)
		}
		h.put(append(margin, label...), len(margin), style)
		h.shown, label = stop, nil
	}
}

func (n *names) numberedSite(b []byte, index int) []byte {
	if index >= len(n.code.Sites) {
		return fmt.Appendf(b, "site %d", index)
	}
	s := &n.code.Sites[index]
	return append(n.site(fmt.Appendf(b, "site %d at pc %#x (", index, s.PC), s), ')')
}

// field spells a field's label and value, and what the value stands for.
func (n *names) field(b []byte, f codestream.Field) []byte {
	name := n.unit.Format.ValueName(f)
	switch b = append(append(b, f.Label...), " = "...); {
	case f.Text != nil:
		b = add(b, `"`, string(f.Text), `"`)
	case f.Label == "name" || f.Label == "comment:text":
		b = add(b, "null")
	case f.Size == 8:
		b = strconv.AppendUint(add(b, "0x"), uint64(f.Value), 16)
		for s := space(0); s < spaces && name == ""; s++ {
			name = n.known[address{s, uint64(f.Value)}]
		}
	default:
		b = strconv.AppendInt(b, f.Value, 10)
	}
	if name != "" {
		b = add(b, " (", name, ")")
	}
	return b
}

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
	h := hexer{page: page{options, w}, stream: u.Stream, chunks: chunks}
	h.line(Title, "%s", cmp.Or(u.Name, "(no name)"))
	if code != nil {
		h.fields(newNames(u, code), refusal)
	}
	h.bytes(len(u.Stream), Bad, "not decoded")
}

type hexer struct {
	page
	stream []byte
	shown  int       // bytes
	buffer [128]byte // for a line

	chunks               []dumptext.Chunk // those yet to start
	chunkIndex, chunkEnd int
}

func (h *hexer) fields(n *names, refusal *dumptext.Refusal) {
	site := -1
	// The caller has the error from decoding.
	_ = codestream.Fields(h.stream, n.unit.Format, func(f codestream.Field) {
		if f.Site != site && f.Site >= 0 {
			h.line(Accent, "  %s", n.numberedSite(f.Site))
		}
		site = f.Site
		start := h.shown
		h.bytes(f.Offset, Faint, "type record")
		h.bytes(f.Offset+f.Size, Plain, n.field(f))
		if refusal != nil && start <= refusal.Offset && refusal.Offset < h.shown {
			h.row(indent, Bad, "^ HotSpot stopped here: %s", refusal.Message)
		}
	})
}

// bytes shows the stream up to end, with a label on the first row.
func (h *hexer) bytes(end int, style Style, label string) {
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
		margin := append(pad(h.buffer[:0], offsetEnd-len(offset)), offset...)
		if margin = hex.AppendEncode(append(margin, "  "...), h.stream[h.shown:stop]); label != "" {
			margin = pad(margin, labelStart)
		}
		h.put(margin, style, label)
		h.shown, label = stop, ""
	}
}

func (n *names) numberedSite(index int) string {
	if index >= len(n.code.Sites) {
		return fmt.Sprintf("site %d", index)
	}
	s := &n.code.Sites[index]
	return fmt.Sprintf("site %d at pc %#x (%s)", index, s.PC, n.site(s))
}

// field spells a field's label and value, and what the value stands for.
func (n *names) field(f codestream.Field) string {
	value, name := strconv.FormatInt(f.Value, 10), n.unit.Format.ValueName(f)
	switch {
	case f.Text != nil:
		value = `"` + string(f.Text) + `"`
	case f.Label == "name" || f.Label == "comment:text":
		value = "null"
	case f.Size == 8:
		value = fmt.Sprintf("%#x", uint64(f.Value))
		for _, s := range []space{methods, classes, routines, handles} {
			name = cmp.Or(name, n.known[address{s, uint64(f.Value)}])
		}
	}
	if name != "" {
		return f.Label + " = " + value + " (" + name + ")"
	}
	return f.Label + " = " + value
}

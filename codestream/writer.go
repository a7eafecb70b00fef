package codestream

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/internal/sys"
)

// A chunk starts with the address of the next one, or 0 (8 bytes), and the size
// of its payload (4 bytes), both in the host's byte order.
const (
	chunkHeaderSize    = 12
	firstChunkCapacity = 24 << 10 // capacities count the header
)

// A Writer writes streams as HotSpot holds them: in a list of chunks outside
// Go's heap, which end where HotSpot's would. It keeps its memory from one Write
// to the next, until [Writer.Release]. The zero Writer is ready for use.
type Writer struct {
	encoder encoder
	format  Format
	// fields finds the field boundaries in the encoder's output.
	fields   Decoder
	straddle straddleFinder

	mappings [][]byte
	// chunks has the payloads, each with the capacity that HotSpot would give it.
	chunks [][]byte
	err    error
}

// Write replaces the Writer's stream with that of c. It refuses what [Encode]
// refuses, and then holds no stream.
func (w *Writer) Write(c *Code, format Format) error {
	w.chunks, w.format = w.chunks[:0], format
	if w.err = w.encoder.encode(c, format); w.err != nil {
		return w.err
	}
	if format.plain() {
		w.placePlain(c)
	} else if err := w.fields.walkPlain(w.encoder.bytes(), format, (*fieldPlacer)(w)); err != nil {
		w.err = err
	}
	if w.err == nil {
		w.err = w.link()
	}
	if w.err != nil {
		w.chunks = w.chunks[:0]
	}
	return w.err
}

// Chunks returns the payloads, which are valid until the next Write or Release.
func (w *Writer) Chunks() [][]byte { return w.chunks }

// Head returns the address of the first chunk's header, or 0 if there is none.
func (w *Writer) Head() uintptr {
	if len(w.chunks) == 0 {
		return 0
	}
	return uintptr(sys.Address(w.mappings[0]))
}

// AppendTo appends the stream to b.
func (w *Writer) AppendTo(b []byte) []byte {
	for _, chunk := range w.chunks {
		b = append(b, chunk...)
	}
	return b
}

// Release frees the Writer's memory, which no collector will do. The Writer may
// be used again.
func (w *Writer) Release() {
	w.unmapFrom(0)
	*w = Writer{}
}

func (w *Writer) unmapFrom(i int) {
	for _, mapping := range w.mappings[i:] {
		_ = sys.Unmap(mapping) // fails only for what was never mapped
	}
	w.mappings = w.mappings[:i]
}

// reserve returns the last chunk, after starting a new one if it has no room for
// n more bytes. It returns nil if memory has run out.
func (w *Writer) reserve(n int) *[]byte {
	if w.err != nil {
		return nil
	}
	i, capacity := len(w.chunks), firstChunkCapacity
	if i > 0 {
		last := &w.chunks[i-1]
		if n <= cap(*last)-len(*last) {
			return last
		}
		capacity = max(2*(chunkHeaderSize+cap(*last)), chunkHeaderSize+n)
	}
	if i == len(w.mappings) || len(w.mappings[i]) < capacity {
		w.unmapFrom(i)
		mapping, err := sys.Map(capacity)
		if err != nil {
			w.err = fmt.Errorf("codestream: allocating a chunk of %d bytes: %w", capacity, err)
			return nil
		}
		w.mappings = append(w.mappings, mapping)
	}
	w.chunks = append(w.chunks, w.mappings[i][chunkHeaderSize:chunkHeaderSize:capacity])
	return &w.chunks[i]
}

// placePlain fills each chunk with one copy, up to the field that would straddle its end.
func (w *Writer) placePlain(c *Code) {
	plain := w.encoder.bytes()
	for next := (Field{Size: 1}); next.Offset < len(plain); {
		chunk, start := w.reserve(next.Size), next.Offset
		if chunk == nil {
			return
		}
		next = Field{Offset: len(plain)}
		if end := start + cap(*chunk); end < len(plain) {
			next = w.fieldAt(end, c)
		}
		*chunk = append(*chunk, plain[start:next.Offset]...)
	}
}

// fieldAt returns the field of the encoder's output that has the byte at offset.
func (w *Writer) fieldAt(offset int, c *Code) Field {
	e, d := &w.encoder, &w.fields
	w.straddle = straddleFinder{in: &d.in, offset: offset}
	d.start(e.grammar, newCursor(e.bytes(), w.format, &w.straddle))
	d.in.plainEnd = max(offset-windowSize, 0)
	if i, _ := slices.BinarySearch(e.siteOffsets, int32(offset)+1); i > 0 && offset < e.sitesEnd {
		d.in.pos, d.code.DataSize = int(e.siteOffsets[i-1]), c.DataSize
		d.readSite(new(Site))
	} else {
		d.readCode()
	}
	return w.straddle.found
}

// A straddleFinder has its cursor go field by field only near the offset.
type straddleFinder struct {
	in     *cursor
	offset int
	found  Field
}

func (s *straddleFinder) visit(f Field) {
	if f.Offset <= s.offset {
		s.found = f
	} else {
		s.in.plainEnd = max(len(s.in.stream)-windowSize, 0)
	}
}

// A fieldPlacer is a Writer that is given its stream field by field.
type fieldPlacer Writer

func (p *fieldPlacer) visit(f Field) {
	w := (*Writer)(p)
	if w.format.TypeInfo {
		// HotSpot reserves one byte more than it writes.
		if chunk := w.reserve(3 + len(f.Label)); chunk != nil {
			*chunk = appendTypeRecord(*chunk, f)
		}
	}
	if chunk := w.reserve(f.Size); chunk != nil {
		*chunk = appendField(*chunk, w.encoder.bytes(), f, w.format)
	}
}

// link writes the chunks' headers.
func (w *Writer) link() error {
	next, size := uint64(0), 0
	for i, chunk := range slices.Backward(w.chunks) {
		header := w.mappings[i]
		binary.NativeEndian.PutUint64(header, next)
		binary.NativeEndian.PutUint32(header[8:], uint32(len(chunk)))
		next, size = sys.Address(header), size+len(chunk)
	}
	return checkSize(size)
}

// AppendChunks appends to b the stream in the list of chunks that starts at head.
// It trusts the list's addresses and sizes to describe readable memory.
func AppendChunks(b []byte, head uintptr) ([]byte, error) {
	limit := len(b) + MaxStreamSize
	for address := uint64(head); address != 0; {
		header := sys.Bytes(address, chunkHeaderSize)
		used := binary.NativeEndian.Uint32(header[8:])
		if used == 0 {
			return b, errors.New("codestream: a chunk is empty")
		}
		if uint64(used) > uint64(limit-len(b)) {
			return b, fmt.Errorf("codestream: the chunks hold more than %d bytes, or form a cycle", MaxStreamSize)
		}
		b = append(b, sys.Bytes(address+chunkHeaderSize, int(used))...)
		address = binary.NativeEndian.Uint64(header)
	}
	return b, nil
}

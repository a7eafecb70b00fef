package codestream

import (
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/internal/inline"
)

// DecodeError says where and why a stream is malformed.
type DecodeError struct {
	Offset   int    // of the field, or of its type record if that is at fault
	Label    string // the field's; empty at the end of the stream
	Expected string
	Found    string
}

func (e *DecodeError) Error() string {
	place := fmt.Sprintf("stream offset %d", e.Offset)
	if e.Label != "" {
		place += " (" + e.Label + ")"
	}
	return place + ": expected " + e.Expected + ", found " + e.Found
}

// Field is one field of a stream.
type Field struct {
	Offset, Size int
	// TypeRecord is the size of the type record that ends at Offset, or 0.
	TypeRecord int
	Label      string
	// Value is the number as it is written, in the stream's own dialect. For a
	// string it is the length, or -1 for null.
	Value int64
	// Text is part of the stream, and nil unless the field is a string that is not null.
	Text []byte
	// Site is the index of the enclosing site, or -1.
	Site int
}

// width returns the size of the field's number.
func (f *Field) width() int {
	if f.Text != nil {
		return 4
	}
	return f.Size
}

// A fieldVisitor is an interface, not a function, so that a Writer needs no closure.
type fieldVisitor interface{ visit(Field) }

// A cursor reads records. It keeps the first error, and reads zeros from then on.
type cursor struct {
	stream []byte
	pos    int
	// plainEnd is where windows onto the stream itself cease to serve: near its
	// end, or at 0 if fields must be taken one by one.
	plainEnd int
	whole    bool // records need not be taken field by field
	format   Format
	visitor  fieldVisitor
	site     int
	err      *DecodeError
	gathered window
}

func newCursor(stream []byte, format Format, visitor fieldVisitor) cursor {
	c := cursor{stream: stream, format: format, visitor: visitor, site: -1}
	if c.whole = format.plain() && visitor == nil; c.whole {
		c.plainEnd = max(len(stream)-windowSize, 0)
	}
	return c
}

// read returns the next record, which is valid until the one after it is read.
func (c *cursor) read(r *record) *window {
	return inline.Call(func() *window {
		pos := c.pos
		if pos >= c.plainEnd {
			return c.gather(r)
		}
		c.pos += r.size
		return (*window)(c.stream[pos : pos+windowSize : pos+windowSize])
	})
}

// plain returns the bytes from here on that may be read in bulk.
func (c *cursor) plain() []byte { return c.stream[min(c.pos, c.plainEnd):c.plainEnd] }

// gather is read, by way of a copy.
func (c *cursor) gather(r *record) *window {
	c.gathered = window{}
	if c.whole && r.size <= c.left() {
		c.pos += copy(c.gathered[:r.size], c.stream[c.pos:])
		return &c.gathered
	}
	plain := c.gathered[:]
	for _, t := range r.fields {
		f := c.field(t, plain[:t.width])
		c.report(f)
		plain = plain[t.width:]
	}
	return &c.gathered
}

// field reads one field, and leaves its little-endian bytes in plain.
func (c *cursor) field(t fieldType, plain []byte) Field {
	start := c.pos
	if c.format.TypeInfo {
		c.typeRecord(t)
	}
	f := Field{Offset: c.pos, Size: t.width, TypeRecord: c.pos - start, Label: t.label, Site: c.site}
	copy(plain, c.take(t.label, t.width))
	if c.format.Target.BigEndian() {
		slices.Reverse(plain)
	}
	var word [8]byte
	copy(word[:], plain)
	f.Value = t.extend(le.Uint64(word[:]))
	return f
}

func (c *cursor) typeRecord(t fieldType) {
	start := c.pos
	head := c.take(t.label, 2)
	if head == nil {
		return
	}
	if label := c.take(t.label, int(head[1])); c.err == nil && (int(head[0]) != t.width || string(label) != t.label) {
		c.fail(start, t.label, fmt.Sprintf("a type record of width %d", t.width), fmt.Sprintf("%q of width %d", label, head[0]))
	}
}

// text reads a str, whose length field is r. The null string is nil.
func (c *cursor) text(r *record) []byte {
	var length [4]byte
	f := c.field(r.fields[0], length[:])
	switch {
	case f.Value == -1:
	case f.Value < 0 || f.Value >= int64(c.left()):
		c.fail(f.Offset, f.Label, fmt.Sprintf("a string within the %d bytes left", c.left()), fmt.Sprint("length ", f.Value))
	case c.stream[c.pos+int(f.Value)] != 0:
		c.fail(f.Offset, f.Label, "a 0 after the string", fmt.Sprint(c.stream[c.pos+int(f.Value)]))
	default:
		f.Text = c.take(f.Label, int(f.Value)+1)[:f.Value:f.Value]
		f.Size = c.pos - f.Offset
	}
	c.report(f)
	return f.Text
}

func (c *cursor) report(f Field) {
	if c.visitor != nil && c.err == nil {
		c.visitor.visit(f)
	}
}

func (c *cursor) left() int { return len(c.stream) - c.pos }

func (c *cursor) take(label string, n int) []byte {
	if n > c.left() {
		c.fail(c.pos, label, fmt.Sprint(n, " bytes"), "the end of the stream")
		return nil
	}
	c.pos += n
	return c.stream[c.pos-n : c.pos]
}

// bound cuts a declared count down to one more than the stream has room for, so
// that reading fails where the stream ends, and little is allocated before.
func (c *cursor) bound(count, leastSize int) int {
	if uint64(count)*uint64(leastSize) > uint64(c.left()) {
		return c.left()/leastSize + 1
	}
	return count
}

func (c *cursor) fail(offset int, label, expected, found string) {
	if c.err == nil {
		c.err = &DecodeError{offset, label, expected, found}
	}
	c.pos = len(c.stream)
}

// unlocated is the offset of an error that only its label places.
const unlocated = -1

// reject refuses the latest field with the given label. Decoder.walk finds its
// offset afterwards, so that good streams do not pay for keeping track.
func (c *cursor) reject(label, expected string, found any) {
	if c.err == nil {
		c.fail(unlocated, label, expected, fmt.Sprint(found))
	}
}

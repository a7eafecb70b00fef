package dumptext

import (
	"bytes"
	"io"
	"iter"
	"slices"

	"github.com/jitkit/jitkit/codestream"
)

const (
	rowBytes    = 16
	chunkHeader = 12   // on a 64-bit VM
	columnGap   = "  " // between a full row's bytes and its characters

	// A finished dump is held back, within these limits, because the
	// installer's verdict on it may be yet to come.
	maxHeld      = 16
	maxHeldBytes = 4 << 20

	// maxWrapped is how many lines a heading may have been wrapped into.
	maxWrapped = 8

	garbledHint = "if other threads were printing, run with -Xbatch -XX:+DisplayVMOutputToStderr and save only stderr"
)

// Read yields the dumps of a log in the order of their headings, and skips all
// other text. The error is that of r; a damaged dump has its own.
func Read(r io.Reader) iter.Seq2[*Dump, error] {
	return func(yield func(*Dump, error) bool) {
		p := &parser{lines: newLines(r)}
		for more := true; more; {
			more = p.readDump()
			for len(p.held) > 0 && (!more || p.holdsTooMuch()) {
				d := p.held[0]
				p.held = slices.Delete(p.held, 0, 1)
				if d.close(p.number); !yield(d, nil) {
					return
				}
			}
		}
		if err := p.scanner.Err(); err != nil {
			yield(nil, err)
		}
	}
}

type parser struct {
	*lines
	held             []*Dump // oldest first; any may still lack rows
	begun            bool    // a dump was added to held
	previous         []byte  // the last line that was none of ours: an error's message, perhaps
	wrapped          []byte  // the start of a heading whose end has not come
	wrappedAt, wraps int     // its first line, and how many it has
	torn             tornRow
}

func (p *parser) holdsTooMuch() bool {
	size := 0
	for _, d := range p.held[:len(p.held)-1] {
		size += len(d.Stream)
	}
	return len(p.held) > maxHeld || size > maxHeldBytes
}

// newest returns the dump that began last, or nil.
func (p *parser) newest() *Dump {
	if len(p.held) == 0 {
		return nil
	}
	return p.held[len(p.held)-1]
}

// readDump reads up to the start of the next dump, and reports false at the log's end.
func (p *parser) readDump() bool {
	for p.begun = false; !p.begun; {
		line, ok := p.next()
		if !ok {
			p.abandonHeading()
			p.settleTail()
			return false
		}
		if !p.usualRow(line) {
			p.otherLine(line)
		}
	}
	return true
}

// usualRow takes a line that is the newest dump's next row, indented as the last one was.
func (p *parser) usualRow(line []byte) bool {
	d, c := p.newest(), cursor{rest: p.text(line)}
	return d != nil && p.wraps == 0 && d.left > 0 && c.address() == d.nextAddress() && !c.text(":").bad &&
		!bytes.Contains(c.rest, []byte("::")) && p.takeRow(d, c)
}

func (p *parser) takeRow(d *Dump, c cursor) bool {
	n, text := min(d.left, rowBytes), c.rest
	grown := slices.Grow(d.Stream, n)[:len(d.Stream)+n]
	if !c.bytes(grown[len(d.Stream):]) || len(c.rest) > 0 && hexValues[c.rest[0]] != notHex {
		return false
	}
	// Without the row's characters, its last digits may be another thread's.
	if p.torn.dump = nil; n == rowBytes && !bytes.HasPrefix(c.rest, []byte(columnGap)) {
		p.tear(d, len(d.Stream), text)
	}
	d.Stream, d.left = grown, d.left-n
	return true
}

func (p *parser) otherLine(line []byte) {
	if line = p.mend(line); len(line) == 0 {
		return
	}
	if p.wraps > 0 && p.finishHeading(line) || p.finishRow(line) {
		return
	}
	// A row's characters may spell a heading, and a chunk's heading has an address and a colon.
	heading, _ := findHeading(line)
	if p.row(line, heading) {
		return
	}
	result := absent
	if heading >= 0 {
		result = p.heading(line)
	}
	switch result {
	case unfinished:
		p.wrapped, p.wrappedAt, p.wraps = append(p.wrapped[:0], line...), p.number, 1
	case absent:
		if (heading < 0 || !p.row(line, -1)) && !p.rowAfter0x(line) {
			p.previous = append(p.previous[:0], line...)
		}
	}
}

// finishHeading takes line as the rest of a heading that a terminal wrapped,
// unless it is something of ours in its own right.
func (p *parser) finishHeading(line []byte) bool {
	if at, _ := findHeading(line); at >= 0 || p.wraps == maxWrapped {
		p.abandonHeading()
		return false
	}
	p.wrapped = append(p.wrapped, line...)
	result := p.heading(p.wrapped)
	if p.wraps++; result != unfinished {
		p.wraps = 0
	}
	return result != absent
}

// abandonHeading reports a dump whose heading never ended. Other text that only
// looks like the start of one of the other lines is left alone.
func (p *parser) abandonHeading() {
	if at, _ := find(p.wrapped, dumpingPhrase); p.wraps > 0 && at >= 0 {
		d := p.begin(nil)
		d.Line = p.wrappedAt
		d.fail(d.Line, "a dump's heading is cut off or garbled; %s", garbledHint)
	}
	p.wraps = 0
}

func (p *parser) begin(name []byte) *Dump {
	p.settleTail()
	d := &Dump{Name: plainText(name), Line: p.number}
	p.held, p.begun = append(p.held, d), true
	return d
}

// addChunk starts d's next chunk. An address of 0 is that of the next row.
func (p *parser) addChunk(d *Dump, address uint64, size int) {
	p.torn.dump = nil
	if size > codestream.MaxStreamSize-len(d.Stream) {
		d.fail(p.number, "the stream is longer than the limit of %d bytes", codestream.MaxStreamSize)
		return
	}
	// The VM reuses memory, so an unfinished dump must not get this one's rows.
	for _, other := range p.held {
		if _, ok := other.offsetOf(address); ok && other != d && other.left > 0 {
			other.close(p.number)
		}
	}
	const mostAhead = 64 << 10
	d.Stream = slices.Grow(d.Stream, min(size, mostAhead))
	d.Chunks, d.left = append(d.Chunks, Chunk{address, size}), size
}

// row gives a row to the dump whose chunk holds its address. The row must start
// before limit, unless that is negative.
func (p *parser) row(line []byte, limit int) bool {
	for rest := line; ; {
		at, _ := find(rest, "0x")
		start := len(line) - len(rest) + at
		if at < 0 || limit >= 0 && start > limit {
			return false
		}
		c := cursor{rest: rest[at:]}
		address := c.address()
		if c.text(":").bad {
			p.tearAfterAddress(address)
		} else if p.placeRow(address, c) {
			p.indent = start
			return true
		}
		rest = rest[at+1:]
	}
}

// rowAfter0x takes a row whose "0x" stayed behind, before another thread's line.
func (p *parser) rowAfter0x(line []byte) bool {
	c := cursor{rest: p.text(line)}
	address := c.number(16, 16)
	return len(p.text(line))-len(c.rest) == 16 && !c.text(":").bad && p.placeRow(address, c)
}

func (p *parser) placeRow(address uint64, c cursor) bool {
	for _, d := range slices.Backward(p.held) {
		if d.left == 0 {
			continue
		}
		chunk := &d.Chunks[len(d.Chunks)-1]
		if chunk.Address == 0 {
			chunk.Address = address
		}
		switch next := d.nextAddress(); {
		case address-chunk.Address >= uint64(chunk.Size):
			continue
		case address == next-rowBytes: // printed or pasted twice
		case address != next:
			d.fail(p.number, "the row at 0x%016x is missing or garbled; %s", next, garbledHint)
		case p.takeRow(d, c):
		case d.left >= rowBytes:
			p.tear(d, len(d.Stream), c.rest)
		default:
			d.fail(p.number, "the row at 0x%016x does not have its %d bytes; %s", next, d.left, garbledHint)
		}
		return true
	}
	return false
}

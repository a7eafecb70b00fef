package dumptext

import (
	"bytes"
	"slices"
)

// outcome is what came of looking for a heading in a line.
type outcome uint8

const (
	absent outcome = iota
	unfinished
	taken
)

const dumpingPhrase = "dumping serialized hotspotcompiledmethod"

// headings lists every line of a dump but the rows, by the phrase that gives it
// away. Each function reads the rest, and changes nothing if that is incomplete.
var headings = []struct {
	phrase string
	read   func(*parser, *cursor) outcome
}{
	{dumpingPhrase, (*parser).dumpHeading},
	{"[chunk", (*parser).dumpChunk},
	{"hotspotcompiledcode stream for", (*parser).fatalHeading},
	{"# chunk", (*parser).fatalChunk},
	{"fatal error:", (*parser).fatalMessage},
	{"at 0x", (*parser).errorPosition},
	{"last ", (*parser).tailHeading},
}

// findHeading returns the place and index of the phrase that comes first in line, or -1.
func findHeading(line []byte) (at, index int) {
	for at, b := range line {
		if !startsPhrase[b] || at+1 == len(line) {
			continue
		}
		for i := range headings {
			phrase := headings[i].phrase
			if lower(b) != phrase[0] || phrase[1] != ' ' && lower(line[at+1]) != phrase[1] {
				continue
			}
			if c := (cursor{rest: line[at:]}); !c.text(phrase).bad {
				return at, i
			}
		}
	}
	return -1, 0
}

var startsPhrase = func() (starts [256]bool) {
	for _, h := range headings {
		for b := range starts {
			starts[b] = starts[b] || lower(byte(b)) == h.phrase[0]
		}
	}
	return starts
}()

func (p *parser) heading(line []byte) outcome {
	for from := 0; ; from++ {
		at, i := findHeading(line[from:])
		if at < 0 {
			return absent
		}
		from += at
		c := cursor{rest: line[from:]}
		indent := p.indent
		p.indent = from
		if result := headings[i].read(p, c.text(headings[i].phrase)); result != absent {
			return result
		}
		p.indent = indent
	}
}

// mismatch tells a heading that the line's end cut short from text that is no heading.
func (c *cursor) mismatch() outcome {
	if len(c.rest) == 0 {
		return unfinished
	}
	return absent
}

func (p *parser) dumpHeading(c *cursor) outcome {
	name := c.text("data for").rest
	for rest := name; !c.bad; {
		at, end := find(rest, "(head:")
		if at < 0 {
			break
		}
		head, chunks, total := end.address(), end.text(", chunks:").count(), end.text(", total data size:").count()
		if !end.text(")").bad {
			d := p.begin(name[:len(name)-len(rest)+at])
			d.head, d.chunks, d.total = head, chunks, total
			return taken
		}
		rest = rest[at+1:] // that was part of the name
	}
	return unfinished
}

func (p *parser) dumpChunk(c *cursor) outcome {
	index, header := c.count(), c.text(": address=").address()
	start, end, size := c.text(", data=").address(), c.text(":").address(), c.text(", data size=").count()
	if c.text("]").bad {
		return c.mismatch()
	}
	d := p.awaiting(index, func(d *Dump) bool { return index > 0 || d.head == header })
	if end-start != uint64(size) {
		d.fail(p.number, "chunk %d spans %d bytes but says %d", index, end-start, size)
	}
	if d.Err == nil {
		p.addChunk(d, start, size)
	}
	return taken
}

// awaiting returns the newest dump that can take chunk index next. Failing
// that it begins one, since people often paste a dump without its heading.
func (p *parser) awaiting(index int, fits func(*Dump) bool) *Dump {
	for _, d := range slices.Backward(p.held) {
		next := len(d.Chunks) == index && d.left == 0 && !d.Tail && (d.chunks == 0 || index < d.chunks)
		if next && d.Err == nil && fits(d) {
			return d
		}
	}
	if d := p.newest(); d != nil && (index > 0 || len(d.Chunks) == 0) {
		if d.close(p.number); d.Err != nil {
			return d
		}
	}
	d := p.begin(nil)
	if index > 0 {
		d.fail(p.number, "chunk %d comes without the chunks before it", index)
	}
	return d
}

func (p *parser) fatalHeading(c *cursor) outcome {
	name, ok := cutName(c.rest)
	if !ok {
		return unfinished
	}
	p.begin(name)
	return taken
}

// cutName returns the name that runs up to the colon at the end of a line.
func cutName(text []byte) (name []byte, ok bool) {
	end := bytes.LastIndexByte(text, ':')
	return text[:max(end, 0)], end >= 0
}

func (p *parser) fatalChunk(c *cursor) outcome {
	index, size := c.count(), c.text(",").count()
	if c.text("bytes").bad {
		return absent
	}
	if d := p.awaiting(index, func(d *Dump) bool { return d.chunks == 0 }); d.Err == nil {
		p.addChunk(d, 0, size)
	}
	return taken
}

// fatalMessage reads an abort's message, whose address is in the field that could not be read.
func (p *parser) fatalMessage(c *cursor) outcome {
	message := plainText(c.rest)
	at, _ := find(c.rest, "at 0x")
	if at < 0 {
		return taken
	}
	c.rest = c.rest[at:]
	address := c.text("at").address()
	for _, d := range slices.Backward(p.held) {
		if offset, ok := d.offsetOf(address); ok && !c.bad {
			d.Refusal = &Refusal{message, address, offset}
			break
		}
	}
	return taken
}

// errorPosition reads a JVMCIError's address, which is just past the last field read.
func (p *parser) errorPosition(c *cursor) outcome {
	address := c.number(16, 16)
	if c.text("in hotspotcompiledcode stream").bad {
		return absent
	}
	message := p.text(p.previous)
	if at, after := find(p.previous, "jvmcierror:"); at >= 0 {
		message = after.rest
	}
	d := p.begin(nil)
	d.Tail, d.Refusal = true, &Refusal{Message: plainText(message), Address: address}
	return taken
}

func (p *parser) tailHeading(c *cursor) outcome {
	size := c.count()
	if c.text("bytes up to current read position").bad {
		return absent
	}
	end := c.address()
	name, ok := cutName(c.text("in hotspotcompiledcode stream for").rest)
	if c.bad || !ok {
		return unfinished
	}
	d := p.tail()
	if d == nil || len(d.Chunks) > 0 || d.Refusal.Address != end {
		d = p.begin(nil)
		d.Tail, d.Refusal = true, &Refusal{Address: end}
	}
	d.Name, d.Refusal.Offset = plainText(name), max(size-1, 0)
	p.addChunk(d, end-uint64(size), size)
	return taken
}

// tail returns the newest dump if it is a tail.
func (p *parser) tail() *Dump {
	if d := p.newest(); d != nil && d.Tail {
		return d
	}
	return nil
}

// settleTail hands a finished tail's refusal to the full dump that has the same
// bytes at the same address, if there is one.
func (p *parser) settleTail() {
	tail := p.tail()
	if tail == nil {
		return
	}
	others := p.held[:len(p.held)-1]
	for _, d := range slices.Backward(others) {
		end, ok := d.offsetOf(tail.Refusal.Address)
		start := end - len(tail.Stream) - tail.left
		if ok && !d.Tail && start >= 0 && bytes.HasPrefix(d.Stream[start:], tail.Stream) {
			d.Refusal, p.held = tail.Refusal, others
			d.Refusal.Offset = max(end-1, 0)
			return
		}
	}
}

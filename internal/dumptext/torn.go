package dumptext

import "bytes"

// A tornRow is a full row that another thread's line broke in two. HotSpot
// prints a row a byte at a time, so a program's own output often does that:
//
//	0x00007f7b6808768c: 0163 progress 2800
//	0063 0063 0063 0063 00C2 0300 0027  .c.c.c.c.c.....'
//
// The first line does not show where its bytes stop, but the second shows how
// many it has, and its characters vouch for the whole.
type tornRow struct {
	dump   *Dump  // nil if no row is torn
	offset int    // in the dump's stream
	start  []byte // what follows the address
	// doubtful says that a line since may have been a middle piece. The start
	// would then have fewer bytes than the end suggests.
	doubtful bool
}

// tear notes that the row at offset in d's stream may go on in a later line.
func (p *parser) tear(d *Dump, offset int, start []byte) {
	const longestRow = 128 // it is read again for each line that follows
	p.torn = tornRow{dump: d, offset: offset, start: append(p.torn.start[:0], start[:min(len(start), longestRow)]...)}
}

// tearAfterAddress is tear for an address without its colon, if it is that of the next row.
func (p *parser) tearAfterAddress(address uint64) {
	if d := p.newest(); d != nil && d.left >= rowBytes && d.nextAddress() == address {
		p.tear(d, len(d.Stream), nil)
	}
}

// finishRow takes line as the end of the torn row, if it is that.
func (p *parser) finishRow(line []byte) bool {
	d := p.torn.dump
	if d == nil || d.Err != nil {
		return false
	}
	line = bytes.TrimPrefix(p.text(line), []byte(":"))
	var row, characters [rowBytes]byte
	for split := range rowBytes + 1 {
		start, end := cursor{rest: p.torn.start}, cursor{rest: line}
		if !end.bytes(row[split:]) {
			continue
		}
		whole := !p.torn.doubtful && start.bytes(row[:split]) &&
			bytes.EqualFold(bytes.Trim(end.rest, blanks), bytes.Trim(appendCharacters(characters[:0], row[:]), blanks))
		if !whole && (len(end.rest) != len(columnGap)+rowBytes || !bytes.HasPrefix(end.rest, []byte(columnGap))) {
			continue
		}
		d.left += len(d.Stream) - p.torn.offset
		if d.Stream, p.torn.dump = d.Stream[:p.torn.offset], nil; whole {
			d.Stream, d.left = append(d.Stream, row[:]...), d.left-rowBytes
		} else {
			d.fail(p.number, "the row at 0x%016x is garbled; %s", d.nextAddress(), garbledHint)
		}
		return true
	}
	if middle := (cursor{rest: line}); !bytes.HasPrefix(middle.rest, []byte(columnGap)) && middle.bytes(row[:1]) {
		p.torn.doubtful = true
	}
	return false
}

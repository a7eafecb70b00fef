package codestream

import (
	"bytes"

	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/branchless"
)

// Repeat says which site first had the same debug info as some site. Each field is
// an index into the sites: the site's own, unless it shares that part with an earlier one.
type Repeat struct {
	OopMap int32 // MaxRegisterSize, Oops and CalleeSave
	Scopes int32 // Objects and Frames
}

// DecodeShared is [Decoder.Decode] for a caller that will not change the result.
// Nearly half of a compiler's debug info repeats that of an earlier site. It reads
// most of that only once, lets the sites share its slices, and says so in repeats.
func (d *Decoder) DecodeShared(stream []byte, format Format) (c *Code, repeats []Repeat, err error) {
	if d.memo == nil {
		d.memo = new(memo)
	}
	*d.memo, d.sharing = memo{repeats: d.memo.repeats[:0]}, true
	c, err = d.Decode(stream, format)
	d.sharing = false
	return c, d.memo.repeats, err
}

// A memo has recent parts of debug info, each under a hash of three of its words.
type memo struct {
	oopMaps, scopes partTable
	unlisted        part // takes the note of a part that cannot be looked up
	repeats         []Repeat
}

type partTable [1 << partBits]part

const partBits = 7

// A part is the bytes from start to end, which were read for a site.
type part struct{ start, end, site int32 }

// readSharedInfo is readInfo for DecodeShared.
func (d *Decoder) readSharedInfo(info *debuginfo.Info) {
	var flags byte
	repeat := &d.memo.repeats[d.in.site]
	if p, same := d.recall(&d.memo.oopMaps, d.lastOopWord()); same != nil {
		info.MaxRegisterSize, info.Oops, info.CalleeSave = same.MaxRegisterSize, same.Oops, same.CalleeSave
		flags, repeat.OopMap = branchless.BitIf(len(same.Frames) > 0, hasFrames), p.site
	} else {
		flags = d.readOopMap(info)
		p.end = int32(d.in.pos)
	}

	const scopesWord = 24 // within most scopes, and past what most of a method's have in common
	if flags&hasFrames == 0 {
		d.readScopes(info, flags)
	} else if p, same := d.recall(&d.memo.scopes, scopesWord); same != nil {
		info.Objects, info.Frames, repeat.Scopes = same.Objects, same.Frames, p.site
	} else {
		d.readScopes(info, flags)
		p.end = int32(d.in.pos)
	}
}

// lastOopWord returns the offset of the last word of the oop map that comes next, if its oops are simple.
func (d *Decoder) lastOopWord() int {
	next := d.in.plain()
	if len(next) < recInfo.size {
		return 0
	}
	return max(recInfo.size+oopSize*int(le.Uint16(next[3:]))-8, 0)
}

// recall looks up the part that comes next by its words at the offsets 0, last/2 and last. If
// table has it, recall skips it and returns what it was read into. Otherwise the caller must
// read it, and set the end of the part that recall returns.
func (d *Decoder) recall(table *partTable, last int) (*part, *debuginfo.Info) {
	in := &d.in
	if in.pos+last >= in.plainEnd {
		return &d.memo.unlisted, nil
	}
	const odd = 0x9E3779B97F4A7C15
	next := in.stream[in.pos:]
	hash := ((le.Uint64(next)*odd>>7^le.Uint64(next[last/2:]))*odd>>7 ^ le.Uint64(next[last:])) * odd
	p := &table[hash>>(64-partBits)]
	if p.end > 0 && bytes.HasPrefix(next, in.stream[p.start:p.end]) {
		in.pos += int(p.end - p.start)
		return p, d.sites.block[p.site].Debug // the sites are all that their arena has
	}
	*p = part{start: int32(in.pos), site: int32(in.site)}
	return p, nil
}

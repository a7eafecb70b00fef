package codestream

import (
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/abi"
)

// dialectTraits is all that differs between the dialects.
type dialectTraits struct {
	lacks        []tag // later tags close the gaps that these leave
	scopedAccess bool
	rescueSlot   *record
	zgcMarks     bool
	// amd64Gap is the number of amd64 registers, from r16 on, that do not exist.
	// Later registers close the gap.
	amd64Gap int64
}

var dialects = [...]struct {
	Dialect
	dialectTraits
}{
	{JDK25, dialectTraits{
		scopedAccess: true,
		rescueSlot:   newRecord("offset:s4 addRawFrameSize:bool"),
		zgcMarks:     true,
	}},
	{JDK17, dialectTraits{
		lacks: []tag{
			tagRegisterVector, tagStackSlotVector,
			tagStackSlot4Primitive, tagStackSlot4Oop, tagStackSlot4NarrowOop, tagStackSlot4Vector,
		},
		rescueSlot: recStackSlot,
		amd64Gap:   16,
	}},
}

// Valid reports whether d is one of the dialects, or zero.
func (d Dialect) Valid() bool { return d == 0 || d == JDK17 || d == JDK25 }

// A grammar is a dialect on some target, worked out into tables.
type grammar struct {
	dialectTraits
	dialect Dialect
	gap     registerGap
	number  [numTags]byte // of a tag, on the wire
	tag     [256]tag      // by number
	// tagsOfForm has the value tags, in order.
	tagsOfForm [16][]tag
	slotTables
}

// grammars has, for each dialect, the grammar of amd64 and that of the other targets.
var grammars = func() (all [len(dialects)]struct{ amd64, others *grammar }) {
	for i, d := range dialects {
		all[i].amd64 = newGrammar(d.Dialect, d.dialectTraits, registerGap(d.amd64Gap))
		all[i].others = newGrammar(d.Dialect, d.dialectTraits, 0)
	}
	return all
}()

// grammar returns f's grammar. With no Target, a stream is little-endian and its
// registers keep their numbers.
func (f Format) grammar() (*grammar, error) {
	if f.Target != 0 && !f.Target.Valid() {
		return nil, fmt.Errorf("codestream: unknown %v", f.Target)
	}
	for i := range dialects {
		switch {
		case f.Dialect != dialects[i].Dialect && f.Dialect != 0:
		case f.Target == abi.AMD64:
			return grammars[i].amd64, nil
		default:
			return grammars[i].others, nil
		}
	}
	return nil, fmt.Errorf("codestream: unknown dialect %d: want 17 (which is also JDK 21's) or 25", uint8(f.Dialect))
}

func (f Format) plain() bool { return !f.TypeInfo && !f.Target.BigEndian() }

func newGrammar(dialect Dialect, traits dialectTraits, gap registerGap) *grammar {
	g := &grammar{dialectTraits: traits, dialect: dialect, gap: gap}
	var tags []tag
	for t := range numTags {
		if !slices.Contains(traits.lacks, t) {
			tags = append(tags, t)
		}
	}
	for i := range g.tag {
		g.tag[i] = noTag
	}
	for number, t := range tags {
		g.number[t], g.tag[number] = byte(number), t
		if int(t) < len(valueTags) {
			form := valueTags[t].form
			g.tagsOfForm[form] = append(g.tagsOfForm[form], t)
		}
	}
	g.fillSlotTables()
	return g
}

// A registerGap is how many registers a stream's numbering skips, after the first beforeGap.
type registerGap uint8

const beforeGap = 16

// open turns a stream's register number into an abi.Register.
func (gap registerGap) open(number int64) int64 {
	if number < beforeGap {
		return number
	}
	return number + int64(gap)
}

// close is the inverse of open, for the registers outside the gap.
func (gap registerGap) close(register int64) int64 {
	if register < beforeGap {
		return register
	}
	return register - int64(gap)
}

// unaffected reports whether r is the stack, or has the same number in all dialects.
func unaffected(r abi.Register) bool { return r+1 <= beforeGap }

package codestream

import (
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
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
	number  [numTags]byte  // of a tag, on the wire
	tag     [256]tag       // by number
	values  [256]valueRule // by number
	// firstRule gives, by valueKey, the number of the first tag to try.
	firstRule [1 << 10]byte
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
	for i := range g.firstRule {
		g.firstRule[i] = byte(noTag)
	}
	for number, t := range slices.Backward(tags) {
		g.number[t], g.tag[number] = byte(number), t
		if int(t) < len(valueTags) {
			g.addValueRule(t)
		}
	}
	return g
}

// A valueRule converts between a Value and the payload of one tag by masks
// alone. Tags come in no order that a branch predictor could learn.
type valueRule struct {
	mask      uint64 // of Bits within the payload
	frameSize uint64 // the mask of addRawFrameSize
	sign      uint32 // the sign bit, if Bits is signed
	kinds     kindSet
	form      debuginfo.Form
	shape     debuginfo.Shape
	gap       registerGap
	size      uint8 // of the payload
	wider     byte  // the number of the tag to try if Bits does not fit
}

// addValueRule puts t ahead of the tags that stand for the same values.
func (g *grammar) addValueRule(t tag) {
	meaning := valueTags[t]
	rule := valueRule{form: meaning.form, shape: meaning.shape, kinds: meaning.kinds, size: uint8(meaning.payload.size)}
	if fields := meaning.payload.fields; len(fields) > 0 {
		rule.mask = lowBytes(fields[0].width)
		rule.frameSize = lowBytes(meaning.payload.size) &^ rule.mask
		if fields[0].signed {
			rule.sign = uint32(rule.mask>>1 + 1)
		}
	}
	if rule.form == debuginfo.InRegister {
		rule.gap = g.gap
	}
	for kind := range abi.Object + 1 {
		if rule.kinds&(1<<kind) != 0 {
			first := &g.firstRule[valueKey(kind, rule.form, rule.shape)]
			rule.wider, *first = *first, g.number[t]
		}
	}
	g.values[g.number[t]] = rule
}

// valueKey packs a kind and a form below 16, and a shape below 4.
func valueKey(kind abi.Kind, form debuginfo.Form, shape debuginfo.Shape) uint {
	return (uint(kind) | uint(form)<<4 | uint(shape)<<8) % (1 << 10)
}

// bits returns the Bits of the value with the given payload.
func (r *valueRule) bits(payload uint64) int64 {
	return r.gap.open(int64(payload&r.mask^uint64(r.sign)) - int64(r.sign))
}

// A registerGap is how many registers after number 15 a stream's numbering skips.
type registerGap uint8

// open turns a stream's register number into an abi.Register.
func (gap registerGap) open(n int64) int64 { return n + int64(gap)&((15-n)>>63) }

// close is the inverse of open, for the registers outside the gap.
func (gap registerGap) close(r int64) int64 { return r - int64(gap)&((15-r)>>63) }

package codestream

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/jitkit/jitkit/internal/branchless"
	"github.com/jitkit/jitkit/internal/sys"
)

// EncodeError says why a [Code] has no stream.
type EncodeError struct {
	// Offset is about how far writing had come, type info not counted.
	Offset int
	// Site is the index of the site at fault and PC its pc, or Site is -1.
	Site, PC int
	Cause    string
}

func (e *EncodeError) Error() string {
	if e.Site < 0 {
		return fmt.Sprintf("stream offset %d: %s", e.Offset, e.Cause)
	}
	return fmt.Sprintf("stream offset %d (site %d, pc %d): %s", e.Offset, e.Site, e.PC, e.Cause)
}

// Encode returns c's stream. What HotSpot's writer would refuse, or the dialect
// cannot hold, gives an [*EncodeError].
func Encode(c *Code, format Format) ([]byte, error) {
	var e encoder
	if err := e.encode(c, format); err != nil {
		return nil, err
	}
	if format.plain() {
		return slices.Clone(e.bytes()), nil // without the room for a block
	}
	return reframe(e.bytes(), format)
}

// SetCode encodes c into u.Stream. Where c leaves them zero, the sizes of code and
// data are those of u.Text and u.Data, and the data's alignment is 16.
func (u *Unit) SetCode(c *Code) error {
	if max(len(u.Text), len(u.Data)) > math.MaxInt32 {
		return &EncodeError{Site: -1, Cause: "code and data are limited to 2 GiB each"}
	}
	filled := *c
	filled.CodeSize = cmp.Or(c.CodeSize, int32(len(u.Text)))
	filled.DataSize = cmp.Or(c.DataSize, int32(len(u.Data)))
	filled.DataAlignment = cmp.Or(c.DataAlignment, 16)
	stream, err := Encode(&filled, u.Format)
	if err == nil {
		u.Stream = stream
	}
	return err
}

// Decode decodes u.Stream, as the function [Decode] does.
func (u *Unit) Decode() (*Code, error) { return Decode(u.Stream, u.Format) }

// An encoder writes plain streams.
type encoder struct {
	output
	grammar     *grammar
	siteOffsets []int32
	sitesEnd    int
	stubs       stubCounts
}

// stubCounts are the numbers of call stubs that HotSpot makes room for.
type stubCounts struct{ static, trampolines int }

func (s *stubCounts) add(m Mark) {
	s.static += int(branchless.BitIf(m-MarkInvokeStatic < 2, 1))
	s.trampolines += int(branchless.BitIf(m-MarkInvokeInterface < 4, 1))
}

func (e *encoder) encode(c *Code, format Format) (err error) {
	if e.grammar, err = format.grammar(); err != nil {
		return err
	}
	sys.Prefetch(c.Sites)
	sys.Prefetch(c.Methods)
	e.end, e.err, e.stubs = 0, nil, stubCounts{}
	if e.code(c); e.err != nil {
		return e.err
	}
	return checkSize(e.end)
}

func (e *encoder) code(c *Code) {
	flags := branchless.BitIf(!c.Stub, isNmethod) |
		branchless.BitIf(len(c.Assumptions) > 0, hasAssumptions) |
		branchless.BitIf(len(c.Methods) > 0 && !c.Stub, hasMethods) |
		branchless.BitIf(c.RescueSlot != nil, hasRescueSlot) |
		branchless.BitIf(len(c.Comments) > 0, hasComments)
	e.u1(flags)
	e.text(c.Name, c.Unnamed)
	if flags&isNmethod != 0 {
		e.methodHeader(c)
	}
	if flags&hasAssumptions != 0 {
		e.u2(len(c.Assumptions), "the number of assumptions")
		for i := range c.Assumptions {
			e.assumption(&c.Assumptions[i])
		}
	}
	if flags&hasMethods != 0 {
		e.u2(len(c.Methods), "the number of methods")
		for _, method := range c.Methods {
			e.u8(method)
		}
	}
	e.s4(int32(len(c.Sites)))
	e.s4(c.CodeSize)
	e.s4(c.FrameSize)
	if flags&hasRescueSlot != 0 {
		e.rescueSlot(c.RescueSlot)
	}
	e.s4(c.DataSize)
	if uint32(c.DataAlignment) > math.MaxUint8 {
		e.refuse("the data alignment is %d, outside 0..255", c.DataAlignment)
	}
	e.u1(byte(c.DataAlignment))
	stubsAt := e.end
	e.s4(0) // the stub counts are known after the sites
	e.dataPatches(c.DataPatches)
	e.sites(c)
	le.PutUint16(e.buffer[stubsAt:], e.asU2(e.stubs.static, "the number of static calls"))
	le.PutUint16(e.buffer[stubsAt+2:], e.asU2(e.stubs.trampolines, "the number of calls"))
	if flags&hasComments != 0 {
		e.u2(len(c.Comments), "the number of comments")
		for _, comment := range c.Comments {
			e.s4(comment.PC)
			e.text(comment.Text, comment.Null)
		}
	}
}

func (e *encoder) methodHeader(c *Code) {
	e.u8(c.Method)
	bci := int32(-1)
	if c.OSR {
		if bci = c.EntryBCI; bci == -1 {
			e.refuse("an OSR entry cannot have bci -1")
		}
	}
	e.s4(bci)
	e.u8(c.CompileState)
	e.flag(c.HasUnsafeAccess)
	if e.grammar.scopedAccess {
		e.flag(c.HasScopedAccess)
	} else if c.HasScopedAccess {
		e.refuse("dialect %d cannot hold HasScopedAccess", e.grammar.dialect)
	}
	e.s4(c.CompileID)
}

func (e *encoder) rescueSlot(slot *RescueSlot) {
	offset := e.grammar.rescueSlot.fields[0]
	if offset.extend(uint64(slot.Offset)) != int64(slot.Offset) {
		e.refuse("dialect %d cannot hold the rescue slot's offset %d", e.grammar.dialect, slot.Offset)
	}
	e.put(uint64(slot.Offset), offset.width)
	e.flag(slot.AddFrameSize)
}

// tagged writes a tag and some addresses.
func (e *encoder) tagged(t tag, addresses ...uint64) {
	e.u1(e.grammar.number[t])
	for _, address := range addresses {
		e.u8(address)
	}
}

func (e *encoder) assumption(a *Assumption) {
	switch a.Kind {
	case NoFinalizableSubclass:
		e.tagged(tagNoFinalizableSubclass, a.Class)
	case ConcreteSubtype:
		e.tagged(tagConcreteSubtype, a.Class, a.Subtype)
	case LeafType:
		e.tagged(tagLeafType, a.Class)
	case ConcreteMethod:
		e.tagged(tagConcreteMethod, a.Class, a.Method)
	case CallSiteTarget:
		e.tagged(tagCallSiteTargetValue)
		e.object(a.CallSite)
		e.object(a.Target)
	default:
		e.refuse("unknown kind of assumption %d", a.Kind)
	}
}

func (e *encoder) dataPatches(patches []DataPatch) {
	e.u2(len(patches), "the number of data patches")
	for _, p := range patches {
		if e.s4(p.Offset); p.Ref.Kind == RefData {
			e.refuse("the patch at data offset %d is no object, class or method", p.Offset)
		}
		e.ref(p.Ref)
	}
}

func (e *encoder) ref(ref Ref) {
	for i := range refTags {
		if t := &refTags[i]; t.kind == ref.Kind && t.narrow == ref.Narrow && ref.Bits <= lowBytes(t.payload.size) {
			w := e.room().window(0)
			w[0] = e.grammar.number[tagPatchObjectID+tag(i)]
			w.setU8(1, ref.Bits)
			e.end += 1 + t.payload.size
			return
		}
	}
	e.refuse("no patch can refer to %v", ref)
}

func (e *encoder) sites(c *Code) {
	sites, number := c.Sites, &e.grammar.number
	offsets := slices.Grow(e.siteOffsets[:0], len(sites))[:len(sites)]
	if e.siteOffsets = offsets; e.err != nil {
		return
	}
	for i := range sites {
		s, w := &sites[i], e.room().window(0)
		offsets[i] = int32(e.end)
		w.setS4(0, s.PC)
		w.setU8(5, s.Target) // for those that have one
		switch s.Kind {
		case SiteMark:
			e.stubs.add(s.Mark)
			w[4], w[5], e.end = number[tagSiteMark], byte(s.Mark), e.end+6
		case SiteCall:
			w[4], w[13], e.end = number[tagSiteCall], branchless.BitIf(s.Direct, 1), e.end+14
			e.info(s.Debug)
		case SiteForeignCall:
			if w[4], e.end = number[tagSiteForeignCallNoDebugInfo], e.end+13; s.Debug != nil {
				w[4] = number[tagSiteForeignCall]
				e.info(s.Debug)
			}
		case SiteSafepoint:
			w[4], e.end = number[tagSiteSafepoint], e.end+5
			e.info(s.Debug)
		case SiteInfopoint:
			w[4], e.end = number[tagSiteInfopoint], e.end+5
			e.positions(s.Debug)
		case SiteImplicitException:
			w[4], e.end = number[tagSiteImplicitException], e.end+5
			e.info(s.Debug)
		case SiteImplicitDispatch:
			w[4], e.end = number[tagSiteImplicitExceptionDispatch], e.end+5
			e.info(s.Debug)
			e.s4(s.Handler)
		case SiteDataPatch:
			if w[4], e.end = number[tagSiteDataPatch], e.end+5; s.Ref.outside(c.DataSize) {
				e.refuse("data offset %d is outside the data section's %d bytes", int64(s.Ref.Bits), c.DataSize)
			}
			e.ref(s.Ref)
		case SiteExceptionHandler:
			w[4], e.end = number[tagSiteExceptionHandler], e.end+9
			w.setS4(5, s.Handler)
		default:
			e.refuse("unknown kind of site %d", s.Kind)
		}
		if e.err != nil {
			e.err.Site, e.err.PC = i, int(s.PC)
			return
		}
		if e.end > MaxStreamSize {
			break
		}
	}
	e.sitesEnd = e.end
}

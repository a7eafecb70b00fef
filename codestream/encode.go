package codestream

import (
	"cmp"
	"fmt"
	"math"
	"slices"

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
		return slices.Clone(e.plain), nil // without the room for a block
	}
	return reframe(e.plain, format)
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

// An encoder writes plain streams. Its methods append to the stream so far,
// which stays in registers that way. It keeps the first error.
type encoder struct {
	grammar     *grammar
	plain       []byte
	siteOffsets []int32
	sitesEnd    int
	stubs       stubCounts
	err         *EncodeError
	overflow    overflow
}

// stubCounts are the numbers of call stubs that HotSpot makes room for.
type stubCounts struct{ static, trampolines int }

func (s *stubCounts) add(m Mark) {
	s.static += int(bitIf(m-MarkInvokeStatic < 2, 1))
	s.trampolines += int(bitIf(m-MarkInvokeInterface < 4, 1))
}

func (e *encoder) encode(c *Code, format Format) (err error) {
	if e.grammar, err = format.grammar(); err != nil {
		return err
	}
	sys.Prefetch(c.Sites)
	sys.Prefetch(c.Methods)
	e.err, e.overflow, e.stubs = nil, overflow{}, stubCounts{}
	if e.plain = e.code(e.plain[:0], c); e.failed() {
		return e.error()
	}
	return checkSize(len(e.plain))
}

func checkSize(size int) error {
	if size > MaxStreamSize {
		return &EncodeError{Offset: MaxStreamSize, Site: -1, Cause: fmt.Sprint("a stream is limited to ", MaxStreamSize, " bytes")}
	}
	return nil
}

func (e *encoder) refuse(b []byte, format string, args ...any) {
	if e.err == nil {
		e.err = &EncodeError{Offset: len(b), Site: -1, Cause: fmt.Sprintf(format, args...)}
	}
}

func appendS4(b []byte, v int32) []byte  { return le.AppendUint32(b, uint32(v)) }
func appendBool(b []byte, v bool) []byte { return append(b, bitIf(v, 1)) }

func (e *encoder) u2(b []byte, v int, what string) []byte {
	if uint(v) > MaxCount && e.overflow.what == "" {
		e.overflow = overflow{what, v, len(b)}
	}
	return le.AppendUint16(b, uint16(v))
}

// An overflow is a refusal by u2, which only notes it so as to be inlined.
type overflow struct {
	what          string
	value, offset int
}

func (e *encoder) failed() bool { return e.err != nil || e.overflow.what != "" }

// error returns the reason why the encoder has failed.
func (e *encoder) error() *EncodeError {
	if o := e.overflow; o.what != "" && (e.err == nil || o.offset < e.err.Offset) {
		e.err = &EncodeError{Offset: o.offset, Site: -1, Cause: fmt.Sprintf("%s is %d, outside 0..%d", o.what, o.value, MaxCount)}
	}
	return e.err
}

func (e *encoder) text(b []byte, s string, null bool) []byte {
	switch {
	case null && s != "":
		e.refuse(b, "a null string has the text %.40q", s)
	case len(b)+len(s) > MaxStreamSize:
		e.refuse(b, "a string of %d bytes takes the stream past its limit of %d", len(s), MaxStreamSize)
	case !null:
		return append(append(appendS4(b, int32(len(s))), s...), 0)
	}
	return appendS4(b, -1)
}

func (e *encoder) code(b []byte, c *Code) []byte {
	flags := bitIf(!c.Stub, isNmethod) |
		bitIf(len(c.Assumptions) > 0, hasAssumptions) |
		bitIf(len(c.Methods) > 0 && !c.Stub, hasMethods) |
		bitIf(c.RescueSlot != nil, hasRescueSlot) |
		bitIf(len(c.Comments) > 0, hasComments)
	b = e.text(append(b, flags), c.Name, c.Unnamed)
	if flags&isNmethod != 0 {
		b = e.methodHeader(b, c)
	}
	if flags&hasAssumptions != 0 {
		b = e.u2(b, len(c.Assumptions), "the number of assumptions")
		for i := range c.Assumptions {
			b = e.assumption(b, &c.Assumptions[i])
		}
	}
	if flags&hasMethods != 0 {
		b = e.u2(b, len(c.Methods), "the number of methods")
		for _, method := range c.Methods {
			b = le.AppendUint64(b, method)
		}
	}
	b = appendS4(appendS4(appendS4(b, int32(len(c.Sites))), c.CodeSize), c.FrameSize)
	if flags&hasRescueSlot != 0 {
		b = e.rescueSlot(b, c.RescueSlot)
	}
	b = appendS4(b, c.DataSize)
	if uint32(c.DataAlignment) > math.MaxUint8 {
		e.refuse(b, "the data alignment is %d, outside 0..255", c.DataAlignment)
	}
	b = append(b, byte(c.DataAlignment))
	beforeStubs := len(b)
	b = append(b, 0, 0, 0, 0) // the stub counts are known after the sites
	b = e.dataPatches(b, c.DataPatches)
	b = e.sites(b, c)
	e.u2(e.u2(b[:beforeStubs], e.stubs.static, "the number of static calls"), e.stubs.trampolines, "the number of calls")
	if flags&hasComments != 0 {
		b = e.u2(b, len(c.Comments), "the number of comments")
		for _, comment := range c.Comments {
			b = e.text(appendS4(b, comment.PC), comment.Text, comment.Null)
		}
	}
	return b
}

func (e *encoder) methodHeader(b []byte, c *Code) []byte {
	b = le.AppendUint64(b, c.Method)
	bci := int32(-1)
	if c.OSR {
		if bci = c.EntryBCI; bci == -1 {
			e.refuse(b, "an OSR entry cannot have bci -1")
		}
	}
	b = appendBool(le.AppendUint64(appendS4(b, bci), c.CompileState), c.HasUnsafeAccess)
	if e.grammar.scopedAccess {
		b = appendBool(b, c.HasScopedAccess)
	} else if c.HasScopedAccess {
		e.refuse(b, "dialect %d cannot hold HasScopedAccess", e.grammar.dialect)
	}
	return appendS4(b, c.CompileID)
}

func (e *encoder) rescueSlot(b []byte, slot *RescueSlot) []byte {
	offset := e.grammar.rescueSlot.fields[0]
	if offset.extend(uint64(slot.Offset)) != int64(slot.Offset) {
		e.refuse(b, "dialect %d cannot hold the rescue slot's offset %d", e.grammar.dialect, slot.Offset)
	}
	return appendBool(appendS4(b, slot.Offset)[:len(b)+offset.width], slot.AddFrameSize)
}

func (e *encoder) tag(b []byte, t tag) []byte { return append(b, e.grammar.number[t]) }

func (e *encoder) assumption(b []byte, a *Assumption) []byte {
	switch a.Kind {
	case NoFinalizableSubclass:
		return le.AppendUint64(e.tag(b, tagNoFinalizableSubclass), a.Class)
	case ConcreteSubtype:
		return le.AppendUint64(le.AppendUint64(e.tag(b, tagConcreteSubtype), a.Class), a.Subtype)
	case LeafType:
		return le.AppendUint64(e.tag(b, tagLeafType), a.Class)
	case ConcreteMethod:
		return le.AppendUint64(le.AppendUint64(e.tag(b, tagConcreteMethod), a.Class), a.Method)
	case CallSiteTarget:
		return e.object(e.object(e.tag(b, tagCallSiteTargetValue), a.CallSite), a.Target)
	}
	e.refuse(b, "unknown kind of assumption %d", a.Kind)
	return b
}

func (e *encoder) dataPatches(b []byte, patches []DataPatch) []byte {
	b = e.u2(b, len(patches), "the number of data patches")
	for _, p := range patches {
		b = appendS4(b, p.Offset)
		if p.Ref.Kind == RefData {
			e.refuse(b, "the patch at data offset %d is no object, class or method", p.Offset)
		}
		b = e.ref(b, p.Ref)
	}
	return b
}

func (e *encoder) ref(b []byte, ref Ref) []byte {
	for i := range refTags {
		if t := &refTags[i]; t.kind == ref.Kind && t.narrow == ref.Narrow && ref.Bits <= lowBytes(t.payload.size) {
			b = e.tag(b, tagPatchObjectID+tag(i))
			return le.AppendUint64(b, ref.Bits)[:len(b)+t.payload.size]
		}
	}
	e.refuse(b, "no patch can refer to %v", ref)
	return b
}

func (e *encoder) sites(b []byte, c *Code) []byte {
	offsets := slices.Grow(e.siteOffsets[:0], len(c.Sites))[:len(c.Sites)]
	if e.siteOffsets = offsets; e.failed() {
		return b
	}
	for i := range offsets {
		offsets[i] = int32(len(b))
		if b = e.site(b, &c.Sites[i], c.DataSize); e.failed() {
			err := e.error()
			err.Site, err.PC = i, int(c.Sites[i].PC)
			break
		}
		if len(b) > MaxStreamSize {
			break
		}
	}
	e.sitesEnd = len(b)
	return b
}

func (e *encoder) site(b []byte, s *Site, dataSize int32) []byte {
	b, room := withBlock(b)
	w, at, number := room.window(0), len(b), &e.grammar.number
	w.setS4(0, s.PC)
	switch s.Kind {
	case SiteMark:
		e.stubs.add(s.Mark)
		w[4], w[5] = number[tagSiteMark], byte(s.Mark)
		return b[:at+6]
	case SiteCall:
		w.setU8(5, s.Target)
		w[4], w[13] = number[tagSiteCall], bitIf(s.Direct, 1)
		return e.info(b[:at+14], s.Debug)
	case SiteForeignCall:
		if w.setU8(5, s.Target); s.Debug == nil {
			w[4] = number[tagSiteForeignCallNoDebugInfo]
			return b[:at+13]
		}
		w[4] = number[tagSiteForeignCall]
		return e.info(b[:at+13], s.Debug)
	case SiteSafepoint:
		w[4] = number[tagSiteSafepoint]
		return e.info(b[:at+5], s.Debug)
	case SiteInfopoint:
		w[4] = number[tagSiteInfopoint]
		return e.positions(b[:at+5], s.Debug)
	case SiteImplicitException:
		w[4] = number[tagSiteImplicitException]
		return e.info(b[:at+5], s.Debug)
	case SiteImplicitDispatch:
		w[4] = number[tagSiteImplicitExceptionDispatch]
		return appendS4(e.info(b[:at+5], s.Debug), s.Handler)
	case SiteDataPatch:
		if s.Ref.outside(dataSize) {
			e.refuse(b[:at+4], "data offset %d is outside the data section's %d bytes", int64(s.Ref.Bits), dataSize)
		}
		w[4] = number[tagSiteDataPatch]
		return e.ref(b[:at+5], s.Ref)
	case SiteExceptionHandler:
		w[4] = number[tagSiteExceptionHandler]
		w.setS4(5, s.Handler)
		return b[:at+9]
	}
	e.refuse(b[:at+4], "unknown kind of site %d", s.Kind)
	return b
}

package codestream

import "fmt"

// Decode reads a stream. If it is malformed, the error is a [*DecodeError], and
// the Code holds what came before the fault, in whole sites and list elements.
func Decode(stream []byte, format Format) (*Code, error) {
	return new(Decoder).Decode(stream, format)
}

// Fields calls visit for each field of a stream, in order, up to the fault that
// [Decode] would report.
func Fields(stream []byte, format Format, visit func(Field)) error {
	return new(Decoder).walk(stream, format, visitorFunc(visit))
}

type visitorFunc func(Field)

func (visit visitorFunc) visit(f Field) { visit(f) }

// A Decoder decodes one stream after another into the same memory. The zero
// Decoder is ready for use.
type Decoder struct {
	in      cursor
	grammar *grammar
	code    Code
	stubs   stubCounts

	rescueSlot  RescueSlot
	assumptions arena[Assumption]
	methods     arena[uint64]
	dataPatches arena[DataPatch]
	sites       arena[Site]
	comments    arena[Comment]
	debug       debugArenas

	sharing bool // it is in DecodeShared
	memo    *memo
}

// Decode is like the function [Decode], but all of its result except the strings
// is overwritten by the next call.
func (d *Decoder) Decode(stream []byte, format Format) (*Code, error) {
	return &d.code, d.walk(stream, format, nil)
}

// walk decodes a stream into d.code. With a visitor, it leaves out the strings.
func (d *Decoder) walk(stream []byte, format Format, visitor fieldVisitor) error {
	d.code = Code{}
	g, err := format.grammar()
	if err != nil {
		return err
	}
	d.start(g, newCursor(stream, format, visitor))
	d.readCode()
	fault := d.in.err
	d.in = cursor{} // let go of the stream
	if fault == nil {
		return nil
	}
	if fault.Offset == unlocated {
		var again Decoder
		again.start(g, newCursor(stream, format, visitorFunc(func(f Field) {
			if f.Label == fault.Label {
				fault.Offset = f.Offset
			}
		})))
		again.readCode()
	}
	return fault
}

func (d *Decoder) start(g *grammar, in cursor) {
	d.grammar, d.in, d.stubs = g, in, stubCounts{}
	d.assumptions.used, d.methods.used, d.dataPatches.used, d.sites.used, d.comments.used = 0, 0, 0, 0, 0
	d.debug.reset()
}

// readList reads count elements of at least leastSize bytes each, and returns
// those that were whole.
func readList[T any](d *Decoder, from *arena[T], count, leastSize int, read func(*Decoder, *T)) []T {
	list := from.take(d.in.bound(count, leastSize))
	for i := range list {
		if read(d, &list[i]); d.in.err != nil {
			return list[:i]
		}
	}
	return list
}

func (d *Decoder) count(r *record) int { return d.in.read(r).u2(0) }

func (d *Decoder) readCode() {
	in, c := &d.in, &d.code
	if len(in.stream) > MaxStreamSize {
		in.fail(MaxStreamSize, "", fmt.Sprint("at most ", MaxStreamSize, " bytes"), fmt.Sprint(len(in.stream)))
		return
	}
	flags := in.read(recCodeFlags)[0]
	if flags&^allCodeFlags != 0 || flags&(isNmethod|hasMethods) == hasMethods {
		in.reject("code:flags", "the flags of a method or a stub", flags)
	}
	c.Name, c.Unnamed = d.readString(recName)
	if c.Stub = flags&isNmethod == 0; !c.Stub {
		d.readMethodHeader()
	}
	if flags&hasAssumptions != 0 {
		c.Assumptions = readList(d, &d.assumptions, d.count(recNumAssumptions), 3, (*Decoder).readAssumption)
	}
	if flags&hasMethods != 0 {
		c.Methods = readList(d, &d.methods, d.count(recNumMethods), 8, (*Decoder).readMethod)
	}
	w := in.read(recSizes)
	numSites := int(w.s4(0))
	c.CodeSize, c.FrameSize = w.s4(4), w.s4(8)
	if numSites < 0 {
		in.reject("sites:length", "a count", numSites)
		return
	}
	if flags&hasRescueSlot != 0 {
		d.readRescueSlot()
	}
	w = in.read(recData)
	c.DataSize, c.DataAlignment = w.s4(0), int32(w[4])
	declared := stubCounts{w.u2(5), w.u2(7)}
	c.DataPatches = readList(d, &d.dataPatches, d.count(recNumDataPatches), 6, (*Decoder).readDataPatch)
	c.Sites = readList(d, &d.sites, numSites, 6, (*Decoder).readSite)
	in.site = -1
	if flags&hasComments != 0 {
		c.Comments = readList(d, &d.comments, d.count(recNumComments), 8, (*Decoder).readComment)
	}
	switch {
	case in.left() > 0:
		in.fail(in.pos, "", "the end of the stream", fmt.Sprint(in.left(), " more bytes"))
	case declared.static != d.stubs.static:
		in.reject("numStaticCallStubs", fmt.Sprint(d.stubs.static, ", one for each static or special invoke mark"), declared.static)
	case declared.trampolines != d.stubs.trampolines:
		in.reject("numTrampolineStubs", fmt.Sprint(d.stubs.trampolines, ", one for each invoke mark"), declared.trampolines)
	}
}

func (d *Decoder) readString(length *record) (s string, null bool) {
	text := d.in.text(length)
	if d.in.visitor == nil {
		s = string(text)
	}
	return s, text == nil
}

func (d *Decoder) readMethodHeader() {
	c := &d.code
	w := d.in.read(recEntry)
	c.Method = w.u8(0)
	if bci := w.s4(8); bci != -1 && d.in.err == nil {
		c.OSR, c.EntryBCI = true, bci
	}
	w = d.in.read(recCompileState)
	c.CompileState, c.HasUnsafeAccess = w.u8(0), w.flag(8)
	if d.grammar.scopedAccess {
		c.HasScopedAccess = d.in.read(recScopedAccess).flag(0)
	}
	c.CompileID = d.in.read(recCompileID).s4(0)
}

func (d *Decoder) readMethod(method *uint64) { *method = d.in.read(recMethod).u8(0) }

func (d *Decoder) readRescueSlot() {
	w, offset := d.in.read(d.grammar.rescueSlot), d.grammar.rescueSlot.fields[0]
	d.rescueSlot = RescueSlot{Offset: int32(offset.extend(w.u8(0))), AddFrameSize: w.flag(offset.width)}
	d.code.RescueSlot = &d.rescueSlot
}

func (d *Decoder) readAssumption(a *Assumption) {
	switch number := d.in.read(recTag)[0]; d.grammar.tag[number] {
	case tagNoFinalizableSubclass:
		*a = Assumption{Kind: NoFinalizableSubclass, Class: d.in.read(recReceiverType).u8(0)}
	case tagConcreteSubtype:
		w := d.in.read(recSubtype)
		*a = Assumption{Kind: ConcreteSubtype, Class: w.u8(0), Subtype: w.u8(8)}
	case tagLeafType:
		*a = Assumption{Kind: LeafType, Class: d.in.read(recContext).u8(0)}
	case tagConcreteMethod:
		w := d.in.read(recImpl)
		*a = Assumption{Kind: ConcreteMethod, Class: w.u8(0), Method: w.u8(8)}
	case tagCallSiteTargetValue:
		*a = Assumption{Kind: CallSiteTarget, CallSite: d.readObject(), Target: d.readObject()}
	default:
		d.in.reject("tag", "an assumption's tag", number)
	}
}

func (d *Decoder) readDataPatch(p *DataPatch) {
	p.Offset = d.in.read(recDataPatch).s4(0)
	if p.Ref = d.readRef(); p.Ref.Kind == RefData {
		d.in.reject("tag", "an object, class or method", "a data section reference")
	}
}

func (d *Decoder) readRef() Ref {
	number := d.in.read(recTag)[0]
	i := int(d.grammar.tag[number] - tagPatchObjectID)
	if i >= len(refTags) {
		d.in.reject("tag", "a patch's tag", number)
		return Ref{}
	}
	t := &refTags[i]
	return Ref{t.kind, t.narrow, d.in.read(t.payload).u8(0) & lowBytes(t.payload.size)}
}

func (d *Decoder) readSite(s *Site) {
	in := &d.in
	if in.site++; d.sharing {
		d.memo.repeats = append(d.memo.repeats, Repeat{int32(in.site), int32(in.site)})
	}
	w := in.read(recSite)
	*s = Site{PC: w.s4(0)}
	switch number := w[4]; d.grammar.tag[number] {
	case tagSiteMark:
		s.Kind, s.Mark = SiteMark, Mark(in.read(recMark)[0])
		d.stubs.add(s.Mark)
	case tagSiteCall:
		w = in.read(recCall)
		s.Kind, s.Target, s.Direct = SiteCall, w.u8(0), w.flag(8)
		s.Debug = d.readInfo()
	case tagSiteForeignCall:
		s.Kind, s.Target = SiteForeignCall, in.read(recTarget).u8(0)
		s.Debug = d.readInfo()
	case tagSiteForeignCallNoDebugInfo:
		s.Kind, s.Target = SiteForeignCall, in.read(recTarget).u8(0)
	case tagSiteSafepoint:
		s.Kind, s.Debug = SiteSafepoint, d.readInfo()
	case tagSiteInfopoint:
		s.Kind, s.Debug = SiteInfopoint, d.readPositions()
	case tagSiteImplicitException:
		s.Kind, s.Debug = SiteImplicitException, d.readInfo()
	case tagSiteImplicitExceptionDispatch:
		s.Kind, s.Debug = SiteImplicitDispatch, d.readInfo()
		s.Handler = in.read(recDispatch).s4(0)
	case tagSiteDataPatch:
		s.Kind, s.Ref = SiteDataPatch, d.readRef()
		if s.Ref.outside(d.code.DataSize) {
			in.reject("data:offset", fmt.Sprint("an offset into the data section's ", d.code.DataSize, " bytes"), int32(s.Ref.Bits))
		}
	case tagSiteExceptionHandler:
		s.Kind, s.Handler = SiteExceptionHandler, in.read(recHandler).s4(0)
	default:
		in.reject("tag", "a site's tag", number)
	}
}

func (d *Decoder) readComment(c *Comment) {
	c.PC = d.in.read(recCommentPC).s4(0)
	c.Text, c.Null = d.readString(recCommentText)
}

package corpus

import (
	"cmp"
	"fmt"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
)

// expect describes the Java objects that HotSpot serialized. Methods, classes and
// foreign targets are indexes into the line's tables.
type expect struct {
	IsNmethod                        bool
	Name                             *string
	Method                           int
	EntryBCI, CompileID              int32
	CompileState                     address
	HasUnsafeAccess, HasScopedAccess bool
	Assumptions                      []assumption
	Methods                          []int
	TargetCodeSize, TotalFrameSize   int32
	DeoptRescueSlot                  *codestream.RescueSlot
	DataSectionSize                  int32
	DataSectionAlignment             int32
	DataSectionPatches               []dataPatch
	Sites                            []site
	Comments                         []comment
}

type assumption struct {
	Kind                                 string
	ReceiverType, Context, Subtype, Impl int
	CallSite, MethodHandle               string
}

type dataPatch struct {
	PC  int32
	Ref string
}

type comment struct {
	PC   int32
	Text *string
}

type site struct {
	PC, HandlerPos  int32
	Site, Mark, Ref string
	Method, Foreign int
	Direct          bool
	DispatchOffset  *int32
	Debug           *debug
}

type debug struct {
	MaxRegisterSize int
	Oops            []oop
	CalleeSave      []savedRegister
	VirtualObjects  []virtualObject
	Frames          []frame
}

type oop struct {
	At, Base string
	Size     uint16
}

type savedRegister struct {
	Reg  string
	Slot int32
}

type virtualObject struct {
	Klass   int
	AutoBox bool
	Values  []string
}

type frame struct {
	Method              int
	BCI                 int32
	DuringCall, Rethrow bool
	Locals, Stack       []string
	Locks               []lock
}

type lock struct {
	Eliminated  bool
	Owner, Slot string
}

// A translator turns an expect into a Code. It keeps the first error.
type translator struct {
	*vocabulary
	unit *codestream.Unit
	err  error
}

func (t *translator) fail(format string, args ...any) {
	t.err = cmp.Or(t.err, fmt.Errorf(format, args...))
}

func element[T any](t *translator, table []T, i int) (found T) {
	if i < 0 || i >= len(table) {
		t.fail("no %T has index %d", found, i)
		return found
	}
	return table[i]
}

func (t *translator) method(i int) uint64 { return element(t, t.unit.Methods, i).Address }
func (t *translator) class(i int) uint64  { return element(t, t.unit.Classes, i).Address }

func (t *translator) code(e *expect) *codestream.Code {
	c := &codestream.Code{
		Stub:          !e.IsNmethod,
		Assumptions:   each(e.Assumptions, t.assumption),
		CodeSize:      e.TargetCodeSize,
		FrameSize:     e.TotalFrameSize,
		RescueSlot:    e.DeoptRescueSlot,
		DataSize:      e.DataSectionSize,
		DataAlignment: e.DataSectionAlignment,
		DataPatches: each(e.DataSectionPatches, func(p *dataPatch) codestream.DataPatch {
			return codestream.DataPatch{Offset: p.PC, Ref: t.ref(p.Ref)}
		}),
		Sites: each(e.Sites, t.site),
		Comments: each(e.Comments, func(c *comment) codestream.Comment {
			text, null := nullable(c.Text)
			return codestream.Comment{PC: c.PC, Text: text, Null: null}
		}),
	}
	c.Name, c.Unnamed = nullable(e.Name)
	if e.IsNmethod {
		c.Method, c.CompileState, c.CompileID = t.method(e.Method), uint64(e.CompileState), e.CompileID
		c.HasUnsafeAccess, c.HasScopedAccess = e.HasUnsafeAccess, e.HasScopedAccess
		c.Methods = each(e.Methods, func(i *int) uint64 { return t.method(*i) })
		if e.EntryBCI != -1 {
			c.OSR, c.EntryBCI = true, e.EntryBCI
		}
	}
	return c
}

func nullable(s *string) (text string, null bool) {
	if s == nil {
		return "", true
	}
	return *s, false
}

func (t *translator) assumption(a *assumption) codestream.Assumption {
	switch a.Kind {
	case "NoFinalizableSubclass":
		return codestream.Assumption{Kind: codestream.NoFinalizableSubclass, Class: t.class(a.ReceiverType)}
	case "ConcreteSubtype":
		return codestream.Assumption{Kind: codestream.ConcreteSubtype, Class: t.class(a.Context), Subtype: t.class(a.Subtype)}
	case "LeafType":
		return codestream.Assumption{Kind: codestream.LeafType, Class: t.class(a.Context)}
	case "ConcreteMethod":
		return codestream.Assumption{Kind: codestream.ConcreteMethod, Class: t.class(a.Context), Method: t.method(a.Impl)}
	case "CallSiteTargetValue":
		return codestream.Assumption{Kind: codestream.CallSiteTarget, CallSite: t.value(&a.CallSite), Target: t.value(&a.MethodHandle)}
	}
	t.fail("unknown assumption %q", a.Kind)
	return codestream.Assumption{}
}

func (t *translator) site(from *site) codestream.Site {
	s := codestream.Site{PC: from.PC, Kind: lookUp(t, t.siteKinds, from.Site), Debug: t.info(from.Debug)}
	switch s.Kind {
	case codestream.SiteMark:
		s.Mark = lookUp(t, t.marks, from.Mark)
	case codestream.SiteCall:
		s.Target, s.Direct = t.method(from.Method), from.Direct
	case codestream.SiteForeignCall:
		s.Target = element(t, t.unit.Foreign, from.Foreign).Address
	case codestream.SiteImplicitException:
		if from.DispatchOffset != nil {
			s.Kind, s.Handler = codestream.SiteImplicitDispatch, *from.DispatchOffset
		}
	case codestream.SiteDataPatch:
		s.Ref = t.ref(from.Ref)
	case codestream.SiteExceptionHandler:
		s.Handler = from.HandlerPos
	}
	return s
}

func (t *translator) info(d *debug) *debuginfo.Info {
	if d == nil {
		return nil
	}
	info := &debuginfo.Info{
		MaxRegisterSize: d.MaxRegisterSize,
		Oops:            each(d.Oops, t.oop),
		Objects: each(d.VirtualObjects, func(o *virtualObject) debuginfo.VirtualObject {
			return debuginfo.VirtualObject{Class: t.class(o.Klass), AutoBox: o.AutoBox, Values: each(o.Values, t.value)}
		}),
		Frames: each(d.Frames, t.frame),
	}
	if d.CalleeSave != nil {
		info.CalleeSave = make([]debuginfo.SavedRegister, len(d.CalleeSave))
	}
	for i, saved := range d.CalleeSave {
		info.CalleeSave[i] = debuginfo.SavedRegister{Register: lookUp(t, t.registers, saved.Reg), Slot: saved.Slot}
	}
	return info
}

func (t *translator) oop(from *oop) debuginfo.Oop {
	o := debuginfo.Oop{At: t.location(from.At), Size: from.Size}
	if from.Base != "" {
		o.Derived, o.Base = true, t.location(from.Base)
	}
	return o
}

func (t *translator) frame(f *frame) debuginfo.Frame {
	return debuginfo.Frame{
		Method: t.method(f.Method), BCI: f.BCI, DuringCall: f.DuringCall, Rethrow: f.Rethrow,
		Locals: each(f.Locals, t.value),
		Stack:  each(f.Stack, t.value),
		Locks: each(f.Locks, func(l *lock) debuginfo.Lock {
			return debuginfo.Lock{Owner: t.value(&l.Owner), Slot: t.value(&l.Slot), Eliminated: l.Eliminated}
		}),
	}
}

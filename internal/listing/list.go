package listing

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
)

type lister struct {
	page
	*names
}

// List writes u's header and sites, beside the instructions if u has any. code
// is u's stream, decoded in whole or in part.
func List(w io.Writer, u *codestream.Unit, code *codestream.Code, options Options) {
	l := lister{page{options, w}, newNames(u, code)}
	l.header()
	if len(u.Text) > 0 {
		l.instructions()
	} else {
		l.sitesAlone()
	}
	l.data()
	if len(l.unnamed) > 0 && !l.Stable {
		l.line(Plain, "")
		for _, a := range l.unnamed {
			l.line(Faint, "  %s = %#x", l.known[a], a.bits)
		}
	}
}

func (l lister) header() {
	u, c := l.unit, l.code
	l.line(Title, "%s", cmp.Or(u.Name, c.Name, "(no name)"))
	facts := []string{"method"}
	addIf := func(condition bool, format string, args ...any) {
		if condition {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	flush := func() {
		if len(facts) > 0 {
			l.line(Plain, "  %s", strings.Join(facts, ", "))
		}
		facts = nil
	}
	if c.Stub {
		facts[0] = "stub"
	} else if name := l.symbol(methods, c.Method); name != abridge(cmp.Or(u.Name, c.Name)) {
		facts[0] += " " + name
	}
	if len(u.Signature.Params) > 0 || u.Signature.Result != 0 {
		facts[0] += " " + u.Signature.String()
	}
	addIf(c.Name != "" && c.Name != u.Name && u.Name != "", "named %s", c.Name)
	addIf(c.OSR, "OSR at bci %d", c.EntryBCI)
	addIf(c.HasUnsafeAccess, "unsafe access")
	addIf(c.HasScopedAccess, "scoped access")
	addIf(!l.Stable && !c.Stub, "compile id %d", c.CompileID)
	addIf(!l.Stable && c.CompileState != 0, "compile state %#x", c.CompileState)
	flush()

	addIf(true, "%v", u.Format.Target)
	addIf(len(u.Features) > 0, "needs %s", strings.Join(u.Features, " "))
	addIf(!l.NoFormat, "dialect %d", cmp.Or(u.Format.Dialect, codestream.JDK25))
	addIf(!l.NoFormat && u.Format.TypeInfo, "type info")
	addIf(u.Conventions.Reasons != 0 && len(u.Text) > 0, "reason numbers of JDK %d", u.Conventions.Reasons)
	addIf(u.Conventions.Extension != 0, "extends its frame by up to %d bytes", u.Conventions.Extension)
	addIf(u.Conventions.OldExtension, "old extension layout")
	flush()

	addIf(true, "code %d bytes, frame %d bytes", c.CodeSize, c.FrameSize)
	addIf(c.DataSize != 0, "data %d bytes aligned to %d", c.DataSize, c.DataAlignment)
	if c.RescueSlot != nil {
		addIf(true, "rescue slot %s", stackSlot(rescueOffset(c)))
	}
	flush()

	for _, a := range c.Assumptions {
		l.line(Plain, "  assumes %s", l.assumption(a))
	}
	for _, m := range c.Methods {
		l.line(Plain, "  depends on %s", l.symbol(methods, m))
	}
}

func pcMargin(pc int) string { return fmt.Sprintf("  %#04x  ", pc) }

// indent is as wide as the usual pcMargin.
const indent = "          "

// sitesAlone lists the sites in stream order, for want of instructions.
func (l lister) sitesAlone() {
	if len(l.code.Sites)+len(l.code.Comments) > 0 {
		l.line(Plain, "")
	}
	for i := range l.code.Sites {
		s := &l.code.Sites[i]
		l.row(pcMargin(int(s.PC)), Accent, "%s", l.site(s))
		l.debugInfo(indent+"  ", s)
	}
	for _, c := range l.code.Comments {
		l.row(pcMargin(int(c.PC)), Faint, "; %s", c.Text)
	}
}

func (l lister) debugInfo(margin string, s *codestream.Site) {
	info := s.Debug
	if info == nil {
		return
	}
	if s.Kind != codestream.SiteInfopoint {
		oops := cmp.Or(strings.Join(each(info.Oops, l.oop), ", "), "none")
		if size := info.MaxRegisterSize; size != 0 {
			oops += fmt.Sprintf("; live registers up to %d bytes", size)
		}
		l.row(margin, Notable, "oops: %s", oops)
	}
	if info.CalleeSave != nil {
		// The stream's order is that of a hash table.
		saved := slices.SortedStableFunc(slices.Values(info.CalleeSave), func(a, b debuginfo.SavedRegister) int { return cmp.Compare(a.Slot, b.Slot) })
		l.row(margin, Plain, "saves: %s", cmp.Or(strings.Join(each(saved, l.savedRegister), ", "), "none"))
	}
	for i := range info.Frames {
		f := &info.Frames[i]
		word := "in"
		if i > 0 {
			word = "inlined"
		}
		l.row(margin, Plain, "%s %s", word, l.position(f))
		l.values(margin+"  locals: ", f.Locals)
		l.values(margin+"  stack: ", f.Stack)
		for _, lock := range f.Locks {
			l.row(margin+"  lock: ", Plain, "%s", l.lock(lock))
		}
	}
	for i, object := range info.Objects {
		class := l.symbol(classes, object.Class)
		if object.AutoBox {
			class += ", auto-box"
		}
		l.row(margin, Plain, "virtual#%d = %s {%s}", i, class, strings.Join(each(object.Values, l.value), ", "))
	}
}

func (n *names) savedRegister(s debuginfo.SavedRegister) string {
	return n.register(s.Register) + " at " + stackSlot(8*int(s.Slot))
}

func (l lister) values(margin string, values []debuginfo.Value) {
	if len(values) > 0 {
		l.row(margin, Plain, "%s", strings.Join(each(values, l.value), ", "))
	}
}

func (l lister) data() {
	if len(l.unit.Data)+len(l.code.DataPatches) == 0 {
		return
	}
	l.line(Plain, "")
	l.line(Accent, "  data:")
	for at := 0; at < len(l.unit.Data); at += bytesPerRow {
		l.row(pcMargin(at), Plain, "% x", l.unit.Data[at:min(at+bytesPerRow, len(l.unit.Data))])
	}
	for _, p := range l.code.DataPatches {
		l.row(pcMargin(int(p.Offset)), Accent, "patch %s", l.ref(p.Ref))
	}
}

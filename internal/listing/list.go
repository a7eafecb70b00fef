package listing

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
)

type lister struct {
	*page
	*names
}

// List writes u's header and sites, beside the instructions if u has any. code
// is u's stream, decoded in whole or in part.
func List(w io.Writer, u *codestream.Unit, code *codestream.Code, options Options) {
	l := lister{newPage(w, options), newNames(u, code)}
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
		addIf(true, "rescue slot %s", stackSlot(nil, rescueOffset(c)))
	}
	flush()

	for _, a := range c.Assumptions {
		l.line(Plain, "  assumes %s", l.assumption(a))
	}
	for _, m := range c.Methods {
		l.line(Plain, "  depends on %s", l.symbol(methods, m))
	}
}

// pcMargin appends pc in the format "  %#04x  ", without fmt for the usual four digits.
func pcMargin(b []byte, pc int) []byte {
	if pc < 0 || pc > 0xFFFF {
		return fmt.Appendf(b, "  %#04x  ", pc)
	}
	return append(hex.AppendEncode(append(b, "  0x"...), []byte{byte(pc >> 8), byte(pc)}), "  "...)
}

func (l lister) rowAt(pc int, style Style, format string, args ...any) {
	l.row(string(pcMargin(nil, pc)), style, format, args...)
}

// indent is as wide as the usual pcMargin.
const indent = "          "

// sitesAlone lists the sites in stream order, for want of instructions.
func (l lister) sitesAlone() {
	if len(l.code.Sites)+len(l.code.Comments) > 0 {
		l.line(Plain, "")
	}
	for i := range l.code.Sites {
		s := &l.code.Sites[i]
		margin := pcMargin(l.buffer, int(s.PC))
		l.put(l.site(margin, s), len(margin), Accent)
		l.debugInfo(indent+"  ", s)
	}
	for _, c := range l.code.Comments {
		l.rowAt(int(c.PC), Faint, "; %s", c.Text)
	}
}

func (l lister) debugInfo(margin string, s *codestream.Site) {
	info := s.Debug
	if info == nil {
		return
	}
	if s.Kind != codestream.SiteInfopoint {
		b := joinOrNone(add(l.start(margin), "oops: "), info.Oops, l.oop)
		if size := info.MaxRegisterSize; size != 0 {
			b = add(b, "; live registers up to ", strconv.Itoa(size), " bytes")
		}
		l.put(b, len(margin), Notable)
	}
	if info.CalleeSave != nil {
		// The stream's order is that of a hash table.
		saved := slices.SortedStableFunc(slices.Values(info.CalleeSave), func(a, b debuginfo.SavedRegister) int { return cmp.Compare(a.Slot, b.Slot) })
		l.put(joinOrNone(add(l.start(margin), "saves: "), saved, l.savedRegister), len(margin), Plain)
	}
	for i := range info.Frames {
		f := &info.Frames[i]
		word := "in "
		if i > 0 {
			word = "inlined "
		}
		l.put(l.position(add(l.start(margin), word), f), len(margin), Plain)
		l.values(margin, "  locals: ", f.Locals)
		l.values(margin, "  stack: ", f.Stack)
		for _, lock := range f.Locks {
			l.row(margin, Plain, "  lock: %s", l.lock(nil, lock))
		}
	}
	for i, object := range info.Objects {
		class := l.symbol(classes, object.Class)
		if object.AutoBox {
			class += ", auto-box"
		}
		l.row(margin, Plain, "virtual#%d = %s {%s}", i, class, join(nil, object.Values, l.value))
	}
}

func joinOrNone[T any](b []byte, items []T, spell func([]byte, T) []byte) []byte {
	if len(items) == 0 {
		return add(b, "none")
	}
	return join(b, items, spell)
}

func (n *names) savedRegister(b []byte, s debuginfo.SavedRegister) []byte {
	return stackSlot(add(b, n.register(s.Register), " at "), 8*int(s.Slot))
}

func (l lister) values(margin, label string, values []debuginfo.Value) {
	if len(values) > 0 {
		l.put(join(add(l.start(margin), label), values, l.value), len(margin), Plain)
	}
}

func (l lister) data() {
	if len(l.unit.Data)+len(l.code.DataPatches) == 0 {
		return
	}
	l.line(Plain, "")
	l.line(Accent, "  data:")
	for at := 0; at < len(l.unit.Data); at += bytesPerRow {
		l.rowAt(at, Plain, "% x", l.unit.Data[at:min(at+bytesPerRow, len(l.unit.Data))])
	}
	for _, p := range l.code.DataPatches {
		l.rowAt(int(p.Offset), Accent, "patch %s", l.ref(nil, p.Ref))
	}
}

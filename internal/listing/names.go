package listing

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
)

// space is a kind of address, spelled as in the stand-in name "method#2".
type space string

const (
	methods  space = "method"
	classes  space = "class"
	routines space = "foreign"
	handles  space = "handle"
)

type address struct {
	space
	bits uint64
}

// names spells the parts of one unit. An address that the unit does not name is
// numbered as it first appears, so that the spelling is the same in every run.
type names struct {
	unit    *codestream.Unit
	code    *codestream.Code
	known   map[address]string
	objects []string
	unnamed []address
	counts  map[space]int
}

func newNames(u *codestream.Unit, code *codestream.Code) *names {
	n := &names{unit: u, code: code, objects: each(u.Objects, abridge), known: map[address]string{}, counts: map[space]int{}}
	if !code.Stub {
		n.known[address{methods, code.Method}] = abridge(cmp.Or(u.Name, code.Name))
	}
	for _, m := range u.Methods {
		n.known[address{methods, m.Address}] = abridge(m.Name)
	}
	for space, symbols := range map[space][]codestream.Symbol{classes: u.Classes, routines: u.Foreign, handles: u.Handles} {
		for _, s := range symbols {
			n.known[address{space, s.Address}] = abridge(s.Name)
		}
	}
	return n
}

// abridge cuts a very long name, since a stream can repeat it with every third
// byte. A checksum keeps names apart that differ only in the part that is cut.
func abridge(name string) string {
	const longest = 512
	if len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s… (%d bytes, CRC %08x)", strings.ToValidUTF8(name[:longest], ""), len(name), crc32.ChecksumIEEE([]byte(name)))
}

func (n *names) symbol(s space, bits uint64) string {
	a := address{s, bits}
	if n.known[a] == "" {
		n.counts[s]++
		n.known[a], n.unnamed = fmt.Sprintf("%s#%d", s, n.counts[s]), append(n.unnamed, a)
	}
	return n.known[a]
}

func (n *names) object(index uint64) string {
	if index < uint64(len(n.objects)) && n.objects[index] != "" {
		return "«" + n.objects[index] + "»"
	}
	return fmt.Sprintf("pool[%d]", index)
}

func (n *names) register(r abi.Register) string { return n.unit.Format.Target.RegisterName(r) }

func (n *names) mark(m codestream.Mark) string {
	if name, ok := n.unit.Format.MarkName(m); ok {
		return name
	}
	return m.String()
}

func stackSlot(offset int) string { return fmt.Sprintf("sp%+d", offset) }

// Location spells a place in an oop map, such as "sp+8" or "rsi".
func Location(target abi.Target, l debuginfo.Location) string {
	switch {
	case l.OnStack():
		return stackSlot(int(l.Offset))
	case l.Offset != 0:
		return fmt.Sprintf("%s%+d", target.RegisterName(l.Register), l.Offset)
	}
	return target.RegisterName(l.Register)
}

func (n *names) oop(o debuginfo.Oop) string {
	return Location(n.unit.Format.Target, o.At) + n.oopKind(o)
}

// oopKind returns what there is to say of an oop beyond its place.
func (n *names) oopKind(o debuginfo.Oop) (text string) {
	if o.Size == 4 {
		text = " narrow"
	} else if o.Size != 8 {
		text = fmt.Sprintf(" of %d bytes", o.Size)
	}
	if o.Derived {
		text += " derived from " + Location(n.unit.Format.Target, o.Base)
	}
	return text
}

func (n *names) ref(r codestream.Ref) string {
	var text string
	switch r.Kind {
	case codestream.RefObject:
		text = "object " + n.object(r.Bits)
	case codestream.RefHandle:
		text = "object " + n.symbol(handles, r.Bits)
	case codestream.RefClass:
		text = "class " + n.symbol(classes, r.Bits)
	case codestream.RefMethod:
		text = "method " + n.symbol(methods, r.Bits)
	default:
		text = fmt.Sprintf("data+%d", r.Bits)
	}
	if r.Narrow {
		return "narrow " + text
	}
	return text
}

// value spells a value with its kind. A dead slot or a filler is "-".
func (n *names) value(v debuginfo.Value) string {
	if v == (debuginfo.Value{}) {
		return "-"
	}
	return v.Kind.String() + " " + n.place(v)
}

func (n *names) place(v debuginfo.Value) string {
	shape := [...]string{debuginfo.Narrow: " narrow", debuginfo.Vector: " vector"}[v.Shape]
	switch v.Form {
	case debuginfo.InRegister:
		return n.register(abi.Register(v.Bits)) + shape
	case debuginfo.OnStack:
		return stackSlot(v.StackOffset(int(n.code.FrameSize))) + shape
	case debuginfo.Constant:
		return constant(v)
	case debuginfo.Raw:
		return fmt.Sprintf("raw %#x", uint64(v.Bits))
	case debuginfo.Virtual:
		return fmt.Sprintf("virtual#%d", v.Bits)
	case debuginfo.Pooled:
		return n.object(uint64(v.Bits))
	case debuginfo.Handle:
		return n.symbol(handles, uint64(v.Bits))
	}
	return v.Form.String()
}

func constant(v debuginfo.Value) string {
	number, size := math.Float64frombits(uint64(v.Bits)), 64
	if v.Kind == abi.Float {
		number, size = float64(math.Float32frombits(uint32(v.Bits))), 32
	}
	switch {
	case !v.Kind.Floating():
		return strconv.FormatInt(v.Bits, 10)
	case math.IsNaN(number):
		return fmt.Sprintf("NaN(%#x)", uint64(v.Bits)<<(64-size)>>(64-size))
	}
	return strconv.FormatFloat(number, 'g', -1, size)
}

func (n *names) lock(l debuginfo.Lock) string {
	text := n.place(l.Owner) + ", slot " + n.place(l.Slot)
	if l.Eliminated {
		text += ", eliminated"
	}
	return text
}

func (n *names) assumption(a codestream.Assumption) string {
	if a.Kind == codestream.CallSiteTarget {
		return fmt.Sprintf("the call site %s has the target %s", n.place(a.CallSite), n.place(a.Target))
	}
	switch class := n.symbol(classes, a.Class); a.Kind {
	case codestream.NoFinalizableSubclass:
		return class + " has no finalizable subclass"
	case codestream.ConcreteSubtype:
		return class + " has the one concrete subtype " + n.symbol(classes, a.Subtype)
	case codestream.ConcreteMethod:
		return "no subtype of " + class + " overrides " + n.symbol(methods, a.Method)
	default:
		return class + " has no subtype"
	}
}

var bciNames = map[int32]string{
	debuginfo.UnwindBCI: "UNWIND", debuginfo.BeforeBCI: "BEFORE", debuginfo.AfterBCI: "AFTER",
	debuginfo.AfterExceptionBCI: "AFTER_EXCEPTION", debuginfo.UnknownBCI: "UNKNOWN", debuginfo.InvalidBCI: "INVALID_FRAMESTATE",
}

func (n *names) position(f *debuginfo.Frame) string {
	text := fmt.Sprintf("%s bci %s", n.symbol(methods, f.Method), cmp.Or(bciNames[f.BCI], strconv.Itoa(int(f.BCI))))
	if f.DuringCall {
		text += ", during call"
	}
	if f.Rethrow {
		text += ", rethrow"
	}
	return text
}

// site spells a site without its pc and its debug info.
func (n *names) site(s *codestream.Site) string {
	switch s.Kind {
	case codestream.SiteMark:
		return "mark " + n.mark(s.Mark)
	case codestream.SiteCall:
		if !s.Direct {
			return "indirect call " + n.symbol(methods, s.Target)
		}
		return "call " + n.symbol(methods, s.Target)
	case codestream.SiteForeignCall:
		return "foreign call " + n.symbol(routines, s.Target)
	case codestream.SiteImplicitException:
		return "implicit exception"
	case codestream.SiteImplicitDispatch:
		if s.Handler == s.PC {
			return "implicit exception, deoptimizes"
		}
		return fmt.Sprintf("implicit exception, goes on at %#x", s.Handler)
	case codestream.SiteDataPatch:
		return "patch " + n.ref(s.Ref)
	case codestream.SiteExceptionHandler:
		return fmt.Sprintf("exception handler at %#x", s.Handler)
	}
	return s.Kind.String()
}

func rescueOffset(code *codestream.Code) int {
	slot := debuginfo.Value{Bits: int64(code.RescueSlot.Offset), AddFrameSize: code.RescueSlot.AddFrameSize}
	return slot.StackOffset(int(code.FrameSize))
}

// each spells every item.
func each[T, S any](items []T, spell func(T) S) []S {
	spelled := make([]S, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return spelled
}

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

// space is a kind of address. It is a whole word so that an address hashes in one step.
type space uint64

const (
	methods space = iota
	classes
	routines
	handles
	spaces // their number
)

// String spells s as in the stand-in name "method#2".
func (s space) String() string { return [...]string{"method", "class", "foreign", "handle"}[s] }

type address struct {
	space
	bits uint64
}

// names spells the parts of one unit. An address that the unit does not name is
// numbered as it first appears, so that the spelling is the same in every run.
// A function that takes b appends its text to b.
type names struct {
	unit    *codestream.Unit
	code    *codestream.Code
	known   map[address]string
	objects []string
	unnamed []address
	counts  [spaces]int
	scratch []byte // for texts
}

func newNames(u *codestream.Unit, code *codestream.Code) *names {
	n := &names{unit: u, code: code, objects: each(u.Objects, abridge)}
	n.known = make(map[address]string, len(u.Methods)+len(u.Classes)+len(u.Foreign)+len(u.Handles))
	if !code.Stub {
		n.known[address{methods, code.Method}] = abridge(cmp.Or(u.Name, code.Name))
	}
	for _, m := range u.Methods {
		n.known[address{methods, m.Address}] = abridge(m.Name)
	}
	for kind, symbols := range [...][]codestream.Symbol{classes: u.Classes, routines: u.Foreign, handles: u.Handles} {
		for _, s := range symbols {
			n.known[address{space(kind), s.Address}] = abridge(s.Name)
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
	name := n.known[a]
	if name == "" {
		n.counts[s]++
		name = s.String() + "#" + strconv.Itoa(n.counts[s])
		n.known[a], n.unnamed = name, append(n.unnamed, a)
	}
	return name
}

func (n *names) object(b []byte, index uint64) []byte {
	if index < uint64(len(n.objects)) && n.objects[index] != "" {
		return add(b, "«", n.objects[index], "»")
	}
	return fmt.Appendf(b, "pool[%d]", index)
}

func (n *names) register(r abi.Register) string { return n.unit.Format.Target.RegisterName(r) }

func (n *names) mark(m codestream.Mark) string {
	if name, ok := n.unit.Format.MarkName(m); ok {
		return name
	}
	return m.String()
}

func stackSlot(b []byte, offset int) []byte { return signed(add(b, "sp"), offset) }

// Location spells a place in an oop map, such as "sp+8" or "rsi".
func Location(target abi.Target, l debuginfo.Location) string {
	return string(location(nil, target, l))
}

func location(b []byte, target abi.Target, l debuginfo.Location) []byte {
	if l.OnStack() {
		return stackSlot(b, int(l.Offset))
	}
	if b = add(b, target.RegisterName(l.Register)); l.Offset != 0 {
		b = signed(b, int(l.Offset))
	}
	return b
}

func (n *names) oop(b []byte, o debuginfo.Oop) []byte {
	return n.oopKind(location(b, n.unit.Format.Target, o.At), o)
}

// oopKind spells what there is to say of an oop beyond its place.
func (n *names) oopKind(b []byte, o debuginfo.Oop) []byte {
	if o.Size == 4 {
		b = add(b, " narrow")
	} else if o.Size != 8 {
		b = fmt.Appendf(b, " of %d bytes", o.Size)
	}
	if o.Derived {
		b = location(add(b, " derived from "), n.unit.Format.Target, o.Base)
	}
	return b
}

func (n *names) ref(b []byte, r codestream.Ref) []byte {
	if r.Narrow {
		b = add(b, "narrow ")
	}
	switch r.Kind {
	case codestream.RefObject:
		return n.object(add(b, "object "), r.Bits)
	case codestream.RefHandle:
		return add(b, "object ", n.symbol(handles, r.Bits))
	case codestream.RefClass:
		return add(b, "class ", n.symbol(classes, r.Bits))
	case codestream.RefMethod:
		return add(b, "method ", n.symbol(methods, r.Bits))
	}
	return fmt.Appendf(b, "data+%d", r.Bits)
}

// value spells a value with its kind. A dead slot or a filler is "-".
func (n *names) value(b []byte, v debuginfo.Value) []byte {
	if v == (debuginfo.Value{}) {
		return append(b, '-')
	}
	return n.place(add(b, v.Kind.String(), " "), v)
}

func (n *names) place(b []byte, v debuginfo.Value) []byte {
	shape := [...]string{debuginfo.Narrow: " narrow", debuginfo.Vector: " vector"}[v.Shape]
	switch v.Form {
	case debuginfo.InRegister:
		return add(b, n.register(abi.Register(v.Bits)), shape)
	case debuginfo.OnStack:
		return add(stackSlot(b, v.StackOffset(int(n.code.FrameSize))), shape)
	case debuginfo.Constant:
		return add(b, constant(v))
	case debuginfo.Raw:
		return fmt.Appendf(b, "raw %#x", uint64(v.Bits))
	case debuginfo.Virtual:
		return fmt.Appendf(b, "virtual#%d", v.Bits)
	case debuginfo.Pooled:
		return n.object(b, uint64(v.Bits))
	case debuginfo.Handle:
		return add(b, n.symbol(handles, uint64(v.Bits)))
	}
	return add(b, v.Form.String())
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

func (n *names) lock(b []byte, l debuginfo.Lock) []byte {
	if b = n.place(add(n.place(b, l.Owner), ", slot "), l.Slot); l.Eliminated {
		b = add(b, ", eliminated")
	}
	return b
}

func (n *names) assumption(a codestream.Assumption) string {
	if a.Kind == codestream.CallSiteTarget {
		return fmt.Sprintf("the call site %s has the target %s", n.place(nil, a.CallSite), n.place(nil, a.Target))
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

func (n *names) position(b []byte, f *debuginfo.Frame) []byte {
	b = add(b, n.symbol(methods, f.Method), " bci ", cmp.Or(bciNames[f.BCI], strconv.Itoa(int(f.BCI))))
	if f.DuringCall {
		b = add(b, ", during call")
	}
	if f.Rethrow {
		b = add(b, ", rethrow")
	}
	return b
}

// site spells a site without its pc and its debug info.
func (n *names) site(b []byte, s *codestream.Site) []byte {
	switch s.Kind {
	case codestream.SiteMark:
		return add(b, "mark ", n.mark(s.Mark))
	case codestream.SiteCall:
		if !s.Direct {
			b = add(b, "indirect ")
		}
		return add(b, "call ", n.symbol(methods, s.Target))
	case codestream.SiteForeignCall:
		return add(b, "foreign call ", n.symbol(routines, s.Target))
	case codestream.SiteImplicitException:
		return add(b, "implicit exception")
	case codestream.SiteImplicitDispatch:
		if s.Handler == s.PC {
			return add(b, "implicit exception, deoptimizes")
		}
		return fmt.Appendf(b, "implicit exception, goes on at %#x", s.Handler)
	case codestream.SiteDataPatch:
		return n.ref(add(b, "patch "), s.Ref)
	case codestream.SiteExceptionHandler:
		return fmt.Appendf(b, "exception handler at %#x", s.Handler)
	}
	return add(b, s.Kind.String())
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

// join appends the items, with commas between them.
func join[T any](b []byte, items []T, spell func([]byte, T) []byte) []byte {
	for i, item := range items {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = spell(b, item)
	}
	return b
}

func add(b []byte, texts ...string) []byte {
	for _, text := range texts {
		b = append(b, text...)
	}
	return b
}

// signed appends a number with its sign.
func signed(b []byte, number int) []byte {
	if number >= 0 {
		b = append(b, '+')
	}
	return strconv.AppendInt(b, int64(number), 10)
}

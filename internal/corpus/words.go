package corpus

import (
	"slices"
	"strconv"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
)

// vocabulary has the names that the files use in place of numbers.
type vocabulary struct {
	registers map[string]abi.Register
	kinds     map[string]abi.Kind
	marks     map[string]codestream.Mark
	siteKinds map[string]codestream.SiteKind
}

func newVocabulary(target abi.Target) *vocabulary {
	v := &vocabulary{
		registers: byName(target.RegisterName),
		kinds:     byName(abi.Kind.String),
		siteKinds: byName(codestream.SiteKind.String),
		marks: byName(func(m codestream.Mark) string {
			name, _ := codestream.Format{Target: target}.MarkName(m)
			return name
		}),
	}
	v.registers["sp"], v.kinds["illegal"] = abi.NoRegister, abi.Void
	return v
}

func byName[T ~uint8 | ~uint16](name func(T) string) map[string]T {
	names := make(map[string]T)
	for n := T(0); n < 255; n++ {
		names[name(n)] = n
	}
	return names
}

func lookUp[T any](t *translator, names map[string]T, name string) T {
	found, ok := names[name]
	if !ok {
		t.fail("unknown %T %q", found, name)
	}
	return found
}

func (t *translator) number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		t.fail("%w", err)
	}
	return n
}

// handle parses a handle, and names it in the unit.
func (t *translator) handle(text string) uint64 {
	var a address
	if err := a.UnmarshalText([]byte(text)); err != nil {
		t.fail("%w", err)
	}
	if symbol := (codestream.Symbol{Address: uint64(a), Name: "jobject " + text}); !slices.Contains(t.unit.Handles, symbol) {
		t.unit.Handles = append(t.unit.Handles, symbol)
	}
	return uint64(a)
}

// location parses "sp+N", "REG" or "REG+N".
func (t *translator) location(text string) debuginfo.Location {
	register, offset, hasOffset := strings.Cut(text, "+")
	l := debuginfo.Location{Register: lookUp(t, t.registers, register)}
	if hasOffset {
		l.Offset = int32(t.number(offset))
	}
	return l
}

// ref parses text such as "klass 2 narrow".
func (t *translator) ref(text string) (ref codestream.Ref) {
	text, ref.Narrow = strings.CutSuffix(text, " narrow")
	switch kind, operand, _ := strings.Cut(text, " "); kind {
	case "data":
		ref.Kind, ref.Bits = codestream.RefData, uint64(t.number(operand))
	case "pool":
		ref.Kind, ref.Bits = codestream.RefObject, uint64(t.number(operand))
	case "method":
		ref.Kind, ref.Bits = codestream.RefMethod, t.method(int(t.number(operand)))
	case "klass":
		ref.Kind, ref.Bits = codestream.RefClass, t.class(int(t.number(operand)))
	case "jobject":
		ref.Kind, ref.Bits = codestream.RefHandle, t.handle(operand)
	default:
		t.fail("unknown reference %q", text)
	}
	return ref
}

// value parses text such as "object stack frame -24 narrow".
func (t *translator) value(text *string) (v debuginfo.Value) {
	if *text == "-" {
		return v
	}
	kind, rest, _ := strings.Cut(*text, " ")
	v.Kind = lookUp(t, t.kinds, kind)
	if before, ok := strings.CutSuffix(rest, " narrow"); ok {
		v.Shape, rest = debuginfo.Narrow, before
	} else if before, ok := strings.CutSuffix(rest, " vector"); ok {
		v.Shape, rest = debuginfo.Vector, before
	}
	switch form, operand, _ := strings.Cut(rest, " "); form {
	case "illegal":
	case "null":
		v.Form = debuginfo.Null
	case "reg":
		v.Form, v.Bits = debuginfo.InRegister, int64(lookUp(t, t.registers, operand))
	case "stack":
		base, offset, _ := strings.Cut(operand, " ")
		v.Form, v.AddFrameSize, v.Bits = debuginfo.OnStack, base == "frame", t.number(offset)
	case "virtual":
		v.Form, v.Bits = debuginfo.Virtual, t.number(operand)
	case "const":
		v.Form, v.Bits = debuginfo.Constant, t.number(operand)
	case "raw":
		v.Form, v.Bits = debuginfo.Raw, t.number(operand)
	case "pool":
		v.Form, v.Bits = debuginfo.Pooled, t.number(operand)
	case "jobject":
		v.Form, v.Bits = debuginfo.Handle, int64(t.handle(operand))
	default:
		t.fail("unknown value %q", *text)
	}
	return v
}

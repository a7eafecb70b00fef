package codestream_test

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/corpus"
	"github.com/jitkit/jitkit/internal/property"
)

// formatFromBits gives every format for some byte.
func formatFromBits(bits byte) codestream.Format {
	format := codestream.Format{Target: abi.AMD64 + abi.Target(bits&3), Dialect: codestream.JDK25, TypeInfo: bits&4 != 0}
	if bits&8 != 0 {
		format.Dialect = codestream.JDK17
	}
	return format
}

// A codeDrawer draws Codes that its format can hold.
type codeDrawer struct {
	*rapid.T
	format codestream.Format
}

func (d codeDrawer) number(low, high int64) int64 { return rapid.Int64Range(low, high).Draw(d.T, "n") }
func (d codeDrawer) flag() bool                   { return d.number(0, 1) == 1 }
func (d codeDrawer) s4() int32                    { return int32(d.number(math.MinInt32, math.MaxInt32)) }
func (d codeDrawer) u8() uint64                   { return rapid.Uint64().Draw(d.T, "address") }

func drawList[T any](d codeDrawer, most int64, draw func() T) (list []T) {
	for range d.number(0, most) {
		list = append(list, draw())
	}
	return list
}

func (d codeDrawer) register() abi.Register {
	return abi.Register(d.number(0, 15) + []int64{0, 32, 48}[d.number(0, 2)])
}

func (d codeDrawer) value(kind abi.Kind) debuginfo.Value {
	forms := []debuginfo.Form{debuginfo.Dead, debuginfo.InRegister, debuginfo.OnStack, debuginfo.Raw, debuginfo.Constant}
	if kind == abi.Object {
		forms = append(forms[:4], debuginfo.Null, debuginfo.Virtual, debuginfo.Pooled, debuginfo.Handle)
	}
	v := debuginfo.Value{Kind: kind, Form: rapid.SampledFrom(forms).Draw(d.T, "form")}
	lastShape, reach := debuginfo.Vector, int64(math.MaxInt32)
	if d.format.Dialect == codestream.JDK17 {
		lastShape, reach = debuginfo.Narrow, math.MaxInt16
	}
	switch v.Form {
	case debuginfo.InRegister:
		v.Bits = int64(d.register())
	case debuginfo.OnStack:
		v.Bits, v.AddFrameSize = d.number(-reach-1, reach), d.flag()
	case debuginfo.Virtual, debuginfo.Pooled:
		v.Bits = d.number(0, math.MaxUint16)
	case debuginfo.Constant, debuginfo.Raw, debuginfo.Handle:
		v.Bits = d.number(math.MinInt64, math.MaxInt64)
	}
	if kind == abi.Object && (v.Form == debuginfo.InRegister || v.Form == debuginfo.OnStack) {
		v.Shape = debuginfo.Shape(d.number(0, int64(lastShape)))
	}
	return v
}

func (d codeDrawer) values() (values []debuginfo.Value) {
	for range d.number(0, 6) {
		kind := abi.Kind(d.number(int64(abi.Boolean), int64(abi.Object)))
		if values = append(values, d.value(kind)); kind.TwoSlots() {
			values = append(values, debuginfo.Value{})
		}
	}
	return values
}

func (d codeDrawer) location() debuginfo.Location {
	l := debuginfo.AtSP(int(d.number(0, math.MaxUint16)))
	if d.flag() {
		l.Register = d.register()
	}
	return l
}

func (d codeDrawer) info() *debuginfo.Info {
	return &debuginfo.Info{
		MaxRegisterSize: int(d.number(0, math.MaxUint16)),
		Oops: drawList(d, 4, func() debuginfo.Oop {
			oop := debuginfo.Oop{At: d.location(), Size: 4 * uint16(d.number(1, 2)), Derived: d.flag()}
			if oop.Derived {
				oop.Base = d.location()
			}
			return oop
		}),
		CalleeSave: drawList(d, 2, func() debuginfo.SavedRegister {
			return debuginfo.SavedRegister{Register: d.register(), Slot: int32(d.number(0, math.MaxUint16))}
		}),
		Objects: drawList(d, 2, func() debuginfo.VirtualObject {
			return debuginfo.VirtualObject{Class: d.u8(), AutoBox: d.flag(), Values: d.values()}
		}),
		Frames: drawList(d, 3, func() debuginfo.Frame {
			return debuginfo.Frame{
				Method: d.u8(), BCI: d.s4(), DuringCall: d.flag(), Rethrow: d.flag(), Locals: d.values(), Stack: d.values(),
				Locks: drawList(d, 2, func() debuginfo.Lock {
					return debuginfo.Lock{Owner: d.value(abi.Object), Slot: d.value(abi.Object), Eliminated: d.flag()}
				}),
			}
		}),
	}
}

func (d codeDrawer) site() codestream.Site {
	s := codestream.Site{PC: d.s4(), Kind: codestream.SiteKind(d.number(1, int64(codestream.SiteExceptionHandler)))}
	switch s.Kind {
	case codestream.SiteMark:
		s.Mark = codestream.Mark(d.number(0, 255))
	case codestream.SiteCall:
		s.Target, s.Direct, s.Debug = d.u8(), d.flag(), d.info()
	case codestream.SiteForeignCall:
		if s.Target = d.u8(); d.flag() {
			s.Debug = d.info()
		}
	case codestream.SiteInfopoint:
		s.Debug = &debuginfo.Info{Frames: drawList(d, 3, func() debuginfo.Frame { return debuginfo.Frame{Method: d.u8(), BCI: d.s4()} })}
	case codestream.SiteDataPatch:
		s.Ref.Kind, s.Ref.Bits = codestream.RefKind(d.number(1, int64(codestream.RefData))), uint64(d.number(0, math.MaxUint16))
		s.Ref.Narrow = s.Ref.Kind <= codestream.RefClass && d.flag()
	case codestream.SiteExceptionHandler:
		s.Handler = d.s4()
	case codestream.SiteImplicitDispatch:
		s.Handler, s.Debug = d.s4(), d.info()
	default:
		s.Debug = d.info()
	}
	return s
}

func (d codeDrawer) code() *codestream.Code {
	return &codestream.Code{
		Name: rapid.String().Draw(d.T, "name"), Method: d.u8(), CompileID: d.s4(), Methods: drawList(d, 2, d.u8),
		CodeSize: d.s4(), FrameSize: d.s4(), DataSize: 1 << 16, Sites: drawList(d, 6, d.site),
		Comments: drawList(d, 2, func() codestream.Comment {
			return codestream.Comment{PC: d.s4(), Text: rapid.String().Draw(d.T, "text")}
		}),
	}
}

func TestAnyCodeRoundTrips(t *testing.T) {
	var reused codestream.Decoder
	property.Check(t, 100, func(t *rapid.T) {
		d := codeDrawer{t, formatFromBits(rapid.Byte().Draw(t, "format"))}
		c := d.code()
		stream, err := codestream.Encode(c, d.format)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := reused.Decode(stream, d.format); err != nil || !reflect.DeepEqual(got, c) {
			t.Fatalf("%v (-want +got):\n%s", err, cmp.Diff(c, got))
		}
	})
}

// The first chunk is made to end anywhere in the stream. It must hold all the
// whole fields that fit.
func TestChunksEndAtTheLastFieldThatFits(t *testing.T) {
	const room = 24564
	var w codestream.Writer
	defer w.Release()
	property.Check(t, 100, func(t *rapid.T) {
		d := codeDrawer{t, formatFromBits(rapid.Byte().Draw(t, "format") &^ 4)}
		c := d.code()
		c.Name = ""
		stream, _ := codestream.Encode(c, d.format)
		c.Name = strings.Repeat("n", room-int(d.number(0, int64(len(stream)))))
		stream, _ = codestream.Encode(c, d.format)
		want := 0
		err := codestream.Fields(stream, d.format, func(f codestream.Field) {
			if end := f.Offset + f.Size; end <= room {
				want = end
			}
		})
		if err = errors.Join(err, w.Write(c, d.format)); err != nil {
			t.Fatal(err)
		}
		if got := len(w.Chunks()[0]); got != want || !bytes.Equal(w.AppendTo(nil), stream) {
			t.Fatalf("the first chunk has %d bytes, want %d, or the stream differs", got, want)
		}
	})
}

// checkAnyBytes checks what must hold of any input, well formed or not.
func checkAnyBytes(t rapid.TB, stream []byte, format codestream.Format) {
	c, err := codestream.Decode(stream, format)
	end := 0
	slowErr := codestream.Fields(stream, format, func(f codestream.Field) {
		if f.Offset-f.TypeRecord != end {
			t.Fatalf("%+v does not start at %d", f, end)
		}
		end = f.Offset + f.Size
	})
	if !reflect.DeepEqual(err, slowErr) {
		t.Fatalf("Decode says %v, and Fields %v", err, slowErr)
	}
	if err != nil {
		if fault, ok := errors.AsType[*codestream.DecodeError](err); !ok || fault.Offset < 0 || fault.Offset > len(stream) {
			t.Fatalf("%v has no place in %d bytes", err, len(stream))
		}
		return
	}
	encoded, err := codestream.Encode(c, format)
	if err != nil || end != len(stream) {
		t.Fatalf("decoded, with fields up to %d of %d, but: %v", end, len(stream), err)
	}
	if again, err := codestream.Decode(encoded, format); err != nil || !reflect.DeepEqual(again, c) {
		t.Fatalf("%v (-first +second):\n%s", err, cmp.Diff(c, again))
	}
}

func TestDamagedStreams(t *testing.T) {
	property.Check(t, 100, func(t *rapid.T) {
		d := codeDrawer{t, formatFromBits(rapid.Byte().Draw(t, "format"))}
		stream, _ := codestream.Encode(d.code(), d.format)
		for range 20 {
			damaged := slices.Clone(stream)
			damaged[d.number(0, int64(len(stream)-1))] = byte(d.number(0, 255))
			checkAnyBytes(t, damaged, d.format)
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, e := range corpus.Builtin().Load(f, "edge-25.jsonl.gz") {
		for _, bits := range []byte{0, 8, 2 | 4} {
			if stream, err := codestream.Encode(e.Code, formatFromBits(bits)); err == nil && len(stream) < 600 {
				f.Add(stream, bits)
			}
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte, bits byte) {
		checkAnyBytes(t, stream, formatFromBits(bits))
		checkShared(t, new(codestream.Decoder), stream, formatFromBits(bits))
	})
}

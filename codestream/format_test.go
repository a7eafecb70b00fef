package codestream_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/sys"
)

var (
	amd64JDK25 = codestream.Format{Target: abi.AMD64, Dialect: codestream.JDK25}
	amd64JDK17 = codestream.Format{Target: abi.AMD64, Dialect: codestream.JDK17}
)

// smallStub has an entry mark, and a safepoint with one oop.
func smallStub() *codestream.Code {
	return &codestream.Code{
		Name: "s", Stub: true, CodeSize: 16, FrameSize: 32, DataAlignment: 8,
		Sites: []codestream.Site{
			{Kind: codestream.SiteMark, Mark: codestream.MarkVerifiedEntry},
			{Kind: codestream.SiteSafepoint, PC: 4, Debug: &debuginfo.Info{
				MaxRegisterSize: 8, Oops: []debuginfo.Oop{{At: debuginfo.AtSP(8), Size: 8}},
			}},
		},
	}
}

func stubWithLocals(values ...debuginfo.Value) *codestream.Code {
	c := smallStub()
	c.Sites[1].Debug.Frames = []debuginfo.Frame{{Locals: values}}
	return c
}

func mustEncode(tb testing.TB, c *codestream.Code, format codestream.Format) []byte {
	tb.Helper()
	stream, err := codestream.Encode(c, format)
	if err != nil {
		tb.Fatal(err)
	}
	return stream
}

func TestByteOrders(t *testing.T) {
	for target, text := range map[abi.Target]string{
		abi.AMD64: "00 01000000 7300 02000000 10000000 20000000 00000000 08 0000 0000 0000" +
			"00000000 2D 01 04000000 29 01 0800 0100 00 0800 FFFF 0800 0000",
		abi.S390X: "00 00000001 7300 00000002 00000010 00000020 00000000 08 0000 0000 0000" +
			"00000000 2D 01 00000004 29 01 0008 0001 00 0008 FFFF 0008 0000",
	} {
		want, _ := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
		if got := mustEncode(t, smallStub(), codestream.Format{Target: target}); !bytes.Equal(got, want) {
			t.Errorf("%v:\n got %x\nwant %x", target, got, want)
		}
	}
}

func TestStackOffsetsAtThe16BitLimit(t *testing.T) {
	for offset, fits16 := range map[int]bool{32767: true, -32768: true, 32768: false, -32776: false} {
		c := stubWithLocals(debuginfo.Slot(abi.Int, offset))
		if got, err := codestream.Decode(mustEncode(t, c, amd64JDK25), amd64JDK25); err != nil || !reflect.DeepEqual(got, c) {
			t.Errorf("offset %d does not survive dialect 25: %v", offset, err)
		}
		if _, err := codestream.Encode(c, amd64JDK17); (err == nil) != fits16 {
			t.Errorf("offset %d in dialect 17: %v", offset, err)
		}
	}
}

func TestLongNames(t *testing.T) {
	var w codestream.Writer
	defer w.Release()
	c := smallStub()
	for _, n := range []int{65535, 65536, 16 << 20} {
		c.Name = strings.Repeat("n", n)
		if err := w.Write(c, amd64JDK25); err != nil {
			t.Fatal(err)
		}
		if got, err := codestream.Decode(w.AppendTo(nil), amd64JDK25); err != nil || got.Name != c.Name {
			t.Errorf("a name of %d bytes came back with %d: %v", n, len(got.Name), err)
		}
	}
	c.Name = strings.Repeat("n", codestream.MaxStreamSize)
	if err := w.Write(c, amd64JDK25); err == nil || !strings.Contains(err.Error(), "67108864") || w.Head() != 0 {
		t.Errorf("got %v and head %#x, want the limit and no stream", err, w.Head())
	}
}

func TestEncodeRefusals(t *testing.T) {
	type code = codestream.Code
	local := func(v debuginfo.Value) func(*code) { return func(c *code) { *c = *stubWithLocals(v) } }
	for _, test := range []struct {
		want   string
		format codestream.Format
		spoil  func(*code)
	}{
		{"unknown kind of site", amd64JDK25, func(c *code) { c.Sites[0].Kind = 0 }},
		{"unknown kind of assumption", amd64JDK25, func(c *code) { c.Assumptions = make([]codestream.Assumption, 1) }},
		{"(site 1, pc 4): the site needs debug info", amd64JDK25, func(c *code) { c.Sites[1].Debug = nil }},
		{"(site 1, pc 4): an oop's offset is -8", amd64JDK25, func(c *code) { c.Sites[1].Debug.Oops[0].At.Offset = -8 }},
		{"number of comments is 65536", amd64JDK25, func(c *code) { c.Comments = make([]codestream.Comment, 65536) }},
		{"number of static calls is 65536", amd64JDK25, func(c *code) {
			c.Sites = slices.Repeat([]codestream.Site{{Kind: codestream.SiteMark, Mark: codestream.MarkInvokeStatic}}, 65536)
		}},
		{"null string has the text", amd64JDK25, func(c *code) { c.Unnamed = true }},
		{"OSR entry cannot have bci -1", amd64JDK25, func(c *code) { c.Stub, c.OSR, c.EntryBCI = false, true, -1 }},
		{"no patch can refer to object 0x10000", amd64JDK25, func(c *code) {
			c.DataPatches = []codestream.DataPatch{{Ref: codestream.Ref{Kind: codestream.RefObject, Bits: 65536}}}
		}},
		{"no filler follows the double in slot 0", amd64JDK25, local(debuginfo.Slot(abi.Double, 0))},
		{`"object constant 1"`, amd64JDK25, local(debuginfo.Const(abi.Object, 1))},
		{`"int register 0 narrow"`, amd64JDK25, local(debuginfo.Value{Kind: abi.Int, Form: debuginfo.InRegister, Shape: debuginfo.Narrow})},
		{`"object virtual 65536"`, amd64JDK25, local(debuginfo.Value{Kind: abi.Object, Form: debuginfo.Virtual, Bits: 65536})},
		{`"kind(3) dead"`, amd64JDK25, local(debuginfo.Value{Kind: 3})},
		{`"void form(16) 0"`, amd64JDK25, local(debuginfo.Value{Form: 16})},
		{"17 cannot hold HasScopedAccess", amd64JDK17, func(c *code) { c.Stub, c.HasScopedAccess = false, true }},
		{"17 has no register r16", amd64JDK17, func(c *code) { c.Sites[1].Debug.Oops[0].At.Register = 16 }},
		{`17 cannot hold the value "int register 31"`, amd64JDK17, local(debuginfo.Reg(abi.Int, 31))},
		{"vector", amd64JDK17, local(debuginfo.Value{Kind: abi.Object, Form: debuginfo.OnStack, Shape: debuginfo.Vector})},
	} {
		c := smallStub()
		test.spoil(c)
		_, err := codestream.Encode(c, test.format)
		if _, ok := errors.AsType[*codestream.EncodeError](err); !ok || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want an EncodeError with %q", err, test.want)
		}
	}
	for _, format := range []codestream.Format{{Dialect: 21}, {Target: 9}} {
		if _, err := codestream.Encode(smallStub(), format); err == nil {
			t.Errorf("%+v was accepted", format)
		}
	}
}

func TestDecodeErrorsPointAtTheField(t *testing.T) {
	c := stubWithLocals(debuginfo.Const(abi.Int, 0))
	c.Sites = append(c.Sites, codestream.Site{Kind: codestream.SiteDataPatch, Ref: codestream.Ref{Kind: codestream.RefData}})
	c.DataSize, c.Comments = 8, []codestream.Comment{{Text: "far enough from the end for the fast paths"}}
	for _, test := range []struct {
		label     string
		nth       int // of the fields with the label
		value     byte
		blamed    string
		goodSites int
	}{
		{"code:flags", 0, 0x20, "code:flags", 0},
		{"code:flags", 0, 0x14, "code:flags", 0},
		{"name", 0, 2, "name", 0},
		{"numStaticCallStubs", 0, 1, "numStaticCallStubs", 3},
		{"numTrampolineStubs", 0, 1, "numTrampolineStubs", 3},
		{"tag", 1, 48, "tag", 1},
		{"debugInfo:flags", 0, 4, "debugInfo:flags", 1},
		{"sizeInBytes", 0, 6, "sizeInBytes", 1},
		{"depth", 0, 0, "depth", 1},
		{"flags", 0, 0x21, "flags", 1},
		{"basicType", 0, 14, "basicType", 1},
		{"basicType", 0, 0, "basicType", 1},
		{"basicType", 0, byte(abi.Long), "numLocals", 1},
		{"tag", 2, 15, "tag", 1}, // null, as an int
		{"tag", 4, 0, "tag", 2},
		{"data:offset", 0, 8, "data:offset", 2},
	} {
		for _, typed := range []bool{false, true} {
			format := codestream.Format{Target: abi.AMD64, TypeInfo: typed}
			stream, offsets := mustEncode(t, c, format), map[string][]int{}
			if err := codestream.Fields(stream, format, func(f codestream.Field) { offsets[f.Label] = append(offsets[f.Label], f.Offset) }); err != nil {
				t.Fatal(err)
			}
			stream[offsets[test.label][test.nth]] = test.value
			got, err := codestream.Decode(stream, format)
			fault, ok := errors.AsType[*codestream.DecodeError](err)
			if want := offsets[test.blamed][test.nth]; !ok || fault.Label != test.blamed || fault.Offset != want || len(got.Sites) != test.goodSites {
				t.Errorf("%+v, typed %t: got %v and %d sites, want offset %d", test, typed, err, len(got.Sites), want)
			}
		}
	}
}

func TestDecodeRefusesEveryCutAndSurplus(t *testing.T) {
	for _, format := range []codestream.Format{amd64JDK25, {Target: abi.S390X, TypeInfo: true}} {
		stream := mustEncode(t, stubWithLocals(debuginfo.Const(abi.Int, 5), debuginfo.Reg(abi.Object, 3)), format)
		for n := range stream {
			_, err := codestream.Decode(stream[:n:n], format)
			if fault, ok := errors.AsType[*codestream.DecodeError](err); !ok || fault.Offset > n {
				t.Errorf("%+v, cut to %d bytes: %v", format, n, err)
			}
		}
		if _, err := codestream.Decode(append(stream, 0), format); err == nil || !strings.Contains(err.Error(), "1 more bytes") {
			t.Errorf("%+v, with a byte too many: %v", format, err)
		}
		format.TypeInfo = !format.TypeInfo
		if _, err := codestream.Decode(stream, format); err == nil {
			t.Errorf("%+v: the wrong type-info switch went unnoticed", format)
		}
	}
}

func TestDeclaredCountsAllocateLittle(t *testing.T) {
	stream := mustEncode(t, smallStub(), amd64JDK25)
	binary.LittleEndian.PutUint32(stream[7:], 1<<31-1) // sites:length
	c, err := codestream.Decode(stream, amd64JDK25)
	if err == nil || len(c.Sites) != 2 || cap(c.Sites) > len(stream) {
		t.Errorf("got %d sites, room for %d, and %v", len(c.Sites), cap(c.Sites), err)
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	c := stubWithLocals(debuginfo.Const(abi.Int, 5))
	c.Name, c.Sites = "", slices.Repeat(c.Sites, 2000) // several chunks
	var w codestream.Writer
	var d codestream.Decoder
	defer w.Release()
	for _, format := range []codestream.Format{amd64JDK25, {Target: abi.S390X, TypeInfo: true}} {
		stream := mustEncode(t, c, format)
		run := func() {
			if _, err := d.Decode(stream, format); err != nil {
				t.Fatal(err)
			}
			if err := w.Write(c, format); err != nil || len(w.Chunks()) < 2 {
				t.Fatal(len(w.Chunks()), err)
			}
		}
		run() // the arenas settle within two rounds
		run()
		if n := testing.AllocsPerRun(3, run); n != 0 {
			t.Errorf("%+v: %v allocations", format, n)
		}
	}
}

func TestAppendChunksRefusesBadLists(t *testing.T) {
	var w codestream.Writer
	defer w.Release()
	if err := w.Write(smallStub(), amd64JDK25); err != nil {
		t.Fatal(err)
	}
	header := sys.Bytes(uint64(w.Head()), 12)
	for _, used := range []uint32{0, 1 << 31} {
		binary.NativeEndian.PutUint32(header[8:], used)
		if _, err := codestream.AppendChunks(nil, w.Head()); err == nil {
			t.Errorf("a chunk of %d bytes was accepted", used)
		}
	}
	binary.NativeEndian.PutUint64(header, uint64(w.Head()))
	binary.NativeEndian.PutUint32(header[8:], 20000)
	if _, err := codestream.AppendChunks(nil, w.Head()); err == nil {
		t.Error("a cycle was accepted")
	}
}

func TestSetCodeFillsInSizes(t *testing.T) {
	u, c := codestream.Unit{Format: amd64JDK25, Text: make([]byte, 5), Data: make([]byte, 3)}, codestream.Code{}
	if err := u.SetCode(&c); err != nil {
		t.Fatal(err)
	}
	got, err := u.Decode()
	if want := (codestream.Code{CodeSize: 5, DataSize: 3, DataAlignment: 16}); err != nil || !reflect.DeepEqual(*got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if !reflect.DeepEqual(c, codestream.Code{}) {
		t.Errorf("the caller's Code became %+v", c)
	}
}

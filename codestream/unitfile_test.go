package codestream_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/fixtures"
	"github.com/jitkit/jitkit/internal/envelope"
)

// version1Unit is what testdata/version1.csu holds. That file must never change.
func version1Unit() *codestream.Unit {
	return &codestream.Unit{
		Name:      "grüß",
		Signature: abi.Sig(abi.Long, abi.Object, abi.Int),
		Format:    codestream.Format{Target: abi.S390X, Dialect: codestream.JDK17, TypeInfo: true},
		Stream:    []byte("stream"), Text: []byte("text"), Data: []byte("data"),
		Methods:     []codestream.MethodSymbol{{Address: 1 << 63, Name: "callee", Signature: abi.Sig(abi.Double, abi.Float)}},
		Classes:     []codestream.Symbol{{Address: 2, Name: "class"}},
		Foreign:     []codestream.Symbol{{Address: 3, Name: "routine"}},
		Handles:     []codestream.Symbol{{Address: 4, Name: "handle"}},
		Objects:     []string{"first", ""},
		Relocations: []codestream.Relocation{{Offset: -300, Name: "cards"}},
		Conventions: codestream.Conventions{Reasons: codestream.JDK25, Extension: 32, OldExtension: true},
		Features:    []string{"avx2"},
	}
}

func unitFileOf(t testing.TB, units ...*codestream.Unit) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := codestream.WriteUnits(&file, units...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestUnitFileVersion1(t *testing.T) {
	units, err := codestream.ReadUnitFile("testdata/version1.csu")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]*codestream.Unit{version1Unit()}, units); diff != "" {
		t.Error(diff)
	}
	if stored, _ := os.ReadFile("testdata/version1.csu"); !bytes.Equal(stored, unitFileOf(t, units...)) {
		t.Error("writing the unit again gives other bytes")
	}
}

// A field added to Unit fails here until the file holds it.
func TestUnitFileSampleSetsEveryField(t *testing.T) {
	var check func(path string, v reflect.Value)
	check = func(path string, v reflect.Value) {
		switch {
		case v.IsZero():
			t.Errorf("%s is not set", path)
		case v.Kind() == reflect.Slice:
			check(path+"[0]", v.Index(0))
		case v.Kind() == reflect.Struct:
			for field, value := range v.Fields() {
				check(path+"."+field.Name, value)
			}
		}
	}
	check("Unit", reflect.ValueOf(*version1Unit()))
}

func TestUnitFileRefusals(t *testing.T) {
	good := unitFileOf(t, version1Unit())
	record := func(version uint32, key string, value int64) []byte {
		data, _ := envelope.Format{Magic: codestream.UnitFileMagic, Version: version, MaxBody: 99}.Append(nil, func(w *envelope.Writer) {
			w.Map(1)
			w.Text(key)
			w.Int(value)
		})
		return data
	}
	flipped := bytes.Clone(good)
	flipped[30] ^= 1
	for _, c := range []struct {
		name  string
		file  []byte
		units int
		is    error
		text  string
	}{
		{"empty", nil, 0, codestream.ErrNotUnitFile, "it is empty"},
		{"text", []byte("Dumping serialized HotSpot"), 0, codestream.ErrNotUnitFile, "44 75 6d"},
		{"newer", slices.Concat(record(2, "target", 1), good), 1, codestream.ErrNewerFile, "format version 2"},
		{"flipped", slices.Concat(good, flipped, good), 2, codestream.ErrDamagedFile, fmt.Sprintf("unit 2 at byte %d: damaged: the checksum", len(good))},
		{"cut", slices.Concat(good, good[:40]), 1, codestream.ErrDamagedFile, "cut off after 20"},
		{"trailing text", slices.Concat(good, []byte("\n")), 1, codestream.ErrDamagedFile, "wrong magic number 0a"},
		{"key", record(1, "traget", 1), 0, codestream.ErrDamagedFile, `"traget" is unknown`},
		{"target", record(1, "target", 9), 0, codestream.ErrDamagedFile, "unknown target(9)"},
	} {
		var units int
		var errs []error
		for _, err := range codestream.ReadUnits(bytes.NewReader(c.file)) {
			if err != nil {
				errs = append(errs, err)
			} else {
				units++
			}
		}
		if units != c.units || len(errs) != 1 || !errors.Is(errs[0], c.is) || !strings.Contains(errs[0].Error(), c.text) {
			t.Errorf("%s: %d units and %v; want %d and %q", c.name, units, errs, c.units, c.text)
		}
	}
	if err := codestream.WriteUnits(io.Discard, &codestream.Unit{Name: "f"}); err == nil {
		t.Error("a unit without a target was written")
	}
}

// The fuzzer supplies the body, since it would never find a checksum.
func FuzzUnitFile(f *testing.F) {
	f.Add(unitFileOf(f, version1Unit())[envelope.HeaderSize:])
	f.Add([]byte("\x81\xa6target\x01"))
	f.Fuzz(func(t *testing.T, body []byte) {
		for u, err := range codestream.ReadUnits(bytes.NewReader(sealed(body))) {
			if err != nil {
				return
			}
			for again, err := range codestream.ReadUnits(bytes.NewReader(unitFileOf(t, u))) {
				if err != nil || !reflect.DeepEqual(u, again) {
					t.Fatalf("%+v came back as %+v, %v", u, again, err)
				}
			}
		}
	})
}

// sealed frames a body as docs/unit-files.md tells other languages to.
func sealed(body []byte) []byte {
	header := binary.BigEndian.AppendUint32([]byte("\x89CSU\r\n\x1a\n\x00\x00\x00\x01"), uint32(len(body)))
	header = binary.BigEndian.AppendUint32(header, crc32.ChecksumIEEE(slices.Concat(header, body)))
	return append(header, body...)
}

func TestUnitFileFrameIsAsDocumented(t *testing.T) {
	if file := unitFileOf(t, version1Unit()); !bytes.Equal(file, sealed(file[envelope.HeaderSize:])) {
		t.Errorf("the header is % x", file[:envelope.HeaderSize])
	}
}

func ExampleWriteUnits() {
	var file bytes.Buffer
	unit := &codestream.Unit{Name: "answer", Signature: abi.Sig(abi.Int), Format: codestream.Format{Target: abi.AMD64}}
	if err := codestream.WriteUnits(&file, unit); err != nil {
		panic(err)
	}
	for u, err := range codestream.ReadUnits(&file) {
		if err != nil {
			panic(err)
		}
		fmt.Println(u.Name, u.Signature, u.Format.Target)
	}
	// Output: answer () int amd64
}

func BenchmarkUnitFile(b *testing.B) {
	units, err := fixtures.Samples("graal-amd64")
	if err != nil {
		b.Fatal(err)
	}
	file := unitFileOf(b, units...)
	b.Run("write", func(b *testing.B) {
		b.SetBytes(int64(len(file)))
		for b.Loop() {
			if err := codestream.WriteUnits(io.Discard, units...); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("read", func(b *testing.B) {
		b.SetBytes(int64(len(file)))
		for b.Loop() {
			for _, err := range codestream.ReadUnits(bytes.NewReader(file)) {
				if err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}

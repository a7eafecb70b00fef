package envelope

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var format = Format{Magic: "TESTFILE", Version: 2, MaxBody: 1 << 30}

func record(t *testing.T, f Format) []byte {
	t.Helper()
	data, err := f.Append(nil, func(w *Writer) {
		w.Map(1)
		w.Text("key")
		w.Array(4)
		w.Bool(true)
		w.Uint(math.MaxUint64)
		w.Bytes([]byte{1, 2})
		WriteList(w, []int64{-300, 7}, (*Writer).Int)
	})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRoundTrip(t *testing.T) {
	in := bytes.NewReader(record(t, format))
	rec, err := format.Read(in)
	if err != nil {
		t.Fatal(err)
	}
	r := NewReader(rec.Body)
	for key := range r.Keys() {
		r.Tuple(4)
		if key != "key" || !r.Bool() || r.Uint() != math.MaxUint64 || r.Text() != "\x01\x02" ||
			!slices.Equal(ReadList(r, (*Reader).Int), []int64{-300, 7}) {
			t.Error("the values changed")
		}
	}
	if err := r.End(); err != nil {
		t.Error(err)
	}
	if _, err := format.Read(in); err != io.EOF {
		t.Errorf("at the end: %v", err)
	}
}

func TestEveryFlipAndCutIsRefused(t *testing.T) {
	data := record(t, format)
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1
		want := ErrDamaged
		if i < len(format.Magic) {
			want = ErrMagic
		}
		if _, err := format.Read(bytes.NewReader(flipped)); !errors.Is(err, want) {
			t.Errorf("byte %d flipped: %v", i, err)
		}
		if _, err := format.Read(bytes.NewReader(data[:i])); i > 0 && !errors.Is(err, ErrDamaged) {
			t.Errorf("cut at %d: %v", i, err)
		}
	}
}

func TestVersionAndSize(t *testing.T) {
	newer, small := format, format
	newer.Version++
	small.MaxBody = 3
	if _, err := format.Read(bytes.NewReader(record(t, newer))); !errors.Is(err, ErrNewer) {
		t.Errorf("newer: %v", err)
	}
	if _, err := small.Read(bytes.NewReader(record(t, format))); !errors.Is(err, ErrTooLarge) {
		t.Errorf("reading too much: %v", err)
	}
	if _, err := small.Append(nil, func(w *Writer) { w.Text("four") }); !errors.Is(err, ErrTooLarge) {
		t.Errorf("writing too much: %v", err)
	}
}

func TestFalseLengthAllocatesLittle(t *testing.T) {
	data := record(t, format)
	binary.BigEndian.PutUint32(data[lengthAt:], 1<<30)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := format.Read(bytes.NewReader(data))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrDamaged) || used > 1<<20 {
		t.Errorf("%v, with %d bytes allocated", err, used)
	}
}

func TestReaderRefusals(t *testing.T) {
	for _, c := range []struct {
		body string
		read func(*Reader)
		want string
	}{
		{"\xdd\x7f\xff\xff\xff\x00", func(r *Reader) { r.Array() }, "an array of length 2147483647 cannot fit in the 1 bytes left"},
		{"\xc6\x7f\xff\xff\xff", func(r *Reader) { r.Bytes() }, "a string of length 2147483647"},
		{"\x01\xa1x", func(r *Reader) { r.Int(); r.Int(); r.Bool() }, "at byte 1 of the body: want an integer, found msgpack type 0xa1"},
		{"\xcd\x01", func(r *Reader) { r.Int() }, "the body ends"},
		{"\xcf\xff\xff\xff\xff\xff\xff\xff\xff", func(r *Reader) { r.Int() }, "is above"},
		{"\x09", func(r *Reader) { r.IntIn(1, 8) }, "9 is outside 1..8"},
		{"\x91\x00", func(r *Reader) { r.Tuple(2) }, "want an array of 2 values"},
		{"\x00\x00", func(r *Reader) { r.Int() }, "1 bytes are left over"},
	} {
		r := NewReader([]byte(c.body))
		c.read(r)
		if err := r.End(); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("% x: got %v, want %q", c.body, err, c.want)
		}
	}
}

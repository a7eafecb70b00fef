package codestream_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/corpus"
)

func TestStoredStreamsRoundTrip(t *testing.T) { roundTripFiles(t, corpus.Builtin()) }
func TestCorpusRoundTrip(t *testing.T)        { roundTripFiles(t, corpus.Need(t)) }

func roundTripFiles(t *testing.T, c corpus.Corpus) {
	for _, file := range c.Files(append(corpus.Compiled(), corpus.Edge)...) {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			var w codestream.Writer
			var d codestream.Decoder
			defer w.Release()
			for _, e := range c.Load(t, file) {
				format := e.Unit.Format
				if e.Refused != "" {
					if _, ok := errors.AsType[*codestream.EncodeError](w.Write(e.Code, format)); !ok {
						t.Errorf("%s: no EncodeError, though HotSpot says %q", e.ID, e.Refused)
					}
					continue
				}
				roundTripEntry(t, &w, &d, e, format, e.Chunks)
				if format.TypeInfo = true; e.TypedChunks != nil {
					roundTripEntry(t, &w, &d, e, format, e.TypedChunks)
				}
			}
		})
	}
}

func roundTripEntry(t *testing.T, w *codestream.Writer, d *codestream.Decoder, e *corpus.Entry, format codestream.Format, chunks [][]byte) {
	t.Helper()
	stream := bytes.Join(chunks, nil)
	if got, err := d.Decode(stream, format); err != nil {
		t.Fatalf("%s %+v: %v", e.ID, format, err)
	} else if !reflect.DeepEqual(got, e.Code) {
		t.Fatalf("%s %+v: decoded (-want +got):\n%s", e.ID, format, cmp.Diff(e.Code, got))
	}
	if err := w.Write(e.Code, format); err != nil {
		t.Fatalf("%s %+v: %v", e.ID, format, err)
	}
	if !slices.EqualFunc(w.Chunks(), chunks, bytes.Equal) {
		t.Fatalf("%s %+v: chunks of %v bytes differ from HotSpot's, of %v", e.ID, format, chunkSizes(w.Chunks()), chunkSizes(chunks))
	}
	if got, err := codestream.AppendChunks(nil, w.Head()); err != nil || !bytes.Equal(got, stream) {
		t.Fatalf("%s %+v: the linked chunks differ from the stream (%v)", e.ID, format, err)
	}
	if got, err := codestream.Encode(e.Code, format); err != nil || !bytes.Equal(got, stream) {
		t.Fatalf("%s %+v: Encode differs from HotSpot (%v)", e.ID, format, err)
	}
}

func chunkSizes(chunks [][]byte) (sizes []int) {
	for _, chunk := range chunks {
		sizes = append(sizes, len(chunk))
	}
	return sizes
}

func BenchmarkCorpusWrite(b *testing.B) {
	entries := corpus.Need(b).Load(b, "jdk-methods-25.jsonl*")
	var w codestream.Writer
	defer w.Release()
	corpus.Time(b, entries, func(e *corpus.Entry) error { return w.Write(e.Code, e.Unit.Format) })
}

func BenchmarkCorpusDecode(b *testing.B) {
	entries := corpus.Need(b).Load(b, "jdk-methods-25.jsonl*")
	var d codestream.Decoder
	corpus.Time(b, entries, func(e *corpus.Entry) error {
		_, err := d.Decode(e.Unit.Stream, e.Unit.Format)
		return err
	})
}

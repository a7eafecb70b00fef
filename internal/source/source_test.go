package source_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/fixtures"
	"github.com/jitkit/jitkit/internal/corpus"
	"github.com/jitkit/jitkit/internal/dumptext"
	"github.com/jitkit/jitkit/internal/source"
)

func encode(t testing.TB, code *codestream.Code, format codestream.Format) []byte {
	t.Helper()
	stream, err := codestream.Encode(code, format)
	if err != nil {
		t.Fatal(err)
	}
	return stream
}

func logOf(streams ...[]byte) (log []byte) {
	for _, stream := range streams {
		log = dumptext.Append(log, "f", [][]byte{stream})
	}
	return log
}

func expectFormats(t *testing.T, input []byte, options source.Options, want ...codestream.Format) {
	t.Helper()
	i := 0
	for it := range source.Read(bytes.NewReader(input), options) {
		if i == len(want) || it.Err != nil || it.Unit.Format != want[i] {
			t.Fatalf("item %d: %v, %+v; want %+v", i, it.Err, it.Unit.Format, want)
		}
		i++
	}
	if i != len(want) {
		t.Fatalf("%d items, want %d", i, len(want))
	}
}

func TestFormatComesFromTheBytes(t *testing.T) {
	for set, target := range map[string]abi.Target{"graal-amd64": abi.AMD64, "graal-arm64": abi.ARM64, "graal-amd64-narrow": abi.S390X} {
		units, err := fixtures.Samples(set)
		if err != nil {
			t.Fatal(err)
		}
		for _, u := range units {
			code, _ := u.Decode()
			for _, dialect := range []codestream.Dialect{codestream.JDK17, codestream.JDK25} {
				for _, typed := range []bool{false, true} {
					format := codestream.Format{Target: target, Dialect: dialect, TypeInfo: typed}
					expectFormats(t, encode(t, code, format), source.Options{}, format)
				}
			}
		}
	}
}

func TestNeighboursDecideForAStreamThatFitsAll(t *testing.T) {
	bare := &codestream.Code{Stub: true, Unnamed: true, CodeSize: 16, FrameSize: 32}
	marked := &codestream.Code{Stub: true, Sites: []codestream.Site{{PC: 1, Kind: codestream.SiteMark, Mark: 1}}}
	old, recent := codestream.Format{Target: abi.AMD64, Dialect: 17}, codestream.Format{Target: abi.AMD64, Dialect: 25}
	big := codestream.Format{Target: abi.S390X, Dialect: 25}
	either := encode(t, bare, old)
	expectFormats(t, either, source.Options{}, recent)
	expectFormats(t, either, source.Options{Dialect: 17}, old)
	expectFormats(t, encode(t, bare, big), source.Options{}, big)
	expectFormats(t, logOf(either, encode(t, marked, old), either, encode(t, marked, recent), either), source.Options{}, old, old, old, recent, recent)

	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write(logOf(encode(t, marked, old)))
	_ = w.Close()
	expectFormats(t, zipped.Bytes(), source.Options{}, old)
}

func TestBrokenStreamIsReadInTheDialectThatGetsFurthest(t *testing.T) {
	u, err := fixtures.Sample("graal-amd64-narrow", "Arith.fib")
	if err != nil {
		t.Fatal(err)
	}
	for it := range source.Read(bytes.NewReader(u.Stream[:len(u.Stream)/2]), source.Options{}) {
		if it.Err == nil || it.Unit.Format != u.Format || len(it.Code.Sites) == 0 {
			t.Errorf("%+v with %d sites: %v", it.Unit.Format, len(it.Code.Sites), it.Err)
		}
	}
}

func TestReadErrorIsReported(t *testing.T) {
	broken := errors.New("disk on fire")
	var last error
	for it := range source.Read(io.MultiReader(strings.NewReader(strings.Repeat("text\n", 99)), iotest.ErrReader(broken)), source.Options{}) {
		last = it.Err
	}
	if !errors.Is(last, broken) {
		t.Errorf("got %v", last)
	}
}

func TestCorpusFormatsComeFromTheBytes(t *testing.T) {
	for _, e := range corpus.Need(t).Load(t, corpus.Compiled()...) {
		expectFormats(t, e.Unit.Stream, source.Options{}, e.Unit.Format)
	}
}

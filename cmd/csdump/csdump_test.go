package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/corpus"
)

// facts is what the corpus says of a unit in a log.
type facts struct {
	DumpName                                               string
	Name                                                   *string
	IsNmethod                                              bool
	ChunkSizes                                             []int
	Sites, TotalFrameSize, TargetCodeSize, DataSectionSize int
	SiteCounts                                             map[string]int
}

type logFacts struct {
	Dialect int
	Typed   bool
	Units   []facts
}

func factsOf(t *testing.T, log []byte, want logFacts) (got logFacts) {
	got.Dialect, got.Typed = want.Dialect, want.Typed
	for line := range bytes.Lines(csdump(t, log, "json")) {
		var u struct {
			Name                                   string
			StreamName                             *string
			Stub, Typed                            bool
			ChunkSizes                             []int
			Dialect, CodeSize, FrameSize, DataSize int
			Sites                                  []struct{ Kind string }
		}
		if err := json.Unmarshal(line, &u); err != nil {
			t.Fatal(err)
		}
		if u.Dialect != want.Dialect || u.Typed != want.Typed {
			got.Dialect, got.Typed = u.Dialect, u.Typed
		}
		counts := map[string]int{}
		for _, s := range u.Sites {
			counts[strings.Replace(s.Kind, "implicitDispatch", "implicitException", 1)]++
		}
		got.Units = append(got.Units, facts{u.Name, u.StreamName, !u.Stub, u.ChunkSizes, len(u.Sites), u.FrameSize, u.CodeSize, u.DataSize, counts})
	}
	return got
}

var (
	addresses = regexp.MustCompile(`0x[0-9a-f]{16}`)
	dumpLines = regexp.MustCompile(`(?m)^(Dumping serialized .*|\[CHUNK .*|0x\w{16}: .*|)\n`)
)

func withoutAddresses(log []byte) string {
	return addresses.ReplaceAllString(string(bytes.Join(dumpLines.FindAll(log, -1), nil)), "A")
}

func TestCorpusLogs(t *testing.T) {
	c := corpus.Need(t)
	files := c.Files("logs/*.json")
	if len(files) == 0 {
		t.Skip("the corpus has no logs")
	}
	for _, file := range files {
		var want logFacts
		description, err := fs.ReadFile(c, file)
		log, logErr := fs.ReadFile(c, strings.TrimSuffix(file, "json")+"log")
		if err := errors.Join(err, logErr, json.Unmarshal(description, &want)); err != nil {
			t.Fatal(err)
		}
		if want.Dialect == 21 {
			want.Dialect = 17
		}
		if diff := cmp.Diff(want, factsOf(t, log, want)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", file, diff)
		}
		if diff := cmp.Diff(withoutAddresses(log), withoutAddresses(csdump(t, log, "convert", "--to", "log"))); diff != "" {
			t.Errorf("%s, converted (-HotSpot +csdump):\n%s", file, diff)
		}
		csdump(t, log, "list")
	}
}

func TestNamesCannotDriveTheTerminal(t *testing.T) {
	const name = "a\x1b[2J\u009b\u202e\r"
	u := &codestream.Unit{Name: name, Format: codestream.Format{Target: abi.AMD64}, Text: []byte{0xE8, 0, 0, 0, 0}, Foreign: []codestream.Symbol{{Address: 1, Name: name}}}
	if err := u.SetCode(&codestream.Code{Name: name, Comments: []codestream.Comment{{Text: name}}, Sites: []codestream.Site{{Kind: codestream.SiteForeignCall, Target: 1}}}); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"list", "hex", "json", "verify", "stats", "frame --pc 0", "convert --to log"} {
		var out bytes.Buffer
		run(strings.Fields(command), bytes.NewReader(unitFile(t, u)), &out, &out)
		raw := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if !strings.Contains(out.String(), "[2J") || strings.ContainsFunc(out.String(), raw) {
			t.Errorf("%s printed %q", command, &out)
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestOutputFails(t *testing.T) {
	file := bytes.Repeat(sampleFile(t, "graal-amd64"), 20)
	for err, want := range map[error]string{syscall.EPIPE: "", io.ErrShortWrite: "csdump: short write\n"} {
		var stderr strings.Builder
		in := bytes.NewReader(file)
		status := run(nil, in, failingWriter{err}, &stderr)
		if stderr.String() != want || status != min(len(want), exitFound) || in.Len() == 0 {
			t.Errorf("%v: status %d and %q, with %d bytes unread", err, status, &stderr, in.Len())
		}
	}
}

func TestProgressIsWipedBeforeOutput(t *testing.T) {
	var terminal strings.Builder
	o, _ := parseArgs([]string{"stats"})
	j := newJob(o, bytes.NewReader(sampleFile(t, "graal-amd64")), &terminal)
	j.progress.terminal = &terminal
	j.run(&terminal)
	if !regexp.MustCompile(`^(csdump: read 0 MB\r {17}\r)+\d+ units`).MatchString(terminal.String()) {
		t.Errorf("the terminal got %.200q", &terminal)
	}
}

// The parts are weighed by encoding, so reading the fields is an independent check.
func TestWeightsAgreeWithFields(t *testing.T) {
	starts := map[string]part{
		"sites:length": headerPart, "assumptions:length": dependencyPart, "methods:length": dependencyPart, "comments:length": commentPart,
		"site:pcOffset": sitePart, "dispatchOffset": sitePart, "hasDerived": oopMapPart, "type": virtualObjectPart, "depth": scopePart,
		"virtualObjects:length": sitePart,
	}
	var s scale
	defer s.writer.Release()
	for u, err := range codestream.ReadUnits(bytes.NewReader(csdump(t, sampleFile(t, "graal-amd64"), "convert", "--to=unit", "--type-info=on"))) {
		if err != nil {
			t.Fatal(err)
		}
		var want [numParts]int64
		current := headerPart
		_ = codestream.Fields(u.Stream, u.Format, func(f codestream.Field) {
			if p, ok := starts[f.Label]; ok {
				current = p
			}
			want[current] += int64(f.Size)
			want[typeInfoPart] += int64(f.TypeRecord)
		})
		code, _ := u.Decode()
		if got, err := s.weigh(u, code); err != nil || got.parts != want {
			t.Errorf("%s: got %v, %v; want %v", u.Name, got.parts, err, want)
		}
	}
}

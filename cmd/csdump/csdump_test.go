package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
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

func TestLongNamesSurviveEveryContainer(t *testing.T) {
	lengths := []int{65535, 65536, 16 << 20}
	if testing.Short() {
		lengths = lengths[:2]
	}
	for _, length := range lengths {
		name := strings.Repeat("n", length)
		u := &codestream.Unit{Name: name, Format: codestream.Format{Target: abi.AMD64}}
		if err := u.SetCode(&codestream.Code{Name: name}); err != nil {
			t.Fatal(err)
		}
		for _, to := range []string{"log", "raw", "unit"} {
			var got struct{ Name, StreamName string }
			err := json.Unmarshal(csdump(t, csdump(t, unitFile(t, u), "convert", "--to", to), "json"), &got)
			if err != nil || got.Name != name || got.StreamName != name {
				t.Errorf("%s: a name of %d bytes came back with %d and %d: %v", to, length, len(got.Name), len(got.StreamName), err)
			}
		}
	}
}

func TestLongNamesAreNotRepeatedInFull(t *testing.T) {
	long := strings.Repeat("n", 1<<16)
	u := &codestream.Unit{Format: codestream.Format{Target: abi.AMD64}, Objects: []string{long + "a", long + "b"}}
	locals := slices.Repeat([]debuginfo.Value{{Kind: abi.Object, Form: debuginfo.Pooled}, {Kind: abi.Object, Form: debuginfo.Pooled, Bits: 1}}, 50)
	info := &debuginfo.Info{Frames: []debuginfo.Frame{{Locals: locals}}}
	if err := u.SetCode(&codestream.Code{Sites: []codestream.Site{{Kind: codestream.SiteSafepoint, Debug: info}}}); err != nil {
		t.Fatal(err)
	}
	file := unitFile(t, u)
	for _, command := range []string{"list", "json"} {
		out := csdump(t, file, command)
		names := regexp.MustCompile(`«n+… \(65537 bytes, CRC \w+\)»`).FindAll(out, 2)
		if len(out) > len(file) || len(names) != 2 || bytes.Equal(names[0], names[1]) {
			t.Errorf("%s printed %d bytes for %d, with the names %q", command, len(out), len(file), names)
		}
	}
}

// FuzzCommands covers what lies between the readers: telling containers and
// formats apart, refusals, and what each command makes of a partial unit.
func FuzzCommands(f *testing.F) {
	for _, name := range []string{"jdk17-tail.log", "jdk25-refused.log", "jdk17-abort-overflow.log"} {
		log, err := os.ReadFile(filepath.Join("testdata", "logs", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(log)
	}
	units := sampleFile(f, "backend-s390x")
	f.Add(units)
	f.Add(csdump(f, units, "convert", "--to=raw", "--unit=keep"))
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, command := range []string{"list", "hex", "json", "verify", "stats", "frame --pc 32"} {
			if status := run(strings.Fields(command), bytes.NewReader(input), io.Discard, io.Discard); status == exitUsage {
				t.Fatalf("%s blames its arguments", command)
			}
		}
		var converted bytes.Buffer
		if run([]string{"convert", "--to=unit"}, bytes.NewReader(input), &converted, io.Discard) != exitFine {
			return
		}
		refusals := regexp.MustCompile(`\n  HotSpot refused .*\n`) // only a log has them
		before, after := refusals.ReplaceAll(csdump(t, input, "list"), nil), csdump(t, converted.Bytes(), "list")
		if diff := cmp.Diff(string(before), string(after)); diff != "" {
			t.Fatalf("converting changed the listing (-before +after):\n%s", diff)
		}
	})
}

func TestColour(t *testing.T) {
	for _, c := range []struct {
		terminal      bool
		noColor, term string
		want          bool
	}{{true, "", "xterm", true}, {false, "", "xterm", false}, {true, "1", "xterm", false}, {true, "", "dumb", false}} {
		t.Setenv("NO_COLOR", c.noColor)
		t.Setenv("TERM", c.term)
		if got := wantsColor(c.terminal); got != c.want {
			t.Errorf("%+v: got %t", c, got)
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

// Package corpus reads streams that HotSpot's own serializer wrote, with what
// they should decode to and what HotSpot's installer made of them. It serves
// tests and benchmarks.
//
// The whole corpus lies outside the project, since most of it derives from the
// JDK. [Builtin] is the part that tests the format's edges.
package corpus

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A Corpus is a folder of streams.
type Corpus struct{ fs.FS }

// Patterns for the files that hold units.
const (
	Edge       = "edge-*.jsonl*"        // built by hand; not installable
	JDKMethods = "jdk-methods*.jsonl*"  // Graal's code for java.base
	Programs   = "run/*/units-*.jsonl*" // Graal's code for runnable programs
)

// Compiled returns the patterns for all of Graal's code, or under -short for its small part.
func Compiled() []string {
	if testing.Short() {
		return []string{Programs}
	}
	return []string{JDKMethods, Programs}
}

//go:embed testdata
var builtin embed.FS

// Builtin returns a corpus of [Edge] files and the VMs' constants. Dialect 25 has
// every edge unit, and the others have the short ones.
func Builtin() Corpus {
	files, _ := fs.Sub(builtin, "testdata") // fails only for a malformed name
	return Corpus{files}
}

// Dir returns the folder that $JITKIT_CORPUS names, or else ../shared/corpus.
// A relative path counts from the project's root.
func Dir() (string, error) {
	dir := cmp.Or(os.Getenv("JITKIT_CORPUS"), filepath.Join("..", "shared", "corpus"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(projectRoot(), dir)
	}
	if _, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("no corpus (set JITKIT_CORPUS): %w", err)
	}
	return dir, nil
}

// projectRoot looks for this package, since benchmarks have a go.mod of their own.
func projectRoot() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "corpus", "files.go")); err == nil {
			return dir
		}
	}
	return "."
}

// Open returns the corpus in dir.
func Open(dir string) Corpus { return Corpus{os.DirFS(dir)} }

// Need returns the corpus in [Dir], or skips the test.
func Need(tb testing.TB) Corpus {
	tb.Helper()
	dir, err := Dir()
	if err != nil {
		tb.Skip(err)
	}
	return Open(dir)
}

// Files returns the files that match the patterns.
func (c Corpus) Files(patterns ...string) []string {
	var files []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(c.FS, pattern) // a malformed pattern matches nothing
		files = append(files, matches...)
	}
	return files
}

// Load returns the entries of the files that match the patterns. It skips the
// test if there are none.
func (c Corpus) Load(tb testing.TB, patterns ...string) []*Entry {
	tb.Helper()
	var all []*Entry
	for _, file := range c.Files(patterns...) {
		entries, err := c.Read(file)
		if err != nil {
			tb.Fatal(err)
		}
		all = append(all, entries...)
	}
	if len(all) == 0 {
		tb.Skipf("the corpus has no units in %q", patterns)
	}
	return all
}

// readLines parses a file, perhaps compressed, that has one T to a line.
func readLines[T any](c Corpus, file string) ([]*T, error) {
	content, err := fs.ReadFile(c.FS, file)
	if err != nil {
		return nil, err
	}
	var r io.Reader = bytes.NewReader(content)
	if strings.HasSuffix(file, ".gz") {
		if r, err = gzip.NewReader(r); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	var lines []*T
	for decoder := json.NewDecoder(r); ; {
		line := new(T)
		if err := decoder.Decode(line); errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, len(lines)+1, err)
		}
		lines = append(lines, line)
	}
}

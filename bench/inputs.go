package main

import (
	"fmt"
	"path/filepath"

	"github.com/jitkit/jitkit/internal/corpus"
)

// capturedDir holds Graal's code for programs/.
const capturedDir = "captured"

// generatedDir is a batch whose sources peers/run.sh compiles.
const generatedDir = "../tools/differential/testdata/000035-000035/wide"

// An input is a set of Graal's units, in both dialects.
type input struct {
	suffix           string // of the cases' names
	dir              func(*lab) string
	units17, units25 string  // patterns
	must             float64 // for encode and install
}

var (
	jdkMethods = input{"", func(l *lab) string { return l.corpusDir }, "jdk-methods.jsonl*", "jdk-methods-25.jsonl*", 3}
	ownUnits   = input{"/small", func(*lab) string { return capturedDir }, "units-17.jsonl*", "units-25.jsonl*", 2}
	// generated is a random program of the differential test, dense with virtual objects and locks.
	generated = input{"/generated", func(*lab) string { return generatedDir }, ownUnits.units17, ownUnits.units25, 2}
	inputs    = []input{jdkMethods, ownUnits, generated}
)

// path returns the input's file that matches a pattern.
func (in input) path(l *lab, pattern string) string {
	dir := in.dir(l)
	if dir == "" {
		skip("there is no corpus: use --corpus")
	}
	files := corpus.Open(dir).Files(pattern)
	if len(files) == 0 {
		skip("%s has no %s", dir, pattern)
	}
	return filepath.Join(dir, files[0])
}

// read returns the entries of a file, which the caller must not change.
func (l *lab) read(path string) []*corpus.Entry {
	if l.entries[path] == nil {
		if l.entries == nil {
			l.entries = map[string][]*corpus.Entry{}
		}
		l.entries[path] = must(corpus.Open(filepath.Dir(path)).Read(filepath.Base(path)))
	}
	return l.entries[path]
}

func (in input) read17(l *lab) []*corpus.Entry { return l.read(in.path(l, in.units17)) }
func (in input) read25(l *lab) []*corpus.Entry { return l.read(in.path(l, in.units25)) }

// overUnits measures a pass over entries.
func (l *lab) overUnits(entries []*corpus.Entry, do func(*corpus.Entry), tidy func()) figure {
	f := timeParts(l, entries, do, tidy)
	f.of = countUnits(entries)
	return f
}

func countUnits(entries []*corpus.Entry) string { return fmt.Sprintf("%d units", len(entries)) }

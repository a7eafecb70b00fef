package main

import (
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/corpus"
)

// TestCorpusAndOwnCases runs both sides of every case once, but for the JVMs.
// A side checks its own results.
func TestCorpusAndOwnCases(t *testing.T) {
	t.Setenv("JDK17", "")
	t.Setenv("JDK25", "")
	l := &lab{}
	l.corpusDir, _ = corpus.Dir()
	defer l.close()
	for _, c := range allCases() {
		t.Run(c.name, func(t *testing.T) {
			r := l.compare(c)
			if isMissing(r.oursErr) {
				t.Skip(r.oursErr)
			}
			for _, err := range r.problems() {
				if !isMissing(err) {
					t.Error(err)
				}
			}
		})
	}
}

func TestWrongResultFailsTheCase(t *testing.T) {
	wrong := recursion
	wrong.want++
	_, err := new(lab).try(wrong.on(abi.Portable))
	if err == nil || isMissing(err) || !strings.Contains(err.Error(), "the result is 6765") {
		t.Errorf("got %v", err)
	}
}

package main

import (
	"strings"
	"testing"
	"time"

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

func TestSidesTakeTurnsAndKeepTheirBest(t *testing.T) {
	var order string
	giving := func(name string, values ...float64) side {
		return func(*lab) figure {
			order += name
			return figure{value: values[strings.Count(order, name)-1], allocs: 1}
		}
	}
	l := &lab{budget: time.Second}
	r := l.compare(benchCase{ours: giving("a", 9, 2, 7, 5, 3, 4, 8, 6), theirs: giving("b", 7, 8, 9, 7, 8, 9, 6, 7), must: 3})
	if order != strings.Repeat("ab", rounds) || r.ratio() != 3 || !r.met() {
		t.Errorf("the order is %s, the ratio %v, and met %v", order, r.ratio(), r.met())
	}
	if r.allocFree = true; r.met() {
		t.Error("a case that must not allocate met its mark, though it does")
	}
}

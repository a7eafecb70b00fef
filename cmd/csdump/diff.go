package main

import (
	"bytes"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/listing"
)

// A side is one of the two files. Its units wait until the other has one of the
// same name, so files in the same order take little memory.
type side struct {
	file    string
	next    func() (unit, bool)
	waiting map[string][]waitingUnit
	count   int
}

type waitingUnit struct {
	*codestream.Unit
	name          string
	number        int
	guessedTarget bool
}

func (j *job) diff() {
	var sides [2]side
	for i, file := range j.files {
		next, stop := iter.Pull(j.units(file))
		defer stop()
		sides[i] = side{file: file, next: next, waiting: map[string][]waitingUnit{}}
	}
	for more := true; more; {
		moreOld, moreNew := j.advance(&sides, 0), j.advance(&sides, 1)
		more = moreOld || moreNew
	}
	before, after := sides[0].unmatched(), sides[1].unmatched()
	if sides[0].count == 1 && sides[1].count == 1 && len(before) == 1 {
		j.compare(&sides, [2]waitingUnit{before[0], after[0]}) // whatever their names: a raw stream may have none
		return
	}
	for i, units := range [][]waitingUnit{before, after} {
		for _, u := range units {
			j.print(listing.Title, "only in %s: %s", sides[i].file, u.name)
			j.status = exitFound
		}
	}
}

// advance takes one unit from side i, and reports false at its end.
func (j *job) advance(sides *[2]side, i int) bool {
	this, other := &sides[i], &sides[1-i]
	u, ok := this.next()
	if !ok || u.Err != nil {
		return ok
	}
	this.count++
	var pair [2]waitingUnit
	name := u.Name()
	pair[i] = waitingUnit{u.Unit, name, this.count, u.GuessedTarget}
	partners := other.waiting[name]
	if len(partners) == 0 {
		this.waiting[name] = append(this.waiting[name], pair[i])
		return true
	}
	if pair[1-i], other.waiting[name] = partners[0], partners[1:]; len(partners) == 1 {
		delete(other.waiting, name)
	}
	j.compare(sides, pair)
	return true
}

func (s *side) unmatched() (units []waitingUnit) {
	for _, named := range s.waiting {
		units = append(units, named...)
	}
	slices.SortFunc(units, func(a, b waitingUnit) int { return a.number - b.number })
	return units
}

func (j *job) compare(sides *[2]side, pair [2]waitingUnit) {
	shared := [2]*codestream.Unit{inCommon(pair[0], pair[1]), inCommon(pair[1], pair[0])}
	if reflect.DeepEqual(shared[0], shared[1]) {
		return
	}
	var listings [2]bytes.Buffer
	for i, u := range shared {
		code, _ := u.Decode() // it has decoded before
		listing.List(&listings[i], u, code, listing.Options{Stable: true, NoFormat: true})
	}
	text := diff.Diff(sides[0].file+": "+listing.Escape(pair[0].name), listings[0].Bytes(), sides[1].file+": "+listing.Escape(pair[1].name), listings[1].Bytes())
	if text == nil {
		return
	}
	j.status = exitFound
	styles := map[byte]listing.Style{'-': listing.Bad, '+': listing.Good, '@': listing.Accent}
	_, hunks, _ := strings.Cut(string(text), "\n") // the first line repeats the next two
	for line := range strings.Lines(hunks) {
		j.print(styles[line[0]], "%s", strings.TrimSuffix(line, "\n"))
	}
}

// inCommon returns u without what other's kind of file cannot hold: a log has
// no machine code, no symbols and no target but its byte order, and a raw
// stream no name either.
func inCommon(u, other waitingUnit) *codestream.Unit {
	if !bare(u.Unit) && !bare(other.Unit) {
		return u.Unit
	}
	shared := &codestream.Unit{Format: u.Format, Stream: u.Stream}
	if other.Name != "" {
		shared.Name = u.Name
	}
	if target := other.Format.Target; u.guessedTarget && !other.guessedTarget && target.BigEndian() == u.Format.Target.BigEndian() {
		shared.Format.Target = target
	}
	return shared
}

func bare(u *codestream.Unit) bool {
	return len(u.Text)+len(u.Methods)+len(u.Classes)+len(u.Foreign)+len(u.Handles)+len(u.Objects) == 0
}

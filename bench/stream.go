package main

import (
	"bytes"
	"fmt"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/corpus"
	"github.com/jitkit/jitkit/internal/verify"
)

func streamCases() (cases []benchCase) {
	for _, in := range inputs {
		cases = append(cases, benchCase{name: "encode" + in.suffix, ours: in.encode, peer: "HotSpot 25", theirs: in.serializeInHotSpot, must: in.must, allocFree: true})
	}
	for _, in := range inputs {
		cases = append(cases,
			benchCase{name: "decode" + in.suffix, ours: in.decode},
			benchCase{name: "verify" + in.suffix, ours: in.verify},
			benchCase{name: "unitfile/write" + in.suffix, ours: in.writeUnitFile},
			benchCase{name: "unitfile/read" + in.suffix, ours: in.readUnitFile},
		)
	}
	return cases
}

func (in input) encode(l *lab) figure {
	var w codestream.Writer
	defer w.Release()
	entries := in.read25(l)
	format := entries[0].Unit.Format // of all: the peer does not load one for each unit either
	write := func(e *corpus.Entry) { check(w.Write(e.Code, format)) }
	for _, e := range entries {
		write(e)
		expectStream(e, w.AppendTo(nil))
	}
	return l.overUnits(entries, write, nil)
}

func (in input) serializeInHotSpot(l *lab) figure {
	return timeJava(serializer, in.path(l, in.units25))(l)
}

func expectStream(e *corpus.Entry, stream []byte) {
	if !bytes.Equal(stream, e.Unit.Stream) {
		check(fmt.Errorf("%s: the stream is not HotSpot's", e.ID))
	}
}

func (in input) decode(l *lab) figure {
	var d codestream.Decoder
	entries := in.read25(l)
	for _, e := range entries {
		expectStream(e, must(codestream.Encode(must(d.Decode(e.Unit.Stream, e.Unit.Format)), e.Unit.Format)))
	}
	return l.overUnits(entries, func(e *corpus.Entry) { must(d.Decode(e.Unit.Stream, e.Unit.Format)) }, nil)
}

func (in input) verify(l *lab) figure {
	var v verify.Verifier
	return l.overUnits(in.read25(l), func(e *corpus.Entry) { must(v.Plan(e.Unit)) }, nil)
}

func unitFile(entries ...*corpus.Entry) []byte {
	var file bytes.Buffer
	for _, e := range entries {
		check(codestream.WriteUnits(&file, e.Unit))
	}
	return file.Bytes()
}

func (in input) writeUnitFile(l *lab) figure {
	var file bytes.Buffer
	entries := in.read25(l)
	size := len(unitFile(entries...))
	return l.overUnits(entries, func(e *corpus.Entry) { check(codestream.WriteUnits(&file, e.Unit)) }, func() {
		expect("the file's size", file.Len(), size)
		file.Reset()
	})
}

func (in input) readUnitFile(l *lab) figure {
	entries := in.read25(l)
	file := unitFile(entries...)
	f := l.timeEach(func() {
		count := 0
		for u, err := range codestream.ReadUnits(bytes.NewReader(file)) {
			check(err)
			expectStream(entries[count], u.Stream)
			count++
		}
		expect("the number of units", count, len(entries))
	})
	f.of = countUnits(entries)
	return f
}

package main

import (
	"cmp"
	"fmt"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/dumptext"
	"github.com/jitkit/jitkit/internal/listing"
)

func (j *job) convert() {
	var writer codestream.Writer
	defer writer.Release()
	var buffer []byte
	for u := range j.units(j.files...) {
		if j.to == toRaw && j.selected > 1 {
			j.complain("a raw stream holds one unit, and there are more: choose with --unit")
			return
		}
		if u.Err != nil {
			continue
		}
		converted := *u.Unit
		converted.Format.Dialect = cmp.Or(j.dialect, u.Unit.Format.Dialect)
		if j.typeInfo != nil {
			converted.Format.TypeInfo = *j.typeInfo
		}
		err := checkMarks(u.Code, u.Unit.Format, converted.Format)
		if err == nil {
			err = writer.Write(u.Code, converted.Format)
		}
		switch {
		case err != nil:
		case j.to == toLog:
			buffer = dumptext.Append(buffer[:0], listing.Escape(u.Name()), writer.Chunks())
			_, _ = j.out.Write(buffer) // the sink keeps the error
		case j.to == toUnit:
			buffer = writer.AppendTo(buffer[:0])
			converted.Name, converted.Stream = u.Name(), buffer
			err = codestream.WriteUnits(j.out, &converted)
		default:
			buffer = writer.AppendTo(nil)
		}
		if err != nil && j.sink.err == nil {
			j.complain("%s: %v", u.place(), err)
		}
	}
	if j.to == toRaw {
		_, _ = j.out.Write(buffer)
	}
}

// checkMarks refuses a mark that the encoder would write, but that means nothing in the new format.
func checkMarks(code *codestream.Code, from, to codestream.Format) error {
	for i := range code.Sites {
		s := &code.Sites[i]
		if s.Kind != codestream.SiteMark {
			continue
		}
		name, meant := from.MarkName(s.Mark)
		if _, means := to.MarkName(s.Mark); meant && !means {
			return fmt.Errorf("site %d at pc %d: dialect %d has no mark %s", i, s.PC, to.Dialect, name)
		}
	}
	return nil
}

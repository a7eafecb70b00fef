package source

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
)

// A detector works out the formats of the streams of one input. They are likely
// to be all the same, which decides for a stream that fits more than one.
type detector struct {
	options Options
	decoder codestream.Decoder
	// The format of the latest stream that left no doubt. A field is zero before that.
	dialect codestream.Dialect
	target  abi.Target
}

func (o Options) override(f codestream.Format) codestream.Format {
	f.Target, f.Dialect = cmp.Or(o.Target, f.Target), cmp.Or(o.Dialect, f.Dialect, codestream.JDK25)
	if o.TypeInfo != nil {
		f.TypeInfo = *o.TypeInfo
	}
	return f
}

// candidates returns the formats to try, the likeliest first. They need not differ.
func (d *detector) candidates(stream []byte) (formats [4]codestream.Format) {
	first := codestream.Format{
		Target:   cmp.Or(d.target, abi.AMD64),
		Dialect:  cmp.Or(d.dialect, codestream.JDK25),
		TypeInfo: bytes.HasPrefix(stream, []byte("\x01\x0acode:flags")),
	}
	for i := range formats {
		f := first
		if i&1 != 0 {
			f.Dialect = codestream.JDK17 + codestream.JDK25 - f.Dialect
		}
		if i&2 != 0 {
			if f.Target = abi.S390X; first.Target.BigEndian() {
				f.Target = abi.AMD64
			}
		}
		formats[i] = d.options.override(f)
	}
	return formats
}

func (d *detector) settled() bool { return d.dialect != 0 && d.target != 0 }

// learn notes what stream shows for certain, until the format is settled.
func (d *detector) learn(stream []byte) {
	if d.settled() {
		return
	}
	var fit []codestream.Format
	for _, f := range d.candidates(stream) {
		if code, err := d.decoder.Decode(stream, f); err == nil {
			fit = append(fit, f)
			d.target = cmp.Or(d.options.Target, targetOf(code, f), d.target)
		}
	}
	for _, f := range fit {
		if f.Dialect != fit[0].Dialect {
			return
		}
	}
	if len(fit) > 0 {
		d.dialect = fit[0].Dialect
	}
}

// targetOf returns the target that code's sites point to, or 0. A compiled
// method has its two handlers on any target, and on amd64 some odd pc.
func targetOf(code *codestream.Code, f codestream.Format) abi.Target {
	handlers := 0
	for i := range code.Sites {
		s := &code.Sites[i]
		switch {
		case f.Target.BigEndian():
			return f.Target
		case s.PC%4 != 0:
			return abi.AMD64
		case s.Mark == codestream.MarkExceptionHandlerEntry || s.Mark == codestream.MarkDeoptHandlerEntry:
			handlers++
		}
	}
	if handlers == 2 && code.CodeSize%4 == 0 && code.Sites[0].PC == 0 && hasCall(code) {
		return abi.ARM64
	}
	return 0
}

func hasCall(code *codestream.Code) bool {
	return slices.ContainsFunc(code.Sites, func(s codestream.Site) bool { return s.Kind == codestream.SiteForeignCall })
}

// item decodes stream in the first format that fits, or else in the one that gets furthest.
func (d *detector) item(name string, stream []byte) *Item {
	formats := d.candidates(stream)
	format := formats[0]
	code, err := d.decoder.Decode(stream, format)
	if doubtful(code, err) {
		best := d.fitOf(code, err, true)
		for _, f := range formats[1:] {
			if code, err = d.decoder.Decode(stream, f); d.fitOf(code, err, false) > best {
				format, best = f, d.fitOf(code, err, false)
			}
		}
		code, err = d.decoder.Decode(stream, format)
	}
	if err == nil && format.Dialect != formats[0].Dialect {
		d.dialect = format.Dialect
	}
	if target := targetOf(code, format); err == nil && d.options.Target == 0 && target != 0 {
		if d.target = target; target != format.Target {
			format.Target = target
			code, err = d.decoder.Decode(stream, format)
		}
	}
	u := &codestream.Unit{Name: name, Format: format, Stream: stream}
	u.Conventions.Reasons = format.Dialect
	return &Item{Unit: u, Code: code, GuessedTarget: d.options.Target == 0, Err: err}
}

// doubtful reports whether another format may do better. Without sites or a
// name a stream decodes in either byte order, but the wrong one gives huge sizes.
func doubtful(code *codestream.Code, err error) bool {
	return err != nil || len(code.Sites) == 0 && uint32(code.CodeSize|code.FrameSize) >= 1<<24
}

// fitOf ranks an attempt: by success, then by sites read, then by bytes read.
// The input's known dialect wins the last of these.
func (d *detector) fitOf(code *codestream.Code, err error, likeliest bool) int64 {
	var fault *codestream.DecodeError
	switch {
	case !doubtful(code, err):
		return math.MaxInt64
	case !errors.As(err, &fault):
		return math.MaxInt64 - 1
	case likeliest && d.dialect != 0:
		return int64(len(code.Sites))<<32 | math.MaxUint32
	}
	return int64(len(code.Sites))<<32 | int64(fault.Offset)
}

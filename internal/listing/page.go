// Package listing shows a unit to people: as a listing, as a labelled hexdump,
// as a picture of one frame, and as JSON.
package listing

import (
	"fmt"
	"io"
)

// Options say how to show a unit.
type Options struct {
	// Color allows ANSI colours.
	Color bool
	// Bytes puts each instruction's bytes in a listing.
	Bytes bool
	// Stable leaves out what changes from run to run: addresses, the compile id
	// and the values of relocations.
	Stable bool
	// NoFormat leaves out the dialect and the type-info switch.
	NoFormat bool
}

// Style is an ANSI graphic rendition.
type Style string

// The styles.
const (
	Plain   Style = ""
	Title   Style = "1"
	Faint   Style = "2"
	Bad     Style = "31"
	Good    Style = "32"
	Notable Style = "33"
	Accent  Style = "36"
)

// Paint returns text escaped, and in the given style if o allows colours.
func (o Options) Paint(style Style, text string) string {
	if text = Escape(text); !o.Color || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// A page writes lines. Every line goes through put, so no name can escape.
// It leaves a failure to write for w to keep, as a bufio.Writer does.
type page struct {
	Options
	w      io.Writer
	buffer []byte // empty, with room for a line
}

func newPage(w io.Writer, options Options) *page { return &page{Options: options, w: w} }

func (p *page) line(style Style, format string, args ...any) {
	p.row("", style, format, args...)
}

// row writes a line that starts with a margin, which holds no text of the user's.
func (p *page) row(margin string, style Style, format string, args ...any) {
	p.put(fmt.Appendf(p.start(margin), format, args...), len(margin), style)
}

// start and put are row for the lines that come by the million: the caller
// appends to what start returns, and gives put the margin's length.
func (p *page) start(margin string) []byte { return append(p.buffer, margin...) }

func (p *page) put(line []byte, margin int, style Style) {
	if text := line[margin:]; p.Color && style != Plain || printablePrefix(text) < len(text) {
		line = append(line[:margin], p.Paint(style, string(text))...)
	}
	line = append(line, '\n')
	_, _ = p.w.Write(line)
	p.buffer = line[:0]
}

// pad appends spaces up to the given width, which is at most 48.
func pad(line []byte, width int) []byte {
	const blanks = "                                                "
	return append(line, blanks[:max(width-len(line), 0)]...)
}

package listing

import (
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape returns s with Go escapes for what could drive a terminal, end a line
// or reorder it, and for bytes that are not UTF-8. All other text is kept.
func Escape(s string) string {
	if printablePrefix([]byte(s)) == len(s) {
		return s
	}
	var text strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		piece := s[:size]
		if unsafeRune(r) || r == utf8.RuneError && size == 1 {
			piece = strings.Trim(strconv.QuoteToASCII(piece), `"`)
		}
		text.WriteString(piece)
		s = s[size:]
	}
	return text.String()
}

// A jsonEscaper escapes the rest of those characters in the output of encoding/json,
// which writes a whole value at a time.
type jsonEscaper struct{ w io.Writer }

func (e jsonEscaper) Write(text []byte) (int, error) {
	written := 0
	for at := printablePrefix(text); at < len(text); at += printablePrefix(text[at:]) {
		r, size := utf8.DecodeRune(text[at:])
		if r > '~' && unsafeRune(r) {
			fmt.Fprintf(e.w, `%s\u%04x`, text[written:at], r)
			written = at + size
		}
		at += size
	}
	n, err := e.w.Write(text[written:])
	return written + n, err
}

// printablePrefix returns how many of text's first bytes are printable ASCII.
func printablePrefix(text []byte) (n int) {
	// A byte that is not gets its top bit from subtracting a space or from adding 1.
	const ones = 0x0101010101010101
	for ; n+8 <= len(text); n += 8 {
		if word := binary.LittleEndian.Uint64(text[n:]); ((word-' '*ones)|(word+ones))&(0x80*ones) != 0 {
			break
		}
	}
	for n < len(text) && ' ' <= text[n] && text[n] <= '~' {
		n++
	}
	return n
}

func unsafeRune(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

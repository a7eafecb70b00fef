package listing

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape returns s with Go escapes for what could drive a terminal, end a line
// or reorder it, and for bytes that are not UTF-8. All other text is kept.
func Escape(s string) string {
	if printableASCII(s) {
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

// EscapeJSON escapes the rest of those characters in the output of encoding/json.
func EscapeJSON(s string) string {
	var text strings.Builder
	for {
		at := strings.IndexFunc(s, func(r rune) bool { return r > '~' && unsafeRune(r) })
		if at < 0 {
			return text.String() + s
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		fmt.Fprintf(&text, `%s\u%04x`, s[:at], r)
		s = s[at+size:]
	}
}

func printableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

func unsafeRune(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

package dumptext

import (
	"bytes"
	"strings"
)

// cursor matches the parts of a line, whatever its letter case and spacing.
// After the first mismatch it matches nothing.
type cursor struct {
	rest []byte
	bad  bool
}

// hexValues maps a byte to its value as a hex digit, or to notHex.
var hexValues = func() (values [256]byte) {
	for i := range values {
		values[i] = notHex
	}
	for i, digit := range []byte(upperDigits) {
		values[digit], values[lower(digit)] = byte(i), byte(i)
	}
	return values
}()

const (
	upperDigits = "0123456789ABCDEF"
	notHex      = 0xFF
	// blanks includes the no-break space that web pages put in runs of spaces.
	blanks = " \t\u00a0"
)

// markup undoes what web pages, and the XML of -XX:LogFile, do to a method's name.
var markup = strings.NewReplacer("\u00a0", " ", "&lt;", "<", "&gt;", ">")

// plainText returns a name or a message as HotSpot printed it.
func plainText(text []byte) string {
	return markup.Replace(string(bytes.Trim(text, blanks)))
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func (c *cursor) skipBlanks() {
	if len(c.rest) > 0 && (c.rest[0] <= ' ' || c.rest[0] > '~') {
		c.rest = bytes.TrimLeft(c.rest, blanks)
	}
}

// text matches s, which is in lower case. A space in s matches any blanks, or none.
func (c *cursor) text(s string) *cursor {
	c.skipBlanks()
	for i := 0; i < len(s) && !c.bad; i++ {
		switch {
		case s[i] == ' ':
			c.skipBlanks()
		case len(c.rest) > 0 && lower(c.rest[0]) == s[i]:
			c.rest = c.rest[1:]
		default:
			c.bad = true
		}
	}
	return c
}

func (c *cursor) number(base uint64, mostDigits int) (n uint64) {
	digits := 0
	for ; digits < len(c.rest) && uint64(hexValues[c.rest[digits]]) < base; digits++ {
		n = n*base + uint64(hexValues[c.rest[digits]])
	}
	c.rest = c.rest[digits:]
	c.bad = c.bad || digits == 0 || digits > mostDigits
	return n
}

func (c *cursor) address() uint64 { return c.text("0x").number(16, 16) }

func (c *cursor) count() int {
	c.skipBlanks()
	return int(c.number(10, 9))
}

// bytes fills row from pairs of hex digits.
func (c *cursor) bytes(row []byte) bool {
	s := c.rest
	for len(row) >= 2 && len(s) >= 5 && s[0] == ' ' { // a group as HotSpot prints it
		d0, d1, d2, d3 := hexValues[s[1]], hexValues[s[2]], hexValues[s[3]], hexValues[s[4]]
		if d0|d1|d2|d3 == notHex {
			break
		}
		row[0], row[1] = d0<<4|d1, d2<<4|d3
		row, s = row[2:], s[5:]
	}
	for i := range row {
		if len(s) > 0 && s[0] == ' ' {
			s = s[1:]
		}
		if len(s) > 0 && hexValues[s[0]] == notHex {
			s = bytes.TrimLeft(s, blanks)
		}
		if len(s) < 2 {
			return false
		}
		high, low := hexValues[s[0]], hexValues[s[1]]
		if high|low == notHex {
			return false
		}
		row[i], s = high<<4|low, s[2:]
	}
	c.rest = s
	return true
}

// find returns the first place in line where phrase matches, and a cursor after it.
func find(line []byte, phrase string) (at int, after cursor) {
	for at, b := range line {
		if lower(b) != phrase[0] {
			continue
		}
		if c := (cursor{rest: line[at:]}); !c.text(phrase).bad {
			return at, c
		}
	}
	return -1, cursor{bad: true}
}

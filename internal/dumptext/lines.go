package dumptext

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is the length at which a line is read in pieces. A heading is as long
// as its name, and so must be shorter.
const maxLine = 32 << 20

// lines reads a log's lines, and mends those that the VM's other output broke.
type lines struct {
	scanner *bufio.Scanner
	number  int
	// indent is the width of what precedes HotSpot's text on a line, such as a timestamp.
	indent int
	// What -XX:+PrintCompilation lines have shown: whether uptimes are padded, or else the last.
	padded bool
	uptime int
	mended []byte
}

func newLines(r io.Reader) *lines {
	scanner := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 16<<10), maxLine)
	scanner.Split(splitLine)
	return &lines{scanner: scanner}
}

// splitLine ends a line at LF, CR LF or CR.
func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	advance = end + 1
	if cr := bytes.IndexByte(data[:end], '\r'); cr >= 0 {
		if cr+1 < end {
			advance = cr + 1
		}
		end = cr
	}
	switch {
	case advance <= len(data):
		return advance, data[:end], nil
	case atEOF && len(data) > 0 || len(data) == maxLine:
		return len(data), data[:end], nil
	}
	return 0, nil, nil
}

// next returns the next line, which is valid until the next call.
func (l *lines) next() (line []byte, ok bool) {
	if !l.scanner.Scan() {
		return nil, false
	}
	l.number++
	return l.scanner.Bytes(), true
}

// text returns line without its indent.
func (l *lines) text(line []byte) []byte { return line[min(l.indent, len(line)):] }

// intrusion matches the start of a line of -XX:+PrintCompilation (perhaps an uptime; id,
// flags, tier, method) or of -Xlog.
var intrusion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:(\d{1,16}) +)?(\d{1,16}) [ %s!bnSBN]{5} (?:[\d-] )? +\S+::|\[\d+[.,]\d+[sS]\]\[`)
})

// mend takes out of line what another thread printed in the middle of it, and
// adds the rest from the lines that follow. A dump is printed a byte at a time,
// so that is common.
func (l *lines) mend(line []byte) []byte {
	own, broken := l.cutIntrusion(line)
	if !broken {
		return line
	}
	if at, _ := findHeading(own); at >= 0 {
		l.indent = at
	} else if at, _ := find(l.text(own), "0x"); at < 0 {
		return line // nothing of a dump's comes before it
	}
	l.mended = append(l.mended[:0], own...)
	for broken && len(l.mended) < maxLine {
		line, _ = l.next()
		own, broken = l.cutIntrusion(line)
		l.mended = append(l.mended, l.text(own)...)
	}
	return l.mended
}

func (l *lines) cutIntrusion(line []byte) (own []byte, found bool) {
	if !bytes.Contains(line, []byte("::")) && !bytes.Contains(line, []byte("][")) {
		return line, false
	}
	// The usual case, a line that is all the VM's, need not wait for the regexp.
	if startsPadded(l.text(line)) {
		l.padded = true
		return nil, true
	}
	match := intrusion().FindSubmatchIndex(line)
	if match == nil {
		return line, false
	}
	start := match[0]
	if idEnd := match[5]; idEnd >= 0 {
		start = l.compilationStart(line, match[2], match[3], idEnd)
	}
	return bytes.TrimRight(line[:start], " "), true
}

// compilationStart tells a row's digits from the uptime in line[start:end], or
// from the compile id where there is no uptime.
func (l *lines) compilationStart(line []byte, start, end, idEnd int) int {
	const idWidth = 4
	padded := start >= 0 && bytes.HasSuffix(line[:start], []byte("  "))
	switch {
	case padded:
		l.padded = true
		return start
	case start < 0 || l.padded:
		return max(idEnd-idWidth, 0)
	}
	// Newer VMs do not pad the uptime. Within a line, it is the shortest number that is not below the last one.
	for at := end - 1; ; at-- {
		if uptime := (&cursor{rest: line[at:end]}).count(); at == start || start > l.indent && uptime >= l.uptime {
			l.uptime = uptime
			return at
		}
	}
}

// startsPadded reports whether line starts with a padded uptime.
func startsPadded(line []byte) bool {
	const width = 7
	c := cursor{rest: line}
	c.count()
	return !c.bad && len(line)-len(c.rest) == width && bytes.HasPrefix(line, []byte("  "))
}

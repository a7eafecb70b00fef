package dumptext

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

// A sample is a dump's name and chunks.
type sample struct {
	name   string
	chunks [][]byte
}

// samples has rows that end in spaces, rows whose characters look like hex, and
// chunks that end with a full row, a short one and a single byte.
func samples() []sample {
	random := make([]byte, 500)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	return []sample{
		{"p.A.f(int, long)", [][]byte{random[:64], random[64:65], random[65:]}},
		{"odd (head: 0x1) grüß", [][]byte{[]byte("0123456789ABCDEF   spaces       a::b [chunk 0x1: last")}},
		{"", [][]byte{random[:30]}},
	}
}

func sampleLog() string {
	var text []byte
	for _, s := range samples() {
		text = Append(text, s.name, s.chunks)
	}
	return string(text)
}

func readAll(t testing.TB, r io.Reader) (dumps []*Dump) {
	for d, err := range Read(r) {
		if err != nil {
			t.Fatal(err)
		}
		dumps = append(dumps, d)
	}
	return dumps
}

func eachLine(change func(i int, line string) string) func(string) string {
	return func(log string) string {
		lines := strings.Split(log, "\n")
		for i := range lines {
			lines[i] = change(i, lines[i])
		}
		return strings.Join(lines, "\n")
	}
}

var timestamps = eachLine(func(_ int, line string) string { return "2027-01-02T18:02:59.1234567Z " + line })

func replacing(old, new string) func(string) string {
	return func(log string) string { return strings.ReplaceAll(log, old, new) }
}

// intruding puts a line of the VM's into every line, between two of the pieces that HotSpot prints.
func intruding(format string) func(string) string {
	return func(log string) string {
		return fmt.Sprintf(format, 95) + eachLine(func(i int, line string) string {
			at := len("0x0000000000000000:") + i%9*5 + i%2*3
			if !strings.HasPrefix(line, "0x") {
				at = strings.Index(line, ", ")
			}
			if at < 0 || at > len(line) {
				return line
			}
			return line[:at] + fmt.Sprintf(format, 95+i) + line[at:]
		})(log)
	}
}

func TestWaysOfSavingALog(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(log string) string {
			log, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(log, "\n", "\r\n"))
			return log
		}
	}
	compilation := intruding("%7d  225       3       java.lang.String::length (11 bytes)\n")
	for name, save := range map[string]func(string) string{
		"untouched":       func(log string) string { return log },
		"CRLF":            replacing("\n", "\r\n"),
		"CR":              replacing("\n", "\r"),
		"double spaced":   replacing("\n", "\r\r\n\n"),
		"no last newline": strings.TrimSpace,
		"BOM":             func(log string) string { return "\ufeff" + log },
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"upper case":      strings.ToUpper,
		"lower case":      strings.ToLower,
		"trimmed":         eachLine(func(_ int, line string) string { return strings.TrimSpace(line) }),
		"spaces folded":   replacing("  ", " "),
		"no-break spaces": replacing(" ", "\u00a0"),
		"tabs":            replacing(" ", "\t"),
		"no characters":   func(log string) string { return regexp.MustCompile(`(?m)  .{16}$`).ReplaceAllString(log, "") },
		"timestamps":      timestamps,
		"line numbers":    eachLine(func(i int, line string) string { return fmt.Sprint("jvm.log:", i, ":", line) }),
		"thread in hex":   eachLine(func(_ int, line string) string { return "0x7f00: [INFO] " + line }),
		"-Xlog prefix":    eachLine(func(_ int, line string) string { return "[0.123s][info][app] " + line }),
		"module prefix":   eachLine(func(_ int, line string) string { return "  12  3 build::test | " + line }),
		"quoted":          eachLine(func(_ int, line string) string { return "> " + line }),
		"indented":        eachLine(func(_ int, line string) string { return "    " + line }),
		"coloured":        eachLine(func(_ int, line string) string { return "\x1b[32m" + line + "\x1b[0m" }),
		"JSON":            eachLine(func(_ int, line string) string { return `{"log":"` + line + `\n"}` }),
		"other lines":     replacing("\n", "\nthe last line at 0x1: # chunk of [chunks]\n[0.5s][info][gc] Pause\n"),
		"wrapped at 80":   func(log string) string { return regexp.MustCompile(`(?m)^(.{80})(.)`).ReplaceAllString(log, "$1\n$2") },
		"wrapped at 72": func(log string) string {
			return regexp.MustCompile(`(?m)^(.{59,72}) (.)`).ReplaceAllString(log, "$1\n$2")
		},
		"compilations": compilation,
		"both":         func(log string) string { return timestamps(compilation(log)) },
		"JDK 25's":     intruding("%d  225       3       java.lang.String::length (11 bytes)\n"),
		"-Xlog":        intruding("[0.%03ds][info][gc] Pause Young\n"),
	} {
		log := save(sampleLog())
		for _, r := range []io.Reader{strings.NewReader(log), iotest.OneByteReader(strings.NewReader(log))} {
			dumps := readAll(t, r)
			if len(dumps) != len(samples()) {
				t.Errorf("%s: %d dumps", name, len(dumps))
				continue
			}
			for i, s := range samples() {
				d := dumps[i]
				sameName := strings.EqualFold(strings.Join(strings.Fields(d.Name), ""), strings.ReplaceAll(s.name, " ", ""))
				if d.Err != nil || !sameName || !bytes.Equal(d.Stream, slices.Concat(s.chunks...)) || len(d.Chunks) != len(s.chunks) {
					t.Errorf("%s: dump %d is %q with %d bytes: %v", name, i, d.Name, len(d.Stream), d.Err)
				}
			}
		}
	}
}

// The program's own line may come between any two of the pieces that HotSpot
// prints, and may look like more of the row.
func TestTornRows(t *testing.T) {
	stream := samples()[0].chunks[0]
	lines := slices.Collect(strings.Lines(string(Append(nil, "f", [][]byte{stream}))))
	read := func(row int, text string) *Dump {
		log := strings.Join(slices.Concat(lines[:row], []string{text}, lines[row+1:]), "")
		plain, stamped := readAll(t, strings.NewReader(log)), readAll(t, strings.NewReader(timestamps(log)))
		if len(plain) != 1 || len(stamped) != 1 || !bytes.Equal(plain[0].Stream, stamped[0].Stream) {
			t.Fatalf("%q gives %+v, and with timestamps %+v", text, plain, stamped)
		}
		return plain[0]
	}
	const firstRow, lastRow, addressWidth = 2, 5, len("0x0000000000000000:")
	gaps := []int{len("0x"), addressWidth}
	for group := range rowBytes / 2 {
		gaps = append(gaps, addressWidth+5*group+1, addressWidth+5*group+3, addressWidth+5*group+5)
	}
	for _, row := range []int{firstRow, lastRow} {
		if d := read(row, strings.Replace(lines[row], ":", "progress 7\n:", 1)); d.Err != nil || !bytes.Equal(d.Stream, stream) {
			t.Errorf("torn before the colon: %v, % x", d.Err, d.Stream)
		}
		for _, intruder := range []string{"progress 7\n", "42\n", "2027\n", "118230\n", "\n", "one\nmore\n"} {
			text := lines[row]
			for i, at := range gaps {
				if d := read(row, text[:at]+intruder+text[at:]); d.Err != nil || !bytes.Equal(d.Stream, stream) {
					t.Errorf("%q at column %d: %v, % x", intruder, at, d.Err, d.Stream)
				}
				for _, again := range gaps[i+1:] {
					d := read(row, text[:at]+intruder+text[at:again]+intruder+text[again:])
					if !bytes.HasPrefix(stream, d.Stream) || d.Err == nil && len(d.Stream) < len(stream) {
						t.Errorf("%q at columns %d and %d is misread as % x", intruder, at, again, d.Stream)
					}
				}
			}
		}
	}
}

func TestMarkupLeavesTheName(t *testing.T) {
	log := Append(nil, "A.&lt;init&gt;(int,\u00a0int)", [][]byte{{1}})
	if got := readAll(t, bytes.NewReader(log))[0].Name; got != "A.<init>(int, int)" {
		t.Errorf("got %q", got)
	}
}

// All three dumps are at the same address, as those of one compiler thread are.
func TestDamageIsNeverMisread(t *testing.T) {
	lines := slices.Collect(strings.Lines(sampleLog()))
	for i, line := range lines {
		for how, damaged := range map[string]string{
			"lost":         strings.Join(slices.Concat(lines[:i], lines[i+1:]), ""),
			"five lost":    strings.Join(slices.Concat(lines[:i], lines[min(i+5, len(lines)):]), ""),
			"doubled":      strings.Join(slices.Concat(lines[:i+1], lines[i:]), ""),
			"a digit lost": strings.Join(slices.Concat(lines[:i], []string{line[:min(21, len(line))] + line[min(22, len(line)):]}, lines[i+1:]), ""),
			"the last":     strings.Join(lines[:i+1], ""),
		} {
			for _, d := range readAll(t, strings.NewReader(damaged)) {
				if !slices.ContainsFunc(samples(), func(s sample) bool {
					whole := slices.Concat(s.chunks...)
					return bytes.Equal(whole, d.Stream) || d.Err != nil && bytes.HasPrefix(whole, d.Stream) ||
						d.chunks == 0 && bytes.HasPrefix(whole, d.Stream) // without its heading; decoding will tell
				}) {
					t.Errorf("line %d %s: dump %q has %d wrong bytes: %v", i+1, how, d.Name, len(d.Stream), d.Err)
				}
			}
		}
	}
}

func TestFaults(t *testing.T) {
	lines := slices.Collect(strings.Lines(sampleLog()))
	for want, log := range map[string]string{
		"line 4: the row at 0x00007f000000001c is missing":      lines[0] + lines[1] + lines[2] + lines[4],
		"the dump is cut off before the row at 0x00007f0000000": lines[0] + lines[1] + lines[2],
		"line 1: the dump is cut off before chunk 0":            lines[0],
		"line 1: a dump's heading is cut off or garbled":        lines[0][:70],
		"line 1: chunk 1 comes without the chunks before it":    lines[7],
		"line 2: the stream is longer than the limit":           "HotSpotCompiledCode stream for f:\n# chunk 0, 999999999 bytes\n",
	} {
		if dumps := readAll(t, strings.NewReader(log)); len(dumps) != 1 || !strings.Contains(fmt.Sprint(dumps[0].Err), want) {
			t.Errorf("want %q, got %+v", want, dumps)
		}
	}
}

func TestRefusalNeedsTheSameBytes(t *testing.T) {
	log := string(Append(nil, "f", [][]byte{{1, 2, 3, 4}})) + "JVMCIError: no\nat 0x00007f000000000e in HotSpotCompiledCode stream\n" +
		"Last 2 bytes up to current read position 0x00007f000000000e in HotSpotCompiledCode stream for g:\n0x00007f000000000c: "
	if dumps := readAll(t, strings.NewReader(log+"0102")); len(dumps) != 1 || *dumps[0].Refusal != (Refusal{"no", 0x7f000000000e, 1}) {
		t.Errorf("the same bytes: %+v", dumps)
	}
	if dumps := readAll(t, strings.NewReader(log+"0909")); len(dumps) != 2 || dumps[0].Refusal != nil || !dumps[1].Tail {
		t.Errorf("other bytes at a reused address: %+v", dumps)
	}
}

func TestReadStreams(t *testing.T) {
	log := strings.NewReader(strings.Repeat(sampleLog(), 1000))
	for range Read(log) {
		break
	}
	if read := log.Size() - int64(log.Len()); read > 100<<10 {
		t.Errorf("%d bytes were read before the first dump came", read)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(Append(nil, "f", [][]byte{[]byte("seventeen bytes!!"), {1}}))
	f.Add([]byte("HotSpotCompiledCode stream for f:\n# chunk 0, 2 bytes\n0x10: 01     72  225       2       a::b\n02\n#  fatal error: f: at 0x11\n"))
	f.Add([]byte("x\nat 0x12 in HotSpotCompiledCode stream\nLast 2 bytes up to current read position 0x12 in HotSpotCompiledCode stream for f:\n0x10: 0102"))
	f.Add([]byte("# chunk 0, 16 bytes\n0x10: 3031 3233 34step 7\n35 3637 3839 4142 4344 4546  0123456789ABCDEF\n"))
	f.Fuzz(func(t *testing.T, log []byte) {
		for _, d := range readAll(t, bytes.NewReader(log)) {
			declared := 0
			for _, c := range d.Chunks {
				declared += c.Size
			}
			if len(d.Stream) > declared || d.Err == nil && len(d.Stream) != declared || 2*len(d.Stream) > len(log) {
				t.Fatalf("%d bytes of the %d declared: %v", len(d.Stream), declared, d.Err)
			}
			again := readAll(t, bytes.NewReader(Append(nil, "f", [][]byte{d.Stream})))
			if len(again) != 1 || again[0].Err != nil || !bytes.Equal(again[0].Stream, d.Stream) {
				t.Fatalf("% x, printed and read again, is %+v", d.Stream, again)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	dump := string(Append(nil, "p.A.f(int, long)", [][]byte{bytes.Repeat(samples()[0].chunks[2], 7)}))
	for _, c := range []struct{ name, log string }{
		{"plain", dump},
		{"timestamps", timestamps(dump)},
		{"compilations", dump + strings.Repeat("     72  225       3       java.lang.String::length (11 bytes)\n", 200)},
		{"other text", dump + strings.Repeat("INFO com.example.Server - handled a request for /catalog/data in 12 ms\n", 200)},
	} {
		b.Run(c.name, func(b *testing.B) {
			log := strings.Repeat(c.log, 100)
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				readAll(b, strings.NewReader(log))
			}
		})
	}
}

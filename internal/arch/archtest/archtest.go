// Package archtest checks a port against a disassembler's reading of its code.
package archtest

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/property"
)

// PC is the address at which each piece of code under test starts.
const PC = 0x1_0000_0ff8

// Port is a port with a disassembler.
type Port struct {
	*arch.Port
	// Decode returns the text and length of the first instruction of code, which runs at pc.
	Decode func(code []byte, pc uint64) (text string, length int)
}

// List returns the instructions of code that starts at pc, with "; " between them.
func (p Port) List(code []byte, pc uint64) string {
	var lines []string
	for offset := 0; offset < len(code); {
		text, length := p.Decode(code[offset:], pc+uint64(offset))
		lines = append(lines, strings.Join(strings.Fields(text), " "))
		offset += length
	}
	return strings.Join(lines, "; ")
}

// Assemble returns the listing of what write emits at pc.
func (p Port) Assemble(pc uint64, write func(arch.Assembler)) string {
	a := p.NewAssembler(nil, pc)
	write(a)
	return p.List(a.Bytes(), pc)
}

// Sequence is some use of an assembler, and its listing.
type Sequence struct {
	Write func(a arch.Assembler)
	Want  string
}

// CheckSequences compares each sequence with its listing.
func (p Port) CheckSequences(t *testing.T, sequences []Sequence) {
	t.Helper()
	for _, s := range sequences {
		if got := p.Assemble(PC, s.Write); got != s.Want {
			t.Errorf("\n got %s\nwant %s", got, s.Want)
		}
	}
}

// Site is some code, in hex, and what is claimed of it.
type Site struct {
	Use  arch.Use
	Code string
}

// Patch is a site, a value, and the listing once it is patched, or "" if the value is out of reach.
type Patch struct {
	Site
	Value uint64
	Want  string
}

// text returns the site's code, after the given number of zeros.
func (s Site) text(offset int) []byte {
	code, err := hex.DecodeString(strings.ReplaceAll(s.Code, " ", ""))
	if err != nil {
		panic(err)
	}
	return append(make([]byte, offset), code...)
}

// offset returns a place for the site at which its end is aligned, as that of a linked call must be.
func (s Site) offset() int { return 8 + len(s.text(0))%4 }

// CheckPatches finds and patches each site, which must span its whole code.
func (p Port) CheckPatches(t *testing.T, patches []Patch) {
	t.Helper()
	for _, test := range patches {
		offset := test.offset()
		text, address := test.text(offset), PC-uint64(offset)
		op, err := p.Find(text, offset, test.Use)
		if err != nil || int(op.End) != len(text) {
			t.Errorf("%s: found %+v, %v", test.Code, op, err)
			continue
		}
		fits := p.Patch(text, address, op, test.Value)
		switch got := p.List(text[offset:], PC); {
		case test.Want == "" && (fits || !bytes.Equal(text, test.text(offset))):
			t.Errorf("%s: %#x is out of reach, but gave %t and %s", test.Code, test.Value, fits, got)
		case test.Want != "" && (!fits || got != test.Want):
			t.Errorf("%s with %#x: fits is %t\n got %s\nwant %s", test.Code, test.Value, fits, got, test.Want)
		}
	}
}

// CheckRefusals checks that each site is not found, with an error that has the given words.
func (p Port) CheckRefusals(t *testing.T, refusals map[Site]string) {
	t.Helper()
	for site, want := range refusals {
		if _, err := p.Find(site.text(0), 0, site.Use); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", site.Code, err, want)
		}
	}
}

// CheckBarrier checks that code is an entry barrier whose guard is in the data section.
func (p Port) CheckBarrier(t *testing.T, code string) {
	t.Helper()
	if op, err := p.Find(Site{Code: code}.text(8), 8, arch.UseBarrier); op != arch.GuardInData(8) || err != nil {
		t.Errorf("%s: found %+v, %v", code, op, err)
	}
}

// CheckAnyBytes damages and cuts the sites. Whatever is then found must lie
// within the code, and a patch must stay inside it and leave it of the same form.
func (p Port) CheckAnyBytes(t *testing.T, patches []Patch) {
	property.Check(t, 100, func(t *rapid.T) {
		text := rapid.SampledFrom(patches).Draw(t, "start").text(0)
		for range 20 {
			text[rapid.IntRange(0, len(text)-1).Draw(t, "byte")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
			code := text[:len(text)-rapid.IntRange(0, len(text)).Draw(t, "cut")]
			pc, value := rapid.IntRange(-1, len(text)).Draw(t, "pc"), rapid.Uint64().Draw(t, "value")
			for use := range arch.UseBarrier + 1 {
				op, err := p.Find(code, pc, use)
				if err != nil {
					continue
				}
				if int(op.End) < pc || int(op.End) > len(code) {
					t.Fatalf("%x, use %d: found %+v", code, use, op)
				}
				patched := bytes.Clone(code)
				p.Patch(patched, 0, op, value)
				again, err := p.Find(patched, pc, use)
				if again != op || err != nil || !bytes.Equal(patched[:pc], code[:pc]) || !bytes.Equal(patched[op.End:], code[op.End:]) {
					t.Fatalf("%x, use %d: patched to %x, which gives %+v, %v", code, use, patched, again, err)
				}
			}
		}
	})
}

// CheckRelinking checks, at every alignment and to both ends of a code cache, that
// a relinked branch is the one that the assembler would have written.
func (p Port) CheckRelinking(t *testing.T) {
	t.Helper()
	reach := uint64(p.MaxCodeCache - 16)
	for name, write := range map[string]func(arch.Assembler, uint64){
		"Link":        arch.Assembler.Link,
		"LinkIfEqual": func(a arch.Assembler, target uint64) { a.LinkIfEqual(1, 2, target) },
		"Call":        arch.Assembler.Call,
	} {
		for pc := uint64(PC); pc < PC+8; pc += uint64(len(p.Halt)) {
			for _, target := range []uint64{PC, PC + reach, PC - reach} {
				a := p.NewAssembler(nil, pc)
				write(a, PC+64)
				if name != "Call" && a.PC()%4 != 0 {
					t.Errorf("%s at %#x ends at %#x, so it cannot be rewritten atomically", name, pc, a.PC())
				}
				code := a.Bytes()
				last := (*[4]byte)(code[len(code)-4:])
				*last = p.Relink(*last, a.PC(), target)
				if name == "Call" {
					p.CallToJump(code, len(code))
				}
				want := p.Assemble(pc, func(a arch.Assembler) {
					if name == "Call" {
						a.Jump(target)
					} else {
						write(a, target)
					}
				})
				if got := p.List(code, pc); got != want {
					t.Errorf("%s at %#x: got %s, want %s", name, pc, got, want)
				}
			}
		}
	}
}

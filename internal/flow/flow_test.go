package flow_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/fixtures"
	"github.com/jitkit/jitkit/internal/corpus"
	"github.com/jitkit/jitkit/internal/flow"
	"github.com/jitkit/jitkit/internal/listing"
)

func check(t testing.TB, v *flow.Verifier, u *codestream.Unit) flow.Report {
	t.Helper()
	code, err := u.Decode()
	if err != nil {
		t.Fatal(err)
	}
	report, err := v.Check(u, code)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func samples(t testing.TB, set string) []*codestream.Unit {
	t.Helper()
	units, err := fixtures.Samples(set)
	if err != nil {
		t.Fatal(err)
	}
	return units
}

func TestFindings(t *testing.T) {
	const (
		enter = "4883ec18" // 0: sub rsp, 24
		poll  = "418502"   // 4: test [r10], eax
		leave = "4883c418c3"
	)
	state := func(local debuginfo.Value, oops ...debuginfo.Oop) *debuginfo.Info {
		return &debuginfo.Info{Oops: oops, Frames: []debuginfo.Frame{{Locals: []debuginfo.Value{local}}}}
	}
	site := func(kind codestream.SiteKind, pc int32, info *debuginfo.Info) []codestream.Site {
		return []codestream.Site{{PC: pc, Kind: kind, Debug: info}}
	}
	safepoint := func(info *debuginfo.Info) []codestream.Site { return site(codestream.SiteSafepoint, 4, info) }
	none, reference, oop := new(debuginfo.Info), debuginfo.Slot(abi.Object, 8), debuginfo.Oop{At: debuginfo.AtSP(8), Size: 8}
	for _, c := range []struct {
		text  string
		sites []codestream.Site
		want  string
	}{
		{enter + poll + "75fb" + leave, safepoint(state(reference, oop)), ""},
		{enter + poll + "75fb" + leave, nil, "warning: pc 0x4 (4): a loop through here and 0x7 has no poll"},
		{enter + poll + leave, site(codestream.SiteInfopoint, 5, none), "error: pc 0x5 (5): the infopoint site is inside the instruction `test dword ptr [r10], eax` at 0x4"},
		{"4883ec28" + poll + "4883c428c3", safepoint(none), "error: pc 0x4 (4): the stream declares a frame of 32 bytes, but the code has built one of 48"},
		{enter + "c3", nil, "error: pc 0x4 (4): the code returns with sp 24 bytes below"},
		{enter + poll + leave, safepoint(state(reference)), "error: pc 0x4 (4): scope 0, local 0: the oop map lacks the reference in sp+8"},
		{enter + poll + leave, safepoint(state(debuginfo.Slot(abi.Int, 8), oop)), "error: pc 0x4 (4): scope 0, local 0: the oop map takes the int in sp+8 for a reference"},
		{enter + poll + leave, safepoint(state(reference, debuginfo.Oop{At: oop.At, Size: 4})), "error: pc 0x4 (4): scope 0, local 0: the reference in sp+8 is narrow in only one"},
		{enter + poll + leave, safepoint(state(debuginfo.Value{}, debuginfo.Oop{At: oop.At, Size: 8, Derived: true, Base: debuginfo.AtSP(0)})), "error: pc 0x4 (4): the base sp+0"},
		{enter + "90" + leave, site(codestream.SiteImplicitException, 4, none), "error: pc 0x4 (4): the implicit exception is at `nop`, which cannot fault"},
		{"c3909090" + poll, safepoint(none), "warning: pc 0x4 (4): no path reaches the safepoint site"},
		{"ffe09090" + poll, safepoint(none), "skipped: sites behind a computed jump"},
		{"4889ec90" + poll + "c3", safepoint(none), "skipped: the frame size at some sites"},
		{"7401" + poll + "c3", nil, "error: pc 0x0 (0): control goes from `jz 0x3` to 0x3, which is inside the instruction"},
		{"90", nil, "error: pc 0x0 (0): control goes from `nop` to 0x1, which is outside the code"},
		{"06", nil, "warning: pc 0x0 (0): control reaches bytes that are no known instruction: 06"},
	} {
		u := &codestream.Unit{Name: "f", Format: codestream.Format{Target: abi.AMD64}}
		u.Text, _ = hex.DecodeString(c.text)
		entry := []codestream.Site{{Kind: codestream.SiteMark, Mark: codestream.MarkVerifiedEntry}}
		if err := u.SetCode(&codestream.Code{FrameSize: 32, Sites: append(entry, c.sites...)}); err != nil {
			t.Fatal(err)
		}
		report := check(t, new(flow.Verifier), u)
		var got []string
		for _, f := range report.Findings {
			got = append(got, f.String())
		}
		for _, what := range report.Skipped {
			got = append(got, "skipped: "+what)
		}
		if len(got) != min(len(c.want), 1) || !strings.HasPrefix(strings.Join(got, ""), c.want) {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestCallSitesAfterVEXAndEVEX(t *testing.T) {
	const (
		vectors = "4883ec18" + "c5fb58c1" + "c5f877" + "62f1744858c1" // sub; vaddsd; vzeroupper; vaddps zmm
		call    = "e800000000"                                        // at 0x11
		leave   = "4883c418c3"
	)
	for _, c := range []struct {
		name, text string
		pc         int32
		want       string
	}{
		{"at the call", vectors + call + leave, 0x11, ""},
		{"at an EVEX opcode that reads as a call", vectors + "62f17548e8c1" + "909090" + leave, 0x15, "pc 0x15 (21): the foreignCall site is inside the instruction `vpsubsb zmm0, zmm1, zmm1` at 0x11"},
		{"at a cut-off call", vectors + "e80102", 0x11, "error: pc 0x11 (17): "},
	} {
		u := &codestream.Unit{Name: "f", Format: codestream.Format{Target: abi.AMD64}, Foreign: []codestream.Symbol{{Address: 1, Name: "g"}}}
		u.Text, _ = hex.DecodeString(c.text)
		code := &codestream.Code{FrameSize: 32, Sites: []codestream.Site{
			{Kind: codestream.SiteMark, Mark: codestream.MarkVerifiedEntry},
			{PC: c.pc, Kind: codestream.SiteForeignCall, Target: 1, Debug: new(debuginfo.Info)},
		}}
		if err := u.SetCode(code); err != nil {
			t.Fatal(err)
		}
		text, err := fixtures.Listing(u)
		if c.want != "" && !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
		if beside := "0x000b  vaddps zmm0, zmm1, zmm1\n  0x0011  call 0x16\n          ^ foreign call g\n"; c.want == "" && (err != nil || !strings.Contains(text, beside)) {
			t.Errorf("%s: %v\n%s", c.name, err, text)
		}
	}
}

func expectNoErrors(t *testing.T, v *flow.Verifier, u *codestream.Unit) {
	t.Helper()
	report := check(t, v, u)
	for _, f := range report.Findings {
		if !f.Warning || !strings.Contains(f.Cause, "a loop") {
			t.Errorf("%s: %v", u.Name, f)
		}
	}
	if len(report.Skipped) > 0 {
		t.Logf("%s: skipped %q", u.Name, report.Skipped)
	}
}

func TestSamplesPass(t *testing.T) {
	var v flow.Verifier
	for _, set := range fixtures.SampleSets() {
		for _, u := range samples(t, set) {
			expectNoErrors(t, &v, u)
		}
	}
}

func TestCorpusPasses(t *testing.T) {
	var v flow.Verifier
	for _, e := range corpus.Need(t).Load(t, corpus.Compiled()...) {
		expectNoErrors(t, &v, e.Unit)
	}
}

// FuzzCheck also drives all that shows a unit, which shares the control-flow graph.
func FuzzCheck(f *testing.F) {
	for _, set := range fixtures.SampleSets() {
		u := samples(f, set)[1]
		f.Add(uint8(u.Format.Target-1), u.Format.Dialect == codestream.JDK17, u.Stream, u.Text)
	}
	var v flow.Verifier
	f.Fuzz(func(t *testing.T, target uint8, old bool, stream, text []byte) {
		u := &codestream.Unit{Format: codestream.Format{Target: abi.Target(target%4 + 1)}, Stream: stream, Text: text}
		if u.Relocations = []codestream.Relocation{{Offset: int32(target)}}; old {
			u.Format.Dialect = codestream.JDK17
		}
		code, err := u.Decode()
		listing.List(io.Discard, u, code, listing.Options{Stable: true})
		listing.Hex(io.Discard, u, code, nil, nil, listing.Options{})
		listing.JSON(u, code)
		for _, s := range code.Sites[:min(len(code.Sites), 20)] {
			_ = listing.Frame(io.Discard, u, code, int(s.PC), listing.Options{})
		}
		if _, checkErr := v.Check(u, code); fmt.Sprint(checkErr) != fmt.Sprint(err) {
			t.Fatalf("decoding gave %v, and checking %v", err, checkErr)
		}
	})
}

func TestFrameSizeOnEveryTarget(t *testing.T) {
	for target := abi.AMD64; target.Valid(); target++ {
		functions := []backend.Function{{Slots: 1}, {Slots: 1000, EntryBarrier: true}}
		if target == abi.AMD64 || target == abi.ARM64 {
			functions = append(functions, backend.Function{Slots: 1, Extension: 48})
		}
		for _, f := range functions {
			f.Target, f.Name = target, "f"
			b := backend.New(new([]byte), f)
			if b.Entry(); f.Extension > 0 {
				b.Extend(f.Extension)
			}
			b.Frame()
			b.Call("g", abi.Sig(abi.Void), nil)
			b.Return()
			u, err := b.Unit()
			if err != nil {
				t.Fatal(err)
			}
			if report := check(t, new(flow.Verifier), u); len(report.Findings)+len(report.Skipped) > 0 {
				t.Errorf("%+v: %v", f, report)
			}
			code, _ := u.Decode()
			code.FrameSize += 16 + u.Conventions.Extension
			if err := u.SetCode(code); err != nil {
				t.Fatal(err)
			}
			if report := check(t, new(flow.Verifier), u); !strings.Contains(fmt.Sprint(report), "the code has built one of") {
				t.Errorf("%+v, with a larger frame declared: %v", f, report)
			}
		}
	}
}

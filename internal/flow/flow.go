// Package flow adds to the installer's checks those that are too slow or too
// strict for it: they follow the machine code's control flow, and compare each
// oop map with its scopes.
package flow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/disasm"
	"github.com/jitkit/jitkit/internal/verify"
)

// Finding is something wrong with a unit, or with Warning set, something suspect.
type Finding struct {
	verify.Finding
	Warning bool
}

// String returns text such as "error: pc 0x51 (81): ...". Listings give a pc in
// hex, and causes give offsets in decimal.
func (f Finding) String() string {
	text := "error: "
	if f.Warning {
		text = "warning: "
	}
	if f.PC >= 0 {
		text += fmt.Sprintf("pc %#x (%d): ", f.PC, f.PC)
	}
	if text += f.Cause; f.HotSpot {
		text += " [HotSpot refuses this too]"
	}
	return text
}

// Report is the result of all the checks.
type Report struct {
	// Findings are in pc order, after those about the whole unit.
	Findings []Finding
	// Skipped names the checks that could not be made, and why.
	Skipped []string
}

// Errors returns the number of findings that are no warnings.
func (r *Report) Errors() (n int) {
	for _, f := range r.Findings {
		if !f.Warning {
			n++
		}
	}
	return n
}

// A Verifier checks one unit after another, reusing its memory. The zero
// Verifier is ready for use.
type Verifier struct {
	installer verify.Verifier

	unit   *codestream.Unit
	code   *codestream.Code
	graph  disasm.Graph
	report Report
}

// Check makes the installer's checks and this package's. code is u's stream,
// decoded. An error means that no check could be made.
func (v *Verifier) Check(u *codestream.Unit, code *codestream.Code) (Report, error) {
	base, err := v.installer.Check(u)
	if err != nil {
		return Report{}, err
	}
	v.unit, v.code, v.report = u, code, Report{Skipped: base.Skipped}
	for _, f := range base.Findings {
		v.report.Findings = append(v.report.Findings, Finding{Finding: f})
	}
	v.checkScopes()
	switch {
	case len(u.Text) == 0:
		v.skip("instruction boundaries, the frame size against the prologue, and polls in loops: no machine code")
	case len(u.Text) <= verify.MaxCodeSize:
		v.graph.Trace(u.Format.Target, u.Text, code)
		v.checkSites()
		v.checkPaths()
		v.checkLoops()
	}
	if len(base.Findings) < verify.MaxFindings && len(v.report.Findings) >= verify.MaxFindings {
		v.skip(fmt.Sprintf("all else: stopped at %d findings", verify.MaxFindings))
	}
	slices.SortStableFunc(v.report.Findings, func(a, b Finding) int { return cmp.Compare(max(a.PC, -1), max(b.PC, -1)) })
	return v.report, nil
}

func (v *Verifier) add(warning bool, pc int, format string, args []any) {
	if len(v.report.Findings) < verify.MaxFindings {
		v.report.Findings = append(v.report.Findings, Finding{verify.Finding{PC: pc, Cause: fmt.Sprintf(format, args...)}, warning})
	}
}

func (v *Verifier) refuse(pc int, format string, args ...any) { v.add(false, pc, format, args) }
func (v *Verifier) warn(pc int, format string, args ...any)   { v.add(true, pc, format, args) }

func (v *Verifier) skip(what string) {
	if !slices.Contains(v.report.Skipped, what) {
		v.report.Skipped = append(v.report.Skipped, what)
	}
}

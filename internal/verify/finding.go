package verify

import "fmt"

// Finding is a reason to refuse a unit.
type Finding struct {
	PC    int // or -1
	Cause string
	// HotSpot says that a product build of HotSpot would refuse the unit too.
	HotSpot bool
}

func (f *Finding) Error() string {
	if f.PC < 0 {
		return f.Cause
	}
	return fmt.Sprintf("pc %d: %s", f.PC, f.Cause)
}

// Report is the result of [Verifier.Check].
type Report struct {
	Findings []Finding
	// Skipped names the checks that could not be made, and why.
	Skipped []string
}

// MaxFindings is the most findings that a Report has.
const MaxFindings = 1000

// A checker says who makes a check.
type checker bool

const (
	hotSpotToo checker = true
	onlyHere   checker = false
)

// refuse records a finding at the current pc.
func (v *Verifier) refuse(by checker, format string, args ...any) {
	if !v.full() {
		v.findings = append(v.findings, Finding{v.pc, fmt.Sprintf(format, args...), bool(by)})
	}
}

// full reports whether further findings would be dropped.
func (v *Verifier) full() bool { return len(v.findings) >= v.maxFindings }

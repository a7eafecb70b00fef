package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/jitkit/jitkit/internal/flow"
	"github.com/jitkit/jitkit/internal/listing"
)

var verifiers = sync.Pool{New: func() any { return new(flow.Verifier) }}

// verifyUnit returns no findings for a unit that has a fault.
func verifyUnit(u unit) (flow.Report, error) {
	if u.Err != nil {
		return flow.Report{}, nil
	}
	verifier := verifiers.Get().(*flow.Verifier)
	defer verifiers.Put(verifier)
	return verifier.Check(u.Unit, u.Code)
}

func (j *job) verify() {
	var errors, warnings int
	skipped := map[string]int{} // units, by check
	examine := func(_ io.Writer, u unit) func() {
		report, err := verifyUnit(u)
		place, refusal := u.place(), u.refusal()
		return func() {
			if refusal != "" {
				j.print(listing.Bad, "%s: error: %s", place, refusal)
				errors++
			}
			if u.Err != nil {
				errors++
			} else if err != nil {
				j.print(listing.Bad, "%s: error: %v", place, err)
				errors++
			}
			for _, f := range report.Findings {
				if !f.Warning {
					j.print(listing.Bad, "%s: %v", place, f)
					errors++
				} else if warnings++; !j.noWarnings {
					j.print(listing.Notable, "%s: %v", place, f)
				}
			}
			for _, check := range report.Skipped {
				skipped[check]++
			}
		}
	}
	for u := range j.units(j.files...) {
		if len(u.Unit.Text) == 0 {
			j.queue.run(u, examine) // it takes less than handing it over
		} else {
			j.queue.add(u, examine)
		}
	}
	for _, check := range slices.Sorted(maps.Keys(skipped)) {
		j.print(listing.Faint, "skipped in %s: %s", count(skipped[check], "unit"), check)
	}
	if j.selected > 0 {
		j.print(listing.Title, "%s: %s, %s", count(j.selected, "unit"), count(errors, "error"), count(warnings, "warning"))
	}
	if errors > 0 {
		j.status = exitFound
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

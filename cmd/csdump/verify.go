package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/jitkit/jitkit/internal/flow"
	"github.com/jitkit/jitkit/internal/listing"
)

func (j *job) verify() {
	var verifier flow.Verifier
	var errors, warnings int
	skipped := map[string]int{} // units, by check
	for u := range j.units(j.files...) {
		if refusal := u.refusal(); refusal != "" {
			j.print(listing.Bad, "%s: error: %s", u.place(), refusal)
			errors++
		}
		if u.Err != nil {
			errors++
			continue
		}
		report, err := verifier.Check(u.Unit, u.Code)
		if err != nil {
			j.print(listing.Bad, "%s: error: %v", u.place(), err)
			errors++
		}
		for _, f := range report.Findings {
			if !f.Warning {
				j.print(listing.Bad, "%s: %v", u.place(), f)
				errors++
			} else if warnings++; !j.noWarnings {
				j.print(listing.Notable, "%s: %v", u.place(), f)
			}
		}
		for _, check := range report.Skipped {
			skipped[check]++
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

// Package property runs property tests so that they repeat.
package property

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Check tries prop on the given number of cases, or a tenth of them under -short,
// from a fixed seed. -rapid.checks and -rapid.seed override both.
func Check(t *testing.T, cases int, prop func(*rapid.T)) {
	t.Helper()
	if testing.Short() {
		cases /= 2 // rapid itself runs a fifth
	}
	for name, value := range map[string]int{"rapid.checks": cases, "rapid.seed": 1} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			set := func(text string) {
				if err := f.Value.Set(text); err != nil {
					t.Fatal(err)
				}
			}
			set(strconv.Itoa(value))
			defer set(f.DefValue)
		}
	}
	rapid.Check(t, prop)
}

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
)

func printJSON(r result) {
	line := struct {
		Case  string   `json:"case"`
		Ours  float64  `json:"ours_ns"`
		Peer  *string  `json:"peer"`
		Their *float64 `json:"peer_ns"`
		Ratio *float64 `json:"ratio"`
		Unit  string   `json:"unit,omitempty"`
	}{Case: r.name, Ours: rounded(r.our.value)}
	if r.peer != "" {
		line.Peer = &r.peer
	}
	if r.compared {
		line.Their, line.Ratio = new(rounded(r.their.value)), new(rounded(r.ratio()))
	}
	if r.bytes {
		line.Unit = "bytes"
	}
	if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
		fmt.Fprintf(os.Stderr, "bench: %s: %v\n", r.name, err)
	}
}

func rounded(v float64) float64 { return math.Round(v*1000) / 1000 }

// startTable prints the heading, and returns what prints a row.
func startTable(markdown bool) func(result) {
	row := "%-32s %9s %7s  %-22s %9s %7s %5s %-4s %s"
	if markdown {
		row = "|" + strings.Repeat(" %s |", 9)
	}
	printRow := func(cells ...any) { fmt.Println(strings.TrimRight(fmt.Sprintf(row, cells...), " ")) }
	printRow("Case", "Ours", "Allocs", "Peer", "Peer's", "Ratio", "Must", "Met", "Input")
	if markdown {
		printRow("---", "--:", "--:", "---", "--:", "--:", "--:", "---", "---")
	}
	return func(r result) {
		var allocs, their, ratio, must, met string
		if r.our.hasAllocs {
			allocs = fmt.Sprint(r.our.roundedAllocs())
		}
		if r.must > 0 {
			must = fmt.Sprintf("%gx", r.must)
		}
		switch {
		case r.compared:
			their, ratio = r.spell(r.their), fmt.Sprintf("%.2fx", r.ratio())
			if r.must > 0 {
				met = map[bool]string{true: "yes", false: "NO"}[r.met()]
			}
		case isMissing(r.theirErr):
			their = "missing"
		case r.theirErr != nil:
			their = "failed"
		}
		printRow(r.name, r.spell(r.our), allocs, r.peer, their, ratio, must, met, r.our.of)
	}
}

// spell gives a figure three digits and its unit.
func (r result) spell(f figure) string {
	v, units := f.value, []string{"ns", "µs", "ms", "s"}
	if r.bytes {
		units = []string{"B", "kB", "MB", "GB"}
	}
	for v >= 999.5 && len(units) > 1 {
		v, units = v/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", v, units[0])
}

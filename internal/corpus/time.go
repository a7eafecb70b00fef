package corpus

import (
	"math"
	"testing"
	"time"
)

// Time benchmarks a pass over the entries. It also reports the fastest pass, which
// holds steady on a busy machine where the mean does not.
func Time(b *testing.B, entries []*Entry, do func(*Entry) error) {
	b.ReportAllocs()
	fastest := time.Duration(math.MaxInt64)
	for b.Loop() {
		start := time.Now()
		for _, e := range entries {
			if err := do(e); err != nil {
				b.Fatalf("%s: %v", e.ID, err)
			}
		}
		fastest = min(fastest, time.Since(start))
	}
	b.ReportMetric(float64(fastest), "best-ns/op")
}

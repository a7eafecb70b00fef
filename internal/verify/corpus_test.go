package verify_test

import (
	"testing"

	"github.com/jitkit/jitkit/internal/arch/ports"
	"github.com/jitkit/jitkit/internal/corpus"
	"github.com/jitkit/jitkit/internal/verify"
)

func TestCorpusPasses(t *testing.T) {
	c := corpus.Need(t)
	for _, file := range c.Files(corpus.JDKMethods, corpus.Programs) {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			var v verify.Verifier
			for _, e := range c.Load(t, file) {
				if ports.For(e.Unit.Format.Target) == nil {
					t.Skipf("no port to %v", e.Unit.Format.Target)
				}
				if _, err := v.Plan(e.Unit); err != nil {
					t.Errorf("%s: %v", e.ID, err)
				}
				bare := *e.Unit
				bare.Text, bare.Data, bare.Methods, bare.Classes, bare.Foreign, bare.Objects = nil, nil, nil, nil, nil, nil
				if report, err := v.Check(&bare); err != nil || len(report.Findings) > 0 || len(report.Skipped) == 0 {
					t.Errorf("%s, as in a log: %+v, %v", e.ID, report, err)
				}
			}
		})
	}
}

func BenchmarkCorpusPlan(b *testing.B) {
	entries := corpus.Need(b).Load(b, "jdk-methods.jsonl*")
	var v verify.Verifier
	corpus.Time(b, entries, func(e *corpus.Entry) error {
		_, err := v.Plan(e.Unit)
		return err
	})
}

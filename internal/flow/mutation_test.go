package flow_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/flow"
	"github.com/jitkit/jitkit/internal/verify"
)

// A mutation makes one mistake that a backend could make, and reports false if the code has no place for it.
type mutation func(*rand.Rand, *codestream.Code) bool

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func shiftPC(r *rand.Rand, c *codestream.Code) bool {
	c.Sites[r.IntN(len(c.Sites))].PC += pick[int32](r, -1, 1) * (1 + r.Int32N(4))
	return true
}

func changeOop(change func(info *debuginfo.Info, i int)) mutation {
	return func(r *rand.Rand, c *codestream.Code) bool {
		sites := slices.DeleteFunc(slices.Clone(c.Sites), func(s codestream.Site) bool { return s.Debug == nil || len(s.Debug.Oops) == 0 })
		if len(sites) > 0 {
			info := pick(r, sites...).Debug
			change(info, r.IntN(len(info.Oops)))
		}
		return len(sites) > 0
	}
}

func changeFrameSize(r *rand.Rand, c *codestream.Code) bool {
	c.FrameSize += pick[int32](r, -16, -8, 8, 16, 32)
	return true
}

// TestMutations logs the rates that docs/csdump.md gives.
func TestMutations(t *testing.T) {
	const seed, triesPerUnit = 1, 20
	for _, m := range []struct {
		name   string
		mutate mutation
		least  float64 // percent
	}{
		{"shift a pc by 1 to 4", shiftPC, 85},
		{"drop an oop", changeOop(func(info *debuginfo.Info, i int) { info.Oops = slices.Delete(info.Oops, i, i+1) }), 60},
		{"change an oop's size", changeOop(func(info *debuginfo.Info, i int) { info.Oops[i].Size ^= 12 }), 60},
		{"change the frame size", changeFrameSize, 100},
	} {
		for _, set := range []string{"graal-amd64", "graal-arm64"} {
			r := rand.New(rand.NewPCG(seed, seed))
			var installer verify.Verifier
			var deep flow.Verifier
			var mutants, refused, caught float64
			for _, u := range samples(t, set) {
				for range triesPerUnit {
					mutant := *u
					code, _ := u.Decode()
					if !m.mutate(r, code) || mutant.SetCode(code) != nil {
						continue
					}
					mutants++
					if _, err := installer.Plan(&mutant); err != nil {
						refused++
					}
					if report := check(t, &deep, &mutant); report.Errors() > 0 {
						caught++
					}
				}
			}
			rate := 100 * caught / mutants
			t.Logf("%-22s %s: %4.0f mutants, installer %5.1f%%, verify %5.1f%%", m.name, set, mutants, 100*refused/mutants, rate)
			if !(rate >= m.least) {
				t.Errorf("%s in %s: want at least %.0f%%", m.name, set, m.least)
			}
		}
	}
}

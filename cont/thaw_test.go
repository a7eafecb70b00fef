package cont_test

import (
	"math/rand/v2"
	"testing"

	"github.com/jitkit/jitkit/cont"
)

// wander yields its depth, which each frame keeps in an object. It is then told how
// many frames to go down, or 0 and after another yield, how many more than one to go up.
const wander = `
func wander(n down) int
	@own = call new 1 n; ifzero down wait
deeper:
	m = add n 1; down = add down -1; up = call wander m down
	ifzero up wait; up = add up -1; return up
wait:
	x = load @own; down = call yield x; ifzero down rise; jump deeper
rise:
	x = load @own; up = call yield x; return up`

// How much a thaw takes depends on how far the earlier resumes returned.
func TestFramesSurviveAnyMixOfShortAndLongReturns(t *testing.T) {
	eachTarget(t, wander, cont.Options{}, func(t *testing.T, w *world) {
		const start = 1000
		random := rand.New(rand.NewPCG(1, 2))
		conts := [...]*cont.Continuation{w.start(nil, "wander", 0, start), w.start(nil, "wander", 0, start)}
		depths := [...]int32{start, start}
		for _, c := range conts {
			w.step(c, 0, start, cont.Yielded)
		}
		for turn := range 3000 {
			c, depth := conts[turn%2], &depths[turn%2]
			steps := 1 + random.Int32N(1<<random.IntN(10))
			if *depth < steps || *depth < start && random.IntN(2) == 0 {
				*depth += steps
				w.step(c, steps, *depth, cont.Yielded)
			} else {
				w.step(c, 0, *depth, cont.Yielded)
				*depth -= steps
				w.step(c, steps-1, *depth, cont.Yielded)
			}
			if turn%100 == 0 {
				w.Collect(w.Thread)
			}
		}
	})
}

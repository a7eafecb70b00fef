package cont_test

import (
	"testing"

	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

// Frames that were saved from compiled code take Resume's shortcut, once the thread has a stack for them.
func TestRestoredFramesThatDoNotFitOnAUsedThread(t *testing.T) {
	const source = `
		func down(n) int
			ifzero n bottom; n = add n -1; x = call down n; return x
		bottom:
			x = call yield 1; return x`
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		large := newWorld(t, toy.New(t, config, source).Define().Compile(), cont.Options{})
		config.StackBytes = 16 << 10
		small := newWorld(t, toy.New(t, config, source).Define().Compile(), cont.Options{})
		small.step(small.start(nil, "down", 0), 0, 1, cont.Yielded)
		for _, depth := range []int32{4000, 10000} { // into the guard pages, and beyond
			c := large.start(nil, "down", depth)
			large.step(c, 0, 1, cont.Yielded)
			_, status, err := small.restore(large.save(c))[0].Resume(small.Thread, guest.Int(0))
			toy.ErrorAs[*guest.StackOverflow](t, err)
			toy.Equal(t, "status", status, cont.Yielded)
		}
	})
}

package cont_test

import (
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

func TestEnterThrowingRunsHandlersAndThrowsOn(t *testing.T) {
	const source = `
		func main() int
			@e = call new 1 5; x = call throwInto @e catch caught @e; return 0
		caught:
			x = load @e; return x
		func child() int
			x = call yield 1 catch caught @e; return 0
		caught:
			call gc; x = load @e; x = add x 1; @e = call new 1 x; throw @e`
	eachMix(t, source, cont.Options{}, func(t *testing.T, w *world) {
		c := w.start(nil, "child")
		w.step(c, 0, 1, cont.Yielded)
		w.Bind("throwInto", abi.Sig(abi.Int, abi.Object), func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
			return c.EnterThrowing(t, args[0].Ref())
		})
		w.Expect(6, "main")
	})
}

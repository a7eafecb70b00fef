package cont_test

import (
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

// bindChildren lets guest code make continuations of the inner scope, known by number, and resume them.
func (w *world) bindChildren(method string) (children *[]*cont.Continuation) {
	children = new([]*cont.Continuation)
	w.Bind("spawn", abi.Sig(abi.Int, abi.Int), func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
		c, err := cont.New(t, w.inner, w.Method(method), args...)
		w.Check(err)
		*children = append(*children, c)
		return nmethod.Return(guest.Int(int32(len(*children) - 1)))
	})
	w.Bind("resume", abi.Sig(abi.Int, abi.Int, abi.Int), func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
		return (*children)[args[0].Int()].Enter(t, args[1])
	})
	return children
}

const nested = `
func parent(hold) int
	@r = call new 1 1000; c = call spawn 0; ifzero hold free; lock @r; x = call resume c 0; unlock @r; jump rest
free:
	x = call resume c 0
rest:
	x = call yield x; x = call resume c x; y = load @r; x = add x y; return x
func child(n) int
	@r = call new 1 30; x = call yieldOuter 1; x = add x 2; x = call yieldInner x; y = load @r; x = add x y; return x`

func TestYieldSuspendsAllUpToItsScope(t *testing.T) {
	eachMix(t, nested, cont.Options{}, func(t *testing.T, w *world) {
		children := w.bindChildren("child")
		for _, upset := range upsets {
			c := w.start(w.outer, "parent", 0)
			w.step(c, 0, 1, cont.Yielded)
			child := (*children)[len(*children)-1]
			_, status, err := child.Resume(w.Thread, guest.Value{})
			toy.WantError(t, err, guest.ErrNested)
			toy.Equal(t, "the child", status, cont.Nested)
			stack, err := c.Inspect(w.Thread)
			w.Check(err)
			toy.Equal(t, "frames", stack.Frames[0].Method+" "+stack.Frames[1].Method, "parent child")

			upset(w, c)
			w.step(c, 10, 12, cont.Yielded)
			toy.Equal(t, "the child", child.Status(), cont.Yielded)
			upset(w, c)
			upset(w, child)
			w.step(c, 400, 1430, cont.Done)
		}

		c := w.start(w.outer, "parent", 0)
		w.step(c, 0, 1, cont.Yielded)
		w.Check(c.Close(w.Thread))
		toy.Equal(t, "the child of a closed parent", (*children)[len(*children)-1].Status(), cont.Done)

		_, _, err := w.start(nil, "parent", 0).Resume(w.Thread, guest.Value{})
		toy.WantError(t, err, guest.ErrNoScope)
	})
}

func TestPinAtOneLevelLeavesEveryLevelRunning(t *testing.T) {
	var pins []string
	options := cont.Options{OnPinned: func(_ *nmethod.Thread, pin *guest.Pin) error {
		pins = append(pins, pin.Frame.Method)
		return nil
	}}
	eachMix(t, nested, options, func(t *testing.T, w *world) {
		pins = nil
		w.bindChildren("child")
		c := w.start(w.outer, "parent", 1)
		w.step(c, 0, 2, cont.Yielded) // the lock pins the outer yield, and not the inner one
		toy.Equal(t, "pins", strings.Join(pins, " "), "parent")
		w.step(c, 400, 1430, cont.Done)
	})
}

func TestResumeFromGoInsideAContinuation(t *testing.T) {
	const source = `
		func parent() int
			x = call drive; x = call yield x; return x
		func child(n) int
			x = call yieldInner n; y = call yieldOuter 0; x = add x y; return x`
	eachMix(t, source, cont.Options{OnPinned: func(*nmethod.Thread, *guest.Pin) error { return nil }}, func(t *testing.T, w *world) {
		w.Bind("drive", abi.Sig(abi.Int), func(thread *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
			c, err := cont.New(thread, w.inner, w.Method("child"), guest.Int(3))
			w.Check(err)
			v, _, err := c.Resume(thread, guest.Value{})
			w.Check(err)
			v, _, err = c.Resume(thread, guest.Int(v.Int()*2))
			w.Check(err)
			return nmethod.Return(v)
		})
		w.step(w.start(w.outer, "parent"), 0, 6, cont.Yielded)
		toy.Equal(t, "pins", w.Runtime.Stats().Pins, 1)
	})
}

func TestDeepNesting(t *testing.T) {
	const source = "func level(n) int; ifzero n bottom; m = add n -1; c = call spawn m; x = call resume c 0; x = add x n; return x; bottom:; x = call yieldOuter 1; return x"
	eachMix(t, source, cont.Options{}, func(t *testing.T, w *world) {
		w.bindChildren("level")
		c := w.start(w.outer, "level", 100)
		w.step(c, 0, 1, cont.Yielded)
		conts := w.restore(w.save(c))
		toy.Equal(t, "continuations in the snapshot", len(conts), 101)
		upsets["move"](w, c)
		w.step(c, 0, 5050, cont.Done)
		w.step(conts[0], 1, 5051, cont.Done)
	})
}

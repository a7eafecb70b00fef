package cont_test

import (
	"io"
	"runtime"
	"testing"
	"weak"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

func TestFramesFinishAsTheVersionTheyBeganWith(t *testing.T) {
	eachMix(t, "func main(n) int; x = call f n; return x; func f(n) int; x = call yield 1; trap; n = add n 1; return n", cont.Options{}, func(t *testing.T, w *world) {
		var old []*cont.Continuation
		for range 2 {
			old = append(old, w.start(nil, "main", 5))
			w.step(old[len(old)-1], 0, 1, cont.Yielded)
		}
		for _, factor := range []string{"10", "1000"} {
			w.Funcs["f"] = toy.Parse("func f(n) int; x = call yield 2; n = mul n " + factor + "; return n")["f"]
			w.Define("f")
			toy.Equal(t, "old code", w.Method("f").Code(), nil)
			w.Compile("f").Check(w.Thread.Sweep())
		}
		toy.WantError(t, cont.Save(io.Discard, w.Thread, nil, old[0]), cont.ErrMethodChanged)
		w.step(old[0], 0, 6, cont.Done)
		w.replaceCode()
		w.step(old[1], 0, 6, cont.Done)

		c := w.start(nil, "main", 5)
		w.step(c, 0, 2, cont.Yielded)
		w.step(w.restore(w.save(c))[0], 0, 5000, cont.Done)
	})
}

func TestReplacedInterpretersAreCollected(t *testing.T) {
	eachTarget(t, "", cont.Options{}, func(t *testing.T, w *world) {
		define := func() weak.Pointer[[64]byte] {
			captured := new([64]byte)
			m, err := w.Runtime.Define("f", abi.Sig(abi.Int), nmethod.Interpreter{Run: func(t *nmethod.Thread, f *guest.Frame) nmethod.Outcome {
				if f.Step == guest.Enter {
					return t.Invoke(w.Method("gc")) // so that the frame is packed
				}
				return nmethod.Return(guest.Int(int32(captured[0])))
			}})
			w.Check(err)
			_, err = w.Thread.Call(m)
			w.Check(err)
			return weak.Make(captured)
		}
		first, second := define(), define()
		w.Check(w.Thread.Sweep())
		runtime.GC()
		toy.Equal(t, "kept", [2]bool{first.Value() != nil, second.Value() != nil}, [2]bool{false, true})
	})
}

func TestForgottenNameTakesANewSignature(t *testing.T) {
	eachMix(t, "func f(n) int; x = call yield n; x = add x n; return x", cont.Options{}, func(t *testing.T, w *world) {
		old := w.start(nil, "f", 5)
		w.step(old, 0, 5, cont.Yielded)
		w.Funcs["f"] = toy.Parse("func f(a b) int; a = mul a b; return a")["f"]
		_, err := w.Runtime.Declare("f", w.Funcs["f"].Signature)
		toy.WantError(t, err, guest.ErrSignature)
		w.Runtime.Forget("f")
		w.Define().Compile().Expect(12, "f", 3, 4)
		toy.WantError(t, cont.Save(io.Discard, w.Thread, nil, old), cont.ErrMethodChanged)
		w.step(old, 1, 6, cont.Done)
	})
}

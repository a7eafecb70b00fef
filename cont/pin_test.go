package cont_test

import (
	"fmt"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

const locking = `
func main(hold) int
	@l = call new 1 7; ifzero hold free; lock @l; x = call leaf; unlock @l; y = call leaf; x = add x y; return x
free:
	lock @l; unlock @l; x = call leaf; return x
func leaf() int
	x = call yieldOuter 5; x = add x 100; return x`

func TestHeldMonitorPins(t *testing.T) {
	eachMix(t, locking, cont.Options{}, func(t *testing.T, w *world) {
		w.step(w.start(w.outer, "main", 0), 0, 5, cont.Yielded) // a released lock does not
		w.Locks()
		_, _, err := w.start(w.outer, "main", 1).Resume(w.Thread, guest.Value{})
		pin := toy.ErrorAs[*guest.Pin](t, err)
		toy.Equal(t, "pin", fmt.Sprint(pin.Reason, pin.Frame.Method, pin.Frame.BCI, w.Value(pin.Lock), pin.Value), "a monitormain3 7 int 5")
		toy.Equal(t, "locks", w.Locks(), "+7 -7")
	})
}

func TestPinnedCallbackLetsTheYieldReturn(t *testing.T) {
	var collect func(*nmethod.Thread)
	eachMix(t, locking, cont.Options{OnPinned: func(t *nmethod.Thread, _ *guest.Pin) error { collect(t); return nil }}, func(t *testing.T, w *world) {
		collect = func(t *nmethod.Thread) { w.Collect(t) }
		c := w.start(w.outer, "main", 1)
		w.step(c, 0, 5, cont.Yielded) // the second yield, after the unlock
		toy.Equal(t, "locks", w.Locks(), "+7 -7")
		w.step(c, 1, 201, cont.Done)
		toy.Equal(t, "pins", w.Runtime.Stats().Pins, 1)
	})
}

func TestLocksTravel(t *testing.T) {
	eachMix(t, locking, cont.Options{LocksTravel: true}, func(t *testing.T, w *world) {
		c := w.start(w.outer, "main", 1)
		w.step(c, 0, 5, cont.Yielded)
		upsets["move"](w, c)
		stack, err := c.Inspect(w.Thread)
		w.Check(err)
		toy.Equal(t, "the lock's owner", w.Value(stack.Frames[0].Locks[0].Owner.Ref()), 7)

		clone := w.restore(w.save(c))[0]
		w.Check(c.Close(w.Thread))
		toy.Equal(t, "locks", w.Locks(), "+7 -7")
		w.Collect(w.Thread)
		w.step(clone, 1, 5, cont.Yielded)
		toy.Equal(t, "the clone's locks", w.Locks(), "+7 -7")
	})
}

func TestEliminatedAndNullLocksDoNotPin(t *testing.T) {
	eachTarget(t, "", cont.Options{}, func(t *testing.T, w *world) {
		convention := w.Runtime.Target().Convention()
		code := w.Build(backend.Function{Name: "main", Signature: abi.Sig(abi.Int, abi.Object), Slots: 2}, nil, func(b *backend.Builder, _ emit.Emitter) {
			b.Store(convention.IntArgs[0], convention.SP, b.Slot(0))
			b.Const(convention.IntArgs[0], 5)
			word := debuginfo.Slot(abi.Object, b.Slot(1))
			b.Call("yield", abi.Sig(abi.Int, abi.Int), b.State(debuginfo.Frame{DuringCall: true, Locks: []debuginfo.Lock{
				{Owner: debuginfo.Slot(abi.Object, b.Slot(0)), Slot: word, Eliminated: true},
				{Owner: debuginfo.Value{Kind: abi.Object, Form: debuginfo.Null}, Slot: word},
			}}))
			b.Return()
		})
		c, err := cont.New(w.Thread, nil, code.Method(), guest.Object(w.New(w.Thread, 1, 1)))
		w.Check(err)
		w.step(c, 0, 5, cont.Yielded)
		w.step(c, 6, 6, cont.Done)
	})
}

func TestHostFramesAndCriticalSections(t *testing.T) {
	const source = "func main() int; x = call host; return x; func leaf() int; x = call yield 5; return x"
	eachMix(t, source, cont.Options{}, func(t *testing.T, w *world) {
		var host func(*nmethod.Thread) nmethod.Outcome
		w.Bind("host", abi.Sig(abi.Int), func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome { return host(t) })
		pinned := func(want guest.PinReason, where string) {
			_, _, err := w.start(nil, "main").Resume(w.Thread, guest.Value{})
			pin := toy.ErrorAs[*guest.Pin](t, err)
			toy.Equal(t, "reason", pin.Reason, want)
			toy.Equal(t, "frame", pin.Frame.Method, where)
		}
		suspends := func() {
			c := w.start(nil, "main")
			w.step(c, 0, 5, cont.Yielded)
			upsets["move"](w, c)
			w.step(c, 9, 9, cont.Done)
		}

		host = func(t *nmethod.Thread) nmethod.Outcome { _, err := t.Call(w.Method("leaf")); return t.Fail(err) }
		pinned(guest.PinnedByNative, "main")
		host = func(t *nmethod.Thread) nmethod.Outcome {
			w.Check(cont.BeginCritical(t))
			return t.Invoke(w.Method("leaf"))
		}
		pinned(guest.PinnedByCriticalSection, "leaf")
		host = func(t *nmethod.Thread) nmethod.Outcome {
			w.Check(cont.BeginCritical(t))
			w.Check(cont.EndCritical(t))
			return t.Invoke(w.Method("leaf"))
		}
		suspends()
		host = func(t *nmethod.Thread) nmethod.Outcome { return cont.Yield(t, nil, guest.Int(5)) }
		suspends()
	})
}

package cont_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

func TestPreemptFromAnotherGoroutine(t *testing.T) {
	const source = `
		func main() int
			@r = call new 1 3
		again:
			x = call step @r; sum = add sum x; n = add n 1; stop = call stop; ifzero stop again
			n = mul n -3; sum = add sum n; return sum
		func step(@r) int
			x = load @r; return x`
	eachMix(t, source, cont.Options{}, func(t *testing.T, w *world) {
		var stop int32
		w.Bind("stop", abi.Sig(abi.Int), func(*nmethod.Thread, []guest.Value) nmethod.Outcome {
			runtime.Gosched()
			return nmethod.Return(guest.Int(stop))
		})
		c := w.start(nil, "main")
		toy.Equal(t, "preempting before the start", c.Preempt(), false)
		for _, upset := range upsets {
			var preempting sync.WaitGroup
			preempting.Go(func() {
				for !c.Preempt() {
					runtime.Gosched()
				}
			})
			_, status, err := c.Resume(w.Thread, guest.Value{})
			preempting.Wait()
			w.Check(err)
			toy.Equal(t, "status", status, cont.Preempted)
			upset(w, c)
		}
		stop = 1
		w.step(w.restore(w.save(c))[0], 0, 0, cont.Done)
		w.step(c, 0, 0, cont.Done)
	})
}

func TestPreemptionKeepsEveryRegister(t *testing.T) {
	eachTarget(t, "", cont.Options{}, func(t *testing.T, w *world) {
		var c *cont.Continuation
		_, err := w.Runtime.Bind("provoke", abi.Signature{}, nmethod.Preserving, func(*nmethod.Thread, []guest.Value) nmethod.Outcome {
			c.Preempt()
			return nmethod.Outcome{}
		})
		w.Check(err)
		w.CheckRegisters(t, func(b *backend.Builder, state *debuginfo.Info) {
			b.CallLeaf("provoke")
			b.Poll(state)
		}, func(m *nmethod.Method) {
			c, err = cont.New(w.Thread, nil, m)
			w.Check(err)
			for _, want := range []cont.Status{cont.Preempted, cont.Done} {
				_, status, err := c.Resume(w.Thread, guest.Value{})
				w.Check(err)
				if toy.Equal(t, "status", status, want); status == cont.Preempted {
					upsets["freeze"](w, c)
				}
			}
		})
	})
}

func TestPreemptionKeepsWholeVectors(t *testing.T) {
	if nmethod.Supported(abi.AMD64, "avx") != nil {
		t.Skip("the code needs AVX")
	}
	w := newWorld(t, toy.New(t, nmethod.Config{}, ""), cont.Options{})
	_, err := w.Runtime.Bind("provoke", abi.Signature{}, nmethod.Preserving, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
		cont.Current(t).Preempt()
		return nmethod.Outcome{}
	})
	w.Check(err)
	var text []byte
	b := backend.New(&text, backend.Function{Target: abi.AMD64, Name: "copy"})
	b.Prologue()
	text = append(text, 0xC4, 0xC1, 0x7E, 0x6F, 0x9F, 0x00, 0x08, 0, 0) // vmovdqu ymm3, [r15+2048]
	b.CallLeaf("provoke")
	b.Poll(b.Live())
	text = append(text, 0xC4, 0xC1, 0x7E, 0x7F, 0x9F, 0x00, 0x08, 0, 0) // vmovdqu [r15+2048], ymm3
	b.Return()
	unit, err := b.Unit()
	w.Check(err)
	code, err := installer.Install(w.Thread, unit, nil)
	w.Check(err)
	c, err := cont.New(w.Thread, nil, code.Method())
	w.Check(err)

	const lanes = "thirty-two bytes, in a register."
	copy(w.Thread.Fields()[2048:], lanes)
	for _, want := range []cont.Status{cont.Preempted, cont.Done} {
		if want == cont.Done {
			w.Thread = w.NewThread()
		}
		_, status, err := c.Resume(w.Thread, guest.Value{})
		w.Check(err)
		toy.Equal(t, "status", status, want)
	}
	toy.Equal(t, "the other thread's copy", string(w.Thread.Fields()[2048:][:32]), lanes)
}

// A callee may hand its caller's reference back in the frame pointer, which
// lies in the callee's frame. Here a freeze comes between the two.
func TestReferenceInTheFramePointerSurvives(t *testing.T) {
	eachTarget(t, guarded, cont.Options{}, func(t *testing.T, w *world) {
		convention := w.Runtime.Target().Convention()
		if convention.FP == abi.NoRegister {
			t.Skip("the target has no frame pointer")
		}
		w.bindProbe()
		for _, callee := range []string{"down", "yield"} {
			code := w.Build(backend.Function{Name: "holder", Signature: abi.Sig(abi.Object, abi.Object)}, nil, func(b *backend.Builder, e emit.Emitter) {
				e.Move(convention.FP, convention.IntArgs[0])
				b.Const(convention.IntArgs[0], 1500)
				b.Call(callee, abi.Sig(abi.Int, abi.Int), b.Live(debuginfo.Reg(abi.Object, convention.FP)))
				e.Move(convention.IntResult, convention.FP)
				b.Return()
			})
			c, err := cont.New(w.Thread, nil, code.Method(), guest.Object(w.New(w.Thread, 1, 77)))
			w.Check(err)
			_, _, err = c.Resume(w.Thread, guest.Value{})
			w.Check(err)
			upsets["freeze"](w, c)
			v, _, err := c.Resume(w.Thread, guest.Int(0))
			w.Check(err)
			toy.Equal(t, "object", w.Value(v.Ref()), 77)
		}
	})
}

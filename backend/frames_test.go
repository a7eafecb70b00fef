package backend_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// add appends code that adds the word at sp+offset to the result register.
func (m *machine) add(b *method, offset int) {
	b.Load(m.IntArgs[2], m.SP, offset)
	b.e.Binary(emit.Add, abi.Long, m.IntResult, emit.Reg(m.IntArgs[2]))
}

// fill appends code that stores a constant at sp+offset.
func (m *machine) fill(b *method, offset int, value int64) {
	b.Const(m.IntArgs[2], value)
	b.Store(m.IntArgs[2], m.SP, offset)
}

// installDive installs this method, whose frames are extended at even depths:
//
//	func dive(o Object, depth long) long {
//		if depth == 0 { return bottom() + 2*long(o) }
//		return dive(o, depth-1) + 2*long(o)
//	}
//
// It keeps o twice: in the register that outlives a call, and in its extension
// if it has one. An extended frame spoils its stale copies of the return address
// and that register, so a runtime that reads them fails. One that patches them is
// never returned to. With old, frames have the older amd64 layout.
func installDive(m *machine, old bool) *nmethod.Code {
	signature := abi.Sig(abi.Long, abi.Object, abi.Long)
	must(m.rt.Define("dive", signature, nmethod.Interpreter{Locals: 3, Run: func(_ *nmethod.Thread, f *guest.Frame) nmethod.Outcome {
		if f.Step == guest.Throw {
			return nmethod.Throw(f.Result.Ref())
		}
		return nmethod.Return(guest.Long(f.Result.Long() + f.Locals[0].Long() + f.Locals[1].Long()))
	}}))
	f := backend.Function{Name: "dive", Signature: signature, Slots: 1}
	if extensible(m.target) {
		f.Extension = 40
	}
	return m.install(f, func(b *method) {
		const growth, spoiled = 64, 0x0bad
		o, depth, temporary := m.IntArgs[0], m.IntArgs[1], m.IntArgs[3]
		b.finish = func(u *codestream.Unit) { u.Conventions.OldExtension = old }
		b.Entry()
		b.e.Move(temporary, depth)
		b.e.Binary(emit.And, abi.Long, temporary, emit.Imm(1))
		if f.Extension > 0 {
			plain := b.forward(emit.NotEqual, temporary, 0)
			b.Extend(f.Extension)
			plain()
		}
		b.Frame()

		end := b.FrameSize()
		sizeWord, staleFP, stalePC, realFP := end-24, end-16, end-8, end+growth-16
		adjustSize := func(n int16) {
			b.Load(temporary, m.SP, sizeWord)
			b.e.Binary(emit.Add, abi.Long, temporary, emit.Imm(n))
			b.Store(temporary, m.SP, sizeWord)
		}
		body := func(extended bool, callee string, signature abi.Signature) {
			home, unusedFP := b.Slot(0), staleFP
			if old {
				adjustSize(8)
				unusedFP = realFP
			}
			if extended {
				home = end + 32
				m.fill(b, stalePC, spoiled)
				m.fill(b, unusedFP, spoiled)
			}
			b.Store(o, m.SP, home)
			locals := slices.Repeat([]debuginfo.Value{debuginfo.Slot(abi.Object, home)}, 2)
			if m.FP != abi.NoRegister {
				b.e.Move(m.FP, o)
				locals[1] = debuginfo.Reg(abi.Object, m.FP)
			}
			b.e.Binary(emit.Sub, abi.Long, depth, emit.Imm(1))
			b.Call(callee, signature, b.State(debuginfo.Frame{DuringCall: true, Locals: locals}))
			if m.add(b, home); m.FP != abi.NoRegister {
				b.e.Binary(emit.Add, abi.Long, m.IntResult, emit.Reg(m.FP))
			} else {
				m.add(b, home)
			}
			if old { // back to the layout that the builder's epilogue knows
				if adjustSize(-8); extended {
					b.Load(temporary, m.SP, staleFP)
					b.Store(temporary, m.SP, realFP)
				}
			}
			b.Return()
		}
		odd, bottom := b.forward(emit.NotEqual, temporary, 0), b.forward(emit.Equal, depth, 0)
		body(f.Extension > 0, "dive", signature)
		odd()
		body(false, "dive", signature)
		bottom()
		body(f.Extension > 0, "bottom", abi.Sig(abi.Long))
	})
}

// onEachLayout runs a test with each target's kinds of dive.
func onEachLayout(t *testing.T, test func(m *machine, old bool)) {
	onEachTarget(t, nmethod.Config{}, func(m *machine) { test(m, false) })
	if abi.Host() == abi.AMD64 {
		t.Run("old layout", func(t *testing.T) {
			onEachTarget(t, nmethod.Config{}, func(m *machine) { test(m, m.target == abi.AMD64) })
		})
	}
}

// diveResult is what dive returns if bottom returns 7 and the object moves so often.
func diveResult(depth, moves int64) guest.Value {
	return guest.Long(7 + 2*(depth+1)*(0x1000+16*moves))
}

func diveArgs(depth int64) []guest.Value {
	return []guest.Value{guest.Object(0x1000), guest.Long(depth)}
}

func TestExtendedFramesWalkAndDeoptimize(t *testing.T) {
	const depth = 101
	onEachLayout(t, func(m *machine, old bool) {
		dive, invalidate, throw := installDive(m, old), false, false
		must(m.rt.Bind("bottom", abi.Sig(abi.Long), nmethod.Java, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
			trace := must(t.AppendTrace(nil))
			if trace = slices.DeleteFunc(trace, func(p guest.Position) bool { return p.Method != "dive" }); len(trace) != depth+1 {
				m.Errorf("the trace has %d frames of dive", len(trace))
			}
			collect(t)
			if invalidate {
				must(0, t.Invalidate(dive))
			}
			if throw {
				return nmethod.Throw(0x5000)
			}
			return nmethod.Return(guest.Long(7))
		}))
		m.expect(diveResult(depth, 1), dive, diveArgs(depth)...)

		throw = true
		if _, err := m.thread.Call(dive.Method(), diveArgs(depth)...); !errors.As(err, new(*guest.Exception)) {
			m.Errorf("got %v, want an exception", err)
		}

		invalidate, throw = true, false
		m.expect(diveResult(depth, 1), dive, diveArgs(depth)...)
		if n := m.rt.Stats().Deoptimizations[guest.Invalidated]; n != depth+1 {
			m.Errorf("%d frames were deoptimized", n)
		}
	})
}

// freeze runs a new continuation until it yields, and moves its frames to the heap.
func (m *machine) freeze(options cont.Options, entry *nmethod.Method, args ...guest.Value) *cont.Continuation {
	m.Helper()
	k := must(cont.New(m.thread, cont.NewScope("test", options), entry, args...))
	if _, status, err := k.Resume(m.thread, guest.Value{}); status != cont.Yielded {
		m.Fatal(status, err)
	}
	must(0, k.Freeze(m.thread))
	return k
}

// The top frame is extended, so a lazy thaw puts the return barrier in such a frame.
func TestExtendedFramesFreezeAndThaw(t *testing.T) {
	onEachLayout(t, func(m *machine, old bool) {
		must(cont.BindYield(m.rt, "bottom", abi.Sig(abi.Long), nil))
		dive, other := installDive(m, old), must(m.rt.NewThread())
		check := func(depth int64, fullThaw, invalidate bool) {
			k := m.freeze(cont.Options{FullThaw: fullThaw}, dive.Method(), diveArgs(depth)...)
			collect(m.thread)
			if invalidate {
				must(0, m.thread.Invalidate(dive))
			}
			if got, _, err := k.Resume(other, guest.Long(7)); got != diveResult(depth, 1) {
				m.Errorf("depth %d, full thaw %t, invalidate %t: got %v, %v; want %v", depth, fullThaw, invalidate, got, err, diveResult(depth, 1))
			}
		}
		for _, depth := range []int64{1, 2, 3, 20, 101, 1000} {
			check(depth, false, false)
			check(depth, true, false)
		}
		check(101, false, true)
	})
}

// A frame with stack arguments is the oldest of its continuation, or the oldest
// that a lazy thaw copies. Its OSR code has the same signature but no arguments.
func TestStackArgumentsFreezeAndThaw(t *testing.T) {
	const (
		params = 13
		// Frames this large are thawed one at a time.
		canaries, canary = 200, 1 << 32
	)
	many, yield := abi.Sig(abi.Long, slices.Repeat([]abi.Kind{abi.Long}, params)...), abi.Sig(abi.Long)
	for _, osr := range []bool{false, true} {
		t.Run(fmt.Sprint("osr=", osr), func(t *testing.T) {
			onEachTarget(t, nmethod.Config{}, func(m *machine) {
				must(cont.BindYield(m.rt, "yield", yield, nil))
				places, bytes := m.Locate(many)
				first := len(m.IntArgs) // on the stack
				// guarded makes a call between two halves that set all the frame's canaries and add them up.
				guarded := func(b *method, call func()) {
					for i := range canaries {
						m.fill(b, b.Slot(i), canary+int64(i))
					}
					call()
					for i := range canaries {
						m.add(b, b.Slot(i))
					}
				}
				const canarySum = canaries*canary + canaries*(canaries-1)/2

				// It returns what the yield gives, plus its canaries and the arguments that are passed on the stack.
				callee := m.install(backend.Function{Name: "callee", Signature: many, Slots: canaries + params, OSR: osr}, func(b *method) {
					b.Prologue()
					var homes []int
					for i := first; i < params; i++ {
						home := b.Params()[i].Offset
						if osr {
							home = b.Slot(canaries + i)
							b.Load(m.IntArgs[2], m.IntArgs[0], backend.OSRBuffer{Locals: 2 * params}.Local(2*i))
							b.Store(m.IntArgs[2], m.SP, home)
						}
						homes = append(homes, home)
					}
					guarded(b, func() { b.Call("yield", yield, nil) })
					for _, home := range homes {
						m.add(b, home)
					}
					b.Return()
				})
				if osr {
					must(m.rt.Define("callee", many, nmethod.Interpreter{Locals: 2 * params, Run: func(t *nmethod.Thread, _ *guest.Frame) nmethod.Outcome {
						return t.EnterOSR(callee)
					}}))
				}
				// It passes its own argument as all of those.
				caller := m.install(backend.Function{Name: "caller", Signature: abi.Sig(abi.Long, abi.Long), Slots: canaries, Outgoing: bytes}, func(b *method) {
					b.Prologue()
					for _, place := range places[first:] {
						b.Store(m.IntArgs[0], m.SP, place.Offset)
					}
					guarded(b, func() { b.Call("callee", many, nil) })
					b.Return()
				})

				// All are frozen before any thaws, so no stack still holds the right values.
				want := map[*cont.Continuation]int64{}
				for i, options := range []cont.Options{{}, {}, {FullThaw: true}} {
					n := int64(1000 << i)
					sum := 7 + canarySum + n*int64(params-first)
					want[m.freeze(options, callee.Method(), slices.Repeat([]guest.Value{guest.Long(n)}, params)...)] = sum
					want[m.freeze(options, caller.Method(), guest.Long(n))] = sum + canarySum
				}
				other := must(m.rt.NewThread())
				for k, want := range want {
					if got, _, err := k.Resume(other, guest.Long(7)); got != guest.Long(want) {
						m.Errorf("got %v, %v; want %d", got, err, want)
					}
				}
			})
		})
	}
}

package backend_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
)

// machine is a runtime with one thread, for code of one target.
type machine struct {
	*testing.T
	*abi.Convention
	target  abi.Target
	rt      *nmethod.Runtime
	thread  *nmethod.Thread
	symbols map[string]uint64
}

// onEachTarget runs a test natively and on the portable target.
func onEachTarget(t *testing.T, config nmethod.Config, test func(m *machine)) {
	for _, target := range slices.Compact([]abi.Target{abi.Host(), abi.Portable}) {
		t.Run(target.String(), func(t *testing.T) {
			if err := nmethod.Supported(target); err != nil {
				t.Skip(err)
			}
			config.Target = target
			m := &machine{T: t, Convention: target.Convention(), target: target, symbols: map[string]uint64{}}
			m.rt = must(nmethod.NewRuntime(config))
			defer m.rt.Close()
			m.thread = must(m.rt.NewThread())
			test(m)
		})
	}
}

// method is a builder, with an emitter for the instructions between its sequences.
type method struct {
	*backend.Builder
	e    emit.Emitter
	code []byte
	r    abi.Register // one that is neither a result nor among the first arguments
	// finish changes the unit in ways that the builder does not offer.
	finish func(*codestream.Unit)
}

// forward appends a branch, and returns the function that aims it at the end of the code.
func (b *method) forward(cond emit.Cond, x abi.Register, y int16) (bind func()) {
	b.e.Branch(cond, abi.Long, x, emit.Imm(y))
	end := len(b.code)
	return func() { b.e.Aim(end, len(b.code)) }
}

func (m *machine) install(f backend.Function, build func(b *method)) *nmethod.Code {
	m.Helper()
	f.Target = m.target
	b := new(method)
	var registers backend.Registers
	b.Builder = backend.New(&b.code, f)
	b.e, registers = emit.New(m.target, &b.code)
	b.r = registers.General[len(registers.General)-1]
	build(b)
	unit, err := b.Unit()
	if err != nil {
		m.Fatal(err)
	}
	if b.finish != nil {
		b.finish(unit)
	}
	code, err := installer.Install(m.thread, unit, func(_ installer.SymbolKind, name string) (uint64, bool) {
		value, ok := m.symbols[name]
		return value, ok
	})
	if err != nil {
		m.Fatal(err)
	}
	return code
}

// define is install for a method that starts with the usual prologue.
func (m *machine) define(name string, signature abi.Signature, body func(b *method)) *nmethod.Code {
	m.Helper()
	return m.install(backend.Function{Name: name, Signature: signature, Slots: 2}, func(b *method) {
		b.Prologue()
		body(b)
	})
}

func (m *machine) expect(want guest.Value, code *nmethod.Code, args ...guest.Value) {
	m.Helper()
	if got, err := m.thread.Call(code.Method(), args...); got != want || err != nil {
		m.Errorf("%s%v = %v, %v; want %v", code.Method().Name(), args, got, err, want)
	}
}

// collect moves every object up by 16 bytes.
func collect(t *nmethod.Thread) {
	must(0, t.StopTheWorld(func(w *nmethod.World) { w.VisitRoots(func(r guest.Ref) guest.Ref { return r + 16 }) }))
}

func TestConstants(t *testing.T) {
	narrow := guest.Compression{Shift: 3}
	onEachTarget(t, nmethod.Config{NarrowRefs: narrow, NarrowClasses: narrow}, func(m *machine) {
		m.symbols = map[string]uint64{"object": 0x7_1234_5670, "class": 0x5_4321_0008, "table": 0xfedc_ba98_7654_3210}
		type constant struct {
			code          *nmethod.Code
			before, after uint64
		}
		var constants []constant
		add := func(before, after uint64, load func(b *method)) {
			code := m.define(fmt.Sprint("constant ", len(constants)), abi.Sig(abi.Long), func(b *method) {
				load(b)
				b.e.Move(m.IntResult, b.r)
				b.Return()
			})
			constants = append(constants, constant{code, before, after})
		}
		add(0x7_1234_5670, 0x7_1234_5680, func(b *method) { b.LoadObject(b.r, "object") })
		add(0xe246_8ace, 0xe246_8ad0, func(b *method) { b.LoadNarrowObject(b.r, "object") })
		add(0x5_4321_0008, 0x5_4321_0008, func(b *method) { b.LoadClass(b.r, "class") })
		add(0xa864_2001, 0xa864_2001, func(b *method) { b.LoadNarrowClass(b.r, "class") })
		add(m.symbols["table"], m.symbols["table"], func(b *method) { b.LoadSymbol(b.r, "table") })
		add(1<<40+2, 1<<40+2, func(b *method) {
			b.LoadDataAddress(b.r, int8(9))
			b.LoadDataAddress(b.r, []int64{1, 1<<40 + 2})
			b.Load(b.r, b.r, 8)
		})
		for _, c := range constants {
			m.expect(guest.Long(int64(c.before)), c.code)
		}
		collect(m.thread)
		for _, c := range constants {
			m.expect(guest.Long(int64(c.after)), c.code)
		}
	})
}

func TestStackArguments(t *testing.T) {
	onEachTarget(t, nmethod.Config{}, func(m *machine) {
		many := abi.Sig(abi.Long, slices.Repeat([]abi.Kind{abi.Long}, 11)...)
		args, bytes := m.Locate(many)
		m.define("last", many, func(b *method) {
			b.Load(m.IntResult, m.SP, b.Params()[10].Offset)
			b.Return()
		})
		caller := m.install(backend.Function{Name: "caller", Signature: abi.Sig(abi.Long), Slots: 1, Outgoing: bytes}, func(b *method) {
			b.Prologue()
			b.Const(b.r, 5)
			b.Store(b.r, m.SP, b.Slot(0))
			b.Const(b.r, 70)
			b.Store(b.r, m.SP, args[10].Offset)
			b.Call("last", many, nil)
			b.Load(b.r, m.SP, b.Slot(0))
			b.e.Binary(emit.Add, abi.Long, b.r, emit.Reg(m.IntResult))
			b.e.Move(m.IntResult, b.r)
			b.Return()
		})
		m.expect(guest.Long(75), caller) // through the resolver
		m.expect(guest.Long(75), caller) // linked
	})
}

func TestVirtualCall(t *testing.T) {
	dispatch := func(t *nmethod.Thread, class uint64, selector *nmethod.Method) (*nmethod.Method, error) {
		return t.Runtime().Lookup(fmt.Sprint(selector.Name(), class)), nil
	}
	onEachTarget(t, nmethod.Config{Dispatch: dispatch}, func(m *machine) {
		heap := must(nmethod.MapMemory(4096, 0))
		defer heap.Close()
		signature := abi.Sig(abi.Long, abi.Object)
		caller := m.define("caller", signature, func(b *method) {
			b.CallVirtual("sides", signature, nil)
			b.Return()
		})
		for class := range int64(3) {
			binary.NativeEndian.PutUint64(heap.Bytes[8*class:], uint64(class+1))
			m.define(fmt.Sprint("sides", class+1), signature, func(b *method) {
				b.Const(m.IntResult, 3+class)
				b.Return()
			})
		}
		for i := range int64(6) {
			m.expect(guest.Long(3+i%3), caller, guest.Object(guest.Ref(heap.Address)+guest.Ref(8*(i%3))))
		}
	})
}

func TestCallRegister(t *testing.T) {
	onEachTarget(t, nmethod.Config{}, func(m *machine) {
		signature := abi.Sig(abi.Long, abi.Long)
		compiled := m.define("compiled", signature, func(b *method) {
			b.e.Move(m.IntResult, m.IntArgs[0])
			b.ReturnWithoutPoll()
		})
		host := must(m.rt.Bind("host", signature, nmethod.Java, func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
			collect(t)
			return nmethod.Return(guest.Long(-args[0].Long()))
		}))
		// func(x long, f address, o Object) long { return f(x) + long(o) }
		apply := m.define("apply", abi.Sig(abi.Long, abi.Long, abi.Long, abi.Object), func(b *method) {
			b.Store(m.IntArgs[2], m.SP, b.Slot(0))
			b.e.Move(b.r, m.IntArgs[1])
			b.CallRegister(b.r, signature, b.Live(debuginfo.Slot(abi.Object, b.Slot(0))))
			m.add(b, b.Slot(0))
			b.Return()
		})
		for callee, want := range map[*nmethod.Method]int64{compiled.Method(): 0x1000 + 5, host: 0x1010 - 5} {
			m.expect(guest.Long(want), apply, guest.Long(5), guest.Long(int64(must(callee.Entry()))), guest.Object(0x1000))
		}
	})
}

func TestForeignCallsKeepRegisters(t *testing.T) {
	onEachTarget(t, nmethod.Config{}, func(m *machine) {
		leaves := 0
		must(m.rt.Bind("leaf", abi.Signature{}, nmethod.Preserving, func(*nmethod.Thread, []guest.Value) (o nmethod.Outcome) {
			leaves++
			return o
		}))
		must(m.rt.Bind("collect", abi.Signature{}, nmethod.Preserving, func(t *nmethod.Thread, _ []guest.Value) (o nmethod.Outcome) {
			collect(t)
			return o
		}))
		m.expect(guest.Object(0x1010), m.define("f", abi.Sig(abi.Object, abi.Object), func(b *method) {
			b.e.Move(b.r, m.IntArgs[0])
			b.CallLeaf("leaf")
			b.CallForeign("collect", b.Live(debuginfo.Reg(abi.Object, b.r)))
			b.e.Move(m.IntResult, b.r)
			b.Return()
		}), guest.Object(0x1000))
		if leaves != 1 {
			m.Errorf("the leaf ran %d times", leaves)
		}
	})
}

func TestThrowAndCatch(t *testing.T) {
	onEachTarget(t, nmethod.Config{}, func(m *machine) {
		signature := abi.Sig(abi.Object, abi.Object)
		m.define("throws", signature, (*method).Throw)
		passes := m.define("passes", signature, func(b *method) {
			b.Call("throws", signature, nil)
			b.Return()
		})
		m.expect(guest.Object(0x1008), m.define("catches", signature, func(b *method) {
			call := b.Call("passes", signature, nil)
			b.Trap(guest.Unreached, guest.NoAction, nil)
			b.Catch(call)
			b.e.Move(b.r, m.IntResult)
			b.e.Binary(emit.Add, abi.Long, b.r, emit.Imm(8))
			b.e.Move(m.IntResult, b.r)
			b.Return()
		}), guest.Object(0x1000))
		if kept := binary.NativeEndian.Uint64(m.thread.Fields()[abi.DefaultThreadLayout().ExceptionOop:]); kept != 0 {
			m.Errorf("the thread still holds %#x", kept)
		}
		_, err := m.thread.Call(passes.Method(), guest.Object(0x2000))
		if e, ok := errors.AsType[*guest.Exception](err); !ok || e.Ref != 0x2000 {
			m.Errorf("got %v, want the exception 0x2000", err)
		}
	})
}

func TestTrapsAndFaults(t *testing.T) {
	onEachTarget(t, nmethod.Config{}, func(m *machine) {
		signature := abi.Sig(abi.Long, abi.Object, abi.Int)
		state := func(b *method) *debuginfo.Info {
			return b.State(debuginfo.Frame{BCI: 7, Locals: []debuginfo.Value{debuginfo.Reg(abi.Int, m.IntArgs[1])}})
		}
		for reason, body := range map[guest.Reason]func(b *method){
			guest.LoopLimit: func(b *method) { b.Trap(guest.LoopLimit, guest.Reinterpret, state(b)) },
			guest.NullCheck: func(b *method) {
				b.MayFault(state(b))
				b.Load(m.IntResult, m.IntArgs[0], 16)
				b.Return()
			},
			guest.ClassCheck: func(b *method) {
				fault := b.MayFault(state(b))
				b.Load(m.IntResult, m.IntArgs[0], 16)
				b.Return()
				b.Recover(fault)
				b.Trap(guest.ClassCheck, guest.Reinterpret, state(b))
			},
		} {
			_, err := m.thread.Call(m.define("f", signature, body).Method(), guest.Object(0), guest.Int(-3))
			trap, ok := errors.AsType[*guest.Trap](err)
			if !ok || trap.Reason != reason || trap.Action != guest.Reinterpret ||
				trap.Scopes.Frames[0].BCI != 7 || trap.Scopes.Frames[0].Locals[0] != guest.Int(-3) {
				m.Errorf("got %#v, want a trap for %v", err, reason)
			}
		}
	})
}

func TestPollsStopTheThread(t *testing.T) {
	layout := abi.ThreadLayout{PollingWord: 8, PollingPage: 4088, SavedExceptionPC: 16, PendingDeoptimization: 24, ExceptionOop: 32, ExceptionPC: 40}
	onEachTarget(t, nmethod.Config{Layout: layout}, func(m *machine) {
		m.install(backend.Function{Name: "returns", Thread: layout}, func(b *method) {
			b.Prologue()
			b.Return()
		})
		for name, stop := range map[string]func(b *method){
			"loop poll":   func(b *method) { b.Poll(nil) },
			"return poll": func(b *method) { b.Call("returns", abi.Signature{}, nil) },
		} {
			forever := m.install(backend.Function{Name: name, Thread: layout}, func(b *method) {
				b.Prologue()
				loop := len(b.code)
				stop(b)
				b.e.Jump()
				b.e.Aim(len(b.code), loop)
			})
			ctx, cancel := context.WithTimeout(m.Context(), 20*time.Millisecond)
			if _, err := m.rt.Call(ctx, forever.Method()); !errors.Is(err, context.DeadlineExceeded) {
				m.Errorf("%s: got %v", name, err)
			}
			cancel()
		}
	})
}

func TestStackCheck(t *testing.T) {
	onEachTarget(t, nmethod.Config{}, func(m *machine) {
		for _, slots := range []int{0, 500, 7600} {
			endless := m.install(backend.Function{Name: "endless", Slots: slots}, func(b *method) {
				b.Prologue()
				b.Call("endless", abi.Signature{}, nil)
				b.Return()
			})
			_, err := m.thread.Call(endless.Method())
			if _, ok := errors.AsType[*guest.StackOverflow](err); !ok {
				m.Errorf("with %d slots: got %v, want a stack overflow", slots, err)
			}
		}
	})
}

func TestEntryBarrier(t *testing.T) {
	var entries int
	onEachTarget(t, nmethod.Config{OnEntryBarrier: func(*nmethod.Code) { entries++ }}, func(m *machine) {
		entries = 0
		code := m.install(backend.Function{Name: "f", Signature: abi.Sig(abi.Long, abi.Long), EntryBarrier: true}, func(b *method) {
			b.Prologue()
			b.LoadDataAddress(b.r, int64(100))
			b.Load(b.r, b.r, 0)
			b.e.Binary(emit.Add, abi.Long, b.r, emit.Reg(m.IntArgs[0]))
			b.e.Move(m.IntResult, b.r)
			b.Return()
		})
		for armed := range 3 {
			m.expect(guest.Long(101), code, guest.Long(1))
			m.expect(guest.Long(102), code, guest.Long(2))
			if entries != armed {
				m.Errorf("%d entries were reported after arming %d times", entries, armed)
			}
			must(0, m.thread.StopTheWorld((*nmethod.World).ArmEntryBarriers))
		}
	})
}

func TestOSR(t *testing.T) {
	onEachTarget(t, nmethod.Config{}, func(m *machine) {
		signature, buffer := abi.Sig(abi.Long, abi.Int, abi.Long), backend.OSRBuffer{Locals: 3, Locks: 2}
		code := m.install(backend.Function{Name: "f", Signature: signature, OSR: true, EntryBCI: 9}, func(b *method) {
			b.Prologue()
			at, sum := m.IntArgs[0], m.IntArgs[1]
			owner, _ := buffer.Lock(0)
			_, word := buffer.Lock(1)
			b.e.Load(abi.Int, b.r, at, buffer.Local(0))
			for _, offset := range []int{buffer.Local(1), owner, word} {
				b.Load(sum, at, offset)
				b.e.Binary(emit.Add, abi.Long, b.r, emit.Reg(sum))
			}
			b.e.Move(m.IntResult, b.r)
			b.Return()
		})
		must(m.rt.Define("f", signature, nmethod.Interpreter{Locals: 3, Run: func(t *nmethod.Thread, f *guest.Frame) nmethod.Outcome {
			f.BCI, f.Locks = 9, []guest.Lock{{Owner: guest.Object(300), Word: 1}, {Owner: guest.Object(8), Word: 4000}}
			return t.EnterOSR(code)
		}}))
		m.expect(guest.Long(4321), code, guest.Int(1), guest.Long(20))
	})
}

func TestCodeReliesOnTheMethodsItWasCompiledFrom(t *testing.T) {
	for changed, want := range map[string]nmethod.CodeState{"outer": nmethod.Invalid, "inlined": nmethod.Invalid, "called": nmethod.InUse} {
		onEachTarget(t, nmethod.Config{}, func(m *machine) {
			code := m.define("outer", abi.Signature{}, func(b *method) {
				b.Call("called", abi.Signature{}, b.State(
					debuginfo.Frame{DuringCall: true},
					debuginfo.Frame{DuringCall: true, Method: b.Method("inlined", abi.Signature{})},
				))
				b.Return()
			})
			must(m.thread.Break(guest.Assumption{Claim: guest.MethodUnchanged, Subject: changed}))
			if code.State() != want {
				m.Errorf("after a change to %s the code is %v, want %v", changed, code.State(), want)
			}
		})
	}
}

func TestSpillingADouble(t *testing.T) {
	onEachTarget(t, nmethod.Config{}, func(m *machine) {
		m.expect(guest.Double(-2.5), m.define("second", abi.Sig(abi.Double, abi.Double, abi.Double), func(b *method) {
			b.Store(m.FloatArgs[1], m.SP, b.Slot(1))
			b.Load(m.FloatResult, m.SP, b.Slot(1))
			b.Return()
		}), guest.Double(1), guest.Double(-2.5))
	})
}

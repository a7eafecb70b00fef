package nmethod_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
	"github.com/jitkit/jitkit/portable"
)

// The examples use the portable target, so that they run on any host.

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// install builds a method with a frame of two slots, and installs it.
func install(t *nmethod.Thread, name string, sig abi.Signature, body func(*backend.Builder, *portable.Assembler)) *nmethod.Code {
	var a portable.Assembler
	b := backend.New(&a.Code, backend.Function{Target: abi.Portable, Name: name, Signature: sig, Slots: 2})
	b.Prologue()
	body(b, &a)
	return must(installer.Install(t, must(b.Unit()), nil))
}

// Go calls compiled code, which calls Go.
func Example() {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	t := must(rt.NewThread())

	sig := abi.Sig(abi.Long, abi.Long)
	must(rt.Bind("square", sig, nmethod.Java, func(_ *nmethod.Thread, args []guest.Value) nmethod.Outcome {
		return nmethod.Return(guest.Long(args[0].Long() * args[0].Long()))
	}))
	m := install(t, "squarePlusOne", sig, func(b *backend.Builder, a *portable.Assembler) {
		b.Call("square", sig, nil)
		a.Imm(portable.AddImm, portable.R0, portable.R0, 1)
		b.Return()
	}).Method()

	fmt.Println(must(t.Call(m, guest.Long(6))))
	fmt.Println(must(rt.Call(context.Background(), m, guest.Long(7))))
	typed := must(nmethod.Func1[int64, int64](m))
	fmt.Println(must(typed(t, 8)))
	// Output:
	// long 37
	// long 50
	// 65
}

// The collector moves an object while compiled code has a reference to it.
func ExampleWorld_VisitRoots() {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	t := must(rt.NewThread())
	heap := must(nmethod.MapMemory(4096, 0))
	defer heap.Close()

	must(rt.Bind("collect", abi.Sig(abi.Void), nmethod.Java, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
		err := t.StopTheWorld(func(w *nmethod.World) {
			w.VisitRoots(func(ref guest.Ref) guest.Ref {
				from := uint64(ref) - heap.Address
				fmt.Println("moving the object at", from)
				heap.Bytes[from+2048], heap.Bytes[from] = heap.Bytes[from], 0
				return ref + 2048
			})
		})
		if err != nil {
			return t.Fail(err)
		}
		return nmethod.Outcome{}
	}))
	read := install(t, "read", abi.Sig(abi.Int, abi.Object), func(b *backend.Builder, a *portable.Assembler) {
		b.Store(portable.R1, portable.SP, b.Slot(0))
		b.Call("collect", abi.Sig(abi.Void), b.Live(debuginfo.Slot(abi.Object, b.Slot(0)))) // the oop map
		b.Load(portable.R1, portable.SP, b.Slot(0))
		a.Imm(portable.Load8U, portable.R0, portable.R1, 0)
		b.Return()
	})

	heap.Bytes[16] = 42
	fmt.Println(must(t.Call(read.Method(), guest.Object(guest.Ref(heap.Address+16)))))
	// Output:
	// moving the object at 16
	// int 42
}

// The code for "event(); return shape.sides()" bets that every shape is a square.
// The bet is lost while it runs, and the interpreter finishes the call.
func ExampleThread_Break() {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	t := must(rt.NewThread())

	loadTriangle := false
	must(rt.Bind("event", abi.Sig(abi.Void), nmethod.Java, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
		if loadTriangle {
			broken := must(t.Break(guest.Assumption{Claim: guest.LeafType, Subject: "Square"}))
			fmt.Println(broken[0].Method().Name(), "is", broken[0].State())
		}
		return nmethod.Outcome{}
	}))
	sides := must(rt.Define("sides", abi.Sig(abi.Int), nmethod.Interpreter{
		Run: func(_ *nmethod.Thread, f *guest.Frame) nmethod.Outcome {
			fmt.Println("interpreting:", f.Step, "at bci", f.BCI)
			return nmethod.Return(guest.Int(3))
		},
	}))
	install(t, "sides", abi.Sig(abi.Int), func(b *backend.Builder, _ *portable.Assembler) {
		b.Assume(codestream.Assumption{Kind: codestream.LeafType, Class: b.Class("Square")})
		b.Call("event", abi.Sig(abi.Void), b.State(debuginfo.Frame{BCI: 1, DuringCall: true}))
		b.Const(portable.R0, 4)
		b.Return()
	})

	fmt.Println(must(t.Call(sides)))
	loadTriangle = true
	fmt.Println(must(t.Call(sides)))
	// Output:
	// int 4
	// sides is invalid
	// interpreting: after call at bci 1
	// int 3
}

// Installing a method again replaces it, also for callers that are linked to it.
func Example_replace() {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	t := must(rt.NewThread())

	version := func(n int64) *nmethod.Code {
		return install(t, "version", abi.Sig(abi.Int), func(b *backend.Builder, _ *portable.Assembler) {
			b.Const(portable.R0, n)
			b.Return()
		})
	}
	caller := install(t, "caller", abi.Sig(abi.Int), func(b *backend.Builder, _ *portable.Assembler) {
		b.Call("version", abi.Sig(abi.Int), nil)
		b.Return()
	}).Method()

	old := version(1)
	fmt.Println(must(t.Call(caller)), "-", old.State())
	version(2)
	fmt.Println(must(t.Call(caller)), "-", old.State())
	fmt.Println(t.Sweep(), "-", old.State())
	// Output:
	// int 1 - in use
	// int 2 - not entrant
	// <nil> - freed
}

// A dynamic language's values are NaN-boxed, its closures are called through a
// register, and its functions return several results.
func Example_dynamicLanguage() {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	t := must(rt.NewThread())
	heap := must(nmethod.MapMemory(4096, 0))
	defer heap.Close()

	// Every value is a reference to the runtime. Only the collector knows which are doubles.
	const pointerTag = 0xFFFC << 48
	number := func(x float64) guest.Value { return guest.Object(guest.Ref(math.Float64bits(x))) }
	must(rt.Bind("collect", abi.Sig(abi.Void), nmethod.Preserving, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
		must(0, t.StopTheWorld(func(w *nmethod.World) {
			w.VisitRoots(func(value guest.Ref) guest.Ref {
				if value&pointerTag != pointerTag {
					return value
				}
				from := heap.Bytes[uint64(value&^pointerTag)-heap.Address:]
				copy(from[64:], from[:16])
				clear(from[:16])
				return value + 64
			})
		}))
		return nmethod.Outcome{}
	}))
	unbox := func(a *portable.Assembler, dst, value abi.Register) {
		a.Imm(portable.ShlImm, dst, value, 16)
		a.Imm(portable.ShrImm64, dst, dst, 16)
	}

	// func(x) { return x + captured, x - captured }. Further results go to the thread's fields.
	const secondResult = 2048
	sig := abi.Sig(abi.Object, abi.Object, abi.Object) // the closure, and x
	body := install(t, "around", sig, func(b *backend.Builder, a *portable.Assembler) {
		b.CallForeign("collect", b.Live(debuginfo.Reg(abi.Object, portable.R1), debuginfo.Reg(abi.Object, portable.R2)))
		unbox(a, portable.R1, portable.R1)
		b.Load(portable.R1, portable.R1, 8)
		a.Unary(portable.Move, portable.F1, portable.R1)
		a.Unary(portable.Move, portable.F2, portable.R2)
		a.Binary(portable.SubDouble, portable.F0, portable.F2, portable.F1)
		a.Imm(portable.Store64, portable.F0, portable.Thread, secondResult)
		a.Binary(portable.AddDouble, portable.F0, portable.F2, portable.F1)
		a.Unary(portable.Move, portable.R0, portable.F0)
		b.Return()
	})
	apply := install(t, "apply", sig, func(b *backend.Builder, a *portable.Assembler) {
		unbox(a, portable.R3, portable.R1)
		b.Load(portable.R3, portable.R3, 0)
		b.CallRegister(portable.R3, sig, nil)
		b.Return()
	})

	// A closure is an entry and a captured value.
	binary.NativeEndian.PutUint64(heap.Bytes, must(body.Method().Entry()))
	binary.NativeEndian.PutUint64(heap.Bytes[8:], number(0.5).Bits)
	first := must(t.Call(apply.Method(), guest.Object(guest.Ref(pointerTag|heap.Address)), number(10)))
	fmt.Println(first.Double(), math.Float64frombits(binary.NativeEndian.Uint64(t.Fields()[secondResult:])))
	// Output: 10.5 9.5
}

// Compiled code reads a Go slice, and hands back a Go value that it knows only by its handle.
func ExampleLoan() {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	t := must(rt.NewThread())

	var writers nmethod.Handles[io.Writer]
	sig := abi.Sig(abi.Void, abi.Long, abi.Long)
	must(rt.Bind("print", sig, nmethod.Java, func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
		w, ok := writers.Value(args[0].Long())
		if !ok {
			return t.Fail(errors.New("stale handle"))
		}
		fmt.Fprintln(w, args[1].Long())
		return nmethod.Outcome{}
	}))
	printSecond := install(t, "printSecond", sig, func(b *backend.Builder, _ *portable.Assembler) {
		b.Load(portable.R2, portable.R2, 8)
		b.Call("print", sig, nil)
		b.Return()
	}).Method()

	stdout := writers.New(os.Stdout)
	var loan nmethod.Loan
	defer loan.End()
	numbers := nmethod.LendSlice(&loan, []int64{10, 20, 30})
	must(t.Call(printSecond, guest.Long(stdout), numbers))

	writers.Delete(stdout)
	_, err := t.Call(printSecond, guest.Long(stdout), numbers)
	fmt.Println(err)
	// Output:
	// 20
	// stale handle
}

// An interpreter keeps all its state in the frame, and ends with an outcome where it would call.
func ExampleRuntime_Define() {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()

	var factorial *nmethod.Method
	factorial = must(rt.Define("factorial", abi.Sig(abi.Int, abi.Int), nmethod.Interpreter{
		Locals: 1,
		Run: func(t *nmethod.Thread, f *guest.Frame) nmethod.Outcome {
			n := f.Locals[0].Int()
			switch {
			case f.Step == guest.Throw:
				return nmethod.Throw(f.Result.Ref())
			case f.Step == guest.AfterCall:
				return nmethod.Return(guest.Int(n * f.Result.Int()))
			case n <= 1:
				return nmethod.Return(guest.Int(1))
			}
			return t.Invoke(factorial, guest.Int(n-1))
		},
	}))
	fmt.Println(must(rt.Call(context.Background(), factorial, guest.Int(10))))
	// Output: int 3628800
}

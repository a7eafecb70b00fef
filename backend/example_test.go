package backend_test

import (
	"fmt"
	"log"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
	"github.com/jitkit/jitkit/portable"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// A function with a loop, a call and a live reference:
//
//	func repeat(o Object, n long) Object { for ; n > 0; n-- { tick(n) }; return o }
func Example() {
	var a portable.Assembler
	b := backend.New(&a.Code, backend.Function{
		Target: abi.Portable, Name: "repeat", Signature: abi.Sig(abi.Object, abi.Object, abi.Long), Slots: 2,
	})
	o, n := b.Slot(0), b.Slot(1)
	live := b.Live(debuginfo.Slot(abi.Object, o))
	tick := abi.Sig(abi.Void, abi.Long)

	var loop, done portable.Label
	b.Prologue()
	b.Store(portable.R1, portable.SP, o)
	a.Unary(portable.Move, portable.R1, portable.R2)
	a.Bind(&loop)
	b.Poll(live)
	a.BranchImm(portable.IfLessImm64, portable.R1, 1, &done)
	b.Store(portable.R1, portable.SP, n)
	b.Call("tick", tick, live)
	b.Load(portable.R1, portable.SP, n)
	a.Imm(portable.AddImm, portable.R1, portable.R1, -1)
	a.Jump(&loop)
	a.Bind(&done)
	b.Load(portable.R0, portable.SP, o)
	b.Return()
	unit := must(b.Unit())

	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	must(rt.Bind("tick", tick, nmethod.Java, func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
		fmt.Println("tick", args[0])
		// A collector that moves every object by 16 bytes.
		err := t.StopTheWorld(func(w *nmethod.World) {
			w.VisitRoots(func(r guest.Ref) guest.Ref { return r + 16 })
		})
		if err != nil {
			return t.Fail(err)
		}
		return nmethod.Outcome{}
	}))
	thread := must(rt.NewThread())
	repeat := must(installer.Install(thread, unit, nil)).Method()
	fmt.Println(must(thread.Call(repeat, guest.Object(0x1000), guest.Long(2))))
	// Output:
	// tick long 2
	// tick long 1
	// object 0x1020
}

// The compiled code bets that n is not negative, and leaves the rest to an interpreter.
func ExampleBuilder_Trap() {
	signature := abi.Sig(abi.Int, abi.Int)
	var a portable.Assembler
	b := backend.New(&a.Code, backend.Function{Target: abi.Portable, Name: "abs", Signature: signature})

	var negative portable.Label
	b.Prologue()
	a.BranchImm(portable.IfLessImm32, portable.R1, 0, &negative)
	a.Unary(portable.Move, portable.R0, portable.R1)
	b.Return()
	a.Bind(&negative)
	b.Trap(guest.Unreached, guest.NoAction, b.State(debuginfo.Frame{
		BCI:    4,
		Locals: []debuginfo.Value{debuginfo.Reg(abi.Int, portable.R1)},
	}))

	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	abs := must(rt.Define("abs", signature, nmethod.Interpreter{
		Locals: 1,
		Run: func(_ *nmethod.Thread, f *guest.Frame) nmethod.Outcome {
			fmt.Println("interpreting from bci", f.BCI, "with", f.Locals)
			return nmethod.Return(guest.Int(-f.Locals[0].Int()))
		},
	}))
	thread := must(rt.NewThread())
	must(installer.Install(thread, must(b.Unit()), nil))
	fmt.Println(must(thread.Call(abs, guest.Int(5))))
	fmt.Println(must(thread.Call(abs, guest.Int(-7))))
	// Output:
	// int 5
	// interpreting from bci 4 with [int -7]
	// int 7
}

// The builder's own sequences are enough for this method, so it runs on any target.
func ExampleBuilder_Catch() {
	target := abi.Host()
	if nmethod.Supported(target) != nil {
		target = abi.Portable
	}
	var code []byte
	b := backend.New(&code, backend.Function{Target: target, Name: "try", Signature: abi.Sig(abi.Object)})
	b.Prologue()
	call := b.Call("risky", abi.Sig(abi.Void), nil)
	b.Const(target.Convention().IntResult, 0)
	b.Return()
	b.Catch(call)
	b.Return() // the exception is in the result register

	rt := must(nmethod.NewRuntime(nmethod.Config{Target: target}))
	defer rt.Close()
	must(rt.Bind("risky", abi.Sig(abi.Void), nmethod.Java, func(*nmethod.Thread, []guest.Value) nmethod.Outcome {
		return nmethod.Throw(0xbad0)
	}))
	thread := must(rt.NewThread())
	try := must(installer.Install(thread, must(b.Unit()), nil)).Method()
	fmt.Println(must(thread.Call(try)))
	// Output: object 0xbad0
}

package cont_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/cont"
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

var intToInt = abi.Sig(abi.Int, abi.Int)

// installCountdown installs, for the portable target,
//
//	func countdown(n int) int { for ; n > 0; n-- { sum += callee(n) }; return sum }
func installCountdown(t *nmethod.Thread, callee string) *nmethod.Method {
	var a portable.Assembler
	b := backend.New(&a.Code, backend.Function{Target: abi.Portable, Name: "countdown", Signature: intToInt, Slots: 2})
	n, sum := b.Slot(0), b.Slot(1)
	var loop, done portable.Label
	b.Prologue()
	a.Const(portable.R0, 0)
	a.Bind(&loop)
	a.BranchImm(portable.IfLessImm32, portable.R1, 1, &done)
	a.Imm(portable.Store32, portable.R1, portable.SP, n)
	a.Imm(portable.Store32, portable.R0, portable.SP, sum)
	b.Call(callee, intToInt, b.State(debuginfo.Frame{
		BCI: 1, DuringCall: true, Locals: []debuginfo.Value{debuginfo.Slot(abi.Int, n), debuginfo.Slot(abi.Int, sum)},
	}))
	a.Imm(portable.Load32, portable.R1, portable.SP, sum)
	a.Binary(portable.Add, portable.R0, portable.R0, portable.R1)
	a.Imm(portable.Load32, portable.R1, portable.SP, n)
	a.Imm(portable.AddImm, portable.R1, portable.R1, -1)
	a.Jump(&loop)
	a.Bind(&done)
	b.Return()
	return must(installer.Install(t, must(b.Unit()), nil)).Method()
}

func Example() {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	t := must(rt.NewThread())

	must(cont.BindYield(rt, "yield", intToInt, nil))
	countdown := installCountdown(t, "yield") // adds up what its yields return
	c := must(cont.New(t, nil, countdown, guest.Int(2)))

	fmt.Println(c.Resume(t, guest.Value{}))
	fmt.Println(c.Resume(t, guest.Int(40)))
	fmt.Print(must(c.Inspect(t)))
	fmt.Println(c.Resume(t, guest.Int(2)))
	// Output:
	// int 2 yielded <nil>
	// int 1 yielded <nil>
	// countdown @ 1 (compiled), next: after call
	//     local 0 = int 1
	//     local 1 = int 40
	// int 42 done <nil>
}

func ExampleContinuation_Values() {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	t := must(rt.NewThread())
	must(cont.BindYield(rt, "yield", intToInt, nil))
	c := must(cont.New(t, nil, installCountdown(t, "yield"), guest.Int(3)))

	values, result := c.Values(t)
	for v := range values {
		fmt.Println(v)
	}
	fmt.Println(result())
	// Output:
	// int 3
	// int 2
	// int 1
	// int 0 <nil>
}

// A host function that would block ends with a yield instead, and the thread is free meanwhile.
func ExampleYield() {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	defer rt.Close()
	t := must(rt.NewThread())
	input := strings.NewReader("abcdef")

	type completion struct {
		c      *cont.Continuation
		result guest.Value
	}
	completed := make(chan completion, 1)
	must(rt.Bind("read", intToInt, nmethod.Java, func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
		c, buffer := cont.Current(t), make([]byte, args[0].Int())
		go func() {
			n := must(io.ReadFull(input, buffer))
			completed <- completion{c, guest.Int(int32(n))}
		}()
		return cont.Yield(t, nil, guest.Value{})
	}))

	completed <- completion{c: must(cont.New(t, nil, installCountdown(t, "read"), guest.Int(3)))}
	for next := range completed {
		v, status, err := next.c.Resume(t, next.result)
		if fmt.Println(v, status, err); status == cont.Done {
			break
		}
	}
	// Output:
	// void yielded <nil>
	// void yielded <nil>
	// void yielded <nil>
	// int 6 done <nil>
}

// newInterpreting returns a thread of a runtime that has an interpreter for countdown, and no code.
func newInterpreting() *nmethod.Thread {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: abi.Portable}))
	yield := must(cont.BindYield(rt, "yield", intToInt, nil))
	must(rt.Define("countdown", intToInt, nmethod.Interpreter{
		Locals: 2, Fingerprint: "version 1",
		Run: func(t *nmethod.Thread, f *guest.Frame) nmethod.Outcome {
			n, sum := f.Locals[0].Int(), f.Locals[1].Int()
			if f.Step == guest.AfterCall {
				n, sum = n-1, sum+f.Result.Int()
			}
			if n < 1 {
				return nmethod.Return(guest.Int(sum))
			}
			f.BCI, f.Locals[0], f.Locals[1] = 1, guest.Int(n), guest.Int(sum)
			return t.Invoke(yield, guest.Int(n))
		},
	}))
	return must(rt.NewThread())
}

// A compiled frame is saved in one runtime, and goes on in another.
func ExampleSave() {
	t, elsewhere := newInterpreting(), newInterpreting()
	defer t.Runtime().Close()
	defer elsewhere.Runtime().Close()
	c := must(cont.New(t, nil, installCountdown(t, "yield"), guest.Int(2)))
	fmt.Println(c.Resume(t, guest.Value{}))
	fmt.Println(c.Resume(t, guest.Int(40)))

	var snapshot bytes.Buffer
	if err := cont.Save(&snapshot, t, nil, c); err != nil {
		log.Fatal(err)
	}
	restored := must(cont.Restore(&snapshot, elsewhere, nil))
	fmt.Println(restored[0].Resume(elsewhere, guest.Int(2)))
	// Output:
	// int 2 yielded <nil>
	// int 1 yielded <nil>
	// int 42 done <nil>
}

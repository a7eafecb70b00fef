package main

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
)

// The kernels are small functions of longs, for any target, with all the checks
// of package backend's prologue and epilogue. wasm.go has the same for wazero.

var (
	oneLong  = abi.Sig(abi.Long, abi.Long)
	twoLongs = abi.Sig(abi.Long, abi.Long, abi.Long)
)

// assembly is a kernel being written.
type assembly struct {
	*backend.Builder
	e                emit.Emitter
	code             *[]byte
	x, y, result, sp abi.Register // x and y are the first two arguments
}

// A kernel is a function's body, which has two slots.
type kernel struct {
	name string
	sig  abi.Signature
	body func(assembly)
}

func (k kernel) unit(target abi.Target) *codestream.Unit {
	code, c := new([]byte), target.Convention()
	e, _ := emit.New(target, code)
	b := backend.New(code, backend.Function{Target: target, Name: k.name, Signature: k.sig, Slots: 2})
	b.Prologue()
	k.body(assembly{b, e, code, c.IntArgs[0], c.IntArgs[1], c.IntResult, c.SP})
	return must(b.Unit())
}

func (k kernel) install(t *nmethod.Thread) *nmethod.Method {
	return must(installer.Install(t, k.unit(t.Runtime().Target()), nil)).Method()
}

func (a assembly) here() int { return len(*a.code) }

// stateAt describes a frame with a reference and a long in its slots.
func (a assembly) stateAt(bci int) *debuginfo.Info {
	locals := []debuginfo.Value{debuginfo.Slot(abi.Object, a.Slot(0)), debuginfo.Slot(abi.Long, a.Slot(1)), {}}
	return a.State(debuginfo.Frame{BCI: int32(bci), DuringCall: true, Locals: locals})
}

func (a assembly) returnValue(r abi.Register) {
	a.e.Move(a.result, r)
	a.Return()
}

// repeat lowers y, and goes back to start while it is positive.
func (a assembly) repeat(start int) {
	a.e.Binary(emit.Sub, abi.Long, a.y, emit.Imm(1))
	a.e.Branch(emit.Greater, abi.Long, a.y, emit.Imm(0))
	a.e.Aim(a.here(), start)
}

var add = kernel{"add", twoLongs, func(a assembly) {
	a.e.Binary(emit.Add, abi.Long, a.x, emit.Reg(a.y))
	a.returnValue(a.x)
}}

// callHost(x, y) applies the host function "next" to x, y times.
var callHost = kernel{"callHost", twoLongs, func(a assembly) {
	start := a.here()
	a.Store(a.y, a.sp, a.Slot(0))
	a.Call("next", oneLong, nil)
	a.e.Move(a.x, a.result)
	a.Load(a.y, a.sp, a.Slot(0))
	a.repeat(start)
	a.returnValue(a.x)
}}

// count(x, y) adds to x the numbers from y down to 1.
func count(polled bool) kernel {
	return kernel{"count", twoLongs, func(a assembly) {
		start := a.here()
		a.e.Binary(emit.Add, abi.Long, a.x, emit.Reg(a.y))
		if polled {
			a.Poll(a.Live())
		}
		a.repeat(start)
		a.returnValue(a.x)
	}}
}

var fib = kernel{"fib", oneLong, func(a assembly) {
	a.e.Branch(emit.Less, abi.Long, a.x, emit.Imm(2))
	small := a.here()
	a.e.Binary(emit.Sub, abi.Long, a.x, emit.Imm(1))
	a.Store(a.x, a.sp, a.Slot(0))
	a.Call("fib", oneLong, nil)
	a.Store(a.result, a.sp, a.Slot(1))
	a.Load(a.x, a.sp, a.Slot(0))
	a.e.Binary(emit.Sub, abi.Long, a.x, emit.Imm(1))
	a.Call("fib", oneLong, nil)
	a.e.Move(a.y, a.result)
	a.Load(a.x, a.sp, a.Slot(1))
	a.e.Binary(emit.Add, abi.Long, a.x, emit.Reg(a.y))
	a.e.Aim(small, a.here())
	a.returnValue(a.x)
}}

package main

import (
	"context"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// The few opcodes and types that the kernels need.
const (
	opLoop, opIf, opElse, opEnd, opBrIf, opCall = 0x03, 0x04, 0x05, 0x0b, 0x0d, 0x10
	opGet, opSet, opTee, opConst                = 0x20, 0x21, 0x22, 0x42
	opLess, opGreater, opAdd, opSub             = 0x53, 0x55, 0x7c, 0x7d
	typeLong, typeNone, typeFunc                = 0x7e, 0x40, 0x60
)

// kernelModule returns the kernels as WebAssembly. Every length in it fits one byte.
func kernelModule() []byte {
	sized := func(parts ...[]byte) []byte {
		content := slices.Concat(parts...)
		return append([]byte{byte(len(content))}, content...)
	}
	section := func(id byte, items ...[]byte) []byte {
		return append([]byte{id}, sized([]byte{byte(len(items))}, slices.Concat(items...))...)
	}
	body := func(code ...[]byte) []byte { return sized([]byte{0}, slices.Concat(code...), []byte{opEnd}) }
	export := func(name string, function byte) []byte { return append(sized([]byte(name)), 0, function) }
	const next, self = 0, 4 // the indexes of the import and of fib
	repeat := []byte{opGet, 1, opConst, 1, opSub, opTee, 1, opConst, 0, opGreater, opBrIf, 0, opEnd, opGet, 0}
	return slices.Concat(
		[]byte("\x00asm\x01\x00\x00\x00"),
		section(1, []byte{typeFunc, 1, typeLong, 1, typeLong}, []byte{typeFunc, 2, typeLong, typeLong, 1, typeLong}),
		section(2, append(sized([]byte("host")), export("next", 0)...)),
		section(3, []byte{1}, []byte{1}, []byte{1}, []byte{0}),
		section(7, export("add", 1), export("callHost", 2), export("count", 3), export("fib", self)),
		section(10,
			body([]byte{opGet, 0, opGet, 1, opAdd}),
			body([]byte{opLoop, typeNone, opGet, 0, opCall, next, opSet, 0}, repeat),
			body([]byte{opLoop, typeNone, opGet, 0, opGet, 1, opAdd, opSet, 0}, repeat),
			body([]byte{opGet, 0, opConst, 2, opLess, opIf, typeLong, opGet, 0, opElse,
				opGet, 0, opConst, 1, opSub, opCall, self, opGet, 0, opConst, 2, opSub, opCall, self, opAdd, opEnd}),
		),
	)
}

// wasmEngine is wazero's compiler or its interpreter.
type wasmEngine func() wazero.RuntimeConfig

func (engine wasmEngine) function(l *lab, name string) api.Function {
	ctx, long := context.Background(), []api.ValueType{api.ValueTypeI64}
	rt := wazero.NewRuntimeWithConfig(ctx, engine())
	l.closeLater(func() error { return rt.Close(ctx) })
	next := api.GoFunc(func(_ context.Context, stack []uint64) { stack[0]++ })
	must(rt.NewHostModuleBuilder("host").NewFunctionBuilder().WithGoFunction(next, long, long).Export("next").Instantiate(ctx))
	return must(rt.Instantiate(ctx, kernelModule())).ExportedFunction(name)
}

func (engine wasmEngine) call(l *lab) figure {
	f, ctx, stack := engine.function(l, add.name), context.Background(), make([]uint64, 2)
	return l.time(func(n int) {
		stack[0] = 0
		for range n {
			stack[1] = 3
			check(f.CallWithStack(ctx, stack))
		}
		expect("the sum", stack[0], 3*uint64(n))
	})
}

// timeJob is the peer of [job.on].
//
//go:noinline
func (engine wasmEngine) timeJob(j job) side {
	return func(l *lab) figure {
		f, stack := engine.function(l, j.name), make([]uint64, len(j.args))
		return l.timeEach(func() {
			for i, arg := range j.args {
				stack[i] = uint64(arg)
			}
			check(f.CallWithStack(context.Background(), stack))
			expect("the result", int64(stack[0]), j.want)
		}).per(j.steps)
	}
}

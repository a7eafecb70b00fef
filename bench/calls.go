package main

import (
	"context"
	"slices"

	"github.com/tetratelabs/wazero"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

func callCases() []benchCase {
	// wazero's default is its compiler wherever it has one.
	compiler, interpreter := wasmEngine(wazero.NewRuntimeConfig), wasmEngine(wazero.NewRuntimeConfigInterpreter)
	const compiled, interpreted = "wazero compiler", "wazero interpreter"
	native := abi.Host()
	return []benchCase{
		{name: "call", ours: calls(native), peer: compiled, theirs: compiler.call, must: 2, allocFree: true},
		{name: "call/typed", ours: typedCalls, peer: compiled, theirs: compiler.call},
		{name: "call/runtime", ours: runtimeCalls(context.Background()), peer: compiled, theirs: compiler.call},
		{name: "call/runtime_cancel", ours: cancellableCalls},
		{name: "call/stack_arguments", ours: stackCalls},
		{name: "hostcall", ours: hostCalls.on(native), peer: compiled, theirs: compiler.timeJob(hostCalls), must: 3, allocFree: true},
		{name: "loop/plain", ours: counting(false).on(native), peer: compiled, theirs: compiler.timeJob(counting(false))},
		{name: "loop/polled", ours: counting(true).on(native), peer: "ours, with no poll", theirs: counting(false).on(native), selfCompared: true},
		{name: "portable/call", ours: calls(abi.Portable), peer: interpreted, theirs: interpreter.call},
		{name: "portable/hostcall", ours: hostCalls.on(abi.Portable), peer: interpreted, theirs: interpreter.timeJob(hostCalls)},
		{name: "portable/loop", ours: counting(true).on(abi.Portable), peer: interpreted, theirs: interpreter.timeJob(counting(true))},
		{name: "portable/recursion", ours: recursion.on(abi.Portable), peer: interpreted, theirs: interpreter.timeJob(recursion)},
	}
}

func calls(target abi.Target) side {
	return func(l *lab) figure {
		t := l.newThread(target)
		return l.time(callLoop(t, add.install(t)))
	}
}

// callLoop is not inlined, for the same reason as [resumeLoop].
//
//go:noinline
func callLoop(t *nmethod.Thread, add *nmethod.Method) func(n int) {
	return func(n int) {
		var sum int64
		for range n {
			v, err := t.Call(add, guest.Long(sum), guest.Long(3))
			check(err)
			sum = v.Long()
		}
		expect("the sum", sum, 3*int64(n))
	}
}

func typedCalls(l *lab) figure {
	t := l.newThread(abi.Host())
	f := must(nmethod.Func2[int64, int64, int64](add.install(t)))
	return l.time(func(n int) {
		var sum int64
		for range n {
			sum = must(f(t, sum, 3))
		}
		expect("the sum", sum, 3*int64(n))
	})
}

//go:noinline
func runtimeCalls(ctx context.Context) side {
	return func(l *lab) figure {
		t := l.newThread(abi.Host())
		rt, m := t.Runtime(), add.install(t)
		return l.time(func(n int) {
			var sum int64
			for range n {
				sum = must(rt.Call(ctx, m, guest.Long(sum), guest.Long(3))).Long()
			}
			expect("the sum", sum, 3*int64(n))
		})
	}
}

func cancellableCalls(l *lab) figure {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	return runtimeCalls(ctx)(l)
}

// stackCalls passes add more arguments than any target has registers for.
func stackCalls(l *lab) figure {
	const count = 10
	t, args := l.newThread(abi.Host()), slices.Repeat([]guest.Value{guest.Long(3)}, count)
	m := kernel{add.name, abi.Sig(abi.Long, slices.Repeat([]abi.Kind{abi.Long}, count)...), add.body}.install(t)
	return l.time(func(n int) {
		args[0] = guest.Long(0)
		for range n {
			args[0] = must(t.Call(m, args...))
		}
		expect("the sum", args[0].Long(), 3*int64(n))
	})
}

// A job is one long call of a kernel. Its figure is that of a step.
type job struct {
	kernel
	args  []int64
	want  int64
	steps int
}

const turns = 10_000

var (
	hostCalls = job{callHost, []int64{0, turns}, turns, turns}
	recursion = job{fib, []int64{20}, 6765, 21891} // a step is a call
)

func counting(polled bool) job {
	return job{count(polled), []int64{0, turns}, turns * (turns + 1) / 2, turns}
}

// on is not inlined, for the same reason as [resumeLoop].
//
//go:noinline
func (j job) on(target abi.Target) side {
	return func(l *lab) figure {
		t := l.newThread(target)
		must(t.Runtime().Bind("next", oneLong, nmethod.Java, func(_ *nmethod.Thread, args []guest.Value) nmethod.Outcome {
			return nmethod.Return(guest.Long(args[0].Long() + 1))
		}))
		m := j.install(t)
		args := make([]guest.Value, len(j.args))
		for i, arg := range j.args {
			args[i] = guest.Long(arg)
		}
		return l.timeEach(func() { expect("the result", must(t.Call(m, args...)).Long(), j.want) }).per(j.steps)
	}
}

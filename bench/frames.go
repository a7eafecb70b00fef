package main

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"time"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

func frameCases() []benchCase {
	// The depths suit HotSpot: its cost for a frame grows beyond them, and with
	// fewer its root walk is lost in the rest of a collection.
	return []benchCase{
		frameCase("trace", 1000, traceAt, runVM),
		frameCase("deopt", 200, deoptAt, runVM),
		{name: "safepoint", ours: pause, peer: "HotSpot 17", theirs: timeJava(runVM, "pause")},
		frameCase("roots", 5000, rootsAt, rootsVM),
	}
}

// frameCase compares the cost of one frame: the difference between a deep stack
// and a shallow one, which leaves out what an operation costs however few there are.
func frameCase(operation string, frames int, ours func(depth int) side, peer javaPeer) benchCase {
	const shallow = 10
	perFrame := func(at func(depth int) side) side {
		return func(l *lab) figure {
			f := at(shallow + frames)(l).minus(at(shallow)(l)).per(frames)
			f.of = fmt.Sprint("each of ", frames)
			return f
		}
	}
	theirs := func(depth int) side { return timeJava(peer, operation, depth) }
	return benchCase{name: "frame/" + operation, ours: perFrame(ours), peer: "HotSpot 17", theirs: perFrame(theirs), must: 2}
}

func traceAt(depth int) side {
	return func(l *lab) figure { return l.timeTrace(l.newThread(abi.AMD64), depth) }
}

func (l *lab) timeTrace(t *nmethod.Thread, depth int) (f figure) {
	l.calling(t, depth, func(t *nmethod.Thread) {
		var trace guest.Trace
		f = l.timeEach(func() { trace = must(t.AppendTrace(trace[:0])) })
		frames := 0
		for _, p := range trace {
			if p.Method == descendName {
				frames++
			}
		}
		expect("the number of frames", frames, depth)
	}).call()
	return f
}

func rootsAt(depth int) side {
	return func(l *lab) (f figure) {
		var s *switches
		s = l.calling(l.newThread(abi.AMD64), depth, func(t *nmethod.Thread) { f = l.timeRoots(t, s.task, depth+1) })
		s.call()
		return f
	}
}

// timeRoots measures stopping the world and visiting its roots, of which each of
// the frames has one: the task.
func (l *lab) timeRoots(t *nmethod.Thread, k task, frames int) figure {
	seen := 0
	move := func(ref guest.Ref) guest.Ref {
		if ref == k.ref.Ref() {
			seen++
		}
		return ref
	}
	visit := func(w *nmethod.World) { w.VisitRoots(move) }
	return l.timeEach(func() {
		seen = 0
		check(t.StopTheWorld(visit))
		expect("the number of roots", seen, frames)
	})
}

// deoptAt times from the invalidation of a stack's code to the return of its last frame.
func deoptAt(depth int) side {
	return func(l *lab) figure {
		var (
			code  *nmethod.Code
			start time.Time
			calls uint64
		)
		s := l.calling(l.newThread(abi.AMD64), depth, func(t *nmethod.Thread) {
			start = time.Now()
			check(t.Invalidate(code))
		})
		s.defineInterpreters()
		f := l.timeWithin(func() time.Duration {
			code = l.installOwn(s.t, descendName)
			calls++
			s.call()
			return time.Since(start)
		})
		expect("the number of deoptimizations", s.t.Runtime().Stats().Deoptimizations[guest.Invalidated], calls*uint64(depth))
		return f
	}
}

// The method of programs/Spinner.java, and the layout of its argument.
const (
	spinName                     = "programs.Spinner.spin_(Lprograms/Spinner;)V"
	turnsAt, stopAt, spinnerSize = 16, 24, 32
)

// pause times stopping and restarting a world in which another thread is in a compiled loop.
func pause(l *lab) figure {
	t := l.newThread(abi.AMD64)
	spin, other := l.installOwn(t, spinName).Method(), must(t.Runtime().NewThread())
	fields, spinner := l.newObject(spinnerSize)
	ended := make(chan error, 1)
	go func() {
		_, err := other.Call(spin, spinner)
		ended <- err
	}()
	l.closeLater(func() error {
		fields[stopAt] = 1
		return <-ended
	})
	turns := func() uint64 { return binary.LittleEndian.Uint64(fields[turnsAt:]) }
	return l.timeWithin(func() time.Duration {
		// A thread that had not yet gone on from the last pause would stop for nothing.
		for seen := turns(); turns() == seen; runtime.Gosched() {
			expect("the number of loops that have ended", len(ended), 0)
		}
		start := time.Now()
		check(t.StopTheWorld(func(*nmethod.World) {}))
		return time.Since(start)
	})
}

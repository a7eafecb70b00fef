package main

import (
	"runtime"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// waitingFunction names the function whose frame waits for the guest that has called its caller.
func waitingFunction() string {
	pcs := make([]uintptr, 64)
	frames, passed := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)]), false
	for {
		frame, more := frames.Next()
		if inlined := frame.Func == nil; !more || passed && !inlined {
			return frame.Function
		}
		passed = passed || strings.HasSuffix(frame.Function, "sys.callback")
	}
}

// A small change to either can put it over the compiler's budget, which only a benchmark would show.
func TestCallAndResumeAreInlined(t *testing.T) {
	if abi.Host() != abi.AMD64 || testing.CoverMode() != "" {
		t.Skip("it needs native amd64 code, and a build with no counters")
	}
	var waiting string
	_, err := new(lab).try(func(l *lab) figure {
		s := l.calling(l.newThread(abi.AMD64), 1, func(*nmethod.Thread) { waiting = waitingFunction() })
		for range 1000 { // until the thread is biased to this goroutine
			must(s.t.Call(s.run, s.task.ref))
		}
		expect("that Call is inlined", strings.Contains(waiting, t.Name()), true)
		for range 2 { // the first maps a stack
			_, _, err := must(cont.New(s.t, nil, s.run, s.task.ref)).Resume(s.t, guest.Value{})
			check(err)
		}
		expect("that Resume is inlined", strings.Contains(waiting, t.Name()), true)
		return figure{}
	})
	if err != nil {
		t.Errorf("%v: %s waits for the guest", err, waiting)
	}
}

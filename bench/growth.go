package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
)

// aboutTheSame is the least ratio that counts as no growth in an item's cost.
const aboutTheSame = 0.8

func growthCases() []benchCase {
	return []benchCase{
		tenfold("growth/sites/encode", 1000, encodeSites),
		tenfold("growth/sites/install", 1000, installSites),
		tenfold("growth/methods/install", 1000, installMethods),
		tenfold("growth/frames/trace", 1000, traceAt),
		tenfold("growth/frames/roots", 1000, rootsAt),
		tenfold("growth/frames/deopt", 1000, deoptAt),
		tenfold("growth/frames/save", 1000, saveAt),
		tenfold("growth/frames/restore", 1000, restoreAt),
		tenfold("growth/threads/roots", 100, rootsOfThreads),
		tenfold("growth/parked/roots", 10_000, rootsOfParked),
		tenfold("growth/parked/resume", 10_000, resumeParked),
		tenfold("growth/parked/shuffled", 10_000, resumeShuffled),
		crowded("crowd/lookup", crowd.lookup),
		crowded("crowd/trace", crowd.trace),
		crowded("crowd/install", crowd.install),
		crowded("crowd/invalidate", crowd.invalidate),
		withNoMust(doubled("parallel/plain_go", plainLoops)),
		doubled("parallel/call", callers),
		doubled("parallel/resume", resumers),
	}
}

// tenfold compares the cost of an item among ten times size with that among size.
func tenfold(name string, size int, work func(size int) side) benchCase {
	each := func(size int) side {
		return func(l *lab) figure {
			size := l.scaled(size)
			f := work(size)(l).per(size)
			f.of = fmt.Sprint("each of ", size)
			return f
		}
	}
	return benchCase{
		name: name, ours: each(10 * size), peer: fmt.Sprint("ours, with ", size), theirs: each(size),
		must: aboutTheSame, selfCompared: true, batchTime: 10 * time.Millisecond,
	}
}

// manySites returns a unit with that many calls, each with an oop map and a scope.
func manySites(sites int) *codestream.Unit {
	return kernel{"manySites", oneLong, func(a assembly) {
		for bci := range sites {
			a.Call("next", oneLong, a.stateAt(bci))
		}
		a.Return()
	}}.unit(abi.Host())
}

func encodeSites(sites int) side {
	return func(l *lab) figure {
		var w codestream.Writer
		defer w.Release()
		u := manySites(sites)
		code := must(new(codestream.Decoder).Decode(u.Stream, u.Format))
		f := l.timeEach(func() { check(w.Write(code, u.Format)) })
		expect("the stream", string(w.AppendTo(nil)), string(u.Stream))
		return f
	}
}

func installSites(sites int) side {
	return func(l *lab) figure {
		t, u := l.newThread(abi.Host()), manySites(sites)
		return l.timeEach(func() { must(installer.Install(t, u, nil)) })
	}
}

// installMethods fills a new runtime.
func installMethods(count int) side {
	return func(l *lab) figure {
		units := adders(count)
		return l.timeWithin(func() time.Duration {
			rt := must(nmethod.NewRuntime(nmethod.Config{}))
			defer func() { check(rt.Close()) }()
			t, start := must(rt.NewThread()), time.Now()
			for _, u := range units {
				must(installer.Install(t, u, nil))
			}
			took := time.Since(start)
			expect("the number of methods in use", rt.Stats().InUse, count)
			return took
		})
	}
}

// rootsOfThreads visits threads that each wait in a host function, beneath 10 frames.
func rootsOfThreads(count int) side {
	const depth = 10
	return func(l *lab) figure {
		arrived, release := make(chan error, 2*count), make(chan struct{})
		s := l.calling(l.newThread(abi.AMD64), depth, func(*nmethod.Thread) {
			arrived <- nil
			<-release
		})
		var running sync.WaitGroup
		defer running.Wait()
		defer close(release)
		for range count {
			t := must(s.t.Runtime().NewThread())
			running.Go(func() {
				_, err := t.Call(s.run, s.task.ref)
				arrived <- err
			})
			check(<-arrived)
		}
		return l.timeRoots(s.t, s.task, count*(depth+1))
	}
}

func rootsOfParked(count int) side {
	return func(l *lab) figure {
		s := l.yielding(nil, parkedDepth)
		all := s.park(same, count)
		f := l.timeRoots(s.t, s.task, count*(parkedDepth+1))
		s.finishAll(all)
		return f
	}
}

func resumeParked(count int) side {
	return func(l *lab) figure {
		s := l.yielding(nil, parkedDepth)
		return s.timeLap(l, s.park(roundRobin, count))
	}
}

// resumeShuffled is resumeParked in an order that is not that of their memory.
func resumeShuffled(count int) side {
	return func(l *lab) figure {
		s := l.yielding(nil, parkedDepth)
		all := s.park(same, count)
		rand.New(rand.NewPCG(1, 2)).Shuffle(count, func(i, j int) { all[i], all[j] = all[j], all[i] })
		return s.timeLap(l, all)
	}
}

// doubled compares the wall time for an operation when two goroutines share the
// work with that when one does it. loops returns a loop for each, in one runtime.
func doubled(name string, loops func(l *lab, goroutines int) []func(n int)) benchCase {
	// Each turn is long, so that starting the goroutines is small beside it.
	const turn = 1_000_000
	among := func(goroutines int) side {
		return func(l *lab) figure {
			all, turn := loops(l, goroutines), l.scaled(turn)
			return l.timeEach(func() {
				ended := make(chan error, goroutines)
				for _, loop := range all {
					go func() { ended <- catch(func() { loop(turn) }) }()
				}
				var err error
				for range all {
					err = errors.Join(err, <-ended)
				}
				check(err)
			}).per(turn * goroutines)
		}
	}
	return benchCase{name: name, ours: among(2), peer: "ours, one goroutine", theirs: among(1), must: 2 * aboutTheSame, selfCompared: true}
}

func withNoMust(c benchCase) benchCase {
	c.must = 0
	return c
}

// plainLoops keep a core's units as busy as a call does, with no part of jitkit.
// They show how far this machine's two CPUs are two cores.
func plainLoops(_ *lab, goroutines int) (loops []func(n int)) {
	for range goroutines {
		loops = append(loops, func(n int) {
			var counts [64]int
			for i := range n {
				for j := range counts {
					counts[j] += i & 1
				}
			}
			expect("the count", counts[63], n/2)
		})
	}
	return loops
}

func callers(l *lab, goroutines int) (loops []func(n int)) {
	t := l.newThread(abi.Host())
	m := add.install(t)
	for range goroutines {
		loops = append(loops, callLoop(must(t.Runtime().NewThread()), m))
	}
	return loops
}

func resumers(l *lab, goroutines int) (loops []func(n int)) {
	s := *l.yielding(nil, parkedDepth)
	for range goroutines {
		s.t = must(s.t.Runtime().NewThread())
		loops = append(loops, resumeLoop(s.t, s.park(same, 1)))
	}
	return loops
}

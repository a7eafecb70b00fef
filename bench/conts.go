package main

import (
	"fmt"
	"runtime"
	"strconv"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// A pattern is a way to use continuations. Its figure is for a resume and a yield.
type pattern struct {
	name                     string
	stayAtLeaf, descendAgain bool
	// taking is how many take turns. With none, each is created, yields once and finishes.
	taking int
	must   float64
}

const many = 10_000

var (
	same       = pattern{name: "same", stayAtLeaf: true, taking: 1, must: 2}
	roundRobin = pattern{name: "round_robin", stayAtLeaf: true, taking: many, must: 2}
	patterns   = []pattern{
		same,
		roundRobin,
		{name: "descend", descendAgain: true, taking: 1, must: 2},
		{name: "create", must: 2},
		{name: "descend_round_robin", descendAgain: true, taking: many, must: 1.5},
	}
	depths = []int{1, 10, 100}
)

func contCases() (cases []benchCase) {
	for _, p := range patterns {
		for _, depth := range depths {
			cases = append(cases, benchCase{
				name: fmt.Sprintf("cont/%s/%d", p.name, depth), ours: p.at(depth),
				peer: "Loom", theirs: timeJava(loom, p.name, depth, p.taking).per(max(p.taking, 1)), must: p.must, allocFree: p.taking > 0,
			})
		}
	}
	for _, depth := range depths {
		cases = append(cases, benchCase{
			name: fmt.Sprint("spawn/", depth), ours: spawnAt(depth), peer: "Loom", theirs: timeJava(loom, "spawn", depth, spawned).per(spawned),
		})
	}
	return append(cases,
		benchCase{name: "nested/yield", ours: nestedYield, peer: "Loom", theirs: timeJava(loom, "nested", 10, 1)},
		benchCase{name: "bytes/parked", ours: parkedBytes, peer: "Loom", theirs: parkedBytesInLoom, bytes: true, must: 1},
	)
}

func (p pattern) at(depth int) side {
	return func(l *lab) figure {
		s := l.yielding(nil, depth)
		if p.taking == 0 {
			return l.time(s.createLoop)
		}
		count := l.scaled(p.taking)
		return s.timeLap(l, s.park(p, count)).per(count)
	}
}

// timeLap measures resuming each continuation once, and then finishes them.
func (s *switches) timeLap(l *lab, all []*cont.Continuation) figure {
	f := l.time(resumeLoop(s.t, all))
	s.finishAll(all)
	return f
}

func resume(t *nmethod.Thread, c *cont.Continuation, want cont.Status) {
	_, status, err := c.Resume(t, guest.Value{})
	check(err)
	expect("the status", status, want)
}

// resumeLoop returns a loop that resumes each continuation n times, in turns.
// If it were inlined, Go would inline nothing in the copy of that closure.
//
//go:noinline
func resumeLoop(t *nmethod.Thread, all []*cont.Continuation) func(n int) {
	return func(n int) {
		for range n {
			for _, c := range all {
				if _, status, err := c.Resume(t, guest.Value{}); status != cont.Yielded {
					check(err)
					mismatch("the status", status, cont.Yielded)
				}
			}
		}
	}
}

// createLoop calls Resume itself, as Loom's loop does once its helpers are inlined.
func (s *switches) createLoop(n int) {
	for range n {
		c := must(cont.New(s.t, nil, s.run, s.task.ref))
		for _, want := range [...]cont.Status{cont.Yielded, cont.Done} {
			if _, status, err := c.Resume(s.t, guest.Value{}); status != want {
				check(err)
				mismatch("the status", status, want)
			}
		}
		s.task.checkResult()
	}
}

// start returns a new continuation that has run to its first yield.
func (s *switches) start(scope *cont.Scope) *cont.Continuation {
	c := must(cont.New(s.t, scope, s.run, s.task.ref))
	resume(s.t, c, cont.Yielded)
	return c
}

func (s *switches) finish(c *cont.Continuation) {
	resume(s.t, c, cont.Done)
	s.task.checkResult()
}

func (s *switches) park(p pattern, count int) []*cont.Continuation {
	s.task.steer(p)
	all := make([]*cont.Continuation, count)
	for i := range all {
		all[i] = s.start(nil)
	}
	return all
}

func (s *switches) finishAll(all []*cont.Continuation) {
	s.task.steer(pattern{})
	for _, c := range all {
		s.finish(c)
	}
}

const spawned = 100

// spawnAt is the pattern create for green threads: many start before the first
// finishes, so each is frozen and thawed once in its short life.
func spawnAt(depth int) side {
	return func(l *lab) figure { return l.time(l.yielding(nil, depth).spawnLoop).per(spawned) }
}

// spawnLoop calls Resume itself, as createLoop does.
func (s *switches) spawnLoop(n int) {
	var all [spawned]*cont.Continuation
	for range n {
		for i := range all {
			all[i] = must(cont.New(s.t, nil, s.run, s.task.ref))
			_, status, err := all[i].Resume(s.t, guest.Value{})
			check(err)
			expect("the status", status, cont.Yielded)
		}
		for _, c := range all {
			_, status, err := c.Resume(s.t, guest.Value{})
			check(err)
			expect("the status", status, cont.Done)
			s.task.checkResult()
		}
	}
}

// nestedYield yields from one continuation to the scope of another around it.
func nestedYield(l *lab) figure {
	outerScope := cont.NewScope("outer", cont.Options{})
	s := l.yielding(outerScope, 10)
	s.task.steer(same)
	inner := must(cont.New(s.t, cont.NewScope("inner", cont.Options{}), s.run, s.task.ref))
	enter := must(s.t.Runtime().Bind("enter", abi.Signature{}, nmethod.Java, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
		return inner.Enter(t, guest.Value{})
	}))
	outer := []*cont.Continuation{must(cont.New(s.t, outerScope, enter))}
	f := l.time(resumeLoop(s.t, outer))
	expect("the inner status", inner.Status(), cont.Nested)
	s.finishAll(outer)
	return f
}

const parkedCount, parkedDepth = 1_000_000, 10

func parkedBytes(l *lab) figure {
	s, count := l.yielding(nil, parkedDepth), l.scaled(parkedCount)
	s.finish(s.start(nil)) // maps the stack that all will share
	before := usedBytes(s.t.Runtime())
	all := s.park(same, count)
	grown := usedBytes(s.t.Runtime()) - before
	s.finishAll(all)
	return figure{value: float64(grown), of: fmt.Sprintf("%d at depth %d", count, parkedDepth)}.per(count)
}

// usedBytes is Go's live heap, the records that Go keeps beside it, and what rt has mapped.
func usedBytes(rt *nmethod.Runtime) int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc+stats.OtherSys) + rt.Stats().MappedBytes
}

func parkedBytesInLoom(l *lab) figure {
	count := l.scaled(parkedCount)
	grown := l.open(loom, "bytes", parkedDepth, count).ask("close")[0]
	return figure{value: must(strconv.ParseFloat(grown, 64))}.per(count)
}

package main

import (
	"fmt"
	"time"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
)

// A crowd is a runtime with many methods. A case works on the same number of them
// whatever its size, spread evenly, so that it shows the runtime's tables and not the CPU's caches.
type crowd struct {
	t      *nmethod.Thread
	chosen []*codestream.Unit
}

const smallCrowd, largeCrowd = 100, 100_000

// crowded compares an operation in a large crowd with the same in a small one.
func crowded(name string, measure func(crowd, *lab) figure) benchCase {
	among := func(size int) side {
		return func(l *lab) figure {
			c, size := crowd{t: l.newThread(abi.Host())}, max(l.scaled(size), smallCrowd)
			for i, u := range adders(size) {
				must(installer.Install(c.t, u, nil))
				if i%(size/smallCrowd) == 0 {
					c.chosen = append(c.chosen, u)
				}
			}
			f := measure(c, l)
			f.of = fmt.Sprint(size, " methods")
			return f
		}
	}
	return benchCase{name: name, ours: among(largeCrowd), peer: fmt.Sprint("ours, with ", smallCrowd), theirs: among(smallCrowd), must: aboutTheSame, selfCompared: true}
}

// adders returns the add kernel under that many names.
func adders(count int) []*codestream.Unit {
	units := make([]*codestream.Unit, count)
	for i := range units {
		units[i] = kernel{fmt.Sprintf("add%06d", i), add.sig, add.body}.unit(abi.Host())
	}
	return units
}

func (c crowd) lookup(l *lab) figure {
	rt := c.t.Runtime()
	return l.timeEach(func() {
		for _, u := range c.chosen {
			expect("the code's state", rt.Lookup(u.Name).Code().State(), nmethod.InUse)
		}
	}).per(len(c.chosen))
}

// trace is the lookup of code by pc.
func (c crowd) trace(l *lab) figure { return l.timeTrace(c.t, 10) }

// install replaces code, and so pays for freeing the old too. A batch replaces
// as much as the large crowd holds, so that no sample escapes the sweeps.
func (c crowd) install(l *lab) figure {
	laps := l.scaled(largeCrowd) / len(c.chosen)
	return l.timeEach(func() {
		for range laps {
			for _, u := range c.chosen {
				must(installer.Install(c.t, u, nil))
			}
		}
	}).per(laps * len(c.chosen))
}

func (c crowd) invalidate(l *lab) figure {
	codes := make([]*nmethod.Code, len(c.chosen))
	return l.timeWithin(func() time.Duration {
		for i, u := range c.chosen {
			codes[i] = must(installer.Install(c.t, u, nil))
		}
		start := time.Now()
		for _, code := range codes {
			check(c.t.Invalidate(code))
			expect("the method's code", code.Method().Code(), nil)
		}
		return time.Since(start)
	}).per(len(codes))
}

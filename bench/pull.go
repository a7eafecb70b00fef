package main

import (
	"fmt"
	"iter"
)

func pullCases() (cases []benchCase) {
	for _, p := range patterns {
		for _, depth := range depths {
			cases = append(cases, benchCase{
				name: fmt.Sprintf("pull/%s/%d", p.name, depth), ours: p.at(depth), peer: "iter.Pull", theirs: p.pulledAt(depth), must: 1,
			})
		}
	}
	return cases
}

// goTask is Switches.Task in Go.
type goTask struct {
	pattern
	depth        int
	result, want int64
}

func (k *goTask) run(yield func(int64) bool) {
	leaf := func(b int64) {
		for yield(b) && k.stayAtLeaf {
		}
	}
	for again := true; again; again = k.descendAgain {
		k.result = descend(k.depth, salt, 7, leaf)
	}
}

type pull = func() (int64, bool)

func advance(next pull, want bool) {
	_, yielded := next()
	expect("whether it yielded", yielded, want)
}

// start needs no stop function, since every sequence is run to its end.
func (k *goTask) start() pull {
	next, _ := iter.Pull(k.run)
	advance(next, true)
	return next
}

func (k *goTask) finish(next pull) {
	advance(next, false)
	expect("the task's result", k.result, k.want)
	k.result = 0
}

func (p pattern) pulledAt(depth int) side {
	return func(l *lab) figure {
		k := &goTask{pattern: p, depth: depth, want: descend(depth, salt, 7, func(int64) {})}
		if p.taking == 0 {
			return l.time(func(n int) {
				for range n {
					k.finish(k.start())
				}
			})
		}
		all := make([]pull, l.scaled(p.taking))
		for i := range all {
			all[i] = k.start()
		}
		f := l.time(func(n int) {
			for range n {
				for _, next := range all {
					if _, yielded := next(); !yielded {
						mismatch("whether it yielded", yielded, true)
					}
				}
			}
		})
		k.pattern = pattern{}
		for _, next := range all {
			k.finish(next)
		}
		return f.per(len(all))
	}
}

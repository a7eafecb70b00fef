package vm

import (
	"iter"

	"github.com/jitkit/jitkit/guest"
)

// dependency is one thing that a piece of code relies on, as a link in the list of all that do.
type dependency struct {
	code   *Code
	method *Method // whose bytecode it relies on, or nil
	next   *dependency
	back   **dependency // what points at it
}

// dependents is such a list.
type dependents struct{ first *dependency }

func (list *dependents) add(d *dependency) {
	if d.next, d.back = list.first, &list.first; d.next != nil {
		d.next.back = &d.next
	}
	list.first = d
}

func (d *dependency) remove() {
	if *d.back = d.next; d.next != nil {
		d.next.back = d.back
	}
}

// codes returns the code on the list, each once.
func (list *dependents) codes() iter.Seq[*Code] {
	return func(yield func(*Code) bool) {
		for d := list.first; d != nil; d = d.next {
			if (d.next == nil || d.next.code != d.code) && !yield(d.code) {
				return
			}
		}
	}
}

// dependencies finds code by its assumptions. Those on a method's bytecode, which
// are by far the most, are listed in the Method.
type dependencies struct {
	bySubject map[guest.Assumption]*dependents // keyed without Detail
	// broken is what was reported broken, if there is no Config.Holds to ask.
	broken map[guest.Assumption]bool
}

func subjectOf(a guest.Assumption) guest.Assumption {
	a.Detail = ""
	return a
}

// add lists c under its own method, under those that it assumes unchanged, and under its assumptions.
func (all *dependencies) add(c *Code) {
	c.relies = append(c.relies, dependency{code: c, method: c.method})
	c.relies = append(c.relies, make([]dependency, len(c.assumptions))...)
	others := c.relies[len(c.relies)-len(c.assumptions):]
	for i := range len(c.relies) - len(others) {
		c.relies[i].method.dependents.add(&c.relies[i])
	}
	for i, a := range c.assumptions {
		list := all.bySubject[subjectOf(a)]
		if list == nil {
			list = new(dependents)
			all.bySubject[subjectOf(a)] = list
		}
		others[i].code = c
		list.add(&others[i])
	}
}

func (all *dependencies) remove(c *Code) {
	if len(c.relies) == 0 || c.relies[0].back == nil {
		return // a draft that was never added
	}
	for i := range c.relies {
		c.relies[i].remove()
	}
	for _, a := range c.assumptions {
		if list := all.bySubject[subjectOf(a)]; list != nil && list.first == nil {
			delete(all.bySubject, subjectOf(a))
		}
	}
}

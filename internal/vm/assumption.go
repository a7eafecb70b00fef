package vm

import (
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/guest"
)

// dependents lists the code that relies on something. Freed code leaves the list lazily.
type dependents struct {
	codes []*Code
	live  int
}

func (d *dependents) add(c *Code) {
	if len(d.codes) > 2*d.live {
		d.codes = slices.DeleteFunc(d.codes, func(c *Code) bool { return c.codeTables == nil })
	}
	d.codes = append(d.codes, c)
	d.live++
}

// dependencies finds code by its assumptions. Those on a method's bytecode, which
// are by far the most, are kept in the Method.
type dependencies struct {
	bySubject map[guest.Assumption]*dependents // keyed without Detail
	// broken is what was reported broken, if there is no Config.Holds to ask.
	broken map[guest.Assumption]bool
}

func subjectOf(a guest.Assumption) guest.Assumption {
	a.Detail = ""
	return a
}

func (d *dependencies) add(c *Code) {
	c.depends = true
	c.method.dependents.add(c)
	for _, m := range c.unchanged {
		m.dependents.add(c)
	}
	for _, a := range c.assumptions {
		list := d.bySubject[subjectOf(a)]
		if list == nil {
			list = new(dependents)
			d.bySubject[subjectOf(a)] = list
		}
		list.add(c)
	}
}

func (d *dependencies) remove(c *Code) {
	if !c.depends {
		return
	}
	c.method.dependents.live--
	for _, m := range c.unchanged {
		m.dependents.live--
	}
	for _, a := range c.assumptions {
		list := d.bySubject[subjectOf(a)]
		if list.live--; list.live == 0 {
			delete(d.bySubject, subjectOf(a))
		}
	}
}

// firstAssumption returns the first of c's assumptions that match accepts.
func (c *Code) firstAssumption(match func(guest.Assumption) bool) (guest.Assumption, bool) {
	if i := slices.IndexFunc(c.assumptions, match); i >= 0 {
		return c.assumptions[i], true
	}
	for _, m := range c.unchanged {
		if a := (guest.Assumption{Claim: guest.MethodUnchanged, Subject: m.name}); match(a) {
			return a, true
		}
	}
	return guest.Assumption{}, false
}

// checkAssumptions registers a draft's assumptions and only then checks them. So
// either the check sees that one is broken, or Break finds the draft; and since
// this thread is at work, Break's stop of the world comes after it is published.
func (rt *Runtime) checkAssumptions(c *Code) error {
	d, holds := &rt.dependencies, rt.config.Holds
	var a guest.Assumption
	var failed bool
	rt.mu.Lock()
	if d.add(c); len(d.broken) > 0 {
		a, failed = c.firstAssumption(func(a guest.Assumption) bool { return d.broken[a] || d.broken[subjectOf(a)] })
	}
	rt.mu.Unlock()
	if holds != nil {
		a, failed = c.firstAssumption(func(a guest.Assumption) bool { return !holds(a) })
	}
	if failed {
		by := "it was given to Break, and there is no Config.Holds"
		if holds != nil {
			by = "Config.Holds denies it"
		}
		return fmt.Errorf("%w: the code assumes %v, but %s", guest.ErrDependenciesFailed, a, by)
	}
	return nil
}

// Break invalidates the code that relies on a, and returns it. An empty Detail matches any.
func (t *Thread) Break(a guest.Assumption) ([]*Code, error) {
	if err := t.enter(); err != nil {
		return nil, err
	}
	defer t.exit()
	codes := t.rt.relyingOn(a)
	if len(codes) > 0 {
		t.stop(working, func(w *World) { w.invalidate(codes) })
	}
	return slices.DeleteFunc(codes, func(c *Code) bool { return c.State() == drafted }), nil
}

func (rt *Runtime) relyingOn(broken guest.Assumption) (codes []*Code) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.config.Holds == nil {
		rt.dependencies.broken[broken] = true
	}
	list := rt.dependencies.bySubject[subjectOf(broken)]
	if m := rt.methods.inUse(broken.Subject); m != nil && broken.Claim == guest.MethodUnchanged {
		list = &m.dependents
	}
	if list == nil {
		return nil
	}
	for _, c := range slices.Compact(slices.Clone(list.codes)) {
		if c.codeTables != nil && c.State() < Invalid && (broken.Detail == "" || slices.Contains(c.assumptions, broken)) {
			codes = append(codes, c)
		}
	}
	return codes
}

package vm

import (
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/guest"
)

// firstAssumption returns the first of c's assumptions that match accepts.
func (c *Code) firstAssumption(match func(guest.Assumption) bool) (guest.Assumption, bool) {
	if i := slices.IndexFunc(c.assumptions, match); i >= 0 {
		return c.assumptions[i], true
	}
	for i := range len(c.relies) - len(c.assumptions) - 1 {
		if a := (guest.Assumption{Claim: guest.MethodUnchanged, Subject: c.relies[i].method.name}); match(a) {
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
	for c := range list.codes() {
		if c.State() < Invalid && (broken.Detail == "" || slices.Contains(c.assumptions, broken)) {
			codes = append(codes, c)
		}
	}
	return codes
}

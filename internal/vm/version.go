package vm

import (
	"slices"
	"sync/atomic"

	"github.com/jitkit/jitkit/guest"
)

// version is one definition of a method's interpreter. A frame keeps the one
// that it began with, and code the ones that it was compiled from.
type version struct {
	Interpreter
	method *Method
	// id is in Runtime.versions, for packed frames. A replaced version has one only while they may need it.
	id     atomic.Uint32
	marked bool // by the sweep under way
}

// version returns m's current one, or nil.
func (m *Method) version() *version {
	if b := m.body.Load(); b != nil {
		return b.version
	}
	return nil
}

func (v *version) replaced() bool { return v.method.version() != v }

// number returns v's id, which is good while the thread is at work or has a frame packed with it.
func (v *version) number() uint32 {
	if id := v.id.Load(); id != 0 {
		return id
	}
	rt := v.method.rt
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if v.id.Load() == 0 {
		id := rt.versions.reserve()
		rt.versions.set(id, v)
		if v.id.Store(id); v.replaced() {
			rt.replaced = append(rt.replaced, v)
		}
	}
	return v.id.Load()
}

// versionOf returns the version of m, one of its methods, that c's scopes are of. It may be nil.
func (c *Code) versionOf(m *Method) *version {
	current := m.version() // first, since replace notes the old one before it stores the new
	if old := c.oldVersions.Load(); old != nil {
		if i := slices.IndexFunc(*old, func(v *version) bool { return v.method == m }); i >= 0 {
			return (*old)[i]
		}
	}
	return current
}

// replace retires the code that was compiled from v, whose method is about to get another.
func (rt *Runtime) replace(v *version) {
	m := v.method
	for c := range m.dependents.codes() {
		if c.versionOf(m) == v {
			kept := []*version{v}
			if old := c.oldVersions.Load(); old != nil {
				kept = append(slices.Clone(*old), v)
			}
			c.oldVersions.Store(&kept)
			rt.retire(c)
		}
	}
	delete(rt.dependencies.broken, guest.Assumption{Claim: guest.MethodUnchanged, Subject: m.name})
	if v.id.Load() != 0 {
		rt.replaced = append(rt.replaced, v)
		rt.noteGarbage(1 << 10)
	}
}

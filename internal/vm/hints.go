package vm

import (
	"hash/maphash"
	"math/bits"
)

// hints guess the methods for many names at once. In a big runtime, a lookup in
// methodSet.known waits for one cache miss after another. Here a unit's misses overlap.
type hints struct {
	methods []*Method // by the hash of the name; a power of two of them
	slots   []**Method
	fetched byte // keeps the compiler from dropping the loads
}

var hintSeed = maphash.MakeSeed()

func (h *hints) slot(name string) **Method {
	return &h.methods[maphash.String(hintSeed, name)&uint64(len(h.methods)-1)]
}

// fetch returns the slot for each name, which is good until the next call.
func (h *hints) fetch(known int, names []MethodName) []**Method {
	if len(h.methods) <= 2*known {
		h.methods = make([]*Method, 4<<bits.Len(uint(known)))
	}
	h.slots = h.slots[:0]
	for i := range names {
		h.slots = append(h.slots, h.slot(names[i].Name))
	}
	for _, slot := range h.slots {
		if m := *slot; m != nil && m.name != "" {
			h.fetched += m.name[0] + m.name[len(m.name)-1]
		}
	}
	return h.slots
}

// declareAll appends to methods those of the given names, each retained, up to the first error.
func (rt *Runtime) declareAll(methods []*Method, names []MethodName) (_ []*Method, err error) {
	set := &rt.methods
	for i, slot := range set.hints.fetch(len(set.known), names) {
		m, n := *slot, &names[i]
		if m != nil && m.name == n.Name && m.signature.Equal(n.Signature) {
			set.retain(m)
		} else if m, err = rt.declare(n.Name, n.Signature); err != nil {
			break
		}
		methods, *slot = append(methods, m), m
	}
	return methods, err
}

// drop must follow when a method leaves methodSet.known.
func (h *hints) drop(m *Method) {
	if len(h.methods) > 0 {
		*h.slot(m.name) = nil
	}
}

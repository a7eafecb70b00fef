package vm

import (
	"encoding/binary"
	"slices"

	"github.com/jitkit/jitkit/internal/arch"
)

// callSite is a call from compiled code to a Method. It starts out aimed at the
// resolver, and is then aimed at its callee, or at an inline cache.
type callSite struct {
	returnPC int32
	virtual  bool
	callee   *Method // for a virtual call, the selector
	// open is the end of the branch that has yet to be linked, or 0. Runtime.mu guards it and seen.
	open uint64
	seen *classesSeen // by a virtual call that has been made
}

// link is a branch that follows its callee from one implementation to the next.
type link struct {
	end    uint64
	callee *Method
	index  int // in callee.links
	// tested says that it goes to the callee's test of class, which lasts only as long as that code.
	tested bool
	class  uint64
}

// redirect aims the branch that ends at the address end at target.
func (rt *Runtime) redirect(end, target uint64) {
	word := rt.port.Relink([4]byte(rt.cache.writable(end-4, 4)), end, target)
	rt.cache.storeWord(end-4, binary.NativeEndian.Uint32(word[:]))
}

// addLink makes the branch that ends at the address end follow callee.
func (rt *Runtime) addLink(end uint64, callee *Method) *link {
	rt.redirect(end, callee.target())
	return rt.newLink(end, callee)
}

func (rt *Runtime) newLink(end uint64, callee *Method) *link {
	l := &link{end: end, callee: callee, index: len(callee.links)}
	callee.links = append(callee.links, l)
	rt.methods.retain(callee)
	return l
}

func (rt *Runtime) removeLink(l *link) {
	links := l.callee.links
	last := len(links) - 1
	links[l.index], links[last].index = links[last], l.index
	links[last] = nil
	l.callee.links = links[:last]
	rt.methods.release(l.callee)
}

// relink aims m's callers at what now implements it.
func (rt *Runtime) relink(m *Method) {
	for _, l := range m.links {
		if l.tested {
			rt.redirect(l.end, rt.stubs.resolve)
		} else {
			rt.redirect(l.end, m.target())
		}
	}
}

// needStub lets m's callers reach Go without the resolver.
func (rt *Runtime) needStub(m *Method) error {
	if m.stub != 0 {
		return nil
	}
	rt.number(m)
	stub, err := rt.writeMethodStub(m, nil, eventEnter|m.id<<eventBits)
	if err == nil {
		m.stub = stub
		rt.relink(m)
	}
	return err
}

func (rt *Runtime) entryOf(m *Method) (uint64, error) {
	if m.entry != 0 {
		return m.entry, nil
	}
	if err := rt.needStub(m); err != nil {
		return 0, err
	}
	var end uint64
	block, err := rt.emit(m.name, func(a arch.Assembler) {
		a.Link(m.stub)
		end = a.PC()
	})
	if err != nil {
		return 0, err
	}
	rt.addLink(end, m)
	m.entry = rt.cache.address(block)
	return m.entry, nil
}

// linkCall aims site at callee, for receivers of the given class if it is
// virtual. If the cache is full, the site just keeps using the resolver.
func (rt *Runtime) linkCall(caller *Code, site *callSite, class uint64, callee *Method) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if callee.code.Load() == nil && rt.needStub(callee) != nil {
		return
	}
	if site.open == 0 || caller.State() >= Invalid {
		return
	}
	if !site.virtual {
		caller.links = append(caller.links, rt.addLink(site.open, callee))
		site.open = 0
		return
	}
	if site.seen == nil {
		site.seen = new(classesSeen)
	}
	if !slices.Contains(site.seen.chain, class) && !rt.linkSoleClass(site, class, callee) {
		rt.extendChain(caller, site, class, callee)
	}
}

package vm

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch"
)

// A call starts out aimed at the resolver. A direct one is then aimed at its
// callee. A virtual one gets an inline cache, a chain with a stub for each class
// that the site has seen:
//
//	call ─▶ class A? ──▶ class B? ──▶ resolver
//	           ▼            ▼
//	        A's method   B's method
//
// Each arrow is a branch that one atomic store redirects, so no thread need stop.

// maxCachedClasses bounds the chain. Further classes go through the resolver each time.
const maxCachedClasses = 64

// callSite is a call from compiled code to a Method.
type callSite struct {
	returnPC int32
	virtual  bool
	callee   *Method // for a virtual call, the selector
	// open is the end of the branch that has yet to be linked, or 0. Runtime.mu guards it and classes.
	open    uint64
	classes []uint64
}

// link is a branch that follows its callee from one implementation to the next.
type link struct {
	end    uint64
	callee *Method
	index  int // in callee.links
}

// redirect aims the branch that ends at the address end at target.
func (rt *Runtime) redirect(end, target uint64) {
	word := rt.port.Relink([4]byte(rt.cache.writable(end-4, 4)), end, target)
	rt.cache.storeWord(end-4, binary.NativeEndian.Uint32(word[:]))
}

func (rt *Runtime) addLink(end uint64, callee *Method) *link {
	l := &link{end, callee, len(callee.links)}
	callee.links = append(callee.links, l)
	rt.methods.retain(callee)
	rt.redirect(end, callee.target())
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
	target := m.target()
	for _, l := range m.links {
		rt.redirect(l.end, target)
	}
}

// needStub lets m's callers reach Go without the resolver.
func (rt *Runtime) needStub(m *Method) error {
	if m.stub != 0 {
		return nil
	}
	rt.number(m)
	stub, err := rt.writeMethodStub(m, nil, eventEnter)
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
	if site.open == 0 || caller.State() >= Invalid || slices.Contains(site.classes, class) {
		return
	}
	if !site.virtual {
		caller.links = append(caller.links, rt.addLink(site.open, callee))
		site.open = 0
		return
	}
	var hit, miss uint64
	block, err := rt.emit("inline cache", func(a arch.Assembler) {
		receiver, seen, expected := rt.convention.IntArgs[0], rt.convention.Scratch[0], rt.convention.Scratch[1]
		if rt.config.NarrowClassField {
			a.Load32(seen, receiver, rt.config.ClassOffset)
		} else {
			a.Load(seen, receiver, rt.config.ClassOffset)
		}
		a.Const(expected, class)
		a.LinkIfEqual(seen, expected, rt.stubs.resolve)
		hit = a.PC()
		a.Link(rt.stubs.resolve)
		miss = a.PC()
	})
	if err != nil {
		return
	}
	caller.stubs = append(caller.stubs, block)
	caller.links = append(caller.links, rt.addLink(hit, callee))
	rt.redirect(site.open, rt.cache.address(block))
	if site.open, site.classes = miss, append(site.classes, class); len(site.classes) == maxCachedClasses {
		site.open = 0
	}
}

// resolve makes the top frame's call, and links it for the next time.
func (t *Thread) resolve() Outcome {
	pc := t.stack.pc(t.sp())
	caller := t.rt.codeAt(pc)
	site := caller.callAt(pc)
	t.takeArguments(site.callee.params)
	callee, class, err := t.selectCallee(site)
	if err == nil {
		err = t.implementCallee(callee)
	}
	if err != nil {
		return t.raise(err)
	}
	t.rt.linkCall(caller, site, class, callee)
	return t.invoke(callee, argumentsHaveRoom)
}

// selectCallee returns the method that a call goes to, and for a virtual call
// the receiver's class field.
func (t *Thread) selectCallee(site *callSite) (callee *Method, field uint64, err error) {
	config, selector := &t.rt.config, site.callee
	if !site.virtual {
		return selector, 0, nil
	}
	if config.Dispatch == nil {
		return nil, 0, fmt.Errorf("%w: the virtual call of %q needs Config.Dispatch", guest.ErrNoCode, selector.name)
	}
	if len(t.args) == 0 || t.args[0] == guest.Object(0) {
		return nil, 0, &guest.Fault{Method: selector.name, Signal: "a null receiver", Trace: t.errorTrace()}
	}
	field, class := config.classOf(t.args[0].Ref())
	if callee, err = config.Dispatch(t.callOut(), class, selector); err == nil {
		err = t.rt.checkCall(callee, t.args)
	}
	t.work()
	if err == nil && callee.result != selector.result {
		err = fmt.Errorf("%w: %q is %v, so it cannot stand for %q", guest.ErrSignature, callee.name, callee.signature, selector.name)
	}
	return callee, field, err
}

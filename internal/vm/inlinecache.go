package vm

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
)

// classesSeen is the state of an inline cache: a chain with a stub for each class that a virtual call has seen:
//
//	call ─▶ class A? ──▶ class B? ──▶ resolver
//	           ▼            ▼
//	        A's method   B's method
//
// Each arrow is a branch that one atomic store redirects, so no thread need stop.
//
// Most sites only ever see one class. Where the port has the means, such a site
// calls a test that lies just before the callee's entry, and saves a taken branch.
type classesSeen struct {
	chain []uint64
	sole  *link // to the test of its one class, while it has no chain
}

// maxCachedClasses bounds the chain. Further classes go through the resolver each time.
const maxCachedClasses = 64

// classTestRoom is kept free before the code of a method that may have a receiver.
const classTestRoom = arch.HalfLine

// loadClasses writes the start of a test, and returns the registers to compare.
func (rt *Runtime) loadClasses(a arch.Assembler, class uint64) (seen, expected abi.Register) {
	receiver, seen, expected := rt.convention.IntArgs[0], rt.convention.Scratch[0], rt.convention.Scratch[1]
	if rt.config.NarrowClassField {
		a.Load32(seen, receiver, rt.config.ClassOffset)
	} else {
		a.Load(seen, receiver, rt.config.ClassOffset)
	}
	a.Const(expected, class)
	return seen, expected
}

// linkSoleClass aims site at callee's own test, if it has seen no other class and there is such a test.
func (rt *Runtime) linkSoleClass(site *callSite, class uint64, callee *Method) bool {
	if old := site.seen.sole; old != nil {
		rt.redirect(site.open, rt.stubs.resolve)
		rt.removeLink(old)
		if site.seen.sole = nil; old.class != class {
			return false
		}
	}
	code := callee.code.Load()
	if len(site.seen.chain) > 0 || code == nil || !rt.hasShortcuts || !code.shape.RoomBeforeEntry {
		return false
	}
	if code.classTest == 0 {
		write := func(a arch.Assembler) {
			seen, expected := rt.loadClasses(a, class)
			a.(arch.Shortcuts).JumpIfNotEqual(seen, expected, rt.stubs.resolve)
		}
		size := len(rt.assemble(code.entry, write))
		code.classTest, code.testedClass = code.entry-uint64(size), class
		copy(rt.cache.writable(code.classTest, size), rt.assemble(code.classTest, write))
		rt.cache.flush(code.classTest, size)
	}
	if code.testedClass != class {
		return false
	}
	site.seen.sole = rt.newLink(site.open, callee)
	site.seen.sole.tested, site.seen.sole.class = true, class
	rt.redirect(site.open, code.classTest)
	return true
}

func (rt *Runtime) extendChain(caller *Code, site *callSite, class uint64, callee *Method) {
	var hit, miss uint64
	block, err := rt.emit("inline cache", func(a arch.Assembler) {
		seen, expected := rt.loadClasses(a, class)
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
	if site.open, site.seen.chain = miss, append(site.seen.chain, class); len(site.seen.chain) == maxCachedClasses {
		site.open = 0
	}
}

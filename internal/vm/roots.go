package vm

import (
	"fmt"
	"maps"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// visitor hands roots to a collector, and stores the addresses that it gives back.
type visitor struct {
	move   func(guest.Ref) guest.Ref
	narrow guest.Compression
	cursor cursor
	sites  *siteCache
}

func (w *World) newVisit(move func(guest.Ref) guest.Ref) visitor {
	return visitor{move: move, narrow: w.check().config.NarrowRefs, sites: borrowSites()}
}

// VisitRoots visits every reference that the runtime holds, but for those of owned continuations.
func (w *World) VisitRoots(move func(guest.Ref) guest.Ref) {
	v := w.newVisit(move)
	defer v.sites.giveBack()
	for i, m := range w.machines {
		if i+1 < len(w.machines) {
			w.machines[i+1].prefetchFrames()
		}
		m.eachActivation(&v.cursor, v.activation)
	}
	w.eachParked(func(k *Cont) {
		if !k.scope.get().Owned && k.Status() != guest.Nested {
			v.parked(k)
		}
	})
	for _, code := range w.rt.codeWithObjects() {
		v.constants(code)
	}
	w.rt.cache.memory.SyncCores()
}

// prefetchFrames asks for the top frames. All stacks end at the same place in a
// page, so a CPU's caches hold those of only a few hundred threads.
func (m *machine) prefetchFrames() {
	if m.stack.memory != nil {
		sys.Prefetch(m.stack.at(m.sp() - recordBytes))
	}
}

// VisitOwned visits the references of an owned continuation, unless they are
// visited with those of a thread or of the continuation that it is suspended in.
func (w *World) VisitOwned(k *Cont, move func(guest.Ref) guest.Ref) {
	v := w.newVisit(move)
	defer v.sites.giveBack()
	if k.method.rt == w.rt && k.scope.get().Owned && resumable(k.Status()) {
		v.parked(k)
	}
}

// EachThread calls f for every open thread.
func (w *World) EachThread(f func(*Thread)) {
	w.check()
	for _, m := range w.machines {
		if m.memory != nil {
			f(m.top)
		}
	}
}

func (rt *Runtime) codeWithObjects() []*Code {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return slices.Collect(maps.Keys(rt.withObjects))
}

func (v *visitor) word(p *uint64) {
	if *p != 0 {
		*p = uint64(v.move(guest.Ref(*p)))
	}
}

func (v *visitor) value(p *guest.Value) {
	if p.Kind == abi.Object {
		v.word(&p.Bits)
	}
}

func (v *visitor) values(values []guest.Value) {
	for i := range values {
		v.value(&values[i])
	}
}

func (v *visitor) frame(f *guest.Frame) { eachValue(f, v.value) }

// eachValue calls visit for every value of f.
func eachValue(f *guest.Frame, visit func(*guest.Value)) {
	visit(&f.Result)
	for _, values := range [...][]guest.Value{f.Locals, f.Stack} {
		for i := range values {
			visit(&values[i])
		}
	}
	for i := range f.Locks {
		visit(&f.Locks[i].Owner)
	}
}

func (v *visitor) activation(t *Thread) {
	v.values(t.args)
	v.value(&t.value)
	for _, r := range t.protected {
		r.eachValue(v.value)
	}
	v.frames(&v.cursor)
}

// parked visits a continuation and those suspended inside it.
func (v *visitor) parked(k *Cont) {
	for ; k != nil; k = k.child() {
		if k.valueKind == abi.Object {
			v.word(&k.valueBits)
		}
		if k.rare != nil {
			v.values(k.rare.args)
			v.values(k.rare.relock)
		}
		v.cursor.startParked(k)
		v.frames(&v.cursor)
	}
}

func (v *visitor) frames(c *cursor) {
	for ; !c.done(); c.next() {
		switch c.kind {
		case compiledFrame:
			v.compiled(c)
		case runningFrame:
			v.frame(&c.owner.frame)
		case packedKind:
			p := viewPacked(c.payload())
			for i, kind := range p.kinds {
				if kind == abi.Object {
					v.word(&p.bits[i])
				}
			}
		}
	}
}

func (v *visitor) compiled(c *cursor) {
	site := v.sites.at(c)
	if !site.hasOops {
		site.unpackOops(c)
	}
	// Derived pointers come first. Each is held as a distance while its base moves.
	derived := 0
	for _, oop := range site.oops {
		switch memory := c.location(oop.At); {
		case oop.Derived:
			*sys.At[uint64](memory, 0) -= *sys.At[uint64](c.location(oop.Base), 0)
			derived++
		case oop.Size == 8:
			v.word(sys.At[uint64](memory, 0))
		case c.rt.config.Target.IsGeneral(oop.At.Register):
			p := sys.At[uint64](memory, 0)
			*p = uint64(v.narrowed(uint32(*p)))
		default:
			p := sys.At[uint32](memory, 0)
			*p = v.narrowed(*p)
		}
	}
	for _, oop := range site.oops[:derived] {
		*sys.At[uint64](c.location(oop.At), 0) += *sys.At[uint64](c.location(oop.Base), 0)
	}
}

// location returns the memory of a place in a compiled frame's oop map.
func (c *cursor) location(l debuginfo.Location) []byte {
	if l.OnStack() {
		return c.at(c.sp + int(l.Offset))
	}
	if memory := c.register(l.Register); memory != nil {
		return memory[l.Offset:]
	}
	return make([]byte, 8) // the callee did not keep the register, so it holds nothing
}

func (v *visitor) narrowed(narrow uint32) uint32 {
	address := v.narrow.Widen(narrow)
	v.word(&address)
	narrow, ok := v.narrow.Narrow(address)
	if !ok {
		panic(unreachableObject(address))
	}
	return narrow
}

func unreachableObject(address uint64) string {
	return fmt.Sprintf("jitkit: the collector moved an object to %#x, which compiled code cannot refer to", address)
}

func (v *visitor) constants(code *Code) {
	moved := false
	for i, old := range code.shape.Objects {
		v.word((*uint64)(&code.shape.Objects[i]))
		moved = moved || code.shape.Objects[i] != old
	}
	if !moved || code.State() == Invalid {
		return
	}
	for _, e := range code.embedded {
		if !code.embed(e) {
			panic(unreachableObject(uint64(code.shape.Objects[e.index])))
		}
	}
	code.method.rt.cache.memory.Flush(code.block.offset, code.block.size)
}

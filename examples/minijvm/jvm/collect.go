package jvm

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

const (
	// leastSlack is the least that a program allocates between two collections.
	leastSlack = 8 << 20
	// everyAllocationUntil is the number of collections, beyond those at Host calls, after which the stress GC thins out.
	everyAllocationUntil = 256
)

// collect copies the live objects to the other space, by Cheney's algorithm.
func (vm *VM) collect(t *nmethod.Thread) error {
	vm.report.Collections++
	return t.StopTheWorld(func(w *nmethod.World) {
		h := vm.heap
		old := h.at(h.start)[:h.top-h.start]
		h.flip()
		w.VisitRoots(h.move)
		for _, g := range h.globals {
			root := h.at(g.root)
			order.PutUint64(root, uint64(h.move(guest.Ref(order.Uint64(root)))))
		}
		for next := h.start; next < h.top; {
			next += h.scan(guest.Ref(next))
		}
		w.EachThread(func(t *nmethod.Thread) { h.setBuffer(t, 0, 0) })
		if vm.options.Stress&GC != 0 {
			clear(old) // so that a stale reference shows at once
		}
		h.allow(vm.slack())
	})
}

// slack returns the bytes that may be allocated before the next collection.
func (vm *VM) slack() uint64 {
	h := vm.heap
	usual := max(leastSlack, 2*(h.top-h.start))
	switch {
	case vm.options.Stress&GC == 0:
		return usual
	case vm.report.Collections < everyAllocationUntil+min(vm.hostCalls, everyHostCallUntil):
		return 0
	}
	return min(usual, h.allocated/2)
}

func (h *heap) flip() { h.start, h.otherStart, h.top = h.otherStart, h.start, h.otherStart }

func (h *heap) allow(bytes uint64) { h.limit = h.top + min(bytes&^7, h.room()) }

func (h *heap) room() uint64 { return h.start + h.spaceBytes - h.top }

// move returns the new address of an object, which then stands in its old mark word. Marks are odd.
func (h *heap) move(ref guest.Ref) guest.Ref {
	object := h.at(uint64(ref))
	if mark := order.Uint64(object); mark&1 == 0 {
		return guest.Ref(mark)
	}
	c, moved := h.classOf(ref), h.top
	size := uint64(c.Size)
	if c.IsArray() {
		size = h.size(c.Class, h.length(ref))
	}
	h.top += uint64(copy(h.at(moved), object[:size]))
	order.PutUint64(object, moved)
	return guest.Ref(moved)
}

// scan moves what an object refers to, and returns its size.
func (h *heap) scan(ref guest.Ref) uint64 {
	c := h.classOf(ref)
	if !c.IsArray() {
		for _, offset := range c.references {
			h.update(uint64(ref) + offset)
		}
		return uint64(c.Size)
	}
	length := h.length(ref)
	for i := int32(0); c.Element != nil && i < length; i++ {
		h.update(h.element(ref, abi.Object, i))
	}
	return h.size(c.Class, length)
}

// update is a load, a move and a store, spelled out since the collector spends its time here.
func (h *heap) update(address uint64) {
	field, shift := h.at(address), h.Compression.OopShift
	if !h.Compression.Oops {
		if ref := order.Uint64(field); ref != 0 {
			order.PutUint64(field, uint64(h.move(guest.Ref(ref))))
		}
	} else if narrow := order.Uint32(field); narrow != 0 {
		order.PutUint32(field, uint32(h.move(guest.Ref(narrow)<<shift)>>shift))
	}
}

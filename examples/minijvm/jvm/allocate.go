package jvm

import (
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// bufferBytes is the size of the buffer in which a thread's compiled code allocates by itself.
const bufferBytes = 256 << 10

// reserve makes room to place objects of so many bytes. It may collect.
func (vm *VM) reserve(t *nmethod.Thread, bytes uint64) error {
	h := vm.heap
	if h.top+bytes > h.limit {
		if err := vm.collect(t); err != nil {
			return err
		}
		if bytes > h.room() {
			return &guest.Exception{Ref: h.global(outOfMemory)}
		}
		h.allow(bytes + vm.slack())
	}
	h.allocated += bytes
	return nil
}

// allocate returns a new object, or with lengths a new array and those inside it. It may collect.
func (vm *VM) allocate(t *nmethod.Thread, c *program.Class, lengths ...int32) (guest.Ref, error) {
	if slices.ContainsFunc(lengths, func(n int32) bool { return n < 0 }) {
		return 0, vm.raise(t, program.NegativeArraySize)
	}
	if err := vm.load(t, c); err != nil {
		return 0, err
	}
	if err := vm.reserve(t, vm.heap.treeSize(c, lengths)); err != nil {
		return 0, err
	}
	return vm.heap.placeTree(c, lengths), nil
}

// treeSize returns the bytes that placeTree takes, or else some number too large for the heap.
func (h *heap) treeSize(c *program.Class, lengths []int32) uint64 {
	if len(lengths) == 0 {
		return h.size(c, 0)
	}
	size := h.size(c, lengths[0])
	if len(lengths) > 1 && size <= h.spaceBytes {
		size += uint64(lengths[0]) * h.treeSize(c.Element, lengths[1:])
	}
	return min(size, h.spaceBytes+8)
}

func (h *heap) placeTree(c *program.Class, lengths []int32) guest.Ref {
	if len(lengths) == 0 {
		return h.place(c, 0)
	}
	array := h.place(c, lengths[0])
	for i := int32(0); len(lengths) > 1 && i < lengths[0]; i++ {
		h.store(c.ElementKind, h.element(array, c.ElementKind, i), uint64(h.placeTree(c.Element, lengths[1:])))
	}
	return array
}

// refill gives t a new buffer if its own has too little left for most objects.
func (h *heap) refill(t *nmethod.Thread) {
	fields := t.Fields()
	if left := order.Uint64(fields[h.Thread.TLABEnd:]) - order.Uint64(fields[h.Thread.TLABTop:]); left < bufferBytes/16 {
		size := min(bufferBytes, h.limit-h.top)
		h.setBuffer(t, h.top, h.top+size)
		h.top, h.allocated = h.top+size, h.allocated+size
	}
}

func (h *heap) setBuffer(t *nmethod.Thread, top, end uint64) {
	order.PutUint64(t.Fields()[h.Thread.TLABTop:], top)
	order.PutUint64(t.Fields()[h.Thread.TLABEnd:], end)
}

// raise returns the error that throws a new exception of the named class. It may collect.
func (vm *VM) raise(t *nmethod.Thread, exception string) error {
	ref, err := vm.allocate(t, vm.program.Class(exception))
	if err != nil {
		return err
	}
	return &guest.Exception{Ref: ref}
}

// rebuilder implements nmethod.Heap.
type rebuilder struct{ *VM }

func (r rebuilder) Allocate(t *nmethod.Thread, o guest.VirtualObject) (guest.Ref, error) {
	switch c := r.program.Class(o.Class); {
	case c != nil && c.IsArray():
		return r.allocate(t, c, int32(len(o.Values)))
	case c != nil && len(o.Values) == len(r.fields(c)):
		return r.allocate(t, c)
	}
	return 0, fmt.Errorf("the program has no class %q of %d fields", o.Class, len(o.Values))
}

func (r rebuilder) Fill(ref guest.Ref, o guest.VirtualObject) {
	values := o.Values
	for k, address := range r.heap.slots(ref, r.fields(r.heap.classOf(ref).Class)) {
		r.heap.store(k, address, values[0].Bits)
		values = values[1:]
	}
}

// fields returns c's in the order of the code that the virtual object came from.
func (r rebuilder) fields(c *program.Class) []program.Field {
	if r.restoring != nil {
		return r.restoring.fields[c]
	}
	return c.Fields
}

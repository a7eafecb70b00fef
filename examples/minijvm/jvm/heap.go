package jvm

import (
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// heap is all the memory that compiled code reads, in one mapping:
//
//	classes | globals | lists of supertypes | cards | space | space
//
// Objects are laid out as in HotSpot. Graal's code marks the cards, and nothing reads them.
type heap struct {
	*program.Layout
	memory  *nmethod.Memory
	classes []class
	// globals are the objects that code names. Each has a word, which is a root.
	globals  map[string]global
	cardBase uint64

	// Objects are allocated from top to limit, in the space at start.
	start, top, limit, otherStart, spaceBytes uint64
	// allocated is the bytes that the current call has been given.
	allocated uint64
}

// class is a program's class, with what the collector needs of it.
type class struct {
	*program.Class
	elementBytes uint64
	references   []uint64 // the offsets of fields
}

type global struct {
	program.Constant
	root uint64
}

var order = binary.NativeEndian

// outOfMemory names the exception that is made ahead of its need.
const outOfMemory = "the " + program.OutOfMemory

func newHeap(p *program.Program, spaceBytes int, named map[string]program.Constant) (*heap, error) {
	h := &heap{Layout: &p.Layout, globals: map[string]global{}, spaceBytes: uint64(spaceBytes) &^ 7}
	constants := map[string]program.Constant{outOfMemory: {Class: p.Class(program.OutOfMemory)}}
	maps.Copy(constants, named)
	supertypes, lists := make([][]*program.Class, len(p.Classes)), 0
	for i, c := range p.Classes {
		if c.Mirror != nil {
			constants[c.Mirror.Name] = program.Constant{Class: c.Mirror}
		}
		h.classes = append(h.classes, h.describe(c))
		supertypes[i] = slices.DeleteFunc(slices.Clone(p.Classes), func(super *program.Class) bool {
			return int(super.SuperCheckOffset) != h.Class.SecondarySuperCache || !c.IsA(super)
		})
		lists += 1 + len(supertypes[i])
	}
	var needed uint64
	for _, c := range constants {
		needed += h.size(c.Class, c.Length)
	}
	if spaceBytes < 0 || needed > h.spaceBytes {
		return nil, fmt.Errorf("a heap of %d bytes cannot hold the program's static fields", spaceBytes)
	}

	cardsAt := uint64(len(p.Classes)*program.ClassBytes + 8*len(constants) + 8*lists)
	spacesAt := (cardsAt + 2*h.spaceBytes>>h.CardTable.Shift + 4096) &^ 63
	var err error
	if h.memory, err = nmethod.MapMemory(int(spacesAt+2*h.spaceBytes), h.addressLimit()); err != nil {
		return nil, fmt.Errorf("mapping the heap: %w", err)
	}
	base := h.memory.Address
	h.start, h.otherStart = base+spacesAt, base+spacesAt+h.spaceBytes
	h.cardBase = base + cardsAt - h.start>>h.CardTable.Shift

	next := base + uint64(len(p.Classes)*program.ClassBytes)
	for name, c := range constants {
		h.globals[name], next = global{c, next}, next+8
	}
	for i, c := range p.Classes {
		next = h.writeKlass(c, supertypes[i], next)
	}
	return h, nil
}

func (h *heap) describe(c *program.Class) class {
	described := class{Class: c, elementBytes: uint64(h.Size(c.ElementKind))}
	for _, f := range c.Fields {
		if f.Kind == abi.Object {
			described.references = append(described.references, uint64(f.Offset))
		}
	}
	return described
}

// addressLimit returns the end of the addresses that compression can hold, or 0 if there is none.
func (h *heap) addressLimit() uint64 {
	switch c := h.Compression; {
	case c.Oops && (!c.Klasses || c.OopShift < c.KlassShift):
		return 1 << (32 + c.OopShift)
	case c.Klasses:
		return 1 << (32 + c.KlassShift)
	}
	return 0
}

// writeKlass fills in what Graal's type tests read. It puts the secondary supertypes at list, and returns their end.
func (h *heap) writeKlass(c *program.Class, secondary []*program.Class, list uint64) uint64 {
	klass, offsets := h.at(h.klass(c)), h.Class
	order.PutUint32(klass[offsets.LayoutHelper:], uint32(c.LayoutHelper))
	order.PutUint32(klass[offsets.SuperCheckOffset:], uint32(c.SuperCheckOffset))
	order.PutUint64(klass[offsets.Element:], h.klass(c.Element))
	if c.Mirror != nil {
		order.PutUint64(klass[offsets.Mirror:], h.globals[c.Mirror.Name].root)
	}
	for depth, super := range c.PrimarySupers {
		order.PutUint64(klass[offsets.PrimarySupers+8*depth:], h.klass(super))
	}
	order.PutUint64(klass[offsets.SecondarySupers:], list)
	order.PutUint32(h.at(list), uint32(len(secondary)))
	for _, super := range secondary {
		list += 8
		order.PutUint64(h.at(list), h.klass(super))
	}
	return list + 8
}

// reset leaves only blank globals.
func (h *heap) reset() {
	h.flip()
	for _, g := range h.globals {
		order.PutUint64(h.at(g.root), uint64(h.place(g.Class, g.Length)))
	}
}

func (h *heap) at(address uint64) []byte { return h.memory.Bytes[address-h.memory.Address:] }

// klass returns the address that compiled code knows c by.
func (h *heap) klass(c *program.Class) uint64 {
	if c == nil {
		return 0
	}
	return h.memory.Address + uint64(c.Index)*program.ClassBytes
}

func (h *heap) classAt(klass uint64) *class {
	return &h.classes[(klass-h.memory.Address)/program.ClassBytes]
}

func (h *heap) classOf(ref guest.Ref) *class {
	field := h.at(uint64(ref) + uint64(h.Object.KlassOffset))
	if h.Compression.Klasses {
		return h.classAt(uint64(order.Uint32(field)) << h.Compression.KlassShift)
	}
	return h.classAt(order.Uint64(field))
}

func (h *heap) global(name string) guest.Ref {
	return guest.Ref(order.Uint64(h.at(h.globals[name].root)))
}

func (h *heap) length(array guest.Ref) int32 {
	return int32(order.Uint32(h.at(uint64(array) + uint64(h.Object.ArrayLengthOffset))))
}

func (h *heap) element(array guest.Ref, k abi.Kind, index int32) uint64 {
	return uint64(array) + uint64(h.ElementsOffset()) + uint64(index)*uint64(h.Size(k))
}

// size returns the bytes of an object. length is 0 unless it is an array.
func (h *heap) size(c *program.Class, length int32) uint64 {
	return (uint64(c.Size) + uint64(length)*h.classes[c.Index].elementBytes + 7) &^ 7
}

// place makes a blank object, for which there must be room.
func (h *heap) place(c *program.Class, length int32) guest.Ref {
	ref, size := h.top, h.size(c, length)
	h.top += size
	object := h.at(ref)[:size]
	clear(object)
	order.PutUint64(object, h.Object.InitialMark)
	if field := object[h.Object.KlassOffset:]; h.Compression.Klasses {
		order.PutUint32(field, uint32(h.klass(c)>>h.Compression.KlassShift))
	} else {
		order.PutUint64(field, h.klass(c))
	}
	if c.IsArray() {
		order.PutUint32(object[h.Object.ArrayLengthOffset:], uint32(length))
	}
	return guest.Ref(ref)
}

// load reads a field or an element.
func (h *heap) load(k abi.Kind, address uint64) guest.Value {
	switch b := h.at(address); {
	case k == abi.Boolean || k == abi.Byte:
		return guest.Int(int32(int8(b[0])))
	case k == abi.Char:
		return guest.Int(int32(order.Uint16(b)))
	case k == abi.Short:
		return guest.Int(int32(int16(order.Uint16(b))))
	case k == abi.Int || k == abi.Float:
		return guest.Of(k, uint64(order.Uint32(b)))
	case k == abi.Object && h.Compression.Oops:
		return guest.Object(guest.Ref(order.Uint32(b)) << h.Compression.OopShift)
	default:
		return guest.Value{Kind: k, Bits: order.Uint64(b)}
	}
}

func (h *heap) store(k abi.Kind, address, bits uint64) {
	if k == abi.Object && h.Compression.Oops {
		bits >>= h.Compression.OopShift
	}
	switch b := h.at(address); h.Size(k) {
	case 1:
		b[0] = byte(bits)
	case 2:
		order.PutUint16(b, uint16(bits))
	case 4:
		order.PutUint32(b, uint32(bits))
	default:
		order.PutUint64(b, bits)
	}
}

// slots yields the kind and address of each element of an array, or else of each of the given fields.
func (h *heap) slots(ref guest.Ref, fields []program.Field) iter.Seq2[abi.Kind, uint64] {
	return func(yield func(abi.Kind, uint64) bool) {
		if c := h.classOf(ref); c.IsArray() {
			for i := range h.length(ref) {
				if !yield(c.ElementKind, h.element(ref, c.ElementKind, i)) {
					return
				}
			}
		}
		for _, f := range fields {
			if !yield(f.Kind, uint64(ref)+uint64(f.Offset)) {
				return
			}
		}
	}
}

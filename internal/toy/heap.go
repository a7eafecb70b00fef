package toy

import (
	"encoding/binary"
	"fmt"
	"sync/atomic"

	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// An object is its class, which is a small number, and an int.
const (
	objectSize  = 16
	valueOffset = 8
	spaceSize   = 1 << 20
	moved       = 1 << 63 // in the class word, with the new address
)

// heap has two spaces, and wipes the one that it leaves, so a stale reference shows.
type heap struct {
	memory *nmethod.Memory
	space  uint64 // the offset of the one in use
	used   atomic.Uint64
}

func (h *heap) object(ref guest.Ref) []byte {
	offset := uint64(ref) - h.memory.Address
	if offset-h.space >= spaceSize {
		panic(fmt.Sprintf("%#x is no reference to a live object", ref))
	}
	return h.memory.Bytes[offset:][:objectSize]
}

func (h *heap) class(ref guest.Ref) uint64 { return binary.NativeEndian.Uint64(h.object(ref)) }

// Value returns an object's int.
func (h *heap) Value(ref guest.Ref) int32 {
	return int32(binary.NativeEndian.Uint32(h.object(ref)[valueOffset:]))
}

// allocate returns the first of count objects in a row. It may collect.
func (vm *VM) allocate(t *nmethod.Thread, count int) guest.Ref {
	for size := uint64(count) * objectSize; ; vm.Collect(t) {
		if end := vm.used.Add(size); end <= spaceSize {
			return guest.Ref(vm.memory.Address + vm.space + end - size)
		}
	}
}

func (h *heap) fill(ref guest.Ref, class uint64, value int32) guest.Ref {
	binary.NativeEndian.PutUint64(h.object(ref), class)
	binary.NativeEndian.PutUint32(h.object(ref)[valueOffset:], uint32(value))
	return ref
}

// New allocates an object. It may collect.
func (vm *VM) New(t *nmethod.Thread, class uint64, value int32) guest.Ref {
	return vm.fill(vm.allocate(t, 1), class, value)
}

// Collect moves every object, and returns how many there are. owned are traced too.
func (vm *VM) Collect(t *nmethod.Thread, owned ...*cont.Continuation) (live int) {
	vm.Check(t.StopTheWorld(func(w *nmethod.World) {
		to := spaceSize - vm.space
		move := func(ref guest.Ref) guest.Ref {
			if vm.class(ref)&moved == 0 {
				offset := to + uint64(live)*objectSize
				copy(vm.memory.Bytes[offset:], vm.object(ref))
				binary.NativeEndian.PutUint64(vm.object(ref), moved|(vm.memory.Address+offset))
				live++
			}
			return guest.Ref(vm.class(ref) &^ moved)
		}
		w.VisitRoots(move)
		for _, c := range owned {
			c.VisitRoots(w, move)
		}
		clear(vm.memory.Bytes[vm.space:][:min(vm.used.Load(), spaceSize)])
		vm.space = to
		vm.used.Store(uint64(live) * objectSize)
	}))
	return live
}

// Codec returns the codec for snapshots that t saves or restores.
func (vm *VM) Codec(t *nmethod.Thread) cont.Codec { return codec{vm, t} }

type codec struct {
	vm *VM
	t  *nmethod.Thread
}

const encodedSize = 5

func (c codec) Encode(refs []guest.Ref, _ []*cont.Continuation) (data []byte, _ error) {
	for _, ref := range refs {
		data = binary.BigEndian.AppendUint32(append(data, byte(c.vm.class(ref))), uint32(c.vm.Value(ref)))
	}
	return data, nil
}

func (c codec) Decode(data []byte, _ []*cont.Continuation) (refs []guest.Ref, _ error) {
	ref := c.vm.allocate(c.t, len(data)/encodedSize) // at once, so that none moves meanwhile
	for ; len(data) >= encodedSize; data, ref = data[encodedSize:], ref+objectSize {
		refs = append(refs, c.vm.fill(ref, uint64(data[0]), int32(binary.BigEndian.Uint32(data[1:]))))
	}
	return refs, nil
}

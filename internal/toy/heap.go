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

func (h *heap) bump() (guest.Ref, bool) {
	end := h.used.Add(objectSize)
	return guest.Ref(h.memory.Address + h.space + end - objectSize), end <= spaceSize
}

// New allocates an object. It may collect.
func (vm *VM) New(t *nmethod.Thread, class uint64, value int32) guest.Ref {
	ref, ok := vm.bump()
	for ; !ok; ref, ok = vm.bump() {
		vm.Collect(t)
	}
	binary.NativeEndian.PutUint64(vm.object(ref), class)
	binary.NativeEndian.PutUint32(vm.object(ref)[valueOffset:], uint32(value))
	return ref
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

// Encode implements cont.Codec.
func (vm *VM) Encode(refs []guest.Ref, _ []*cont.Continuation) (data []byte, _ error) {
	for _, ref := range refs {
		data = binary.BigEndian.AppendUint32(append(data, byte(vm.class(ref))), uint32(vm.Value(ref)))
	}
	return data, nil
}

// Decode implements cont.Codec. The heap must have room.
func (vm *VM) Decode(data []byte, _ []*cont.Continuation) (refs []guest.Ref, _ error) {
	for ; len(data) >= 5; data = data[5:] {
		refs = append(refs, vm.New(vm.Thread, uint64(data[0]), int32(binary.BigEndian.Uint32(data[1:]))))
	}
	return refs, nil
}

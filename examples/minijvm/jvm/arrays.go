package jvm

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
)

// These return the class of the exception that Java throws, or "".

func (h *heap) checkIndex(array guest.Ref, index int32) (exception string) {
	if array == 0 {
		return program.NullPointer
	}
	if uint32(index) >= uint32(h.length(array)) {
		return program.IndexOutOfBounds
	}
	return ""
}

func (h *heap) putElement(k abi.Kind, array guest.Ref, index int32, v guest.Value) (exception string) {
	if exception := h.checkIndex(array, index); exception != "" {
		return exception
	}
	if k == abi.Object && v.Ref() != 0 && !h.isInstance(v.Ref(), h.classOf(array).Element) {
		return program.ArrayStore
	}
	h.store(k, h.element(array, k, index), v.Bits)
	return ""
}

// arraycopy is System.arraycopy.
func (h *heap) arraycopy(src guest.Ref, srcAt int32, dst guest.Ref, dstAt, count int32) (exception string) {
	if src == 0 || dst == 0 {
		return program.NullPointer
	}
	from, to := h.classOf(src), h.classOf(dst)
	k := from.ElementKind
	switch {
	case !from.IsArray() || k != to.ElementKind:
		return program.ArrayStore
	case min(srcAt, dstAt, count) < 0 || count > h.length(src)-srcAt || count > h.length(dst)-dstAt:
		return program.IndexOutOfBounds
	case from.IsA(to.Class):
		h.copyElements(k, h.element(dst, k, dstAt), h.element(src, k, srcAt), count)
		return ""
	}
	for i := int32(0); i < count && exception == ""; i++ {
		exception = h.putElement(k, dst, dstAt+i, h.load(k, h.element(src, k, srcAt+i)))
	}
	return exception
}

func (h *heap) copyElements(k abi.Kind, to, from uint64, count int32) {
	copy(h.at(to), h.at(from)[:int(count)*h.Size(k)])
}

func (h *heap) isInstance(ref guest.Ref, c *program.Class) bool {
	return ref != 0 && h.classOf(ref).IsA(c)
}

package sys

import "testing"

// A hint outlives what it names, so following one must touch nothing.
func TestHintOfUnmappedMemory(t *testing.T) {
	memory, err := Map(1 << 16)
	if err != nil {
		t.Fatal(err)
	}
	var h Hint
	h.Follow()
	h.Set(Address(memory), Address(memory[4096:]), memory[1:])
	if err := Unmap(memory); err != nil {
		t.Fatal(err)
	}
	h.Follow()
	Prefetch(memory)
	if size := h.more >> sizeShift; plainStores && size != mostPrefetched {
		t.Errorf("the hint has %d more bytes, want %d", size, mostPrefetched)
	}
}

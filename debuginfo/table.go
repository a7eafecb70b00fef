package debuginfo

import "encoding/binary"

// Table holds the debug info of one method, packed, and finds it by pc. It is
// immutable and safe for concurrent use. The zero Table is empty.
//
// In a Table, addresses have given way to indexes: Frame.Method and
// VirtualObject.Class hold what the [Builder]'s [Symbols] returned, each object
// constant is Pooled, and each stack offset counts from sp.
type Table struct {
	// data has the records (see packing.go), and then the index: a sorted slot for
	// each entry. A slot is a pc, a role and the offset of a header, in as few bytes
	// as the table's largest needs.
	data     []byte
	index    int // where it starts
	entries  int
	slotSize uint8
	keyShift uint8 // takes a slot's word to its key
}

// MaxPC is the highest pc that a Table can hold.
const MaxPC = 1<<30 - 1

// A key is a pc and a role. Keys sort as entries do.
type key uint32

func keyOf(pc int, role Role) key { return key(pc)<<2 | key(role) }

func (k key) pc() int    { return int(k >> 2) }
func (k key) role() Role { return Role(k & 3) }

// word returns a word that starts with the slot at an offset. Seven bytes follow the last slot.
func (t *Table) word(at int) uint64 { return binary.BigEndian.Uint64(t.data[at : at+8 : at+8]) }

// Role says what kind of site an entry describes.
type Role uint8

// The roles. A call is filed under its return address and the others under
// their own pc, so one pc may have an entry in more than one role.
const (
	AtCall     Role = iota // a call with debug info
	AtPoll                 // a loop poll
	AtImplicit             // an instruction that may fault
	AtPosition             // an infopoint: methods and bcis only
)

// Find returns the entry with the given pc and role.
func (t *Table) Find(pc int, role Role) (Entry, bool) {
	if uint(pc) > MaxPC || role > AtPosition || t.entries == 0 {
		return Entry{}, false
	}
	want := keyOf(pc, role)
	if e := t.entry(t.floor(want)); e.key == want {
		return e, true
	}
	return Entry{}, false
}

// floor returns the offset of the last slot whose key is at most k, or else of the first.
func (t *Table) floor(k key) int {
	at, size, keyShift := t.index, int(t.slotSize), t.keyShift%64
	for n := t.entries; n > 1; n -= n >> 1 {
		step := n >> 1 * size
		// Arithmetic in place of a branch that would be mispredicted half the time.
		above := (int64(k) - int64(t.word(at+step)>>keyShift)) >> 63
		at += step &^ int(above)
	}
	return at
}

func (t *Table) entry(at int) Entry {
	word, keyShift := t.word(at), t.keyShift%64
	return Entry{t, key(word >> keyShift), uint32(word & (1<<keyShift - 1) >> ((64 - 8*t.slotSize) % 64))}
}

// Before returns the last entry with scopes, in any role, at or before pc.
func (t *Table) Before(pc int) (Entry, bool) {
	if pc < 0 || t.entries == 0 {
		return Entry{}, false
	}
	for at := t.floor(keyOf(min(pc, MaxPC), AtPosition)); at >= t.index; at -= int(t.slotSize) {
		if e := t.entry(at); e.PC() <= pc && e.part(scopePart) != 0 {
			return e, true
		}
	}
	return Entry{}, false
}

// Len returns the number of entries.
func (t *Table) Len() int { return t.entries }

// At returns entry i, in pc order. It panics if there is none.
func (t *Table) At(i int) Entry {
	if uint(i) >= uint(t.entries) {
		panic("debuginfo: entry index out of range")
	}
	return t.entry(t.index + i*int(t.slotSize))
}

// Size returns the bytes that the table takes.
func (t *Table) Size() int { return len(t.data) }

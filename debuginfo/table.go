package debuginfo

// Table holds the debug info of one method, packed, and finds it by pc. It is
// immutable and safe for concurrent use. The zero Table is empty.
//
// In a Table, addresses have given way to indexes: Frame.Method and
// VirtualObject.Class hold what the [Builder]'s [Symbols] returned, each object
// constant is Pooled, and each stack offset counts from sp.
type Table struct {
	index []slot // sorted
	data  []byte // see packing.go
}

// A slot packs an entry's pc (30 bits), its role (2), and the offset of its
// header in the data (32), so that slots sort as entries do.
type slot uint64

// MaxPC is the highest pc that a Table can hold.
const MaxPC = 1<<30 - 1

func slotAt(pc int, role Role) slot { return slot(pc)<<34 | slot(role)<<32 }

func (s slot) pc() int     { return int(s >> 34) }
func (s slot) role() Role  { return Role(s >> 32 & 3) }
func (s slot) key() uint32 { return uint32(s >> 32) }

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
	if uint(pc) > MaxPC || role > AtPosition || len(t.index) == 0 {
		return Entry{}, false
	}
	want := slotAt(pc, role).key()
	if s := t.index[t.floor(want)]; s.key() == want {
		return Entry{t, s}, true
	}
	return Entry{}, false
}

// floor returns the last position in the index whose key is at most key, or else 0.
func (t *Table) floor(key uint32) int {
	i := 0
	for n := len(t.index); n > 1; n -= n >> 1 {
		// Arithmetic in place of a branch that would be mispredicted half the time.
		above := (int64(key) - int64(t.index[i+n>>1].key())) >> 63
		i += n >> 1 &^ int(above)
	}
	return i
}

// Before returns the last entry with scopes, in any role, at or before pc.
func (t *Table) Before(pc int) (Entry, bool) {
	if pc < 0 || len(t.index) == 0 {
		return Entry{}, false
	}
	for i := t.floor(slotAt(min(pc, MaxPC), AtPosition).key()); i >= 0; i-- {
		if e := t.At(i); e.PC() <= pc && e.part(scopePart) != 0 {
			return e, true
		}
	}
	return Entry{}, false
}

// Len returns the number of entries.
func (t *Table) Len() int { return len(t.index) }

// At returns entry i, in pc order.
func (t *Table) At(i int) Entry { return Entry{t, t.index[i]} }

// Size returns the bytes that the table takes.
func (t *Table) Size() int { return 8*len(t.index) + len(t.data) }

package debuginfo

// Table holds the debug info of one method, packed, and finds it by pc. It is
// immutable and safe for concurrent use.
//
// In a Table, addresses have given way to indexes: Frame.Method and
// VirtualObject.Class hold what the [Builder]'s [Symbols] returned, each object
// constant is Pooled, and each stack offset counts from sp.
type Table struct{}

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

// Entry is one site of a [Table].
type Entry struct{}

// Find returns the entry with the given pc and role.
func (t *Table) Find(pc int, role Role) (Entry, bool) { panic("unwritten") }

// Before returns the last entry with scopes, in any role, at or before pc.
func (t *Table) Before(pc int) (Entry, bool) { panic("unwritten") }

// Len returns the number of entries.
func (t *Table) Len() int { panic("unwritten") }

// At returns entry i, in pc order.
func (t *Table) At(i int) Entry { panic("unwritten") }

// Size returns the bytes that the table takes.
func (t *Table) Size() int { panic("unwritten") }

// PC returns the offset that the entry is filed under.
func (e Entry) PC() int { panic("unwritten") }

// Role returns the kind of site.
func (e Entry) Role() Role { panic("unwritten") }

// Handler returns where execution goes on after an exception comes to a call,
// or after a fault that needs no deoptimization.
func (e Entry) Handler() (pc int, ok bool) { panic("unwritten") }

// HoldsLocks reports whether any scope holds a lock that was not eliminated.
func (e Entry) HoldsLocks() bool { panic("unwritten") }

// AppendOops appends the oop map to oops, derived entries first.
func (e Entry) AppendOops(oops []Oop) []Oop { panic("unwritten") }

// AppendCalleeSave appends the saved registers to saved.
func (e Entry) AppendCalleeSave(saved []SavedRegister) []SavedRegister { panic("unwritten") }

// Position is a scope without its values.
type Position struct {
	Method int
	BCI    int
}

// AppendPositions appends the scopes' positions, innermost first.
func (e Entry) AppendPositions(positions []Position) []Position { panic("unwritten") }

// Scopes sets info.Objects and info.Frames, reusing the memory that info has.
func (e Entry) Scopes(info *Info) { panic("unwritten") }

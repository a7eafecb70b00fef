package debuginfo

import (
	"slices"

	"github.com/jitkit/jitkit/abi"
)

// Entry is one site of a [Table].
type Entry struct {
	table  *Table
	key    key
	header uint32
}

// PC returns the offset that the entry is filed under.
func (e Entry) PC() int { return e.key.pc() }

// Role returns the kind of site.
func (e Entry) Role() Role { return e.key.role() }

// part returns a part of the entry's header, or 0.
func (e Entry) part(which int) (n int) {
	r := reader{e.table.data, int(e.header)}
	flags := r.byte()
	if flags>>which&1 == 0 {
		return 0
	}
	for flags &= 2<<which - 1; flags != 0; flags &= flags - 1 {
		n = r.int()
	}
	return n
}

// record returns a reader of the record that a part refers to. If there is none,
// it reads the zeros at the start of the data, as counts of nothing.
func (e Entry) record(which int) reader { return reader{e.table.data, e.part(which)} }

// Handler returns where execution goes on after an exception comes to a call,
// or after a fault that needs no deoptimization.
func (e Entry) Handler() (pc int, ok bool) {
	n := e.part(handlerPart)
	return max(n-1, 0), n != 0
}

// HoldsLocks reports whether any scope holds a lock that was not eliminated.
func (e Entry) HoldsLocks() bool { return e.table.data[e.header]&holdsLocksFlag != 0 }

// AppendOops appends the oop map to oops, derived entries first.
func (e Entry) AppendOops(oops []Oop) []Oop {
	r := e.record(oopsPart)
	counted := r.int()
	if counted&1 != 0 {
		for range r.int() {
			oops = append(oops, Oop{At: unpackLocation(r.uint()), Size: 8, Derived: true, Base: unpackLocation(r.uint())})
		}
	}
	for range counted >> 1 {
		packed := r.uint()
		oops = append(oops, Oop{})
		oop := &oops[len(oops)-1]
		oop.At, oop.Size = unpackLocation(packed), 8>>(packed&oopNarrow/oopNarrow)
	}
	return oops
}

// AppendCalleeSave appends the saved registers to saved.
func (e Entry) AppendCalleeSave(saved []SavedRegister) []SavedRegister {
	r := e.record(savedPart)
	for range r.int() {
		saved = append(saved, SavedRegister{abi.Register(r.uint()), int32(r.uint())})
	}
	return saved
}

// Position is a scope without its values.
type Position struct {
	Method int
	BCI    int
}

// AppendPositions appends the scopes' positions, innermost first.
func (e Entry) AppendPositions(positions []Position) []Position {
	for r := e.record(scopePart); r.at != 0; {
		caller := r.int()
		positions = append(positions, Position{Method: r.int(), BCI: r.int() + InvalidBCI})
		r.at = caller
	}
	return positions
}

// Scopes sets info.Objects and info.Frames, reusing the memory that info has.
func (e Entry) Scopes(info *Info) {
	r := e.record(objectsPart)
	info.Objects = resize(info.Objects, r.int())
	for i := range info.Objects {
		o := &info.Objects[i]
		o.Class, o.AutoBox = r.uint(), r.byte() != 0
		o.Values = r.appendValues(o.Values[:0])
	}

	innermost, depth := e.part(scopePart), 0
	for r.at = innermost; r.at != 0; r.at = r.int() {
		depth++
	}
	info.Frames = resize(info.Frames, depth)
	for r.at = innermost; depth > 0; depth-- {
		caller := r.int()
		r.frame(&info.Frames[depth-1])
		r.at = caller
	}
}

func (r *reader) frame(f *Frame) {
	f.Method, f.BCI = r.uint(), int32(r.int()+InvalidBCI)
	flags := r.byte()
	f.DuringCall, f.Rethrow = flags&duringCallFlag != 0, flags&rethrowFlag != 0
	f.Locals, f.Stack, f.Locks = f.Locals[:0], f.Stack[:0], f.Locks[:0]
	if flags&localsFlag != 0 {
		f.Locals = r.appendValues(f.Locals)
	}
	if flags&stackFlag != 0 {
		f.Stack = r.appendValues(f.Stack)
	}
	if flags&locksFlag != 0 {
		for range r.int() {
			f.Locks = append(f.Locks, Lock{Eliminated: r.byte() != 0, Owner: r.value(), Slot: r.value()})
		}
	}
}

// resize keeps the old elements, for the sake of the slices in them.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

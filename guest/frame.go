package guest

import (
	"fmt"
	"strings"
)

// Step says what a [Frame] does when it next runs.
type Step uint8

// The steps.
const (
	// Enter starts the method. The arguments are the first locals.
	Enter Step = iota
	// Execute runs the instruction at BCI.
	Execute
	// AfterCall goes on after the call at BCI, whose arguments are popped and
	// whose result is in Result.
	AfterCall
	// Throw dispatches the exception in Result at BCI.
	Throw
)

func (s Step) String() string {
	if s > Throw {
		return fmt.Sprintf("step(%d)", uint8(s))
	}
	return [...]string{"enter", "execute", "after call", "throw"}[s]
}

// Frame is the state of one activation of a method. An interpreter works on
// one, and a compiled frame is described as one for each of its scopes.
type Frame struct {
	Method string
	BCI    int
	Step   Step
	// Compiled and Inlined say where a described frame came from.
	Compiled, Inlined bool
	Result            Value
	// In Locals and Stack (bottom first), a Void filler follows each long and double.
	Locals, Stack []Value
	Locks         []Lock // oldest first
}

// Lock is a monitor that a frame holds.
type Lock struct {
	Owner Value
	// Word is the content of the lock's slot in a compiled frame.
	Word uint64
	// Eliminated says that compiled code never took the lock. An interpreter
	// never sees such a lock, since deoptimization takes it.
	Eliminated bool
}

// VirtualObject is an object whose allocation the compiler removed.
type VirtualObject struct {
	Class string
	// AutoBox marks a boxed primitive, which may have to come from a cache.
	AutoBox bool
	// Values are the fields in offset order, or the elements. A Void one is unset.
	Values []Value
}

// Stack describes suspended frames in terms that do not depend on machine code.
type Stack struct {
	Frames  []Frame // outermost first
	Objects []VirtualObject
}

// String lists the frames, innermost first, with their live values and locks.
func (s Stack) String() string {
	var b strings.Builder
	for i := len(s.Frames) - 1; i >= 0; i-- {
		f := &s.Frames[i]
		fmt.Fprintf(&b, "%v, next: %v\n", Position{Method: f.Method, BCI: f.BCI, Compiled: f.Compiled, Inlined: f.Inlined}, f.Step)
		writeValues(&b, "local", f.Locals)
		writeValues(&b, "stack", f.Stack)
		for _, l := range f.Locks {
			state := "held"
			if l.Eliminated {
				state = "eliminated"
			}
			fmt.Fprintf(&b, "    lock on %v, %s\n", l.Owner, state)
		}
	}
	for id, o := range s.Objects {
		fmt.Fprintf(&b, "virtual %d is a %s\n", id, printable(o.Class))
		writeValues(&b, "field", o.Values)
	}
	return b.String()
}

func writeValues(b *strings.Builder, label string, values []Value) {
	for i, v := range values {
		if v != (Value{}) {
			fmt.Fprintf(b, "    %s %d = %v\n", label, i, v)
		}
	}
}

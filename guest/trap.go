package guest

import "fmt"

// Reason says why a frame deoptimizes. The numbers are those of JDK 25. A
// backend may give its own meaning to the others up to MaxReason.
type Reason uint8

// The reasons that Graal uses.
const (
	NoReason              Reason = 0
	NullCheck             Reason = 1
	Unreached             Reason = 2
	RangeCheck            Reason = 3
	ClassCheck            Reason = 4
	ArrayCheck            Reason = 5
	TypeCheckedInlining   Reason = 6
	OptimizedTypeCheck    Reason = 7
	Constraint            Reason = 15
	DivideByZero          Reason = 16
	LoopLimit             Reason = 19
	Aliasing              Reason = 26
	TransferToInterpreter Reason = 27
	UncompiledHandler     Reason = 28
	Unresolved            Reason = 29
	JSRMismatch           Reason = 30

	// MaxReason is the highest reason that a request can hold.
	MaxReason Reason = 31
	// Invalidated is the reason when a frame's code was invalidated under it.
	Invalidated Reason = 32
)

var reasonNames = map[Reason]string{
	NoReason: "none", NullCheck: "null_check", Unreached: "unreached0", RangeCheck: "range_check",
	ClassCheck: "class_check", ArrayCheck: "array_check", TypeCheckedInlining: "type_checked_inlining",
	OptimizedTypeCheck: "optimized_type_check", Constraint: "constraint", DivideByZero: "div0_check",
	LoopLimit: "loop_limit_check", Aliasing: "aliasing", TransferToInterpreter: "transfer_to_interpreter",
	UncompiledHandler: "not_compiled_exception_handler", Unresolved: "unresolved", JSRMismatch: "jsr_mismatch",
	Invalidated: "invalidated",
}

// String returns HotSpot's name for the reason.
func (r Reason) String() string {
	if name, ok := reasonNames[r]; ok {
		return name
	}
	return fmt.Sprintf("reason(%d)", uint8(r))
}

// Action is what the compiler suggests be done with code that has trapped.
type Action uint8

// The actions. From Reinterpret on, they ask that the code be retired.
const (
	NoAction Action = iota
	MaybeRecompile
	Reinterpret
	MakeNotEntrant
	MakeNotCompilable
)

// String returns HotSpot's name for the action.
func (a Action) String() string {
	if a > MakeNotCompilable {
		return fmt.Sprintf("action(%d)", uint8(a))
	}
	return [...]string{"none", "maybe_recompile", "reinterpret", "make_not_entrant", "make_not_compilable"}[a]
}

// Trap describes the deoptimization of one compiled frame. It is also the error
// that ends a call when the frame cannot go on, for want of an interpreter.
type Trap struct {
	Method string // the frame's own method
	// PC is the offset in its code of the faulting instruction or poll, or of
	// the return address of the call.
	PC      int
	Reason  Reason
	Action  Action
	DebugID int
	Scopes  Stack
}

func (t *Trap) Error() string {
	lack := "an interpreter for its scopes"
	if len(t.Scopes.Frames) == 0 {
		lack = "scopes"
	}
	return fmt.Sprintf("%s must deoptimize at pc %d (%v) and lacks %s", printable(t.Method), t.PC, t.Reason, lack)
}

package guest

import (
	"fmt"
	"strconv"
	"strings"
)

// Position is one line of a stack trace.
type Position struct {
	Method string
	// BCI is debuginfo.UnknownBCI where compiled code has no debug info.
	BCI      int
	Compiled bool
	// Inlined says that the method has no frame of its own: it is part of the next position's.
	Inlined bool
}

func (p Position) String() string {
	tier := "interpreted"
	if p.Inlined {
		tier = "inlined"
	} else if p.Compiled {
		tier = "compiled"
	}
	if p.BCI < 0 {
		return fmt.Sprintf("%s (%s)", printable(p.Method), tier)
	}
	return fmt.Sprintf("%s @ %d (%s)", printable(p.Method), p.BCI, tier)
}

// Trace is a stack trace, innermost position first.
type Trace []Position

// MaxErrorTrace is the most positions that the trace in an error has.
const MaxErrorTrace = 1024

// String gives one line to a position, or to a run of equal ones.
func (t Trace) String() string {
	var b strings.Builder
	for len(t) > 0 {
		run := 1
		for run < len(t) && t[run] == t[0] {
			run++
		}
		fmt.Fprintf(&b, "\tat %v", t[0])
		if run > 1 {
			fmt.Fprintf(&b, ", %d times", run)
		}
		b.WriteByte('\n')
		t = t[run:]
	}
	return b.String()
}

// where names the innermost position, for the end of an error message.
func (t Trace) where() string {
	if len(t) == 0 {
		return ""
	}
	return " in " + t[0].String()
}

// printable quotes a name that has characters which a terminal would act on.
func printable(name string) string {
	if quoted := strconv.QuoteToGraphic(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

package program

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

// Case is a call, with what the JVM made of it if that is known.
type Case struct {
	Entry    string
	Args     []Scalar
	Expected Outcome
	// Traps are the deoptimizations of Graal's code that HotSpot logged.
	Traps []Trap
}

// Arguments returns Args as values to pass.
func (c Case) Arguments() (args []guest.Value) {
	for _, s := range c.Args {
		args = append(args, guest.Value(s))
	}
	return args
}

// Outcome is what a call did. It has a Result or a class that it Throws.
type Outcome struct {
	Result *Scalar `json:"result,omitempty"`
	Throws string  `json:"throws,omitempty"`
	// Events are the calls to programs.Host, such as "yield 3".
	Events []string `json:"events"`
}

// Equal reports whether two calls did the same.
func (o Outcome) Equal(other Outcome) bool {
	return reflect.DeepEqual(o.Result, other.Result) && o.Throws == other.Throws && slices.Equal(o.Events, other.Events)
}

// Trap is a deoptimization that compiled code asked for.
type Trap struct {
	Unit string
	// PC is 0 where it is not known.
	PC             int
	Reason, Action string
	// Method and BCI are those of the innermost scope.
	Method string
	BCI    int
}

// Cases returns the folder's own cases.
func (p *Program) Cases() (cases []Case, err error) {
	err = p.readJSON("cases.json", &cases)
	return cases, err
}

// ReadCases reads a JSON list of cases, which may be compressed.
func ReadCases(r io.Reader) (cases []Case, err error) {
	err = decodeJSON(r, &cases)
	return cases, err
}

// Scalar is a value whose text is "void", or a kind and its bits as a signed decimal number.
type Scalar guest.Value

func (s Scalar) String() string {
	if s.Kind == abi.Void {
		return "void"
	}
	return fmt.Sprint(s.Kind, " ", int64(s.Bits))
}

// MarshalText implements encoding.TextMarshaler.
func (s Scalar) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Scalar) UnmarshalText(text []byte) error {
	if *s = (Scalar{}); string(text) == "void" {
		return nil
	}
	name, digits, _ := strings.Cut(string(text), " ")
	if k, err := ParseKind(name); err == nil && k != abi.Object {
		if n, err := strconv.ParseInt(digits, 10, 8*k.Size()); err == nil {
			*s = Scalar(guest.Of(k.Widened(), uint64(n)))
			return nil
		}
	}
	return fmt.Errorf("%q is not a scalar, such as \"int 7\"", text)
}

// Package installer turns a unit into code that can be called. It decodes the
// stream, verifies it, links the machine code by name and publishes it, or
// leaves the runtime as it was.
package installer

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/verify"
	"github.com/jitkit/jitkit/internal/vm"
	"github.com/jitkit/jitkit/nmethod"
)

// SymbolKind says what a name stands for.
type SymbolKind uint8

// The kinds of symbol.
const (
	// Object is a reference. The runtime keeps it as a root, and rewrites the code when it moves.
	Object SymbolKind = iota + 1
	// Class is the word that objects of the class have as their class.
	Class
	// Method is a method used as a constant. Without a value, it is its [nmethod.Method.Entry].
	Method
	// Routine is the address of machine code for a foreign call, if the runtime has no method of that name.
	Routine
	// Value is the 64 bits of a [codestream.Relocation].
	Value
)

func (k SymbolKind) String() string {
	if k < Object || k > Value {
		return fmt.Sprintf("kind(%d)", uint8(k))
	}
	return [...]string{Object: "object", Class: "class", Method: "method", Routine: "routine", Value: "value"}[k]
}

// Symbols gives the value of a name, if it has one. It must not collect, or use
// the installing thread.
type Symbols func(kind SymbolKind, name string) (value uint64, ok bool)

// Error says why a unit was not installed. Err may wrap guest.ErrCacheFull,
// guest.ErrDependenciesFailed, guest.ErrUnsupported or guest.ErrSignature, or be
// an *[UnresolvedError] or a *[codestream.DecodeError].
type Error struct {
	Method string
	PC     int // or -1
	Err    error
}

func (e *Error) Error() string {
	if e.PC < 0 {
		return fmt.Sprintf("installing %q: %v", e.Method, e.Err)
	}
	return fmt.Sprintf("installing %q: pc %d: %v", e.Method, e.PC, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Symbol is a name of some kind.
type Symbol struct {
	Kind SymbolKind
	Name string
}

// UnresolvedError lists all of a unit's symbols that have no value.
type UnresolvedError struct {
	Symbols []Symbol
}

func (e *UnresolvedError) Error() string {
	names := make([]string, len(e.Symbols))
	for i, s := range e.Symbols {
		names[i] = fmt.Sprintf("%v %q", s.Kind, s.Name)
	}
	return "unresolved symbols: " + strings.Join(names, ", ")
}

var linkers = sync.Pool{New: func() any { return new(linker) }}

// Install makes u's code that of the method u.Name, or its OSR code for some bci,
// and retires the code that it replaces. Nothing refers to u afterwards.
//
// Calls to methods are linked when they are first made, so callees may come
// later. All else must have a value now: a foreign call's routine from the runtime
// or from symbols, and constants from symbols, which may be nil.
//
// Its error is an *[Error]. It is a safepoint of t, since it may sweep the cache.
func Install(t *nmethod.Thread, u *codestream.Unit, symbols Symbols) (*nmethod.Code, error) {
	if u == nil {
		return nil, &Error{PC: -1, Err: errors.New("the unit is nil")}
	}
	l := linkers.Get().(*linker)
	code, err := l.install((*vm.Thread)(t), u, symbols)
	pc := l.pc
	l.reset()
	linkers.Put(l)
	if err == nil {
		return (*nmethod.Code)(code), nil
	}
	if finding, ok := err.(*verify.Finding); ok {
		pc, err = finding.PC, errors.New(finding.Cause)
	}
	return nil, &Error{u.Name, pc, err}
}

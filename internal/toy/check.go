package toy

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// EachMix runs test on each target, for every way to have each function compiled or interpreted.
func EachMix(t *testing.T, source string, test func(*testing.T, *VM)) {
	EachTarget(t, func(t *testing.T, config nmethod.Config) {
		all := slices.Sorted(maps.Keys(Parse(source)))
		for mix := range 1 << len(all) {
			t.Run(fmt.Sprintf("%0*b", len(all), mix), func(t *testing.T) {
				vm := New(t, config, source).Define()
				for i, name := range all {
					if mix>>i&1 == 1 {
						vm.Compile(name)
					}
				}
				test(t, vm)
			})
		}
	})
}

// WantError fails the test unless err wraps want.
func WantError(tb testing.TB, err, want error) {
	tb.Helper()
	if !errors.Is(err, want) {
		tb.Fatalf("got the error %v, want %v", err, want)
	}
}

// ErrorAs returns the E that err wraps, or fails the test.
func ErrorAs[E error](tb testing.TB, err error) E {
	tb.Helper()
	e, ok := errors.AsType[E](err)
	if !ok {
		tb.Fatalf("got the error %v, want a %T", err, e)
	}
	return e
}

// Equal fails the test unless got is want.
func Equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// Names returns a trace as text such as "inner@0 outer@2".
func Names(trace guest.Trace) string {
	var list []string
	for _, p := range trace {
		list = append(list, fmt.Sprintf("%s@%d", p.Method, p.BCI))
	}
	return strings.Join(list, " ")
}

// Failures are the ways in which a callback can end badly.
var Failures = map[string]func() error{
	"error":  func() error { return errInjected },
	"panic":  func() error { panic(errInjected) },
	"Goexit": func() error { runtime.Goexit(); return nil },
}

var errInjected = errors.New("injected failure")

// Survive runs f, in which one of the Failures must happen, on a goroutine of its own.
func Survive(tb testing.TB, f func() error) {
	tb.Helper()
	result := make(chan error)
	go func() {
		err := errInjected // stays so after a Goexit
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("panic: %v", p)
				if cause, ok := p.(error); ok {
					err = cause
				}
			}
			result <- err
		}()
		err = f()
	}()
	WantError(tb, <-result, errInjected)
}

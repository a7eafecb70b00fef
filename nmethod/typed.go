package nmethod

import (
	"fmt"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// Void is the result type of a typed call that returns nothing.
type Void struct{}

// Scalar is a Go type that stands for a kind: int32 for abi.Int and the kinds below it.
type Scalar interface {
	int32 | int64 | float32 | float64 | guest.Ref | Void
}

func kindOf[T Scalar]() abi.Kind {
	switch any(*new(T)).(type) {
	case int32:
		return abi.Int
	case int64:
		return abi.Long
	case float32:
		return abi.Float
	case float64:
		return abi.Double
	case guest.Ref:
		return abi.Object
	}
	return abi.Void
}

func checkTypes(m *Method, result abi.Kind, params ...abi.Kind) error {
	if m == nil {
		return fmt.Errorf("%w: it is nil", guest.ErrNoCode)
	}
	sig, typed := m.Signature(), abi.Sig(result, params...)
	if !typed.Equal(abi.Sig(sig.Result.Widened(), convert(sig.Params, abi.Kind.Widened)...)) {
		return fmt.Errorf("%w: %q is %v, and the Go types say %v", guest.ErrSignature, m.Name(), sig, typed)
	}
	return nil
}

func value[T Scalar](kind abi.Kind, v T) guest.Value {
	return guest.Value{Kind: kind, Bits: sys.Bits(v)}
}

func result[R Scalar](v guest.Value, err error) (R, error) { return sys.FromBits[R](v.Bits), err }

// checked returns f if m has the given kinds.
func checked[F any](f F, m *Method, result abi.Kind, params ...abi.Kind) (none F, err error) {
	if err := checkTypes(m, result, params...); err != nil {
		return none, err
	}
	return f, nil
}

// Func0 checks m's signature against Go types, and returns a function that calls it.
func Func0[R Scalar](m *Method) (func(*Thread) (R, error), error) {
	return checked(func(t *Thread) (R, error) { return result[R](t.Call(m)) }, m, kindOf[R]())
}

// Func1 is [Func0] for a method with one parameter.
func Func1[A, R Scalar](m *Method) (func(*Thread, A) (R, error), error) {
	ka := kindOf[A]()
	return checked(func(t *Thread, a A) (R, error) {
		return result[R](t.Call(m, value(ka, a)))
	}, m, kindOf[R](), ka)
}

// Func2 is [Func0] for a method with two parameters.
func Func2[A, B, R Scalar](m *Method) (func(*Thread, A, B) (R, error), error) {
	ka, kb := kindOf[A](), kindOf[B]()
	return checked(func(t *Thread, a A, b B) (R, error) {
		return result[R](t.Call(m, value(ka, a), value(kb, b)))
	}, m, kindOf[R](), ka, kb)
}

// Func3 is [Func0] for a method with three parameters.
func Func3[A, B, C, R Scalar](m *Method) (func(*Thread, A, B, C) (R, error), error) {
	ka, kb, kc := kindOf[A](), kindOf[B](), kindOf[C]()
	return checked(func(t *Thread, a A, b B, c C) (R, error) {
		return result[R](t.Call(m, value(ka, a), value(kb, b), value(kc, c)))
	}, m, kindOf[R](), ka, kb, kc)
}

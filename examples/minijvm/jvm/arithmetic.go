package jvm

import (
	"cmp"
	"math"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
)

// Ints are computed as longs and floats as doubles, and then cut back. For these operations that is exact.

func asDouble(v guest.Value) float64 {
	if v.Kind == abi.Float {
		return float64(v.Float())
	}
	return v.Double()
}

func floating(k abi.Kind, x float64) guest.Value {
	if k == abi.Float {
		return guest.Float(float32(x))
	}
	return guest.Double(x)
}

func boolean(b bool) guest.Value {
	if b {
		return guest.Int(1)
	}
	return guest.Int(0)
}

// integerOp returns x op y for ints or longs. A divisor is not 0.
func integerOp(op emit.Op, k abi.Kind, x, y int64) guest.Value {
	mask := uint64(math.MaxUint64)
	if k == abi.Int {
		mask = math.MaxUint32
	}
	switch distance := uint64(y) & (31 | mask>>58&32); op {
	case emit.Add:
		x += y
	case emit.Sub:
		x -= y
	case emit.Mul:
		x *= y
	case emit.Div:
		x /= y
	case emit.Rem:
		x %= y
	case emit.Shl:
		x <<= distance
	case emit.Sar:
		x >>= distance
	case emit.Shr:
		x = int64(uint64(x) & mask >> distance)
	case emit.And:
		x &= y
	case emit.Or:
		x |= y
	case emit.Xor:
		x ^= y
	}
	if k == abi.Int {
		return guest.Int(int32(x))
	}
	return guest.Long(x)
}

func floatingOp(op emit.Op, x, y float64) float64 {
	switch op {
	case emit.Add:
		return x + y
	case emit.Sub:
		return x - y
	case emit.Mul:
		return x * y
	case emit.Div:
		return x / y
	}
	return remainder(x, y)
}

func negate(v guest.Value) guest.Value {
	if v.Kind.Floating() {
		return guest.Of(v.Kind, v.Bits^1<<(8*v.Kind.Size()-1))
	}
	return guest.Of(v.Kind, -v.Bits)
}

func convert(v guest.Value, to abi.Kind) guest.Value {
	switch {
	case v.Kind.Floating() && to.Floating():
		return floating(to, asDouble(v))
	case v.Kind.Floating():
		return saturate(asDouble(v), to)
	case to == abi.Float: // not by way of a double, which would round twice
		return guest.Float(float32(v.Long()))
	case to == abi.Double:
		return guest.Double(float64(v.Long()))
	case to == abi.Byte:
		return guest.Int(int32(int8(v.Bits)))
	case to == abi.Char:
		return guest.Int(int32(uint16(v.Bits)))
	case to == abi.Short:
		return guest.Int(int32(int16(v.Bits)))
	}
	return guest.Of(to, v.Bits)
}

// saturate returns the int or long that is nearest to x, rounded towards zero.
func saturate(x float64, to abi.Kind) guest.Value {
	n := int64(math.MinInt64) >> (64 - 8*to.Size())
	switch least := float64(n); {
	case math.IsNaN(x):
		n = 0
	case x >= -least:
		n = ^n
	case x > least:
		n = int64(x)
	}
	return guest.Of(to, uint64(n))
}

func compare(x, y, unordered guest.Value) guest.Value {
	if x.Kind == abi.Long {
		return guest.Int(int32(cmp.Compare(x.Long(), y.Long())))
	}
	if a, b := asDouble(x), asDouble(y); !math.IsNaN(a) && !math.IsNaN(b) {
		return guest.Int(int32(cmp.Compare(a, b)))
	}
	return unordered
}

func meets(cond emit.Cond, x, y int64) bool {
	switch cond {
	case emit.Equal:
		return x == y
	case emit.NotEqual:
		return x != y
	case emit.Less:
		return x < y
	case emit.GreaterOrEqual:
		return x >= y
	case emit.Greater:
		return x > y
	}
	return x <= y
}

// Package valuekey lets a loop over debuginfo.Values work by table. Values are
// most of what is encoded and installed, and their forms come in no order that
// a branch predictor could learn.
package valuekey

import (
	"math/bits"

	"golang.org/x/sys/cpu"

	"github.com/jitkit/jitkit/internal/sys"
)

// A Key is all of a value but its Bits: Kind, Form, Shape and AddFrameSize.
type Key uint32

// Keyed is laid out as a debuginfo.Value, which this package cannot name.
type Keyed struct {
	Key  Key
	Bits int64
}

// View returns debuginfo.Values as Keyed ones, in the same memory.
func View[Value any](values []Value) []Keyed { return sys.Recast[[]Keyed](values) }

// Of returns the key of a debuginfo.Value.
func Of[Value any](v Value) Key { return sys.Recast[Keyed](v).Key }

// Index differs for any two keys that a stream can hold.
func (k Key) Index() uint8 {
	if cpu.IsBigEndian {
		k = Key(bits.ReverseBytes32(uint32(k)))
	}
	return uint8(k * 0x1D63B297 >> 24)
}

// Package valuekey lets a loop over debuginfo.Values work by table. Values are
// most of what is encoded and installed, and their forms come in no order that
// a branch predictor could learn.
package valuekey

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/internal/sys"
)

// A Key is all of a value but its Bits: Kind, Form, Shape and AddFrameSize.
type Key uint32

// Of returns the key of a debuginfo.Value, which this package cannot name.
func Of[Value any](v *Value) Key { return Key(binary.LittleEndian.Uint32(sys.Recast[*[4]byte](v)[:])) }

// Index differs for any two keys that a stream can hold.
func (k Key) Index() uint8 { return uint8(k * 0x1D63B297 >> 24) }

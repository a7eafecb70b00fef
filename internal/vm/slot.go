package vm

import (
	"fmt"

	"golang.org/x/sys/cpu"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// slot is where an argument or a result is while Go code runs.
type slot struct {
	kind     abi.Kind
	onStack  bool
	register abi.Register
	offset   int32 // into sys.Registers, or from the caller's sp
}

func (rt *Runtime) registerSlot(kind abi.Kind, r abi.Register) slot {
	return slot{kind: kind.Widened(), register: r, offset: int32(rt.port.RegisterOffset(r))}
}

func (rt *Runtime) resultSlot(kind abi.Kind) slot {
	s := rt.intResult
	if kind.Floating() {
		s = rt.floatResult
	}
	s.kind = kind
	return s
}

// argumentSlots says where convention c passes the parameters of sig.
func (rt *Runtime) argumentSlots(c *abi.Convention, sig abi.Signature) (slots []slot, stackBytes int) {
	args, stackBytes := c.Locate(sig)
	slots = make([]slot, len(args))
	for i, a := range args {
		if a.Register != abi.NoRegister {
			slots[i] = rt.registerSlot(sig.Params[i], a.Register)
		} else {
			slots[i] = slot{kind: sig.Params[i].Widened(), onStack: true, offset: int32(a.Offset)}
		}
	}
	return slots, stackBytes
}

// short reports whether the value is in the slot's first 4 bytes, and reading 8
// would not put it in the low half.
func (s slot) short() bool {
	return cpu.IsBigEndian && (s.kind == abi.Float || s.kind == abi.Int && s.onStack)
}

func (s slot) load(memory []byte) guest.Value {
	if s.short() {
		return guest.Of(s.kind, uint64(*sys.At[uint32](memory, int(s.offset))))
	}
	return guest.Of(s.kind, *sys.At[uint64](memory, int(s.offset)))
}

func (s slot) store(memory []byte, bits uint64) {
	if s.short() {
		*sys.At[uint32](memory, int(s.offset)) = uint32(bits)
	} else {
		*sys.At[uint64](memory, int(s.offset)) = bits
	}
}

// area returns the memory that s counts from, for a call by the top frame.
func (m *machine) area(s slot) []byte {
	if s.onStack {
		return m.stack.at(m.sp())
	}
	return m.registers
}

// takeArguments moves the arguments of the top frame's call to t.args, where they are roots.
func (t *Thread) takeArguments(slots []slot) {
	t.args = t.args[:0]
	for _, s := range slots {
		t.args = append(t.args, s.load(t.area(s)))
	}
}

func (m *machine) placeArguments(slots []slot, args []guest.Value) {
	for i, s := range slots {
		s.store(m.area(s), args[i].Bits)
	}
}

func (m *machine) result(kind abi.Kind) guest.Value { return m.rt.resultSlot(kind).load(m.registers) }

func (m *machine) setResult(v guest.Value) {
	if v.Kind != abi.Void {
		m.rt.resultSlot(v.Kind).store(m.registers, v.Bits)
	}
}

// anyKind stands for an expected kind where Go code or an interpreter takes the value.
const anyKind abi.Kind = 0xFE

// coerce fits a value that passes into or out of a continuation to the kind that
// awaits it. Void on either side means that the value does not matter.
func coerce(v guest.Value, want abi.Kind) (guest.Value, error) {
	switch {
	case v.Kind == want || want == anyKind && v.Kind.Valid():
		return v, nil
	case v.Kind == abi.Void || want == abi.Void:
		return guest.Value{Kind: want}, nil
	}
	return v, fmt.Errorf("%w: the value is %v, and %v is expected", guest.ErrSignature, v.Kind, want)
}

// inFirstBytes returns a word from whose address v can be loaded at its own size.
func inFirstBytes(v guest.Value) uint64 {
	if cpu.IsBigEndian && v.Kind.Size() == 4 {
		return v.Bits << 32
	}
	return v.Bits
}

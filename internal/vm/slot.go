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
	offset int32 // from the caller's sp
	kind   abi.Kind
	size   uint8
	// high says that a value of 4 bytes is the high half of a big-endian word.
	high, onStack bool
	word          uint8 // for sys.Registers.Word
	register      abi.Register
	_             [4]byte // a size of 16 makes indexing cheap
}

func newSlot(kind abi.Kind, onStack bool) slot {
	kind = kind.Widened()
	return slot{kind: kind, size: uint8(kind.Size()), onStack: onStack, high: kind == abi.Float || kind == abi.Int && onStack}
}

func (rt *Runtime) registerSlot(kind abi.Kind, r abi.Register) slot {
	s := newSlot(kind, false)
	s.register, s.word = r, uint8(rt.port.RegisterOffset(r)/8)
	return s
}

// resultSlot returns where a result is, for a kind that is valid and widened.
func (rt *Runtime) resultSlot(kind abi.Kind) *slot { return &rt.results[kind%16] }

func (rt *Runtime) locateResults() {
	for kind := range rt.results {
		r := rt.convention.IntResult
		if abi.Kind(kind).Floating() {
			r = rt.convention.FloatResult
		}
		rt.results[kind] = rt.registerSlot(abi.Kind(kind), r)
	}
}

// argumentSlots says where convention c passes the parameters of sig.
func (rt *Runtime) argumentSlots(c *abi.Convention, sig abi.Signature) (slots []slot, stackBytes int) {
	args, stackBytes := c.Locate(sig)
	slots = make([]slot, len(args))
	for i, a := range args {
		if a.Register != abi.NoRegister {
			slots[i] = rt.registerSlot(sig.Params[i], a.Register)
		} else {
			slots[i] = newSlot(sig.Params[i], true)
			slots[i].offset = int32(a.Offset)
		}
	}
	return slots, stackBytes
}

// bits returns the Bits of the value that is in word.
func (s *slot) bits(word uint64) uint64 {
	switch {
	case s.size == 8:
		return word
	case s.size == 0:
		return 0
	case cpu.IsBigEndian && s.high:
		word >>= 32
	}
	return uint64(int32(word))
}

// wordOf is the inverse of bits.
func (s *slot) wordOf(bits uint64) uint64 {
	if cpu.IsBigEndian && s.high {
		return bits << 32
	}
	return bits
}

// load and store reach a slot that is a register.
func (s *slot) load(state *sys.State) guest.Value {
	return guest.Value{Kind: s.kind, Bits: s.bits(*state.Registers.Word(s.word))}
}

func (s *slot) store(state *sys.State, bits uint64) { *state.Registers.Word(s.word) = s.wordOf(bits) }

// argument returns the word of a slot, for a call by the top frame.
func (m *machine) argument(s *slot) *uint64 {
	if s.onStack {
		return m.stack.word(m.sp() + int(s.offset))
	}
	return m.state.Registers.Word(s.word)
}

// takeArguments moves the arguments of the top frame's call to t.args, where they are roots.
func (t *Thread) takeArguments(slots []slot) {
	t.args = t.args[:0]
	for i := range slots {
		s := &slots[i]
		t.args = append(t.args, guest.Value{Kind: s.kind, Bits: s.bits(*t.argument(s))})
	}
}

func (m *machine) placeArguments(slots []slot, args []guest.Value) {
	for i := range slots {
		*m.argument(&slots[i]) = slots[i].wordOf(args[i].Bits)
	}
}

func (m *machine) result(kind abi.Kind) guest.Value { return m.rt.resultSlot(kind).load(m.state) }

// setResult leaves the result register alone for a void, as a preserving call must.
func (m *machine) setResult(v guest.Value) {
	if v.Kind != abi.Void {
		m.rt.resultSlot(v.Kind).store(m.state, v.Bits)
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

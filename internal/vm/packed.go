package vm

import (
	"unsafe"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// An interpreter works on a guest.Frame. While that frame waits for a callee, it
// is packed on the guest stack, with no unused slot and no address:
//
//	header | locals, stack, lock owners | lock words | a kind for each value
type packedHeader struct {
	version              uint32
	bci                  int32
	locals, stack, locks uint32
	step                 guest.Step
	expect               abi.Kind // of the value that it waits for
}

const packedHeaderSize = int(unsafe.Sizeof(packedHeader{}))

// packedFrame is a view of a packed frame's contents.
type packedFrame struct {
	*packedHeader
	bits, lockWords []uint64
	kinds           []abi.Kind
}

func sizeForValues(values, locks int) int {
	return alignUp(recordBytes+packedHeaderSize+9*(values+locks)+8*locks, 16)
}

func packedSize(f *guest.Frame) int { return sizeForValues(len(f.Locals)+len(f.Stack), len(f.Locks)) }

func (h *packedHeader) size() int { return sizeForValues(int(h.locals+h.stack), int(h.locks)) }

func viewPacked(payload []byte) packedFrame {
	h := sys.At[packedHeader](payload, 0)
	values, locks := int(h.locals+h.stack+h.locks), int(h.locks)
	words := sys.Slice[uint64](payload[packedHeaderSize:])
	kinds := sys.Slice[abi.Kind](payload[packedHeaderSize+8*(values+locks):])
	return packedFrame{h, words[:values], words[values:][:locks], kinds[:values]}
}

func packInto(payload []byte, v *version, f *guest.Frame, expect abi.Kind) {
	*sys.At[packedHeader](payload, 0) = packedHeader{
		v.number(), int32(f.BCI), uint32(len(f.Locals)), uint32(len(f.Stack)), uint32(len(f.Locks)), f.Step, expect,
	}
	p, n := viewPacked(payload), 0
	for _, values := range [...][]guest.Value{f.Locals, f.Stack} {
		for _, v := range values {
			p.bits[n], p.kinds[n] = v.Bits, v.Kind
			n++
		}
	}
	for i, l := range f.Locks {
		p.bits[n+i], p.kinds[n+i], p.lockWords[i] = l.Owner.Bits, l.Owner.Kind, l.Word
	}
}

// read fills in f, reusing its slices.
func (p packedFrame) read(v *version, f *guest.Frame) {
	locals, values := int(p.locals), int(p.locals+p.stack)
	*f = guest.Frame{
		Method: v.method.name, BCI: int(p.bci), Step: p.step,
		Locals: p.appendValues(f.Locals[:0], 0, locals), Stack: p.appendValues(f.Stack[:0], locals, values), Locks: f.Locks[:0],
	}
	for i, word := range p.lockWords {
		f.Locks = append(f.Locks, guest.Lock{Owner: guest.Value{Kind: p.kinds[values+i], Bits: p.bits[values+i]}, Word: word})
	}
}

func (p packedFrame) appendValues(values []guest.Value, from, to int) []guest.Value {
	for i := from; i < to; i++ {
		values = append(values, guest.Value{Kind: p.kinds[i], Bits: p.bits[i]})
	}
	return values
}

// pack pushes f, for which there must be room.
func (m *machine) pack(v *version, f *guest.Frame, expect abi.Kind) {
	packInto(m.push(packedSize(f), m.rt.stubs.packed), v, f, expect)
	if len(f.Locks) > 0 {
		m.state.MayHoldLock = 1
	}
}

// unpack pops the top frame and makes it the running one.
func (t *Thread) unpack() {
	p := viewPacked(t.topPayload())
	t.running, t.saved = t.rt.versions.at(p.version), false
	p.read(t.running, &t.frame)
	t.setSP(t.sp() + p.size())
}

// A spill frame keeps the registers of the compiled frame that it lies on, while
// other guest code runs or the continuation is suspended.
type spillFrame struct {
	registers sys.Registers
	role      debuginfo.Role
	expect    abi.Kind
	_         [14]byte
}

const spillSize = recordBytes + int(unsafe.Sizeof(spillFrame{}))

// spill pushes the top frame's saved registers, and reports whether there was room.
func (t *Thread) spill(expect abi.Kind) bool {
	if !t.hasRoom(spillSize) {
		return false
	}
	f := sys.At[spillFrame](t.push(spillSize, t.rt.stubs.spill), 0)
	f.registers, f.role, f.expect = t.state.Registers, t.role, expect
	t.saved = false
	return true
}

func (t *Thread) unspill() {
	f := sys.At[spillFrame](t.topPayload(), 0)
	t.state.Registers, t.role, t.saved = f.registers, f.role, true
	t.setSP(t.sp() + spillSize)
}

// awaitedKind returns the kind of value that the top frame, a packed or a spill frame, waits for.
func (t *Thread) awaitedKind() abi.Kind {
	if t.stack.pc(t.sp()) == t.rt.stubs.spill {
		return sys.At[spillFrame](t.topPayload(), 0).expect
	}
	return sys.At[packedHeader](t.topPayload(), 0).expect
}

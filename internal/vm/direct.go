package vm

import (
	"sync/atomic"
	"unsafe"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/sys"
)

// directCall is what Call's shortcut needs: a stub for one piece of code, which
// checks and loads the arguments straight from the caller's Values.
type directCall struct {
	arguments atomic.Int64 // their number plus 1, once there is a stub
	stub      uint64
}

func (d *directCall) takes(arguments int) bool { return d.arguments.Load() == int64(arguments)+1 }

// writeDirectCall gives c, which has no stack arguments, its stub if there is room.
func (rt *Runtime) writeDirectCall(c *Code) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if c.direct.stub != 0 {
		return
	}
	var entry uint64
	block, err := rt.emit("call from Go", func(a arch.Assembler) { entry = stubWriter{a, rt.convention, rt}.writeDirectCall(c) })
	if err != nil {
		return
	}
	// A sweep finds c by the stub's return address, which outlasts c's frame if that deoptimizes.
	rt.cache.setOwner(block, c.id)
	c.stubs, c.direct.stub = append(c.stubs, block), entry
	c.direct.arguments.Store(int64(len(c.method.params)) + 1)
}

// directlyCalled returns the code whose stub the machine's oldest frame may return to, or nil.
func (m *machine) directlyCalled() *Code {
	if !m.top.active() || m.root.memory == nil {
		return nil
	}
	return m.rt.codeAt(m.root.pc(origin))
}

func (w stubWriter) writeDirectCall(c *Code) (entry uint64) {
	const size, bits = int(unsafe.Sizeof(guest.Value{})), int(unsafe.Offsetof(guest.Value{}.Bits))
	l, short, args := c.method.layout, w.Assembler.(arch.Shortcuts), w.Scratch[0] // from sys.RunWith

	refuse := w.PC()
	w.Const(args, c.entry)
	w.Store(args, w.Thread, pcField)
	w.StoreConst(eventWrongKinds, w.Thread, eventField)
	w.Jump(w.rt.stubs.leave)

	w.Align(granule)
	entry = w.PC()
	for i, s := range l.params {
		short.JumpIfByteIsNot(uint8(s.kind), args, i*size, refuse)
		w.Load(s.register, args, i*size+bits)
	}
	w.enterGuest()
	w.Call(c.entry)

	if l.result.Floating() {
		w.Store(w.FloatResult, w.Thread, valuesField)
		w.Load(w.IntResult, w.Thread, valuesField)
	}
	switch l.result.Size() {
	case 0:
		w.Const(w.IntResult, 0)
	case 4:
		short.Extend32(w.IntResult)
	}
	w.Store(w.IntResult, w.Thread, valuesField)
	w.report(eventDirectReturn | event(l.result)<<eventBits)
	w.ReturnToGo()
	return entry
}

// directResult returns what such a stub has reported.
func directResult(state *sys.State) guest.Value {
	return guest.Value{Kind: abi.Kind(state.Event >> eventBits), Bits: state.Values[0]}
}

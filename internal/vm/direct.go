package vm

import (
	"unsafe"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/sys"
)

// directCall is what Call's shortcut needs: a stub for one signature, which checks
// and loads the arguments straight from the caller's Values.
type directCall struct {
	arguments int // or -1 if there is no stub
	stub      uint64
}

// maxDirectStubs bounds the room that they take, which they keep for good.
const maxDirectStubs = 1024

func (rt *Runtime) directCallFor(l *layout) directCall {
	stub := rt.directStubs[l.key]
	if stub == 0 && rt.hasShortcuts && l.stackBytes == 0 && len(rt.directStubs) < maxDirectStubs {
		// If there is no room, calls take the general way.
		if block, err := rt.emit("call from Go", func(a arch.Assembler) { stubWriter{a, rt.convention, rt}.writeDirectCall(l) }); err == nil {
			stub = rt.cache.address(block)
			rt.directStubs[l.key] = stub
		}
	}
	if stub == 0 {
		return directCall{arguments: -1}
	}
	return directCall{len(l.params), stub}
}

func (w stubWriter) writeDirectCall(l *layout) {
	const size, bits = int(unsafe.Sizeof(guest.Value{})), int(unsafe.Offsetof(guest.Value{}.Bits))
	short, args := w.Assembler.(arch.Shortcuts), w.Scratch[0] // from sys.RunWith
	for i, s := range l.params {
		short.JumpIfByteIsNot(uint8(s.kind), args, i*size, w.rt.stubs.wrongKinds)
		w.Load(s.register, args, i*size+bits)
	}
	w.enterGuest()
	w.CallVia(w.Thread, pcField)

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
}

// directResult returns what such a stub has reported.
func directResult(state *sys.State) guest.Value {
	return guest.Value{Kind: abi.Kind(state.Event >> eventBits), Bits: state.Values[0]}
}

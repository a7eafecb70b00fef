package vm

import (
	"slices"
	"unsafe"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/sys"
)

// event says why guest code stopped. For eventEnter and
// eventEnterLeaf, the bits above eventBits number the method.
type event = uint32

const (
	eventNone  event = iota
	eventStart       // not from a stub: Thread.first is the step to take
	eventLeft        // not from a stub: the call from Go is over

	eventFinished     // the oldest frame of a call or a continuation returned
	eventDirectReturn // the method of a directCall returned
	eventWrongKinds   // the directCall of the code at State.PC was refused
	eventReturn       // a callee returned to a packed or spill frame
	eventBarrier      // a callee returned to a frame that is still frozen
	eventReturnPoll   // a method returned while the polls were armed
	eventHost         // a host function was called, at a safepoint, in the Java convention and with no stack argument
	eventEnter        // a method that has no machine code was called
	eventEnterLeaf    // the same, from a site that is no safepoint
	eventYield        // a yield method was called
	eventResolve      // a call that is not linked was made
	eventUnwind       // a method threw an exception to its caller
	eventTrap
	eventTrapThrow
	eventInvalidated // a callee returned to invalidated code
	eventEntryBarrier
	eventFault
	eventUnreached // code called a routine that only HotSpot sends control to

	eventBits = 8
	eventMask = 1<<eventBits - 1

	// eventDeepYield is a yield from another frame than the one that was resumed. The CPU's
	// return predictor then holds guest frames. So the stub leaves by a jump, and a resume
	// in place enters by a return: one misprediction, where the other way round has two.
	eventDeepYield = eventYield | 1<<eventBits
)

// The offsets from the thread register of the fields that stubs use.
const (
	registersField   = int(unsafe.Offsetof(sys.State{}.Registers))
	spField          = int(unsafe.Offsetof(sys.State{}.SP))
	pcField          = int(unsafe.Offsetof(sys.State{}.PC))
	eventField       = int(unsafe.Offsetof(sys.State{}.Event))
	calleeField      = int(unsafe.Offsetof(sys.State{}.Callee))
	valuesField      = int(unsafe.Offsetof(sys.State{}.Values))
	mayHoldLockField = int(unsafe.Offsetof(sys.State{}.MayHoldLock))
)

// stubs are the addresses of the runtime's own machine code.
type stubs struct {
	// Ways from Go to the guest, for State.Next. Each takes State.SP as the top frame.
	call     uint64   // call State.PC from the bottom of a stack
	callInts []uint64 // the same, with that many arguments and none floating-point
	jump     uint64   // enter State.PC as if the top frame had called it
	ret      uint64   // return a result to the top frame
	retValue uint64   // the same, with the result in State.Values[0]
	resume   uint64   // the same by a jump, where no call is waiting in the CPU's return predictor
	restore  uint64   // return to the top frame with all registers
	leave    uint64   // make Run return

	// The pcs of the runtime's own frames, which lie in finish..adapters[last].
	// Each is the return address of a stub like call, just before it.
	finish   uint64 // the bottom of a stack, or a native frame
	packed   uint64
	spill    uint64
	barrier  uint64
	adapters [adapterSizes]uint64

	resolve, invalidated, fault uint64
	deepYield                   uint64 // on a target with shortcuts
	// routines are what foreign calls link to, by the names in package abi.
	routines map[string]uint64
}

// An adapter frame holds the stack arguments of a call that no compiled frame
// made. Its pc tells its size: number n has room for 16<<n bytes.
const adapterSizes = 8

func adapterSize(n int) int { return recordBytes + 16<<n }

// stubWriter writes the stubs' common parts.
type stubWriter struct {
	arch.Assembler
	*abi.Convention
	rt *Runtime
}

func (w stubWriter) label() uint64 {
	w.Align(16)
	return w.PC()
}

func (w stubWriter) load(registers ...abi.Register) {
	for _, r := range registers {
		w.Load(r, w.Thread, w.rt.port.RegisterField(r))
	}
}

func (w stubWriter) store(registers ...abi.Register) {
	for _, r := range registers {
		w.Store(r, w.Thread, w.rt.port.RegisterField(r))
	}
}

// toGuest starts a stub that loads some registers and goes to the top frame.
func (w stubWriter) toGuest(registers ...[]abi.Register) uint64 {
	start := w.label()
	for _, group := range registers {
		w.load(group...)
	}
	w.enterGuest()
	return start
}

func (w stubWriter) enterGuest() {
	if w.rt.port.HeapBase != abi.NoRegister {
		w.Const(w.rt.port.HeapBase, w.rt.config.NarrowRefs.Base)
	}
	w.Load(w.SP, w.Thread, spField)
}

// report notes the event and the top frame.
func (w stubWriter) report(e event) {
	w.Store(w.SP, w.Thread, spField)
	w.StoreConst(e, w.Thread, eventField)
}

// called writes a routine that saves some registers and stops with its caller on top.
func (w stubWriter) called(e event, save func()) uint64 {
	start := w.label()
	save()
	w.Suspend()
	w.report(e)
	w.CallGo()
	return start
}

// returnedTo writes the pc of a frame that Go code deals with.
func (w stubWriter) returnedTo(e event) uint64 {
	w.calling()
	start := w.PC()
	w.storeResults()
	if w.FP != abi.NoRegister {
		w.Store(w.FP, w.SP, fpOffset)
	}
	w.report(e)
	w.CallGo()
	return start
}

func (w stubWriter) storeResults()   { w.store(w.IntResult, w.FloatResult) }
func (w stubWriter) storeArguments() { w.store(w.IntArgs...); w.store(w.FloatArgs...) }

func (rt *Runtime) writeStubs() error {
	_, err := rt.emit("runtime", func(a arch.Assembler) {
		w := stubWriter{a, rt.convention, rt}
		w.writeEntries(&rt.stubs)
		w.writeFrames(&rt.stubs)
		w.writeRoutines(&rt.stubs)
	})
	return err
}

func (w stubWriter) writeEntries(s *stubs) {
	results := []abi.Register{w.IntResult, w.FloatResult}

	s.jump = w.toGuest(w.IntArgs, w.FloatArgs)
	w.Unsuspend()
	w.JumpVia(w.Thread, pcField)

	s.ret = w.toGuest(results)
	w.Unsuspend()
	w.Return()

	s.retValue = w.toGuest()
	for _, r := range results {
		w.Load(r, w.Thread, valuesField)
	}
	w.Unsuspend()
	w.Return()

	s.resume = w.toGuest(results, []abi.Register{w.rt.port.ExceptionPC})
	w.jumpToFrame()

	s.restore = w.toGuest()
	w.RestoreRegisters()
	w.Unsuspend()
	w.Return()

	s.leave = w.label()
	w.ReturnToGo()
}

// calling writes a stub that calls State.PC. It returns its entries, for any arguments and for only so many integers.
func (w stubWriter) calling() (all uint64, ints []uint64) {
	all, ints = w.label(), make([]uint64, len(w.IntArgs)+1)
	w.load(w.FloatArgs...)
	for n := len(w.IntArgs); n > 0; n-- {
		ints[n] = w.PC()
		w.load(w.IntArgs[n-1])
	}
	ints[0] = w.PC()
	w.enterGuest()
	w.CallVia(w.Thread, pcField)
	return all, ints
}

// jumpToFrame returns to the frame at sp where no call is waiting in the CPU's return predictor.
func (w stubWriter) jumpToFrame() {
	if w.FP != abi.NoRegister {
		w.Load(w.FP, w.SP, fpOffset)
	}
	w.JumpVia(w.SP, w.rt.port.PCOffset)
}

func (w stubWriter) writeFrames(s *stubs) {
	s.call, s.callInts = w.calling()
	s.finish = w.PC()
	w.storeResults()
	w.report(eventFinished)
	w.ReturnToGo()

	s.packed = w.returnedTo(eventReturn)
	s.spill = w.returnedTo(eventReturn)
	s.barrier = w.returnedTo(eventBarrier)
	for n := range s.adapters {
		w.calling()
		s.adapters[n] = w.PC()
		w.AddSP(adapterSize(n))
		w.jumpToFrame()
	}
}

func (w stubWriter) writeRoutines(s *stubs) {
	s.resolve = w.called(eventResolve, w.storeArguments)
	s.invalidated = w.called(eventInvalidated, w.SaveRegisters)

	s.fault = w.label()
	w.SaveRegisters()
	w.report(eventFault)
	w.CallGo()

	if short, ok := w.Assembler.(arch.Shortcuts); ok {
		s.deepYield = w.label()
		w.report(eventDeepYield)
		short.JumpToGo()
	}

	nothing := w.label()
	w.Return()

	unreached := w.called(eventUnreached, func() {})

	s.routines = map[string]uint64{
		abi.ReturnPollHandler: w.called(eventReturnPoll, w.storeResults),
		abi.UnwindToCaller:    w.called(eventUnwind, func() { w.store(w.IntArgs[0]) }),
		abi.UncommonTrap:      w.called(eventTrap, w.SaveRegisters),
		abi.UncommonThrow:     w.called(eventTrapThrow, w.SaveRegisters),
		abi.EntryBarrier:      w.called(eventEntryBarrier, w.SaveRegisters),
		abi.OSRMigrationEnd:   nothing,
		abi.InlineCacheMiss:   unreached,
		abi.ExceptionHandler:  unreached,
		abi.DeoptHandler:      unreached,
	}
}

// Routine returns the address of the library routine with the given name.
func (rt *Runtime) Routine(name string) (address uint64, ok bool) {
	address, ok = rt.stubs.routines[name]
	return address, ok
}

// callFor returns the value for l.callStub.
func (s *stubs) callFor(l *layout) uint64 {
	switch {
	case l.stackBytes > 0:
		return 0
	case slices.ContainsFunc(l.signature.Params, abi.Kind.Floating):
		return s.call
	}
	return s.callInts[len(l.params)]
}

// ownsFrame reports whether pc is that of one of the runtime's own frames.
func (s *stubs) ownsFrame(pc uint64) bool {
	return pc-s.finish <= s.adapters[adapterSizes-1]-s.finish
}

// enterFrom returns the stub that enters State.PC for a top frame with the given pc. A
// compiled frame has made its own call. The others make one, for the return predictor's sake.
func (s *stubs) enterFrom(pc uint64) uint64 {
	if s.ownsFrame(pc) {
		return pc - (s.finish - s.call)
	}
	return s.jump
}

// writeMethodStub writes the stub through which compiled code calls a method
// that Go code implements.
func (rt *Runtime) writeMethodStub(m *Method, b *body, e event) (uint64, error) {
	block, err := rt.emit(m.name, func(a arch.Assembler) {
		w := stubWriter{a, rt.convention, rt}
		switch {
		case b != nil && b.preserving:
			w.SaveRegisters()
		case e == eventHost || e == eventYield:
			for i, s := range m.params {
				w.Store(s.register, w.Thread, valuesField+8*i)
			}
			// The method keeps b alive for good, and Go's heap does not move.
			w.Const(w.Scratch[0], sys.AddressOf(b))
			w.Store(w.Scratch[0], w.Thread, calleeField)
		default:
			for _, s := range m.params {
				if !s.onStack {
					w.store(s.register)
				}
			}
		}
		if w.Suspend(); e != eventYield {
			w.report(e)
			w.CallGo()
			return
		}
		if short, ok := a.(arch.Shortcuts); ok {
			w.Load(w.Scratch[0], w.Thread, spField)
			short.JumpIfNotEqual(w.SP, w.Scratch[0], rt.stubs.deepYield)
		}
		w.report(e)
		w.ReturnToGo()
	})
	return rt.cache.address(block), err
}

package vm

import (
	"errors"
	"fmt"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/sys"
)

// Draft is code that lies in the cache, where nothing can reach it yet.
//
//	data section | room for a class test | machine code | room for a call at the last return address
type Draft struct {
	rt   *Runtime
	code *Code
	data uint64 // the data section's address
}

// Install copies text and data to the cache, has link finish the draft, and
// publishes it. If anything fails, nothing of it stays. It sweeps first if much
// code is dead, and sweeps and starts again if there is no room.
func (t *Thread) Install(text, data []byte, hasReceiver bool, link func(Draft) error) (*Code, error) {
	if err := t.enter(); err != nil {
		return nil, err
	}
	defer t.exit()
	if t.rt.sweepIsDue.Load() {
		t.stop(working, (*World).sweep)
	}
	code, err := t.rt.install(text, data, hasReceiver, link)
	if errors.Is(err, guest.ErrCacheFull) && t.rt.hasRetired() {
		t.stop(working, (*World).sweep)
		return t.rt.install(text, data, hasReceiver, link)
	}
	return code, err
}

func (rt *Runtime) hasRetired() bool {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return len(rt.retired) > 0
}

func (rt *Runtime) install(text, data []byte, hasReceiver bool, link func(Draft) error) (*Code, error) {
	textOffset := alignUp(len(data), granule) + rt.roomBefore(text, hasReceiver)
	rt.mu.Lock()
	block, err := rt.cache.reserve(textOffset + len(text) + rt.port.CallLength)
	if rt.mu.Unlock(); err != nil {
		return nil, err
	}
	start := rt.cache.address(block)
	d := Draft{rt, &Code{text: start + uint64(textOffset), size: len(text), codeTables: &codeTables{block: block}}, start}
	copy(rt.cache.writable(d.data, len(data)), data)
	copy(rt.cache.writable(d.code.text, len(text)), text)

	defer func() {
		if d.code.State() == drafted {
			rt.mu.Lock()
			defer rt.mu.Unlock()
			rt.free(d.code)
		}
	}()
	if err := link(d); err != nil {
		return nil, err
	}
	if err := rt.checkAssumptions(d.code); err != nil {
		return nil, err
	}
	if err := rt.publish(d.code); err != nil {
		return nil, err
	}
	return d.code, nil
}

// roomBefore returns how far from the start of a cache line to put text. Compilers align
// loops to half a line, and a short one runs up to a sixth faster if it starts a whole one.
func (rt *Runtime) roomBefore(text []byte, hasReceiver bool) int {
	midLine := 0
	if rt.port.LoopsMidLine != nil {
		midLine = rt.port.LoopsMidLine(text)
	}
	switch {
	case midLine > 0, midLine == 0 && hasReceiver:
		return classTestRoom
	case hasReceiver:
		return 2 * classTestRoom
	}
	return 0
}

// MethodName is a method as a unit names it.
type MethodName struct {
	Name      string
	Signature abi.Signature
}

// Describe must come first. It declares the methods that the code's table and
// calls refer to by number. The last is the one that it implements.
func (d Draft) Describe(shape Shape, names []MethodName) error {
	d.rt.mu.Lock()
	defer d.rt.mu.Unlock()
	c := d.code
	c.shape, c.bci, c.entry = shape, shape.BCI, c.text+uint64(shape.Entry)
	if !shape.Stub && !shape.Extended {
		c.plainSize = shape.FrameSize
	}
	c.methods = make([]*Method, 0, len(names))
	for i := range names {
		m, err := d.rt.declare(names[i].Name, names[i].Signature)
		if err != nil {
			return err
		}
		c.methods = append(c.methods, m)
	}
	c.method = c.methods[len(names)-1]
	return nil
}

// Expect makes room for the given numbers of calls, of assumptions, and of methods for AssumeUnchanged.
func (d Draft) Expect(calls, assumptions, unchanged int) {
	c := d.code
	c.calls, c.assumptions = make([]callSite, 0, calls), make([]guest.Assumption, 0, assumptions)
	c.embedded = make([]embeddedObject, 0, len(c.shape.Objects))
	c.relies = make([]dependency, 0, unchanged+1+assumptions)
}

// Method returns method i of those that Describe declared.
func (d Draft) Method(i int) *Method { return d.code.methods[i] }

// DataAddress returns where the data section lies.
func (d Draft) DataAddress() uint64 { return d.data }

// Place is where a constant goes: an operand, or with InData the offset Operand.At of the data section.
type Place struct {
	Operand        arch.Operand
	InData, Narrow bool
}

func (d Draft) dataAddress(p Place) uint64 {
	if !p.InData {
		return 0
	}
	return d.data + uint64(p.Operand.At)
}

// Patch writes value to a place, and reports whether it fits.
func (d Draft) Patch(p Place, value uint64) bool {
	return d.code.patch(d.dataAddress(p), p.Operand, p.Narrow, value)
}

// Embed is Patch for one of Shape.Objects, which it writes anew whenever the object moves.
func (d Draft) Embed(p Place, index int) bool {
	e := embeddedObject{int32(index), p.Narrow, d.dataAddress(p), p.Operand}
	d.code.embedded = append(d.code.embedded, e)
	return d.code.embed(e)
}

// Guard notes the entry barrier's operand.
func (d Draft) Guard(op arch.Operand) {
	if d.code.guard = d.data; op.At >= 0 {
		d.code.guard = d.code.text + uint64(op.At)
	}
}

// Assume notes a fact on which the code relies.
func (d Draft) Assume(a guest.Assumption) { d.code.assumptions = append(d.code.assumptions, a) }

// AssumeUnchanged notes that the code relies on the bytecode of m, one of its methods.
func (d Draft) AssumeUnchanged(m *Method) {
	d.code.relies = append(d.code.relies, dependency{code: d.code, method: m})
}

// Call describes a call instruction.
type Call struct {
	Operand             arch.Operand
	Virtual, Foreign    bool
	Safepoint, WithLock bool
}

var errOutOfReach = errors.New("the call cannot reach its target")

// CallAddress aims a foreign call at an address, through a stub if that is too far.
func (d Draft) CallAddress(op arch.Operand, address uint64) error {
	if d.code.patch(0, op, false, address) {
		return nil
	}
	return d.callStub(op, "far call", func(a arch.Assembler) { a.JumpFar(address) })
}

// callStub aims a call at a stub of its own.
func (d Draft) callStub(op arch.Operand, name string, write func(arch.Assembler)) error {
	d.rt.mu.Lock()
	defer d.rt.mu.Unlock()
	block, err := d.rt.emit(name, write)
	if err != nil {
		return err
	}
	d.code.stubs = append(d.code.stubs, block)
	if !d.code.patch(0, op, false, d.rt.cache.address(block)) {
		return errOutOfReach
	}
	return nil
}

// CallMethod, like CallRegister, takes the calls in order. It aims one at a method: at once if it is a host function or the
// call is foreign, and otherwise by way of the resolver.
func (d Draft) CallMethod(call Call, callee *Method) error {
	rt, c, op := d.rt, d.code, call.Operand
	site := callSite{returnPC: op.End, virtual: call.Virtual, callee: callee}
	returnAddress := c.text + uint64(op.End)
	b := callee.body.Load()
	target, err := rt.stubs.resolve, error(nil)
	if call.Foreign || b.builtIn() && !call.Virtual {
		if target, err = rt.fixedTarget(callee, call.Safepoint); err != nil {
			return err
		}
	} else {
		site.open = returnAddress
	}

	switch {
	case call.WithLock:
		// Only now need a yield look for monitors.
		err = d.callStub(op, "call with a lock", func(a arch.Assembler) {
			a.StoreConst(1, rt.convention.Thread, mayHoldLockField)
			if a.Link(target); site.open != 0 {
				site.open = a.PC()
			}
		})
	case site.open == 0 && b != nil && b.yields && !call.Foreign:
		// A call that is never returned from would put the CPU's return
		// predictor out of step, at a greater cost than the whole yield.
		rt.port.CallToJump(rt.cache.writable(c.text, c.size), int(op.End))
		err = d.callStub(op, "yield", func(a arch.Assembler) {
			a.SetReturn(returnAddress)
			a.Jump(target)
		})
	default:
		err = d.CallAddress(op, target)
	}
	if call.Safepoint {
		c.calls = append(c.calls, site)
	}
	return err
}

// fixedTarget returns an address for calls of m that are never relinked.
func (rt *Runtime) fixedTarget(m *Method, safepoint bool) (uint64, error) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	switch {
	case !m.body.Load().builtIn():
		return rt.entryOf(m)
	case safepoint:
		return m.stub, nil
	}
	return m.leafStub, nil
}

// CallRegister notes a call through a register, which stays as it is.
func (d Draft) CallRegister(call Call, callee *Method) {
	d.code.calls = append(d.code.calls, callSite{returnPC: call.Operand.End, callee: callee})
	if call.WithLock {
		d.rt.scanAlways.Store(true)
	}
}

// publish makes c the code of its method.
func (rt *Runtime) publish(c *Code) error {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	m := c.method
	if m.body.Load().builtIn() {
		return fmt.Errorf("%q is a host function or a yield, so it cannot have code", m.name)
	}
	if old := c.oldVersions.Load(); old != nil {
		return fmt.Errorf("%w: %q was redefined during the install", guest.ErrDependenciesFailed, (*old)[0].method.name)
	}
	if c.guard != 0 {
		*sys.At[uint32](rt.cache.writable(c.guard, 4), 0) = rt.barrierEpoch
	}
	if len(c.shape.Objects) > 0 {
		rt.withObjects[c] = struct{}{}
	}
	c.id = rt.codes.reserve()
	rt.codes.set(c.id, c)
	rt.cache.setOwner(c.block, c.id)
	rt.cache.memory.Flush(c.block.offset, c.block.size)
	rt.cache.memory.SyncCores()
	c.setState(InUse)
	rt.announce(c.text, c.size, "", m.name)

	var old *Code
	if c.shape.OSR {
		old = m.OSR(c.bci)
		all := append([]*Code{c}, m.osrCode()...)
		m.osr.Store(&all)
	} else {
		old = m.code.Swap(c)
		rt.relink(m)
	}
	if old != nil {
		rt.retire(old)
	}
	return nil
}

package vm

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/sys"
)

// CodeState is a stage in the life of a Code. It only ever moves forward.
type CodeState uint32

// The states, as in nmethod.
const (
	drafted CodeState = iota
	InUse
	NotEntrant
	Invalid
	Freed
)

// Shape is what the runtime must know of a piece of code, besides its bytes.
type Shape struct {
	Entry int
	// RoomBeforeEntry says that the classTestRoom bytes before the entry are the runtime's to use.
	RoomBeforeEntry bool
	FrameSize       int
	FrameComplete   int // -1 if unknown
	Stub            bool
	OSR             bool
	BCI             int
	// Extended and OldExtension are as in codestream.Conventions.
	Extended, OldExtension bool
	// OldReasons says that deoptimization requests use JDK 17's numbers.
	OldReasons bool
	Table      debuginfo.Table
	// Classes and Objects are what the Table's indexes refer to.
	Classes []string
	Objects []guest.Ref
}

// Code is one installed piece of machine code.
type Code struct {
	method    *Method
	direct    directCall
	entry     uint64
	text      uint64 // the address of pc 0
	size      int
	plainSize int // of its frames, or 0 for a stub or extended frames
	bci       int // of an OSR entry
	state     atomic.Uint32
	id        uint32
	marked    bool // by the sweep under way
	// oldVersions are those of its methods that have been replaced.
	oldVersions atomic.Pointer[[]*version]
	*codeTables
}

// codeTables is the part of a Code that goes when it is freed.
type codeTables struct {
	shape    Shape
	block    extent
	guard    uint64 // the address of the entry barrier's guard, or 0
	methods  []*Method
	calls    []callSite // by return pc
	embedded []embeddedObject

	assumptions []guest.Assumption
	relies      []dependency // first those from AssumeUnchanged

	// These grow under Runtime.mu.
	stubs []extent
	links []*link
	// classTest, unless it is 0, is an entry that lets only receivers of testedClass through.
	classTest, testedClass uint64
}

// embeddedObject is a place in the code or data that holds one of Shape.Objects.
type embeddedObject struct {
	index  int32
	narrow bool
	data   uint64 // its address in the data section, or 0
	text   arch.Operand
}

// Method returns the method that the code implements.
func (c *Code) Method() *Method { return c.method }

// State returns the code's stage of life.
func (c *Code) State() CodeState { return CodeState(c.state.Load()) }

// Range returns where the machine code lies, or lay.
func (c *Code) Range() (address uint64, size int) { return c.text, c.size }

func (c *Code) setState(s CodeState) {
	counts := &c.method.rt.codeCounts
	counts[c.state.Swap(uint32(s))]--
	counts[s]++
}

func (c *Code) offset(pc uint64) int { return int(pc - c.text) }

// callAt returns the call that returns to pc, or nil.
func (c *Code) callAt(pc uint64) *callSite {
	// It reads only returnPC, since another thread may be linking the site.
	i, ok := sort.Find(len(c.calls), func(i int) int { return c.offset(pc) - int(c.calls[i].returnPC) })
	if !ok {
		return nil
	}
	return &c.calls[i]
}

// argumentBytes returns the size of the stack arguments that a frame of c has.
func (c *Code) argumentBytes() int {
	if c.shape.OSR {
		return 0
	}
	return c.method.stackBytes
}

// embed writes an object's address to its place, and reports whether it fits there.
func (c *Code) embed(e embeddedObject) bool {
	rt, value, ok := c.method.rt, uint64(c.shape.Objects[e.index]), true
	if e.narrow {
		var narrow uint32
		narrow, ok = rt.config.NarrowRefs.Narrow(value)
		value = uint64(narrow)
	}
	return ok && c.patch(e.data, e.text, e.narrow, value)
}

// patch writes value to the data section at the address data, or if that is 0 to an operand.
func (c *Code) patch(data uint64, op arch.Operand, narrow bool, value uint64) bool {
	cache := &c.method.rt.cache
	switch {
	case data == 0:
		return c.method.rt.port.Patch(cache.writable(c.text, c.size), c.text, op, value)
	case narrow:
		*sys.At[uint32](cache.writable(data, 4), 0) = uint32(value)
	default:
		*sys.At[uint64](cache.writable(data, 8), 0) = value
	}
	return true
}

// Retire stops new calls from entering the code.
func (c *Code) Retire() {
	if c == nil {
		return
	}
	rt := c.method.rt
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if !rt.closed {
		rt.retire(c)
	}
}

func (rt *Runtime) retire(c *Code) {
	if c.State() != InUse {
		return
	}
	if m := c.method; c.shape.OSR {
		rest := slices.DeleteFunc(slices.Clone(m.osrCode()), func(other *Code) bool { return other == c })
		m.osr.Store(&rest)
	} else if m.code.CompareAndSwap(c, nil) {
		rt.relink(m)
	}
	c.setState(NotEntrant)
	rt.retired = append(rt.retired, c)
	rt.noteGarbage(c.block.size)
}

// noteGarbage calls for a sweep once there is enough to pay for it, so that
// installs cost no more beside much live code, or many frames.
func (rt *Runtime) noteGarbage(bytes int) {
	const worthSweeping, worthAFrame = 1 << 20, 32
	if rt.retiredBytes += bytes; rt.retiredBytes > max(worthSweeping, rt.cache.used/4, worthAFrame*rt.sweptFrames) {
		rt.sweepIsDue.Store(true)
	}
}

// invalidate overwrites the code, while the world is stopped, so that any frame
// of it deoptimizes when it is returned to. No stack has to be searched, and a
// frozen frame needs no check when it thaws.
func (rt *Runtime) invalidate(c *Code) {
	if rt.retire(c); c.State() != NotEntrant {
		return
	}
	c.setState(Invalid)
	rt.unlink(c)
	text := rt.cache.writable(c.text, c.size+rt.port.CallLength)
	for filled := copy(text, rt.port.Halt); filled < len(text); {
		filled += copy(text[filled:], text[:filled])
	}
	// A return address too close to the next keeps its halt, and is dealt with as a fault.
	room := len(text)
	for i := c.shape.Table.Len() - 1; i >= 0; i-- {
		if site := c.shape.Table.At(i); site.Role() == debuginfo.AtCall {
			if pc := site.PC(); pc+rt.port.CallLength <= room {
				copy(text[pc:], rt.assemble(c.text+uint64(pc), func(a arch.Assembler) { a.Call(rt.stubs.invalidated) }))
			}
			room = site.PC()
		}
	}
	rt.cache.flush(c.text, len(text))
}

func (rt *Runtime) unlink(c *Code) {
	for _, l := range c.links {
		rt.removeLink(l)
	}
	c.links = nil
	for i := range c.calls {
		if seen := c.calls[i].seen; seen != nil && seen.sole != nil {
			rt.removeLink(seen.sole)
			seen.sole = nil
		}
	}
}

// free takes back all that a draft, or code that no frame uses, has.
func (rt *Runtime) free(c *Code) {
	rt.unlink(c)
	rt.dependencies.remove(c)
	for _, m := range c.methods {
		rt.methods.release(m)
	}
	for _, stub := range c.stubs {
		rt.cache.setOwner(stub, 0)
		rt.cache.free(stub)
	}
	if c.id != 0 {
		rt.cache.setOwner(c.block, 0)
		rt.codes.remove(c.id)
	}
	rt.cache.free(c.block)
	delete(rt.withObjects, c)
	c.codeTables = nil
}

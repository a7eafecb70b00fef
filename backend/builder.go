// Package backend helps a compiler that knows nothing of HotSpot to produce a
// [codestream.Unit], on any target.
//
// The compiler emits its own instructions into its own buffer. Where the runtime
// needs a certain sequence (a prologue, a poll, a call, a constant to patch), the
// compiler asks a [Builder], which appends it to that buffer and records its
// sites. Methods, classes and objects are given by name.
//
// A sequence overwrites the flags and [Registers].Reserved. No register but the
// convention's FP outlives a call to a method.
package backend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/ports"
)

// Function describes the method to be built.
type Function struct {
	Target    abi.Target
	Name      string
	Signature abi.Signature

	// Slots is the number of 8-byte words that the frame has for the code's own use.
	Slots int
	// Outgoing is the most bytes of stack arguments that any of its calls passes.
	Outgoing int
	// Extension is the most bytes that [Builder.Extend] is given, or 0.
	Extension int

	// OSR makes code that is entered from an interpreted frame at EntryBCI.
	OSR      bool
	EntryBCI int
	// EntryBarrier ends the prologue with an entry barrier.
	EntryBarrier bool

	// Thread is the runtime's layout: abi.DefaultThreadLayout if left zero.
	Thread abi.ThreadLayout
	// Dialect is that of the stream: codestream.JDK25 if left zero.
	Dialect codestream.Dialect
}

// Builder builds one method. It keeps its first error for [Builder.Unit], and
// keeps the debug info that it is given, which must not change until then.
type Builder struct {
	text       *[]byte
	function   Function
	convention *abi.Convention
	port       *arch.Port
	isa        sequences
	// scratch is the one of the convention's scratch registers that sequences use first.
	scratch abi.Register

	frameSize       int
	entered, framed bool

	unit      codestream.Unit
	code      codestream.Code
	addresses map[symbol]uint64
	err       error
}

// sequences is what differs between targets, beyond arch.Assembler.
type sequences interface {
	// probe faults unless the stack reaches abi.StackShadow + extra bytes below sp.
	probe(extra int)
	// enter goes from the entry state into the frame, and leave goes back.
	enter()
	leave()
	// returnUnlessArmed returns. If the poll is armed it goes on instead, with a
	// pc of the method in the scratch register.
	returnUnlessArmed()
	// poll calls site just before the instruction that faults.
	poll(site func())
	// barrier skips the call that follows it, unless the barrier is armed.
	barrier()
	callRegister(r abi.Register)

	// These load a placeholder that is to be patched.
	word(dst abi.Register)
	narrow(dst abi.Register)
	dataAddress(dst abi.Register)
	// relocation returns the offset that a codestream.Relocation must give.
	relocation(dst abi.Register) int
}

// New returns a Builder that appends to *code, which is the method's machine
// code from its first byte.
func New(code *[]byte, f Function) *Builder {
	b := &Builder{text: code, addresses: map[symbol]uint64{}}
	if !f.Target.Valid() {
		b.err = fmt.Errorf("%s: unknown %v", f.Name, f.Target)
		f.Target = abi.Portable // so that the calls that follow do no harm
	}
	if code == nil {
		b.text, b.err = new([]byte), fmt.Errorf("%s: the code buffer is nil", f.Name)
	}
	f.Thread = cmp.Or(f.Thread, abi.DefaultThreadLayout())
	b.function, b.convention, b.port = f, f.Target.Convention(), ports.For(f.Target)
	b.scratch = RegistersOf(f.Target).Reserved[0]
	b.isa = [...]sequences{abi.AMD64: amd64{b}, abi.ARM64: arm64{b}, abi.S390X: s390x{b}, abi.Portable: portableISA{b}}[f.Target]
	b.unit = codestream.Unit{Name: f.Name, Signature: f.Signature, Format: codestream.Format{Target: f.Target, Dialect: cmp.Or(f.Dialect, codestream.JDK25)}}
	b.code = codestream.Code{Name: f.Name, CompileID: -1, OSR: f.OSR, EntryBCI: int32(f.EntryBCI)}
	b.code.Method = b.Method(f.Name, f.Signature)
	b.checkThread()
	b.layOutFrame()
	return b
}

func (b *Builder) checkThread() {
	t := b.function.Thread
	for _, field := range [...]struct{ offset, size int }{
		{t.PollingWord, 8}, {t.PollingPage, 8}, {t.SavedExceptionPC, 8}, {t.ExceptionOop, 8},
		{t.PendingDeoptimization, 4}, {t.BarrierGuard, 4},
	} {
		if field.offset < 0 || field.offset >= abi.ThreadBytes || field.offset%field.size != 0 {
			b.failf("thread offset %d is misaligned or outside the thread's %d bytes", field.offset, abi.ThreadBytes)
			b.function.Thread = abi.DefaultThreadLayout()
		}
	}
}

// Unit returns the finished method, or the first mistake made in building it.
// The unit shares the code's memory.
func (b *Builder) Unit() (*codestream.Unit, error) {
	if !b.framed {
		b.failf("the code has no prologue")
	}
	if b.err != nil {
		return nil, b.err
	}
	unit, code := b.unit, b.code
	unit.Text, code.Methods = *b.text, b.compiledMethods()
	// Handlers are recorded late. HotSpot wants each before any call at its pc.
	rank := func(s codestream.Site) int64 {
		if s.Kind == codestream.SiteExceptionHandler {
			return 2 * int64(s.PC)
		}
		return 2*int64(s.PC) + 1
	}
	code.Sites = slices.SortedStableFunc(slices.Values(code.Sites), func(x, y codestream.Site) int {
		return cmp.Compare(rank(x), rank(y))
	})
	if err := unit.SetCode(&code); err != nil {
		return nil, fmt.Errorf("%s: %w", unit.Name, err)
	}
	return &unit, nil
}

// compiledMethods lists the method itself and those that its scopes say are inlined.
func (b *Builder) compiledMethods() []uint64 {
	methods := []uint64{b.code.Method}
	for _, site := range b.code.Sites {
		if site.Debug == nil {
			continue
		}
		for _, scope := range site.Debug.Frames {
			if !slices.Contains(methods, scope.Method) {
				methods = append(methods, scope.Method)
			}
		}
	}
	return methods
}

// Comment attaches a remark, which listings show, to the next instruction.
func (b *Builder) Comment(text string) {
	b.code.Comments = append(b.code.Comments, codestream.Comment{PC: int32(b.pc()), Text: text})
}

// Assume records a fact on which the code relies. Its addresses come from
// [Builder.Class] and [Builder.Method].
func (b *Builder) Assume(a codestream.Assumption) { b.code.Assumptions = append(b.code.Assumptions, a) }

func (b *Builder) pc() int { return len(*b.text) }

func (b *Builder) failf(format string, args ...any) {
	if b.err == nil {
		b.err = fmt.Errorf("%s, pc %d: %w", b.function.Name, b.pc(), fmt.Errorf(format, args...))
	}
}

func (b *Builder) emit(bytes ...byte) { *b.text = append(*b.text, bytes...) }

// assemble appends what write emits. Calls and jumps are aimed at themselves,
// for the installer to patch.
func (b *Builder) assemble(write func(a arch.Assembler)) {
	a := b.port.NewAssembler((*b.text)[b.pc():], uint64(b.pc()))
	write(a)
	b.emit(a.Bytes()...)
}

// site records s at the next instruction, and returns its index.
func (b *Builder) site(s codestream.Site) int {
	s.PC = int32(b.pc())
	b.code.Sites = append(b.code.Sites, s)
	return len(b.code.Sites) - 1
}

func (b *Builder) mark(m codestream.Mark) {
	b.site(codestream.Site{Kind: codestream.SiteMark, Mark: m})
}

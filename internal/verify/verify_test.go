package verify_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/ports"
	"github.com/jitkit/jitkit/internal/property"
	"github.com/jitkit/jitkit/internal/verify"
)

// A sample is a valid unit with one site of each kind, for tests to spoil.
type sample struct {
	codestream.Unit
	Code codestream.Code
}

const own, callee, class, routine, handle = 0x100, 0x200, 0x300, 0x400, 0x500

func mark(pc int32, m codestream.Mark) codestream.Site {
	return codestream.Site{Kind: codestream.SiteMark, PC: pc, Mark: m}
}

func sampleInfo() *debuginfo.Info {
	return &debuginfo.Info{
		Oops:   []debuginfo.Oop{{At: debuginfo.AtSP(8), Size: 8}},
		Frames: []debuginfo.Frame{{Method: own, Locals: []debuginfo.Value{debuginfo.Slot(abi.Object, 8)}}},
	}
}

func newSample() *sample {
	return &sample{
		Unit: codestream.Unit{
			Name: "sample", Format: codestream.Format{Target: abi.AMD64},
			Text: []byte{
				0xC5, 0xF8, 0x77, //  0 vzeroupper
				0xE8, 0, 0, 0, 0, //  3 call callee
				0xE8, 0, 0, 0, 0, //  8 call routine
				0x85, 0x00, // 13 test [rax], eax
				0x48, 0xB8, 0, 0, 0, 0, 0, 0, 0, 0, // 15 mov rax, class
				0x8B, 0x00, // 25 mov eax, [rax]
				0xC5, 0xFB, 0x10, 0x05, 0, 0, 0, 0, // 27 vmovsd xmm0, [data+8]
				0x90,                               // 35 nop
				0x41, 0x81, 0x7F, 0x24, 0, 0, 0, 0, // 36 cmp [r15+36], guard
				0x48, 0xB8, 0, 0, 0, 0, 0, 0, 0, 0, // 44 mov rax, relocated
				0xC3, // 54 ret
			},
			Data:        make([]byte, 16),
			Methods:     []codestream.MethodSymbol{{Address: callee, Name: "callee"}},
			Classes:     []codestream.Symbol{{Address: class, Name: "class"}},
			Foreign:     []codestream.Symbol{{Address: routine, Name: "routine"}},
			Handles:     []codestream.Symbol{{Address: handle, Name: "handle"}},
			Objects:     []string{"object"},
			Relocations: []codestream.Relocation{{Offset: 46, Name: "base"}},
		},
		Code: codestream.Code{
			Method: own, FrameSize: 32, CodeSize: 55, DataSize: 16, DataAlignment: 8,
			DataPatches: []codestream.DataPatch{{Ref: codestream.Ref{Kind: codestream.RefHandle, Bits: handle}}},
			Sites: []codestream.Site{
				mark(0, codestream.MarkVerifiedEntry),
				mark(3, codestream.MarkInvokeStatic),
				{Kind: codestream.SiteCall, PC: 3, Target: callee, Debug: sampleInfo()},
				{Kind: codestream.SiteExceptionHandler, PC: 8, Handler: 54},
				{Kind: codestream.SiteForeignCall, PC: 8, Target: routine},
				{Kind: codestream.SiteSafepoint, PC: 13, Debug: sampleInfo()},
				{Kind: codestream.SiteDataPatch, PC: 15, Ref: codestream.Ref{Kind: codestream.RefClass, Bits: class}},
				{Kind: codestream.SiteImplicitDispatch, PC: 25, Handler: 25, Debug: sampleInfo()},
				{Kind: codestream.SiteDataPatch, PC: 27, Ref: codestream.Ref{Kind: codestream.RefData, Bits: 8}},
				{Kind: codestream.SiteInfopoint, PC: 35, Debug: sampleInfo()},
				mark(36, codestream.MarkEntryBarrierPatch),
			},
		},
	}
}

// The indexes of the sample's sites.
const (
	atEntry = iota
	atInvoke
	atCall
	atHandler
	atForeign
	atPoll
	atClass
	atImplicit
	atData
	atInfopoint
	atBarrier
)

func (s *sample) site(i int) *codestream.Site { return &s.Code.Sites[i] }
func (s *sample) poll() *debuginfo.Info       { return s.site(atPoll).Debug }
func (s *sample) add(site codestream.Site)    { s.Code.Sites = append(s.Code.Sites, site) }

func (s *sample) unit(tb rapid.TB) *codestream.Unit {
	tb.Helper()
	var err error
	if s.Stream, err = codestream.Encode(&s.Code, s.Format); err != nil {
		tb.Fatal(err)
	}
	return &s.Unit
}

func TestPlanIsTheSameForAnySiteOrder(t *testing.T) {
	var v verify.Verifier
	property.Check(t, 100, func(t *rapid.T) {
		s := newSample()
		s.site(atCall).Debug.Frames[0].Locks = []debuginfo.Lock{{Owner: debuginfo.Value{Form: debuginfo.Handle, Bits: handle}}}
		s.Code.Sites = rapid.Permutation(s.Code.Sites).Draw(t, "sites")
		got, err := v.Plan(s.unit(t))
		if err != nil {
			t.Fatal(err)
		}
		want := &verify.Plan{
			FrameComplete: -1, Barrier: &arch.Operand{At: 40, End: 44}, Self: 1,
			Methods: []codestream.MethodSymbol{{Address: callee, Name: "callee"}, {Address: own, Name: "sample"}},
			Calls: []verify.Call{
				{Kind: verify.Direct, PC: 3, Operand: arch.Operand{At: 4, End: 8}, HasDebug: true, HoldsLocks: true},
				{Kind: verify.Foreign, PC: 8, Operand: arch.Operand{At: 9, End: 13}},
			},
			Patches: []verify.Patch{
				{Kind: verify.Object, InData: true, Operand: arch.Operand{End: 8}, Symbol: 1},
				{Kind: verify.Class, PC: 15, Operand: arch.Operand{At: 17, End: 25}},
				{Kind: verify.Data, PC: 27, Operand: arch.Operand{At: 31, End: 35}, Symbol: 8},
				{Kind: verify.Relocation, PC: 46, Operand: arch.Operand{At: 46, End: 54}},
			},
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(verify.Plan{}), cmpopts.IgnoreFields(verify.Plan{}, "Code", "Table"),
			cmpopts.IgnoreFields(arch.Operand{}, "Form")); diff != "" {
			t.Fatalf("(-want +got):\n%s", diff)
		}
		call, _ := got.Table.Find(8, debuginfo.AtCall)
		implicit, _ := got.Table.Find(25, debuginfo.AtImplicit)
		var info debuginfo.Info
		call.Scopes(&info)
		landing, _ := call.Handler()
		owner := info.Frames[0].Locks[0].Owner
		if _, dispatches := implicit.Handler(); landing != 54 || dispatches || info.Frames[0].Method != 1 || owner.Form != debuginfo.Pooled || owner.Bits != 1 {
			t.Fatalf("handler %d, dispatches %t, %+v", landing, dispatches, info)
		}
		if got.MethodIndex(own) != 1 || got.ClassIndex(class) != 0 || got.ObjectIndex(debuginfo.Value{Form: debuginfo.Handle, Bits: handle}) != 1 {
			t.Fatal("the lookups disagree with the patches")
		}
	})
}

func withLocal(v debuginfo.Value) func(*sample) {
	return func(s *sample) { s.poll().Frames[0].Locals = []debuginfo.Value{v, {}} }
}

func withOop(oop debuginfo.Oop) func(*sample) {
	return func(s *sample) { s.poll().Oops = append(s.poll().Oops, oop) }
}

func withOopAt(r abi.Register, offset int32) func(*sample) {
	return withOop(debuginfo.Oop{At: debuginfo.Location{Register: r, Offset: offset}, Size: 8})
}

func withLock(lock debuginfo.Lock) func(*sample) {
	return func(s *sample) {
		s.poll().Objects = []debuginfo.VirtualObject{{Class: class}}
		s.poll().Frames[0].Locks = []debuginfo.Lock{lock}
	}
}

func object(form debuginfo.Form, bits int64) debuginfo.Value {
	return debuginfo.Value{Kind: abi.Object, Form: form, Bits: bits}
}

func leaf(frameSize int32, sites ...codestream.Site) func(*sample) {
	return func(s *sample) {
		s.Code.FrameSize, s.Code.Sites = frameSize, append(s.Code.Sites[:1], sites...)
	}
}

func longs(n int) abi.Signature { return abi.Sig(abi.Void, slices.Repeat([]abi.Kind{abi.Long}, n)...) }

func TestOnlyWhatTheCodeUsesIsRequired(t *testing.T) {
	for name, change := range map[string]func(*sample){
		"a leaf with no frame":           leaf(0),
		"a leaf with its return address": leaf(8),
		"a leaf that throws": func(s *sample) {
			s.Foreign[0].Name = abi.UnwindToCaller
			leaf(8, *s.site(atForeign))(s)
		},
		"an OSR entry": func(s *sample) { s.Code.OSR, s.site(atEntry).Mark = true, codestream.MarkOSREntry },
		"an incoming argument": func(s *sample) {
			s.Signature = longs(7)
			withOopAt(abi.NoRegister, 32)(s)
			withLocal(debuginfo.Value{Kind: abi.Long, Form: debuginfo.OnStack, AddFrameSize: true})(s)
		},
		"a slot in the extension":       func(s *sample) { s.Conventions.Extension = 16; withOopAt(abi.NoRegister, 40)(s) },
		"an oop in rbp at a call":       func(s *sample) { s.site(atCall).Debug.Oops[0].At = debuginfo.Location{Register: 5} },
		"a float in a general register": withLocal(debuginfo.Reg(abi.Float, 0)),
		"the constant -1":               withLocal(debuginfo.Const(abi.Long, -1)),
		"the last lane of a vector":     withOopAt(63, 56),
		"a derived oop":                 withOop(debuginfo.Oop{At: debuginfo.AtSP(0), Size: 8, Derived: true, Base: debuginfo.AtSP(8)}),
		"a lock with no slot":           withLock(debuginfo.Lock{Owner: object(debuginfo.Null, 0)}),
		"a dead field": func(s *sample) {
			s.poll().Objects = []debuginfo.VirtualObject{{Class: class, Values: []debuginfo.Value{{Kind: abi.Int}}}}
		},
		"a mark that means nothing here": func(s *sample) { s.add(mark(55, 37)) },
	} {
		s := newSample()
		change(s)
		if _, err := new(verify.Verifier).Plan(s.unit(t)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

var refusals = []struct {
	pc      int
	cause   string
	hotSpot bool
	spoil   func(*sample)
}{
	// The unit and the header.
	{-1, "the unit's signature", false, func(s *sample) { s.Signature.Result = 3 }},
	{-1, "a stub needs a name", true, func(s *sample) { s.Name, s.Code.Stub, s.Code.Unnamed = "", true, true }},
	{-1, "unknown dialect 21", false, func(s *sample) { s.Conventions.Reasons = 21 }},
	{-1, "frame extension is -8", false, func(s *sample) { s.Conventions.Extension = -8 }},
	{-1, "negative size", false, func(s *sample) { s.Code.CodeSize = -1 }},
	{-1, "the limit is 16777216", true, func(s *sample) { s.Code.CodeSize = math.MaxInt32 }},
	{-1, "declares 55 bytes of code", false, func(s *sample) { s.Text = s.Text[:54] }},
	{-1, "declares 16 bytes of data", false, func(s *sample) { s.Data = nil }},
	{-1, "data alignment is 0", false, func(s *sample) { s.Code.DataAlignment = 0 }},
	{-1, "data alignment is 24", true, func(s *sample) { s.Code.DataAlignment = 24 }},
	{-1, "frame size is -16", false, func(s *sample) { s.Code.FrameSize = -16 }},
	{-1, "frame size is 1048592", false, func(s *sample) { s.Code.FrameSize = verify.MaxFrameSize + 16 }},
	{-1, "rescue slot at sp-8", true, func(s *sample) { s.Code.RescueSlot = &codestream.RescueSlot{Offset: -40, AddFrameSize: true} }},
	{-1, "rescue slot at sp+32", false, func(s *sample) { s.Code.RescueSlot = &codestream.RescueSlot{Offset: 32} }},
	{-1, "patch at data offset 12", false, func(s *sample) { s.Code.DataPatches[0].Offset = 12 }},
	{-1, "patch at data offset -4", false, func(s *sample) { s.Code.DataPatches[0].Offset = -4 }},
	{48, "relocation", false, func(s *sample) { s.Relocations[0].Offset = 48 }},
	{46, "relocation 0 has no name", false, func(s *sample) { s.Relocations[0].Name = "" }},

	// Symbols.
	{-1, `is both "class" and "other"`, false, func(s *sample) { s.Classes = append(s.Classes, codestream.Symbol{Address: class, Name: "other"}) }},
	{-1, `is both "callee" and "other"`, false, func(s *sample) {
		s.Methods = append(s.Methods, codestream.MethodSymbol{Address: callee, Name: "other"})
	}},
	{-1, "but that of its method", false, func(s *sample) { s.Methods[0].Address, s.Signature = own, longs(1) }},
	{-1, "method address 0x9", false, func(s *sample) { s.Code.Methods = []uint64{9} }},
	{-1, "class address 0x9", false, func(s *sample) {
		s.Code.Assumptions = []codestream.Assumption{{Kind: codestream.ConcreteSubtype, Class: class, Subtype: 9}}
	}},
	{-1, "want an object constant", true, func(s *sample) {
		s.Code.Assumptions = []codestream.Assumption{{Kind: codestream.CallSiteTarget, CallSite: object(debuginfo.Pooled, 0), Target: object(debuginfo.Null, 0)}}
	}},
	{-1, "handle 0x500", false, func(s *sample) { s.Handles = nil }},
	{3, "method address 0x0", true, func(s *sample) { s.site(atCall).Target = 0 }},
	{8, "foreign address 0x400", false, func(s *sample) { s.Foreign = nil }},
	{15, "class address 0x300", false, func(s *sample) { s.Classes = nil }},
	{15, "object id 1", true, func(s *sample) { s.site(atClass).Ref = codestream.Ref{Kind: codestream.RefObject, Bits: 1} }},
	{35, "method address 0x9", false, func(s *sample) { s.site(atInfopoint).Debug.Frames[0].Method = 9 }},
	{13, "class address 0x9", false, func(s *sample) { s.poll().Objects = []debuginfo.VirtualObject{{Class: 9}} }},
	{13, "handle 0x9", false, withLocal(object(debuginfo.Handle, 9))},

	// Sites.
	{-1, "no VERIFIED_ENTRY or OSR_ENTRY", false, func(s *sample) { s.site(atEntry).Mark = codestream.MarkUnverifiedEntry }},
	{55, "outside the code", false, func(s *sample) { s.site(atEntry).PC = 55 }},
	{-4, "outside the code", false, func(s *sample) { s.site(atPoll).PC = -4 }},
	{0, "unknown mark 0", true, func(s *sample) { s.add(mark(0, 0)) }},
	{0, "unknown mark 31", true, func(s *sample) { s.Format.Dialect = codestream.JDK17; s.add(mark(0, 31)) }},
	{3, "no invoke mark", true, func(s *sample) { s.site(atInvoke).Mark = codestream.MarkFrameComplete }},
	{3, "INVOKEVIRTUAL needs a receiver", false, func(s *sample) { s.site(atInvoke).Mark = codestream.MarkInvokeVirtual }},
	{3, "want an indirect call", true, func(s *sample) { s.site(atInvoke).Mark = codestream.MarkInlineInvoke }},
	{3, "the signature of callee", false, func(s *sample) { s.Methods[0].Signature.Result = 3 }},
	{3, "32 bytes of stack arguments", false, func(s *sample) { s.Methods[0].Signature = longs(9) }},
	{3, "a multiple of 16 bytes", false, func(s *sample) { s.Code.FrameSize = 40 }},
	{8, "at least 16; it has 0", false, func(s *sample) { leaf(0, *s.site(atForeign))(s) }},
	{13, "at least 32; it has 16", false, func(s *sample) { s.Conventions.Extension = 16; leaf(16, *s.site(atPoll))(s) }},
	{8, "not 4-byte aligned", true, func(s *sample) {
		s.add(mark(8, codestream.MarkInvokeStatic))
		*s.site(atForeign) = *s.site(atCall)
		s.site(atForeign).PC = 8
	}},
	{8, "overlaps that of an earlier site", false, func(s *sample) { s.add(*s.site(atForeign)) }},
	{54, "call: found", true, func(s *sample) { s.Text[54], s.site(atForeign).PC = 0xE8, 54 }},
	{8, "the handler at 55", false, func(s *sample) { s.site(atHandler).Handler = 55 }},
	{13, "exception handler site", false, func(s *sample) { s.site(atHandler).PC = 13 }},
	{8, "exception handler site", false, func(s *sample) { s.add(*s.site(atHandler)) }},
	{25, "the dispatch offset at -2", false, func(s *sample) { s.site(atImplicit).Handler = -2 }},
	{13, "two sites", false, func(s *sample) { s.site(atImplicit).PC = 13 }},
	{35, "poll: found", false, func(s *sample) { s.site(atPoll).PC = 35 }},
	{15, "32-bit constant", true, func(s *sample) { s.site(atClass).Ref.Narrow = true }},
	{25, "rip-relative", true, func(s *sample) { s.site(atData).PC = 25 }},
	{35, "entry barrier: found", true, func(s *sample) { s.site(atBarrier).PC = 35 }},
	{36, "second entry barrier", false, func(s *sample) { s.add(*s.site(atBarrier)) }},

	// Oop maps.
	{13, "registers of 128 bytes", true, func(s *sample) { s.poll().MaxRegisterSize = 128 }},
	{13, "has size 12", true, withOop(debuginfo.Oop{At: debuginfo.AtSP(0), Size: 12})},
	{13, "has size 0", true, withOop(debuginfo.Oop{At: debuginfo.AtSP(0)})},
	{13, "sp+2 is not 4-byte aligned", true, withOopAt(abi.NoRegister, 2)},
	{13, "sp+32 is outside the frame", false, withOopAt(abi.NoRegister, 32)},
	{13, "return address", false, withOopAt(abi.NoRegister, 20)},
	{13, "sp+4 overlaps another", false, withOopAt(abi.NoRegister, 4)},
	{13, "k0 is not within", true, withOopAt(64, 0)},
	{13, "reg9000 is not within", true, withOopAt(9000, 0)},
	{13, "rax+4 is not within", true, withOopAt(0, 4)},
	{13, "xmm0+60 is not within", true, withOopAt(32, 60)},
	{13, "r15 is in a reserved register", false, withOopAt(15, 0)},
	{3, "does not preserve", false, func(s *sample) { s.site(atCall).Debug.Oops[0].At = debuginfo.Location{Register: 3} }},
	{13, "has size 4, want 8", true, withOop(debuginfo.Oop{Size: 4, Derived: true, Base: debuginfo.AtSP(8)})},
	{13, "the base sp+0", false, withOop(debuginfo.Oop{Size: 8, Derived: true, Base: debuginfo.AtSP(0)})},
	{13, "sp+8 overlaps another", false, withOop(debuginfo.Oop{At: debuginfo.AtSP(8), Size: 8, Derived: true, Base: debuginfo.AtSP(8)})},
	{13, "saved register rip", true, func(s *sample) { s.poll().CalleeSave = []debuginfo.SavedRegister{{Register: 72}} }},
	{13, "saved at sp+32", false, func(s *sample) { s.poll().CalleeSave = []debuginfo.SavedRegister{{Slot: 4}} }},

	// Scopes.
	{13, "bci -7", true, func(s *sample) { s.poll().Frames[0].BCI = -7 }},
	{35, "bci -7", true, func(s *sample) { s.site(atInfopoint).Debug.Frames[0].BCI = -7 }},
	{13, "just the exception", false, func(s *sample) { s.poll().Frames[0].Rethrow = true }},
	{13, `local 0: no scope can have the value "int dead"`, true, withLocal(debuginfo.Value{Kind: abi.Int})},
	{13, `"byte constant 1"`, true, withLocal(debuginfo.Const(abi.Byte, 1))},
	{13, `"void register 0"`, true, withLocal(debuginfo.Reg(abi.Void, 0))},
	{13, "int cannot be in xmm0", true, withLocal(debuginfo.Reg(abi.Int, 32))},
	{13, "double cannot be in rax", true, withLocal(debuginfo.Reg(abi.Double, 0))},
	{13, "float cannot be in k0", true, withLocal(debuginfo.Reg(abi.Float, 64))},
	{13, "object cannot be in xmm0", true, withLocal(debuginfo.Reg(abi.Object, 32))},
	{13, "long stack sp+28", false, withLocal(debuginfo.Slot(abi.Long, 28))},
	{13, "int stack sp-4", false, withLocal(debuginfo.Slot(abi.Int, -4))},
	{13, "int stack sp+2", false, withLocal(debuginfo.Slot(abi.Int, 2))},
	{13, "stack slot 0: there is no virtual object 0", true, func(s *sample) { s.poll().Frames[0].Stack = []debuginfo.Value{object(debuginfo.Virtual, 0)} }},
	{13, "virtual object 0, field 0: object id 1", true, func(s *sample) {
		s.poll().Objects = []debuginfo.VirtualObject{{Class: class, Values: []debuginfo.Value{object(debuginfo.Pooled, 1)}}}
	}},
	{13, "must be eliminated", false, withLock(debuginfo.Lock{Owner: object(debuginfo.Virtual, 0)})},
	{13, "lock 0: no scope can have", true, withLock(debuginfo.Lock{})},
	{13, "no word of the frame", false, withLock(debuginfo.Lock{Owner: object(debuginfo.Pooled, 0), Slot: object(debuginfo.InRegister, 0)})},
}

func TestRefusals(t *testing.T) {
	var v verify.Verifier
	for _, test := range refusals {
		s := newSample()
		test.spoil(s)
		_, err := v.Plan(s.unit(t))
		got, ok := errors.AsType[*verify.Finding](err)
		if !ok || got.PC != test.pc || got.HotSpot != test.hotSpot || !strings.Contains(got.Cause, test.cause) {
			t.Errorf("got %#v, want %q at pc %d with HotSpot %t", err, test.cause, test.pc, test.hotSpot)
			continue
		}
		if report, err := v.Check(&s.Unit); err != nil || len(report.Findings) == 0 || report.Findings[0] != *got {
			t.Errorf("Check gives %+v, %v; want %v first", report, err, got)
		}
	}
}

func TestRefusalsOnOtherTargets(t *testing.T) {
	atBottom := &debuginfo.Info{Oops: []debuginfo.Oop{{At: debuginfo.AtSP(8), Size: 8}}}
	for _, test := range []struct {
		target abi.Target
		site   codestream.Site
		cause  string
	}{
		{abi.Portable, mark(2, codestream.MarkFrameComplete), "not aligned for an instruction"},
		{abi.ARM64, mark(4, codestream.MarkPollNear), "arm64 has no POLL_NEAR"},
		{abi.ARM64, codestream.Site{Kind: codestream.SiteDataPatch, Ref: codestream.Ref{Kind: codestream.RefData, Bits: 2}}, "data offset 2 is not aligned"},
		{abi.S390X, codestream.Site{Kind: codestream.SiteSafepoint, Debug: atBottom}, "back chain"},
	} {
		t.Run(test.target.String(), func(t *testing.T) {
			if ports.For(test.target) == nil {
				t.Skip("no port")
			}
			s := newSample()
			s.Format.Target, s.Text, s.Relocations = test.target, nil, nil
			leaf(32, test.site)(s)
			report, err := new(verify.Verifier).Check(s.unit(t))
			if err != nil || len(report.Findings) != 1 || !strings.Contains(report.Findings[0].Cause, test.cause) {
				t.Errorf("got %+v, %v; want %q", report, err, test.cause)
			}
		})
	}
}

func TestRepeatedOopMapIsCheckedAgainAtAJavaCall(t *testing.T) {
	s, info := newSample(), sampleInfo()
	info.Oops[0].At = debuginfo.Location{Register: 3}
	copy(s.Text[8:], []byte{0x90, 0x90, 0x90, 0xE8, 0, 0, 0, 0})
	s.Code.Sites = []codestream.Site{
		mark(0, codestream.MarkVerifiedEntry),
		{Kind: codestream.SiteForeignCall, PC: 3, Target: routine, Debug: info},
		mark(11, codestream.MarkInvokeStatic),
		{Kind: codestream.SiteCall, PC: 11, Target: callee, Debug: info},
	}
	_, err := new(verify.Verifier).Plan(s.unit(t))
	if f, ok := errors.AsType[*verify.Finding](err); !ok || f.PC != 11 || !strings.Contains(f.Cause, "does not preserve") {
		t.Errorf("got %v, want the register refused at pc 11", err)
	}
}

func TestCheckCollectsFindingsAndNamesWhatItSkips(t *testing.T) {
	var v verify.Verifier
	s := newSample()
	s.site(atHandler).Handler, s.poll().Frames[0].BCI, s.Classes = 99, -9, nil
	if report, err := v.Check(s.unit(t)); err != nil || len(report.Findings) != 3 || len(report.Skipped) != 0 {
		t.Errorf("the whole unit: %+v, %v", report, err)
	}
	log := &codestream.Unit{Format: s.Format, Stream: s.Stream}
	if report, err := v.Check(log); err != nil || len(report.Findings) != 2 || len(report.Skipped) != 3 {
		t.Errorf("the stream alone: %+v, %v", report, err)
	}
	s.Code.Sites = slices.Repeat([]codestream.Site{mark(0, 0)}, 2*verify.MaxFindings)
	if report, _ := v.Check(s.unit(t)); len(report.Findings) != verify.MaxFindings || len(report.Skipped) != 1 {
		t.Errorf("%d findings, and skipped %q", len(report.Findings), report.Skipped)
	}
	s.Stream = s.Stream[:9]
	if _, err := v.Plan(&s.Unit); !errors.As(err, new(*codestream.DecodeError)) {
		t.Errorf("a cut stream: %v", err)
	}
}

// checkAnyUnit checks that the linker and the runtime can follow any plan blindly.
func checkAnyUnit(t rapid.TB, v *verify.Verifier, u *codestream.Unit) {
	report, checkErr := v.Check(u)
	plan, err := v.Plan(u)
	if clean := checkErr == nil && len(report.Findings) == 0; len(report.Skipped) == 0 && clean != (err == nil) {
		t.Fatalf("Plan says %v, and Check %+v, %v", err, report, checkErr)
	}
	if err != nil {
		return
	}
	port, text := ports.For(u.Format.Target), slices.Clone(u.Text)
	_ = text[plan.Entry]
	for _, call := range plan.Calls {
		if port.Patch(text, 0, call.Operand, 0); call.Kind == verify.Foreign {
			_ = u.Foreign[call.Symbol]
		} else {
			_ = plan.Methods[call.Symbol]
		}
	}
	symbols := [...]int{len(u.Objects) + len(u.Handles), len(u.Classes), len(plan.Methods), len(u.Data), len(u.Relocations)}
	for _, patch := range plan.Patches {
		if patch.Symbol < 0 || int(patch.Symbol) >= symbols[patch.Kind] {
			t.Fatalf("%+v has no symbol", patch)
		}
		if patch.InData {
			_ = u.Data[patch.Operand.At:patch.Operand.End:len(u.Data)]
		} else {
			port.Patch(text, 0, patch.Operand, 0)
		}
	}
	var info debuginfo.Info
	for i := range plan.Table.Len() {
		e := plan.Table.At(i)
		if landing, ok := e.Handler(); ok {
			_ = text[landing]
		}
		e.AppendOops(nil)
		e.Scopes(&info)
		for _, f := range info.Frames {
			_ = plan.Methods[f.Method]
		}
	}
}

func TestDamagedUnits(t *testing.T) {
	var v verify.Verifier
	property.Check(t, 100, func(t *rapid.T) {
		intact := newSample().unit(t)
		for range 20 {
			u := *intact
			u.Stream = slices.Clone(u.Stream)
			u.Stream[rapid.IntRange(0, len(u.Stream)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
			checkAnyUnit(t, &v, &u)
		}
	})
}

func FuzzPlan(f *testing.F) {
	for _, spoil := range []func(*sample){
		leaf(0),
		withOop(debuginfo.Oop{Size: 8, Derived: true, Base: debuginfo.AtSP(8)}),
		withLock(debuginfo.Lock{Owner: object(debuginfo.Virtual, 0), Eliminated: true}),
	} {
		s := newSample()
		spoil(s)
		f.Add(s.unit(f).Stream, s.Text, byte(abi.AMD64))
	}
	var v verify.Verifier
	f.Fuzz(func(t *testing.T, stream, text []byte, target byte) {
		u := newSample().Unit
		u.Stream, u.Text, u.Format.Target = stream, text, abi.Target(target)
		checkAnyUnit(t, &v, &u)
	})
}

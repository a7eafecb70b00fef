package portable

import (
	"math"
	"sync/atomic"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/sys"
	isa "github.com/jitkit/jitkit/portable"
)

// machine runs the code that a test appends, from and to the registers in its State.
type machine struct {
	*sys.State
	*assembler
	top     uint64 // of the stack
	stopped func()
}

func (m *machine) Stopped() { m.stopped() }

func newMachine(t testing.TB) *machine {
	memory, err := sys.Map(256 << 10)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { sys.Unmap(memory) })
	code, stack := memory[16<<10:32<<10], memory[32<<10:]
	m := &machine{State: sys.At[sys.State](memory, 0), top: sys.Address(stack) + uint64(len(stack))}
	m.assembler = newAssembler(code, sys.Address(code)).(*assembler)
	m.StackLimit, m.ArmedPage = sys.Address(stack), 1<<20
	m.FaultStub = m.here()
	m.SaveRegisters()
	m.ReturnToGo()
	m.Next = m.here()
	m.assembler.Const(isa.SP, m.top)
	m.RestoreRegisters()
	return m
}

func (m *machine) here() uint64 { return m.assembler.PC() }

func (m *machine) run() {
	m.Jump(m.FaultStub)
	m.Bytes()
	Run(m.State, m)
}

func TestArithmetic(t *testing.T) {
	const junk = 0x5a5a5a5a << 32 // in the half that an int leaves unused
	const minInt = math.MinInt32
	double := func(x float64) int64 { return int64(math.Float64bits(x)) }
	for _, c := range []struct {
		op         isa.Op
		x, y, want int64 // y is Imm too
		int        bool  // only the low half of the result counts
	}{
		{isa.Sub, 3, 5, -2, false},
		{isa.MulImm, 1 << 40, -3, -3 << 40, false},
		{isa.Div32, junk | 7, -2, -3, true},
		{isa.Div32, minInt, -1, minInt, true},
		{isa.Rem32, -7, junk | 2, -1, true},
		{isa.Div64, math.MinInt64, -1, math.MinInt64, false},
		{isa.Rem64, math.MinInt64, -1, 0, false},
		{isa.Shl32, 1, 33, 2, true},
		{isa.Shl64, 1, 97, 1 << 33, false},
		{isa.Shr32, -1, 60, 15, true},
		{isa.Sar32, junk | 1<<31, 30, -2, true},
		{isa.Shr64, -1, 60, 15, false},
		{isa.SarImm64, -64, 4, -4, false},
		{isa.ShrImm32, junk | 9, 0, 9, false},
		{isa.Extend8, 0x180, 0, -128, false},
		{isa.Extend32, junk | 1<<31, 0, minInt, false},
		{isa.Index, 100, 3, 124, false},
		{isa.DivDouble, double(1), double(4), double(.25), false},
		{isa.NegDouble, 0, 0, math.MinInt64, false},
		{isa.CompareDouble, double(1), double(2), -1, false},
		{isa.CompareDouble, double(math.NaN()), 7, 7, false},
		{isa.DoubleToInt, double(-1e30), 0, minInt, true},
		{isa.DoubleToInt, double(-2.9), 0, -2, true},
		{isa.DoubleToLong, double(1 << 63), 0, math.MaxInt64, false},
		{isa.DoubleToLong, double(math.NaN()), 0, 0, false},
	} {
		m := newMachine(t)
		for _, i := range []isa.Inst{{C: isa.R2, Imm: c.y}, {C: isa.R2}, {Imm: c.y}, {}} {
			if i.Op, i.B = c.op, isa.R1; i.Check() == nil {
				m.Emit(i)
				break
			}
		}
		m.Registers.General[1], m.Registers.General[2] = uint64(c.x), uint64(c.y)
		m.run()
		got := int64(m.Registers.General[0])
		if c.int {
			got = int64(int32(got))
		}
		if got != c.want {
			t.Errorf("%v %d, %d = %d, want %d", c.op, c.x, c.y, got, c.want)
		}
	}
}

func TestFloatIsInTheFirstBytesOfItsRegister(t *testing.T) {
	m := newMachine(t)
	*sys.At[float32](m.Embedder[:], 0) = 1.5
	m.Load(isa.F1, isa.Thread, 0)
	m.Binary(isa.MulFloat, isa.F2, isa.F1, isa.F1)
	m.Store(isa.F2, isa.Thread, 8)
	m.run()
	if got := *sys.At[float32](m.Embedder[:], 8); got != 2.25 {
		t.Errorf("got %v, want 2.25", got)
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		inst    isa.Inst
		left    uint64 // bytes of stack
		signal  uint64
		address func(m *machine) uint64
	}{
		{isa.Inst{Op: isa.Load32, A: isa.R1, Imm: 4095}, 64, sys.SignalSegment, func(*machine) uint64 { return 4095 }},
		{isa.Inst{Op: isa.StoreConst, Short: 8}, 64, sys.SignalSegment, func(*machine) uint64 { return 8 }},
		{isa.Inst{Op: isa.Rem64, A: isa.R1}, 64, sys.SignalArithmetic, nil},
		{isa.Inst{Op: isa.Halt}, 64, sys.SignalIllegal, nil},
		{isa.Inst{Op: 255}, 64, sys.SignalIllegal, nil},
		{isa.Inst{Op: isa.Poll, Imm: 16}, 64, sys.SignalSegment, func(m *machine) uint64 { return m.ArmedPage }},
		{isa.Inst{Op: isa.Call}, 0, sys.SignalSegment, func(m *machine) uint64 { return m.StackLimit - 8 }},
		{isa.Inst{Op: isa.CheckStack}, abi.StackShadow - 16, sys.SignalSegment, func(m *machine) uint64 { return m.StackLimit - 16 }},
		{isa.Inst{Op: isa.CheckStack}, abi.StackShadow, 0, nil},
	} {
		m := newMachine(t)
		*sys.At[uint64](m.Embedder[:], 16) = m.ArmedPage
		m.StackLimit, m.Registers.General[1] = m.top-c.left, 42
		pc := m.here()
		m.Code = c.inst.Append(m.Code)
		m.run()
		if m.FaultSignal != c.signal || c.signal != 0 && m.FaultPC != pc || m.Registers.General[1] != 42 ||
			c.address != nil && m.FaultAddress != c.address(m) {
			t.Errorf("%s at %#x: signal %d at %#x for address %#x, with r1 = %d",
				c.inst.Text(pc), pc, m.FaultSignal, m.FaultPC, m.FaultAddress, m.Registers.General[1])
		}
	}
}

func TestAnotherGoroutineStopsALoop(t *testing.T) {
	m := newMachine(t)
	loop := m.here()
	m.Emit(isa.Inst{Op: isa.Poll, Imm: 16})
	m.Jump(loop)
	go atomic.StoreUint64(sys.At[uint64](m.Embedder[:], 16), m.ArmedPage)
	if m.run(); m.FaultPC != loop {
		t.Errorf("stopped at %#x, want %#x", m.FaultPC, loop)
	}
}

func TestSuspendedCallGoesOnAfterANestedRun(t *testing.T) {
	m := newMachine(t)
	m.assembler.Const(isa.FP, 77)
	m.Call(m.here() + 16)
	returned := m.here()
	m.Jump(m.FaultStub)
	m.Suspend()
	m.CallGo()
	resume := m.here()
	m.assembler.Const(isa.FP, 0)
	m.Unsuspend()
	m.Return()
	m.stopped = func() {
		if record := *sys.Pointer[[2]uint64](m.top - 16); record != [2]uint64{77, returned} {
			t.Errorf("the record is %#x", record)
		}
		m.Next = m.FaultStub
		Run(m.State, nil)
		m.Next = resume
	}
	if m.run(); m.Registers.General[isa.FP] != 77 || m.FaultSignal != 0 {
		t.Errorf("r13 = %d, signal %d", m.Registers.General[isa.FP], m.FaultSignal)
	}
}

func TestPatch(t *testing.T) {
	const base = 1 << 32
	for _, c := range []struct {
		op    isa.Op
		pc    int
		use   arch.Use
		value uint64
		want  string
	}{
		{isa.Call, 0, arch.UseLinkedCall, base - 64, "Call 0xffffffc0"},
		{isa.Jump, 0, arch.UseForeignCall, 64, "out of reach"},
		{isa.JumpFar, 0, arch.UseForeignCall, 64, "JumpFar 0x40"},
		{isa.Const64, 0, arch.UseWord, 1 << 60, "Const64 r0, 0x1000000000000000"},
		{isa.Const64, 8, arch.UseRelocation, 5, "Const64 r0, 0x5"},
		{isa.Const32, 0, arch.UseNarrow, 9, "Const32 r0, 9"},
		{isa.Address, 0, arch.UseData, base + 32, "Address r0, 0x100000020"},
		{isa.Jump, 0, arch.UseLinkedCall, 0, "found Jump, want one of [Call]"},
		{isa.Call, 0, arch.UseRelocation, 0, "no instruction starts at offset -8 of 8"},
	} {
		text, got := isa.Inst{Op: c.op}.Append(nil), "out of reach"
		if op, err := Port.Find(text, c.pc, c.use); err != nil {
			got = err.Error()
		} else if Port.Patch(text, base, op, c.value) {
			inst, _ := isa.Decode(text)
			got = inst.Text(base)
		}
		if got != c.want {
			t.Errorf("%v: got %q, want %q", c.op, got, c.want)
		}
	}
}

// BenchmarkLoop runs 8 instructions a round.
func BenchmarkLoop(b *testing.B) {
	m := newMachine(b)
	var loop isa.Label
	m.Registers.General[1] = uint64(b.N)
	m.Bind(&loop)
	m.Imm(isa.Load64, isa.R2, isa.SP, -8)
	m.Imm(isa.MulImm, isa.R3, isa.R1, 31)
	m.Imm(isa.ShrImm64, isa.R4, isa.R3, 3)
	m.Binary(isa.Xor, isa.R2, isa.R2, isa.R4)
	m.Imm(isa.Store64, isa.R2, isa.SP, -8)
	m.Emit(isa.Inst{Op: isa.Poll})
	m.Imm(isa.AddImm, isa.R1, isa.R1, -1)
	m.BranchImm(isa.IfNotEqualImm64, isa.R1, 0, &loop)
	m.run()
}

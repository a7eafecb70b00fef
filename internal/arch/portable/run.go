package portable

import (
	"math"
	"sync/atomic"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/sys"
	isa "github.com/jitkit/jitkit/portable"
)

// Run executes portable code from s.Next until it meets ReturnToGo. A fault goes
// to s.FaultStub, as the signal handler would send it. The handler h may call
// Run again, and may panic.
//
// The loop is one switch whose common cases call nothing, so that Go keeps pc in
// a register. The race detector is off, as it is for native code.
//
//go:norace
func Run(s *sys.State, h sys.Handler) {
	var r registers
	thread := sys.Address(s.Embedder[:])
	r[isa.Thread] = thread
	for pc := s.Next; ; {
		var address uint64
		switch i := sys.Pointer[inst](pc); i.op {
		case isa.Nop:
		case isa.Move:
			*r.at(i.a) = *r.at(i.b)
		case isa.Const:
			*r.at(i.a) = i.imm()
		case isa.Const32:
			*r.at(i.a) = uint64(uint32(i.imm()))
		case isa.Const64:
			*r.at(i.a) = wide(pc)
			pc += 8
		case isa.Address:
			*r.at(i.a) = pc + 8 + i.imm()

		case isa.Add:
			*r.at(i.a) = *r.at(i.b) + *r.at(i.c)
		case isa.Sub:
			*r.at(i.a) = *r.at(i.b) - *r.at(i.c)
		case isa.Mul:
			*r.at(i.a) = *r.at(i.b) * *r.at(i.c)
		case isa.And:
			*r.at(i.a) = *r.at(i.b) & *r.at(i.c)
		case isa.Or:
			*r.at(i.a) = *r.at(i.b) | *r.at(i.c)
		case isa.Xor:
			*r.at(i.a) = *r.at(i.b) ^ *r.at(i.c)
		case isa.Div32:
			if int32(*r.at(i.c)) == 0 {
				goto divisionByZero
			}
			*r.at(i.a) = uint64(int32(*r.at(i.b)) / int32(*r.at(i.c)))
		case isa.Div64:
			if int64(*r.at(i.c)) == 0 {
				goto divisionByZero
			}
			*r.at(i.a) = uint64(int64(*r.at(i.b)) / int64(*r.at(i.c)))
		case isa.Rem32:
			if int32(*r.at(i.c)) == 0 {
				goto divisionByZero
			}
			*r.at(i.a) = uint64(int32(*r.at(i.b)) % int32(*r.at(i.c)))
		case isa.Rem64:
			if int64(*r.at(i.c)) == 0 {
				goto divisionByZero
			}
			*r.at(i.a) = uint64(int64(*r.at(i.b)) % int64(*r.at(i.c)))
		case isa.Shl32:
			*r.at(i.a) = *r.at(i.b) << (*r.at(i.c) % 32)
		case isa.Shl64:
			*r.at(i.a) = *r.at(i.b) << (*r.at(i.c) % 64)
		case isa.Shr32:
			*r.at(i.a) = uint64(uint32(*r.at(i.b)) >> (*r.at(i.c) % 32))
		case isa.Shr64:
			*r.at(i.a) = *r.at(i.b) >> (*r.at(i.c) % 64)
		case isa.Sar32:
			*r.at(i.a) = uint64(int32(*r.at(i.b)) >> (*r.at(i.c) % 32))
		case isa.Sar64:
			*r.at(i.a) = uint64(int64(*r.at(i.b)) >> (*r.at(i.c) % 64))

		case isa.AddImm:
			*r.at(i.a) = *r.at(i.b) + i.imm()
		case isa.MulImm:
			*r.at(i.a) = *r.at(i.b) * i.imm()
		case isa.AndImm:
			*r.at(i.a) = *r.at(i.b) & i.imm()
		case isa.OrImm:
			*r.at(i.a) = *r.at(i.b) | i.imm()
		case isa.XorImm:
			*r.at(i.a) = *r.at(i.b) ^ i.imm()
		case isa.ShlImm:
			*r.at(i.a) = *r.at(i.b) << (i.imm() % 64)
		case isa.ShrImm32:
			*r.at(i.a) = uint64(uint32(*r.at(i.b)) >> (i.imm() % 32))
		case isa.ShrImm64:
			*r.at(i.a) = *r.at(i.b) >> (i.imm() % 64)
		case isa.SarImm32:
			*r.at(i.a) = uint64(int32(*r.at(i.b)) >> (i.imm() % 32))
		case isa.SarImm64:
			*r.at(i.a) = uint64(int64(*r.at(i.b)) >> (i.imm() % 64))

		case isa.Neg:
			*r.at(i.a) = -*r.at(i.b)
		case isa.Extend8:
			*r.at(i.a) = uint64(int8(*r.at(i.b)))
		case isa.Extend16:
			*r.at(i.a) = uint64(int16(*r.at(i.b)))
		case isa.Extend32:
			*r.at(i.a) = uint64(int32(*r.at(i.b)))
		case isa.Index:
			*r.at(i.a) = *r.at(i.b) + uint64(uint32(*r.at(i.c)))<<(i.imm()%64)

		case isa.Load8:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*r.at(i.a) = uint64(*sys.Pointer[int8](address))
		case isa.Load8U:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*r.at(i.a) = uint64(*sys.Pointer[uint8](address))
		case isa.Load16:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*r.at(i.a) = uint64(*sys.Pointer[int16](address))
		case isa.Load16U:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*r.at(i.a) = uint64(*sys.Pointer[uint16](address))
		case isa.Load32:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*r.at(i.a) = uint64(*sys.Pointer[int32](address))
		case isa.Load32U:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*r.at(i.a) = uint64(*sys.Pointer[uint32](address))
		case isa.Load64:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*r.at(i.a) = *sys.Pointer[uint64](address)
		case isa.LoadFloat:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*r.float(i.a) = *sys.Pointer[float32](address)
		case isa.Store8:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*sys.Pointer[uint8](address) = uint8(*r.at(i.a))
		case isa.Store16:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*sys.Pointer[uint16](address) = uint16(*r.at(i.a))
		case isa.Store32:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*sys.Pointer[uint32](address) = uint32(*r.at(i.a))
		case isa.Store64:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*sys.Pointer[uint64](address) = *r.at(i.a)
		case isa.StoreFloat:
			if address = *r.at(i.b) + i.imm(); address < nullPage {
				goto badAddress
			}
			*sys.Pointer[float32](address) = *r.float(i.a)
		case isa.StoreConst:
			if address = *r.at(i.a) + uint64(i.short()); address < nullPage {
				goto badAddress
			}
			*sys.Pointer[uint32](address) = uint32(i.imm())

		case isa.AddFloat:
			*r.float(i.a) = *r.float(i.b) + *r.float(i.c)
		case isa.SubFloat:
			*r.float(i.a) = *r.float(i.b) - *r.float(i.c)
		case isa.MulFloat:
			*r.float(i.a) = *r.float(i.b) * *r.float(i.c)
		case isa.DivFloat:
			*r.float(i.a) = *r.float(i.b) / *r.float(i.c)
		case isa.NegFloat:
			*r.float(i.a) = -*r.float(i.b)
		case isa.AbsFloat:
			*r.float(i.a) = math.Float32frombits(math.Float32bits(*r.float(i.b)) &^ (1 << 31))
		case isa.AddDouble:
			*r.double(i.a) = *r.double(i.b) + *r.double(i.c)
		case isa.SubDouble:
			*r.double(i.a) = *r.double(i.b) - *r.double(i.c)
		case isa.MulDouble:
			*r.double(i.a) = *r.double(i.b) * *r.double(i.c)
		case isa.DivDouble:
			*r.double(i.a) = *r.double(i.b) / *r.double(i.c)
		case isa.NegDouble:
			*r.double(i.a) = -*r.double(i.b)
		case isa.AbsDouble:
			*r.at(i.a) = *r.at(i.b) &^ (1 << 63)
		case isa.SqrtDouble:
			*r.double(i.a) = math.Sqrt(*r.double(i.b))
		case isa.CompareFloat:
			*r.at(i.a) = compare(*r.float(i.b), *r.float(i.c), i.imm())
		case isa.CompareDouble:
			*r.at(i.a) = compare(*r.double(i.b), *r.double(i.c), i.imm())
		case isa.LongToFloat:
			*r.float(i.a) = float32(int64(*r.at(i.b)))
		case isa.LongToDouble:
			*r.double(i.a) = float64(int64(*r.at(i.b)))
		case isa.FloatToDouble:
			*r.double(i.a) = float64(*r.float(i.b))
		case isa.DoubleToFloat:
			*r.float(i.a) = float32(*r.double(i.b))
		case isa.DoubleToInt:
			*r.at(i.a) = truncate(*r.double(i.b), math.MaxInt32)
		case isa.DoubleToLong:
			*r.at(i.a) = truncate(*r.double(i.b), math.MaxInt64)
		case isa.BitsToFloat:
			*r.float(i.a) = math.Float32frombits(uint32(*r.at(i.b)))
		case isa.FloatToBits:
			*r.at(i.a) = uint64(math.Float32bits(*r.float(i.b)))

		case isa.IfEqual32:
			if int32(*r.at(i.a)) == int32(*r.at(i.b)) {
				pc += i.imm()
			}
		case isa.IfNotEqual32:
			if int32(*r.at(i.a)) != int32(*r.at(i.b)) {
				pc += i.imm()
			}
		case isa.IfLess32:
			if int32(*r.at(i.a)) < int32(*r.at(i.b)) {
				pc += i.imm()
			}
		case isa.IfNotLess32:
			if int32(*r.at(i.a)) >= int32(*r.at(i.b)) {
				pc += i.imm()
			}
		case isa.IfBelow32:
			if uint32(*r.at(i.a)) < uint32(*r.at(i.b)) {
				pc += i.imm()
			}
		case isa.IfNotBelow32:
			if uint32(*r.at(i.a)) >= uint32(*r.at(i.b)) {
				pc += i.imm()
			}
		case isa.IfEqual64:
			if *r.at(i.a) == *r.at(i.b) {
				pc += i.link()
			}
		case isa.IfNotEqual64:
			if *r.at(i.a) != *r.at(i.b) {
				pc += i.imm()
			}
		case isa.IfLess64:
			if int64(*r.at(i.a)) < int64(*r.at(i.b)) {
				pc += i.imm()
			}
		case isa.IfNotLess64:
			if int64(*r.at(i.a)) >= int64(*r.at(i.b)) {
				pc += i.imm()
			}
		case isa.IfBelow64:
			if *r.at(i.a) < *r.at(i.b) {
				pc += i.imm()
			}
		case isa.IfNotBelow64:
			if *r.at(i.a) >= *r.at(i.b) {
				pc += i.imm()
			}
		case isa.IfEqualImm32:
			if int32(*r.at(i.a)) == int32(i.short()) {
				pc += i.imm()
			}
		case isa.IfNotEqualImm32:
			if int32(*r.at(i.a)) != int32(i.short()) {
				pc += i.imm()
			}
		case isa.IfLessImm32:
			if int32(*r.at(i.a)) < int32(i.short()) {
				pc += i.imm()
			}
		case isa.IfNotLessImm32:
			if int32(*r.at(i.a)) >= int32(i.short()) {
				pc += i.imm()
			}
		case isa.IfEqualImm64:
			if int64(*r.at(i.a)) == int64(i.short()) {
				pc += i.imm()
			}
		case isa.IfNotEqualImm64:
			if int64(*r.at(i.a)) != int64(i.short()) {
				pc += i.imm()
			}
		case isa.IfLessImm64:
			if int64(*r.at(i.a)) < int64(i.short()) {
				pc += i.imm()
			}
		case isa.IfNotLessImm64:
			if int64(*r.at(i.a)) >= int64(i.short()) {
				pc += i.imm()
			}

		case isa.Jump:
			pc += i.link()
		case isa.JumpRegister:
			pc = *r.at(i.a)
			continue
		case isa.JumpVia:
			if address = *r.at(i.a) + i.imm(); address < nullPage {
				goto badAddress
			}
			pc = loadAtomic(address)
			continue
		case isa.JumpFar:
			pc = wide(pc)
			continue
		case isa.Call:
			address = pc + 8 + i.link()
			goto call
		case isa.CallRegister:
			if address = *r.at(i.a); address < nullPage {
				goto badAddress
			}
			goto call
		case isa.CallVia:
			if address = *r.at(i.a) + i.imm(); address < nullPage {
				goto badAddress
			}
			address = loadAtomic(address)
			goto call
		case isa.Return:
			pc = *sys.Pointer[uint64](r[isa.SP])
			r[isa.SP] += 8
			continue

		case isa.CheckStack:
			if address = r[isa.SP] - abi.StackShadow - i.imm(); int64(address) < int64(s.StackLimit) {
				goto badAddress
			}
		case isa.Enter:
			if address = r[isa.SP] - 8; address < s.StackLimit {
				goto badAddress
			}
			*sys.Pointer[uint64](address) = r[isa.FP]
			r[isa.SP] = address - i.imm()
		case isa.Leave:
			address = r[isa.SP] + i.imm()
			r[isa.FP], r[isa.SP] = *sys.Pointer[uint64](address), address+8
		case isa.Poll:
			ShareThread()
			if address = loadAtomic(thread + i.imm()); address == s.ArmedPage {
				goto badAddress
			}
		case isa.PollReturn:
			ShareThread()
			if r[isa.SP] > loadAtomic(thread+uint64(i.short())) {
				pc += i.imm()
			}
		case isa.Barrier:
			if atomic.LoadUint32(sys.Pointer[uint32](thread+uint64(i.short()))) == atomic.LoadUint32(&i.bits) {
				pc += 8
			}

		case isa.SaveRegisters:
			r.save(&s.Registers)
		case isa.RestoreRegisters:
			r.restore(&s.Registers)
		case isa.CallGo:
			h.Stopped()
			pc, r[isa.Thread] = s.Next, thread
			continue
		case isa.ReturnToGo:
			return
		default:
			pc = fault(s, pc, pc, sys.SignalIllegal)
			continue
		}
		pc += 8
		continue

	call:
		if sp := r[isa.SP] - 8; sp >= s.StackLimit {
			*sys.Pointer[uint64](sp) = pc + 8
			pc, r[isa.SP] = address, sp
			continue
		}
		address = r[isa.SP] - 8
	badAddress:
		pc = fault(s, pc, address, sys.SignalSegment)
		continue
	divisionByZero:
		pc = fault(s, pc, pc, sys.SignalArithmetic)
	}
}

// fault records a fault and returns the pc at which the thread goes on.
func fault(s *sys.State, pc, address, signal uint64) uint64 {
	s.FaultPC, s.FaultAddress, s.FaultSignal = pc, address, signal
	return s.FaultStub
}

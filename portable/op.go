// Package portable is the instruction set of [abi.Portable], the target that a
// Go loop runs on any host, with an assembler and a disassembler for it.
//
// The machine has the general registers r0 to r15, the floating-point registers
// f0 to f15, and no flags. An int is the low half of a register: the upper half
// may hold anything. A double fills its register, so [Move], [Load64] and
// [Store64] carry it, but a float has operations of its own.
//
// An instruction is 8 bytes, little-endian on every host and 4-byte aligned:
//
//	byte  0   1   2   3   4 ... 7
//	      op  A   B   C   Imm
//	      op  A   Short   Imm
//
// [Const64] and [JumpFar] keep their Imm in 8 more bytes. A target is an Imm that
// counts bytes from the instruction's end. Data is in the host's byte order.
package portable

import "github.com/jitkit/jitkit/abi"

// The general registers. [abi.Convention] says what each is for.
const (
	R0 abi.Register = iota
	R1
	R2
	R3
	R4
	R5
	R6
	R7
	R8
	R9
	R10
	R11
	R12
	FP
	Thread
	SP
)

// The floating-point registers.
const (
	F0 abi.Register = iota + 16
	F1
	F2
	F3
	F4
	F5
	F6
	F7
	F8
	F9
	F10
	F11
	F12
	F13
	F14
	F15
)

// Op is an operation. The numbers are stored in unit files.
type Op uint8

// The operations. Those that name no width work on all 64 bits, and so on ints too.
const (
	Halt Op = iota // faults
	Nop

	Move    // A = B
	Const   // A = Imm
	Const32 // A = Imm, extended with zeros
	Const64 // A = Imm, of 64 bits
	Address // A = the target

	// A = B op C. A shift takes C modulo the width. Division truncates, and faults if C is 0.
	Add
	Sub
	Mul
	And
	Or
	Xor
	Div32
	Div64
	Rem32
	Rem64
	Shl32
	Shl64
	Shr32 // shifts in zeros
	Shr64
	Sar32 // shifts in the sign
	Sar64

	// A = B op Imm.
	AddImm
	MulImm
	AndImm
	OrImm
	XorImm
	ShlImm
	ShrImm32 // leaves the upper half 0
	ShrImm64
	SarImm32
	SarImm64

	Neg      // A = -B
	Extend8  // A = int8(B)
	Extend16 // A = int16(B)
	Extend32 // A = int32(B)
	Index    // A = B + uint32(C)<<Imm

	// A = [B+Imm], extended with its sign or (U) with zeros. An address below 4096 faults.
	Load8
	Load8U
	Load16
	Load16U
	Load32
	Load32U
	Load64
	LoadFloat

	// [B+Imm] = A. An address below 4096 faults.
	Store8
	Store16
	Store32
	Store64
	StoreFloat
	StoreConst // the 4 bytes at [A+Short] = Imm

	// A = B op C, or op B, in IEEE 754 arithmetic.
	AddFloat
	SubFloat
	MulFloat
	DivFloat
	NegFloat
	AbsFloat
	AddDouble
	SubDouble
	MulDouble
	DivDouble
	NegDouble
	AbsDouble
	SqrtDouble

	// A = -1, 0 or 1 as B is below, equal to or above C, and Imm if either is NaN.
	CompareFloat
	CompareDouble

	// A = B, converted. To an integer: truncated, saturated, and 0 for NaN.
	LongToFloat
	LongToDouble
	FloatToDouble
	DoubleToFloat
	DoubleToInt
	DoubleToLong
	BitsToFloat
	FloatToBits

	// Go to the target if A compares so with B. Below is the unsigned Less.
	IfEqual32
	IfNotEqual32
	IfLess32
	IfNotLess32
	IfBelow32
	IfNotBelow32
	IfEqual64
	IfNotEqual64
	IfLess64
	IfNotLess64
	IfBelow64
	IfNotBelow64

	// Go to the target if A compares so with Short.
	IfEqualImm32
	IfNotEqualImm32
	IfLessImm32
	IfNotLessImm32
	IfEqualImm64
	IfNotEqualImm64
	IfLessImm64
	IfNotLessImm64

	// A call pushes its return address, and faults if the stack is full.
	Jump         // to the target
	JumpRegister // to A
	JumpVia      // to the address in [A+Imm]
	JumpFar      // to the address Imm, of 64 bits
	Call
	CallRegister
	CallVia
	Return // pops an address and goes there

	CheckStack // faults unless abi.StackShadow + Imm bytes of stack are left
	Enter      // pushes FP, then lowers SP by Imm
	Leave      // raises SP by Imm, then pops FP
	Poll       // faults if the polling page at [Thread+Imm] is armed
	PollReturn // goes to the target if SP is above the polling word at [Thread+Short]
	// Barrier skips the next 8 bytes if the 4 at [Thread+Short] are those of Imm.
	Barrier

	// For the runtime's stubs alone.
	SaveRegisters
	RestoreRegisters
	CallGo
	ReturnToGo

	opCount
)

package portable

import (
	"fmt"
	"strings"
)

// syntax lists an operation's operands as they are printed. A, B and C are the
// registers and S is Short; Imm is I, W if it has 64 bits, or T if it is a target.
type syntax string

const (
	bare         syntax = ""
	oneReg       syntax = "A"
	twoRegs      syntax = "A, B"
	threeRegs    syntax = "A, B, C"
	immOnly      syntax = "I"
	regImm       syntax = "A, I"
	twoRegsImm   syntax = "A, B, I"
	threeRegsImm syntax = "A, B, C, I"
	shortImm     syntax = "S, I"
	wide         syntax = "W"
	regWide      syntax = "A, W"
	via          syntax = "I(A)"
	memory       syntax = "A, I(B)"
	storeConst   syntax = "I, S(A)"
	target       syntax = "T"
	regTarget    syntax = "A, T"
	shortTarget  syntax = "S, T"
	branch       syntax = "A, B, T"
	branchImm    syntax = "A, S, T"
)

// has reports whether o takes the operand with the given letter.
func (o Op) has(operand byte) bool { return strings.IndexByte(string(ops[o].syntax), operand) >= 0 }

func (o Op) String() string {
	if o >= opCount {
		return fmt.Sprintf("Op(%d)", uint8(o))
	}
	return ops[o].name
}

var ops = [256]struct {
	name   string
	syntax syntax
}{
	Halt:             {"Halt", bare},
	Nop:              {"Nop", bare},
	Move:             {"Move", twoRegs},
	Const:            {"Const", regImm},
	Const32:          {"Const32", regImm},
	Const64:          {"Const64", regWide},
	Address:          {"Address", regTarget},
	Add:              {"Add", threeRegs},
	Sub:              {"Sub", threeRegs},
	Mul:              {"Mul", threeRegs},
	And:              {"And", threeRegs},
	Or:               {"Or", threeRegs},
	Xor:              {"Xor", threeRegs},
	Div32:            {"Div32", threeRegs},
	Div64:            {"Div64", threeRegs},
	Rem32:            {"Rem32", threeRegs},
	Rem64:            {"Rem64", threeRegs},
	Shl32:            {"Shl32", threeRegs},
	Shl64:            {"Shl64", threeRegs},
	Shr32:            {"Shr32", threeRegs},
	Shr64:            {"Shr64", threeRegs},
	Sar32:            {"Sar32", threeRegs},
	Sar64:            {"Sar64", threeRegs},
	AddImm:           {"AddImm", twoRegsImm},
	MulImm:           {"MulImm", twoRegsImm},
	AndImm:           {"AndImm", twoRegsImm},
	OrImm:            {"OrImm", twoRegsImm},
	XorImm:           {"XorImm", twoRegsImm},
	ShlImm:           {"ShlImm", twoRegsImm},
	ShrImm32:         {"ShrImm32", twoRegsImm},
	ShrImm64:         {"ShrImm64", twoRegsImm},
	SarImm32:         {"SarImm32", twoRegsImm},
	SarImm64:         {"SarImm64", twoRegsImm},
	Neg:              {"Neg", twoRegs},
	Extend8:          {"Extend8", twoRegs},
	Extend16:         {"Extend16", twoRegs},
	Extend32:         {"Extend32", twoRegs},
	Index:            {"Index", threeRegsImm},
	Load8:            {"Load8", memory},
	Load8U:           {"Load8U", memory},
	Load16:           {"Load16", memory},
	Load16U:          {"Load16U", memory},
	Load32:           {"Load32", memory},
	Load32U:          {"Load32U", memory},
	Load64:           {"Load64", memory},
	LoadFloat:        {"LoadFloat", memory},
	Store8:           {"Store8", memory},
	Store16:          {"Store16", memory},
	Store32:          {"Store32", memory},
	Store64:          {"Store64", memory},
	StoreFloat:       {"StoreFloat", memory},
	StoreConst:       {"StoreConst", storeConst},
	AddFloat:         {"AddFloat", threeRegs},
	SubFloat:         {"SubFloat", threeRegs},
	MulFloat:         {"MulFloat", threeRegs},
	DivFloat:         {"DivFloat", threeRegs},
	NegFloat:         {"NegFloat", twoRegs},
	AbsFloat:         {"AbsFloat", twoRegs},
	AddDouble:        {"AddDouble", threeRegs},
	SubDouble:        {"SubDouble", threeRegs},
	MulDouble:        {"MulDouble", threeRegs},
	DivDouble:        {"DivDouble", threeRegs},
	NegDouble:        {"NegDouble", twoRegs},
	AbsDouble:        {"AbsDouble", twoRegs},
	SqrtDouble:       {"SqrtDouble", twoRegs},
	CompareFloat:     {"CompareFloat", threeRegsImm},
	CompareDouble:    {"CompareDouble", threeRegsImm},
	LongToFloat:      {"LongToFloat", twoRegs},
	LongToDouble:     {"LongToDouble", twoRegs},
	FloatToDouble:    {"FloatToDouble", twoRegs},
	DoubleToFloat:    {"DoubleToFloat", twoRegs},
	DoubleToInt:      {"DoubleToInt", twoRegs},
	DoubleToLong:     {"DoubleToLong", twoRegs},
	BitsToFloat:      {"BitsToFloat", twoRegs},
	FloatToBits:      {"FloatToBits", twoRegs},
	IfEqual32:        {"IfEqual32", branch},
	IfNotEqual32:     {"IfNotEqual32", branch},
	IfLess32:         {"IfLess32", branch},
	IfNotLess32:      {"IfNotLess32", branch},
	IfBelow32:        {"IfBelow32", branch},
	IfNotBelow32:     {"IfNotBelow32", branch},
	IfEqual64:        {"IfEqual64", branch},
	IfNotEqual64:     {"IfNotEqual64", branch},
	IfLess64:         {"IfLess64", branch},
	IfNotLess64:      {"IfNotLess64", branch},
	IfBelow64:        {"IfBelow64", branch},
	IfNotBelow64:     {"IfNotBelow64", branch},
	IfEqualImm32:     {"IfEqualImm32", branchImm},
	IfNotEqualImm32:  {"IfNotEqualImm32", branchImm},
	IfLessImm32:      {"IfLessImm32", branchImm},
	IfNotLessImm32:   {"IfNotLessImm32", branchImm},
	IfEqualImm64:     {"IfEqualImm64", branchImm},
	IfNotEqualImm64:  {"IfNotEqualImm64", branchImm},
	IfLessImm64:      {"IfLessImm64", branchImm},
	IfNotLessImm64:   {"IfNotLessImm64", branchImm},
	Jump:             {"Jump", target},
	JumpRegister:     {"JumpRegister", oneReg},
	JumpVia:          {"JumpVia", via},
	JumpFar:          {"JumpFar", wide},
	Call:             {"Call", target},
	CallRegister:     {"CallRegister", oneReg},
	CallVia:          {"CallVia", via},
	Return:           {"Return", bare},
	CheckStack:       {"CheckStack", immOnly},
	Enter:            {"Enter", immOnly},
	Leave:            {"Leave", immOnly},
	Poll:             {"Poll", immOnly},
	PollReturn:       {"PollReturn", shortTarget},
	Barrier:          {"Barrier", shortImm},
	SaveRegisters:    {"SaveRegisters", bare},
	RestoreRegisters: {"RestoreRegisters", bare},
	CallGo:           {"CallGo", bare},
	ReturnToGo:       {"ReturnToGo", bare},
}

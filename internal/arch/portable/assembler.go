package portable

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
	isa "github.com/jitkit/jitkit/portable"
)

// assembler implements arch.Assembler.
type assembler struct {
	isa.Assembler
	start uint64
}

func newAssembler(buffer []byte, address uint64) arch.Assembler {
	return &assembler{isa.Assembler{Code: buffer[:0]}, address}
}

func (a *assembler) Bytes() []byte {
	if err := a.Err(); err != nil {
		panic(err) // the stubs are the runtime's own
	}
	return a.Code
}

func (a *assembler) PC() uint64 { return a.start + uint64(len(a.Code)) }

// Align takes it that the code starts at a multiple of 8.
func (a *assembler) Align(n int) {
	for a.PC()&^7%uint64(n) != 0 {
		a.bare(isa.Nop)
	}
}

func (a *assembler) bare(op isa.Op) { a.Emit(isa.Inst{Op: op}) }

func (a *assembler) to(target uint64, i isa.Inst) {
	i.Imm = int64(target - a.PC() - 8)
	a.Emit(i)
}

func (a *assembler) Load(dst, base abi.Register, offset int)   { a.Imm(isa.Load64, dst, base, offset) }
func (a *assembler) Store(src, base abi.Register, offset int)  { a.Imm(isa.Store64, src, base, offset) }
func (a *assembler) Load32(dst, base abi.Register, offset int) { a.Imm(isa.Load32U, dst, base, offset) }

func (a *assembler) StoreConst(value uint32, base abi.Register, offset int) {
	a.Emit(isa.Inst{Op: isa.StoreConst, A: base, Short: int16(offset), Imm: int64(int32(value))})
}

func (a *assembler) Const(dst abi.Register, value uint64) { a.Assembler.Const(dst, int64(value)) }
func (a *assembler) AddSP(n int)                          { a.Imm(isa.AddImm, isa.SP, isa.SP, n) }

func (a *assembler) Jump(target uint64)    { a.to(target, isa.Inst{Op: isa.Jump}) }
func (a *assembler) JumpFar(target uint64) { a.Emit(isa.Inst{Op: isa.JumpFar, Imm: int64(target)}) }
func (a *assembler) Call(target uint64)    { a.to(target, isa.Inst{Op: isa.Call}) }
func (a *assembler) Link(target uint64)    { a.Jump(target) }

func (a *assembler) LinkIfEqual(x, y abi.Register, target uint64) {
	a.to(target, isa.Inst{Op: isa.IfEqual64, A: x, B: y})
}

func (a *assembler) JumpVia(base abi.Register, offset int) {
	a.Emit(isa.Inst{Op: isa.JumpVia, A: base, Imm: int64(offset)})
}

func (a *assembler) CallVia(base abi.Register, offset int) {
	a.Emit(isa.Inst{Op: isa.CallVia, A: base, Imm: int64(offset)})
}

func (a *assembler) Return() { a.bare(isa.Return) }

func (a *assembler) Suspend() {
	a.Store(isa.FP, isa.SP, -8)
	a.AddSP(8)
}

func (a *assembler) Unsuspend() {
	a.Emit(isa.Inst{Op: isa.Leave, Imm: -16})
}

func (a *assembler) SetReturn(pc uint64) {
	a.to(pc, isa.Inst{Op: isa.Address, A: isa.R11})
	a.AddSP(-8)
	a.Store(isa.R11, isa.SP, 0)
}

func (a *assembler) SaveRegisters()    { a.bare(isa.SaveRegisters) }
func (a *assembler) RestoreRegisters() { a.bare(isa.RestoreRegisters) }

func (a *assembler) CallGo()     { a.bare(isa.CallGo) }
func (a *assembler) ReturnToGo() { a.bare(isa.ReturnToGo) }

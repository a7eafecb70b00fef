package backend

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/portable"
)

// portableISA's scratch register is r11.
type portableISA struct{ *Builder }

func (x portableISA) inst(i portable.Inst) { *x.text = i.Append(*x.text) }

func (x portableISA) with(op portable.Op, imm int) { x.inst(portable.Inst{Op: op, Imm: int64(imm)}) }

func (x portableISA) probe(extra int) { x.with(portable.CheckStack, extra) }
func (x portableISA) enter()          { x.with(portable.Enter, x.frameSize-recordBytes) }
func (x portableISA) leave()          { x.with(portable.Leave, x.frameSize-recordBytes) }

func (x portableISA) returnUnlessArmed() {
	x.inst(portable.Inst{Op: portable.PollReturn, Short: int16(x.function.Thread.PollingWord), Imm: 8})
	x.inst(portable.Inst{Op: portable.Return})
	x.dataAddress(x.scratch) // unpatched, the next pc
}

func (x portableISA) poll(site func()) {
	site()
	x.with(portable.Poll, x.function.Thread.PollingPage)
}

func (x portableISA) barrier() {
	x.mark(codestream.MarkEntryBarrierPatch)
	x.inst(portable.Inst{Op: portable.Barrier, Short: int16(x.function.Thread.BarrierGuard)})
}

func (x portableISA) callRegister(r abi.Register) {
	x.inst(portable.Inst{Op: portable.CallRegister, A: r})
}

func (x portableISA) word(dst abi.Register)   { x.inst(portable.Inst{Op: portable.Const64, A: dst}) }
func (x portableISA) narrow(dst abi.Register) { x.inst(portable.Inst{Op: portable.Const32, A: dst}) }

func (x portableISA) dataAddress(dst abi.Register) {
	x.inst(portable.Inst{Op: portable.Address, A: dst})
}

func (x portableISA) relocation(dst abi.Register) int {
	x.word(dst)
	return x.pc() - 8
}

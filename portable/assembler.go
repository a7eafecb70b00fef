package portable

import (
	"encoding/binary"
	"fmt"

	"github.com/jitkit/jitkit/abi"
)

// Assembler appends instructions to Code, to which others may append too. It
// keeps the first mistake for [Assembler.Err]. The zero Assembler is ready to use.
type Assembler struct {
	Code []byte

	unresolved int // uses of labels that are not bound yet
	err        error
}

// Label is a place in one Assembler's code. The zero Label is not bound yet.
type Label struct {
	bound bool
	pc    int
	uses  []int // the ends of the instructions that wait for pc
}

// Err returns the first mistake so far. A label that is used but not bound is one.
func (a *Assembler) Err() error {
	if a.err == nil && a.unresolved > 0 {
		return fmt.Errorf("portable: labels that were never bound are used %d times", a.unresolved)
	}
	return a.err
}

func (a *Assembler) fail(err error) {
	if a.err == nil {
		a.err = fmt.Errorf("portable: pc %d: %w", len(a.Code), err)
	}
}

// Emit appends any instruction.
func (a *Assembler) Emit(i Inst) {
	if err := i.Check(); err != nil {
		a.fail(err)
	}
	a.Code = i.Append(a.Code)
}

// emit appends i, whose Op must have one of the given forms.
func (a *Assembler) emit(i Inst, form, other syntax) {
	if s := ops[i.Op].syntax; s != form && s != other {
		a.fail(fmt.Errorf("%v takes the operands %q, not %q", i.Op, s, form))
	}
	a.Emit(i)
}

// Unary appends dst = op x.
func (a *Assembler) Unary(op Op, dst, x abi.Register) {
	a.emit(Inst{Op: op, A: dst, B: x}, twoRegs, twoRegs)
}

// Binary appends dst = x op y.
func (a *Assembler) Binary(op Op, dst, x, y abi.Register) {
	a.emit(Inst{Op: op, A: dst, B: x, C: y}, threeRegs, threeRegs)
}

// Imm appends dst = x op imm, or a load or store of dst at [x+imm].
func (a *Assembler) Imm(op Op, dst, x abi.Register, imm int) {
	a.emit(Inst{Op: op, A: dst, B: x, Imm: int64(imm)}, twoRegsImm, memory)
}

// Const appends the shortest instruction that puts value in dst.
func (a *Assembler) Const(dst abi.Register, value int64) {
	switch value {
	case int64(int32(value)):
		a.Emit(Inst{Op: Const, A: dst, Imm: value})
	case int64(uint32(value)):
		a.Emit(Inst{Op: Const32, A: dst, Imm: int64(int32(value))})
	default:
		a.Emit(Inst{Op: Const64, A: dst, Imm: value})
	}
}

// Jump appends a jump to a label.
func (a *Assembler) Jump(to *Label) { a.EmitTo(Inst{Op: Jump}, to) }

// Branch appends a jump that is taken if x compares with y as op says.
func (a *Assembler) Branch(op Op, x, y abi.Register, to *Label) {
	a.emit(Inst{Op: op, A: x, B: y}, branch, branch)
	a.use(to)
}

// BranchImm is Branch for the operations that compare with a constant.
func (a *Assembler) BranchImm(op Op, x abi.Register, y int16, to *Label) {
	a.emit(Inst{Op: op, A: x, Short: y}, branchImm, branchImm)
	a.use(to)
}

// EmitTo appends any instruction that has a target, and aims it at a label.
func (a *Assembler) EmitTo(i Inst, to *Label) {
	if !i.Op.has('T') {
		a.fail(fmt.Errorf("%v has no target", i.Op))
	}
	a.Emit(i)
	a.use(to)
}

// Bind puts l at the end of the code so far.
func (a *Assembler) Bind(l *Label) {
	if l.bound {
		a.fail(fmt.Errorf("label is already bound to pc %d", l.pc))
	}
	for _, end := range l.uses {
		a.aim(end, len(a.Code))
	}
	a.unresolved -= len(l.uses)
	*l = Label{bound: true, pc: len(a.Code)}
}

func (a *Assembler) use(l *Label) {
	if l.bound {
		a.aim(len(a.Code), l.pc)
		return
	}
	l.uses = append(l.uses, len(a.Code))
	a.unresolved++
}

func (a *Assembler) aim(end, pc int) { binary.LittleEndian.PutUint32(a.Code[end-4:], uint32(pc-end)) }

package s390x_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/archtest"
)

const sp, thread = 15, 8

func TestAssembler(t *testing.T) {
	type A = arch.Assembler
	toGo := fmt.Sprintf("lg %%r15,%d(%%r8); lg %%r14,%d(%%r8); ", arch.GoSPField, arch.GoLRField)
	port.CheckSequences(t, []archtest.Sequence{
		{Write: func(a A) { a.Return(); a.Align(4) }, Want: "br %r14; nopr %r0"},
		{Write: func(a A) { a.Load(2, sp, 16376); a.Store(sp, 3, -256) }, Want: "lg %r2,16376(%r15); stg %r15,-256(%r3)"},
		{Write: func(a A) { a.Load(abi.S390X.Float(15), 2, 8); a.Store(abi.S390X.Float(0), 2, -8) }, Want: "ldy %f15,8(%r2); stdy %f0,-8(%r2)"},
		{Write: func(a A) { a.Load32(1, 2, 4100) }, Want: "llgf %r1,4100(%r2)"},
		{Write: func(a A) { a.StoreConst(1<<31, thread, 4) }, Want: "llilf %r0,-2147483648; sty %r0,4(%r8)"},
		{Write: func(a A) { a.Const(3, 1<<64-2); a.Const(3, 1<<31) }, Want: "lgfi %r3,-2; llilf %r3,-2147483648"},
		{Write: func(a A) { a.Const(3, 5<<32|7) }, Want: "llihf %r3,5; iilf %r3,7"},
		{Write: func(a A) { a.AddSP(-16); a.AddSP(4112) }, Want: "lay %r15,-16(%r15); lay %r15,4112(%r15)"},
		{Write: func(a A) { a.Jump(pc + 8); a.Call(pc) }, Want: "jg 0x100001000; brasl %r14,0x100000ff8"},
		{Write: func(a A) { a.JumpFar(3<<32 | 4) }, Want: "llihf %r1,3; iilf %r1,4; br %r1"},
		{Write: func(a A) { a.JumpVia(sp, 8); a.CallVia(thread, 8) }, Want: "lg %r1,8(%r15); br %r1; lg %r1,8(%r8); basr %r14,%r1"},
		{Write: func(a A) { a.LinkIfEqual(1, 0, pc) }, Want: "cgr %r1,%r0; nopr %r0; jge 0x100000ff8"},
		{Write: func(a A) { a.Suspend(); a.Unsuspend() }, Want: "stg %r14,8(%r15); lg %r14,8(%r15)"},
		{Write: func(a A) { a.SetReturn(pc + 8) }, Want: "larl %r14,0x100001000"},
		{Write: A.CallGo, Want: toGo + fmt.Sprintf("lg %%r1,%d(%%r8); br %%r1", arch.CallbackField)},
		{Write: A.ReturnToGo, Want: toGo + "br %r14"},
	})
}

// The vectors' base is r1, so they are saved last and restored first.
func TestSaveAndRestoreRegisters(t *testing.T) {
	general := fmt.Sprintf("stmg %%r0,%%r7,%d(%%r8); stmg %%r9,%%r12,%d(%%r8); stmg %%r14,%%r14,%d(%%r8)",
		port.RegisterField(0), port.RegisterField(9), port.RegisterField(14))
	first := port.RegisterField(abi.S390X.Float(0))
	vectors := fmt.Sprintf("lay %%r1,%d(%%r8)", first)
	for n := range 32 {
		vectors += fmt.Sprintf("; vst %%v%d,%d(%%r1),0", n, n*(port.RegisterField(abi.S390X.Float(1))-first))
	}
	port.CheckSequences(t, []archtest.Sequence{
		{Write: arch.Assembler.SaveRegisters, Want: general + "; " + vectors},
		{Write: arch.Assembler.RestoreRegisters, Want: strings.NewReplacer("stmg", "lmg", "vst", "vl").Replace(vectors + "; " + general)},
	})
}

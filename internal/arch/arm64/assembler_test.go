package arm64_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/archtest"
)

const sp, thread = 33, 28

func TestAssembler(t *testing.T) {
	type A = arch.Assembler
	toGo := func(way int) string {
		return fmt.Sprintf("ldr x8, [x28,#%d]; mov sp, x8; ldr x29, [x28,#%d]; ldr x30, [x28,#%d]; mov x9, #%#x; ldr x8, [x28,#%d]; br x8",
			arch.GoSPField, arch.GoFPField, arch.GoLRField, way, arch.CallbackField)
	}
	port.CheckSequences(t, []archtest.Sequence{
		{Write: func(a A) { a.Align(16) }, Want: "nop; nop"},
		{Write: func(a A) { a.Load(1, sp, 16376); a.Load(1, 2, -256); a.Load(1, 2, 4) }, Want: "ldr x1, [sp,#16376]; ldur x1, [x2,#-256]; ldur x1, [x2,#4]"},
		{Write: func(a A) { a.Load(abi.ARM64.Float(31), 2, 8); a.Store(abi.ARM64.Float(0), 2, -8) }, Want: "ldr d31, [x2,#8]; stur d0, [x2,#-8]"},
		{Write: func(a A) { a.Load(sp, thread, 8) }, Want: "ldr x8, [x28,#8]; mov sp, x8"},
		{Write: func(a A) { a.Store(sp, thread, 8) }, Want: "mov x8, sp; str x8, [x28,#8]"},
		{Write: func(a A) { a.Load32(9, 1, 16380) }, Want: "ldr w9, [x1,#16380]"},
		{Write: func(a A) { a.StoreConst(0x8000_0001, thread, 4) }, Want: "mov x8, #0x1; movk x8, #0x8000, lsl #16; str w8, [x28,#4]"},
		{Write: func(a A) { a.Const(3, 5<<48|7) }, Want: "mov x3, #0x7; movk x3, #0x5, lsl #48"},
		{Write: func(a A) { a.Const(3, 0xffff_1234_ffff_fffe) }, Want: "mov x3, #0xfffffffffffffffe; movk x3, #0x1234, lsl #32"},
		{Write: func(a A) { a.AddSP(-16); a.AddSP(4112) }, Want: "sub sp, sp, #0x10; add sp, sp, #0x1, lsl #12; add sp, sp, #0x10"},
		{Write: func(a A) { a.Jump(pc + 64); a.Call(pc) }, Want: "b .+0x40; bl .-0x4"},
		{Write: func(a A) { a.JumpFar(3<<32 | 4) }, Want: "mov x8, #0x4; movk x8, #0x3, lsl #32; br x8"},
		{Write: func(a A) { a.JumpVia(sp, -8); a.CallVia(thread, 8) }, Want: "ldur x8, [sp,#-8]; br x8; ldr x8, [x28,#8]; blr x8"},
		{Write: func(a A) { a.LinkIfEqual(8, 9, pc) }, Want: "cmp x8, x9; b.ne .+0x8; b .-0x8"},
		{Write: func(a A) { a.Suspend(); a.Unsuspend(); a.Return() }, Want: "stp x29, x30, [sp,#-16]; ldp x29, x30, [sp,#-16]; ret"},
		{Write: func(a A) { a.SetReturn(pc + 12) }, Want: "adrp x30, .+0x1000; add x30, x30, #0x4"},
		{Write: A.CallGo, Want: toGo(1)},
		{Write: A.ReturnToGo, Want: toGo(0)},
	})
}

func TestSaveAndRestoreRegisters(t *testing.T) {
	var saves []string
	for r := range abi.Register(31) {
		if r != thread {
			saves = append(saves, fmt.Sprintf("str x%d, [x28,#%d]", r, port.RegisterField(r)))
		}
	}
	for n := range 32 {
		saves = append(saves, fmt.Sprintf("str q%d, [x28,#%d]", n, port.RegisterField(abi.ARM64.Float(n))))
	}
	save := strings.Join(saves, "; ")
	port.CheckSequences(t, []archtest.Sequence{
		{Write: arch.Assembler.SaveRegisters, Want: save},
		{Write: arch.Assembler.RestoreRegisters, Want: strings.ReplaceAll(save, "str", "ldr")},
	})
}

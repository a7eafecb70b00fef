package portable_test

import (
	"fmt"
	"log"

	"github.com/jitkit/jitkit/portable"
)

// This sums the longs from r1 down to 1, and lists the code.
func Example() {
	var a portable.Assembler
	var loop, done portable.Label
	a.Const(portable.R0, 0)
	a.Bind(&loop)
	a.BranchImm(portable.IfLessImm64, portable.R1, 1, &done)
	a.Binary(portable.Add, portable.R0, portable.R0, portable.R1)
	a.Imm(portable.AddImm, portable.R1, portable.R1, -1)
	a.Jump(&loop)
	a.Bind(&done)
	a.Emit(portable.Inst{Op: portable.Return})
	if err := a.Err(); err != nil {
		log.Fatal(err)
	}

	for pc := 0; pc < len(a.Code); {
		inst, err := portable.Decode(a.Code[pc:])
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%#02x %s\n", pc, inst.Text(uint64(pc)))
		pc += inst.Len()
	}
	// Output:
	// 0x00 Const r0, 0
	// 0x08 IfLessImm64 r1, 1, 0x28
	// 0x10 Add r0, r0, r1
	// 0x18 AddImm r1, r1, -1
	// 0x20 Jump 0x8
	// 0x28 Return
}

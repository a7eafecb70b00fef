// Hello is the smallest backend: it describes some machine code by hand, installs
// it and calls it.
package main

import (
	"fmt"
	"log"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
	"github.com/jitkit/jitkit/portable"
)

// add returns the sum of its two arguments.
var add = map[abi.Target][]byte{
	abi.AMD64: {0x48, 0x8D, 0x04, 0x16, 0xC3},                   // lea rax, [rsi+rdx]; ret
	abi.ARM64: {0x20, 0x00, 0x02, 0x8B, 0xC0, 0x03, 0x5F, 0xD6}, // add x0, x1, x2; ret
	abi.S390X: {0xB9, 0x08, 0x00, 0x23, 0x07, 0xFE},             // agr %r2, %r3; br %r14
	abi.Portable: portable.Inst{Op: portable.Return}.Append(
		portable.Inst{Op: portable.Add, A: portable.R0, B: portable.R1, C: portable.R2}.Append(nil)),
}

func main() {
	target := abi.Host()
	if nmethod.Supported(target) != nil {
		target = abi.Portable
	}

	unit := &codestream.Unit{
		Name:      "add",
		Signature: abi.Sig(abi.Long, abi.Long, abi.Long),
		Format:    codestream.Format{Target: target},
		Text:      add[target],
	}
	check(unit.SetCode(&codestream.Code{
		Sites: []codestream.Site{{PC: 0, Kind: codestream.SiteMark, Mark: codestream.MarkVerifiedEntry}},
	}))

	rt, err := nmethod.NewRuntime(nmethod.Config{Target: target})
	check(err)
	defer rt.Close()
	thread, err := rt.NewThread()
	check(err)
	code, err := installer.Install(thread, unit, nil)
	check(err)
	sum, err := thread.Call(code.Method(), guest.Long(40), guest.Long(2))
	check(err)
	fmt.Println("40 + 2 =", sum.Long())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

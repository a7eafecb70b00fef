package codestream_test

import (
	"fmt"
	"log"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
)

// A leaf function is machine code, an entry mark and a signature.
func ExampleUnit_SetCode() {
	unit := codestream.Unit{
		Name:      "add",
		Signature: abi.Sig(abi.Long, abi.Long, abi.Long),
		Format:    codestream.Format{Target: abi.AMD64},
		Text:      []byte{0x48, 0x8D, 0x04, 0x16, 0xC3}, // lea rax, [rsi+rdx]; ret
	}
	err := unit.SetCode(&codestream.Code{
		Sites: []codestream.Site{{Kind: codestream.SiteMark, Mark: codestream.MarkVerifiedEntry}},
	})
	if err != nil {
		log.Fatal(err)
	}
	code, err := unit.Decode()
	fmt.Println(code.CodeSize, code.Sites[0].Mark, err)
	// Output: 5 VERIFIED_ENTRY <nil>
}

func ExampleWriter() {
	var w codestream.Writer
	defer w.Release()
	code := &codestream.Code{Name: "stub", Stub: true, Comments: make([]codestream.Comment, 3000)}
	if err := w.Write(code, codestream.Format{Target: abi.AMD64}); err != nil {
		log.Fatal(err)
	}
	for _, chunk := range w.Chunks() {
		fmt.Println(len(chunk), "bytes")
	}
	// Output:
	// 24564 bytes
	// 2471 bytes
}

func ExampleFields() {
	cutOff := []byte{0, 1, 0, 0, 0, 's', 0, 2, 0, 0, 0, 16, 0}
	err := codestream.Fields(cutOff, codestream.Format{Target: abi.AMD64}, func(f codestream.Field) {
		fmt.Printf("%d %s = %d %q\n", f.Offset, f.Label, f.Value, f.Text)
	})
	fmt.Println(err)
	// Output:
	// 0 code:flags = 0 ""
	// 1 name = 1 "s"
	// 7 sites:length = 2 ""
	// stream offset 11 (targetCodeSize): expected 4 bytes, found the end of the stream
}

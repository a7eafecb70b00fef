package codestream_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/corpus"
)

func TestValueNamesAreTheVMs(t *testing.T) {
	for _, dialect := range []codestream.Dialect{codestream.JDK17, codestream.JDK25} {
		var vm struct{ Tags, Marks, Registers map[string]int64 }
		data, err := fs.ReadFile(corpus.Builtin(), fmt.Sprintf("constants-%d.json", dialect))
		if err == nil {
			err = json.Unmarshal(data, &vm)
		}
		if err != nil || len(vm.Tags) == 0 {
			t.Fatal(err)
		}
		format := codestream.Format{Target: abi.AMD64, Dialect: dialect}
		delete(vm.Marks, "INVOKE_INVALID")
		for label, numbers := range map[string]map[string]int64{"tag": vm.Tags, "mark:id": vm.Marks, "register": vm.Registers} {
			for name, number := range numbers {
				if got := format.ValueName(codestream.Field{Label: label, Value: number}); got != name {
					t.Errorf("dialect %d, %s %d: got %q, want %q", dialect, label, number, got, name)
				}
			}
		}
	}
}

func ExampleFormat_ValueName() {
	field := codestream.Field{Label: "register", Value: 16}
	fmt.Println(codestream.Format{Target: abi.AMD64, Dialect: codestream.JDK17}.ValueName(field))
	fmt.Println(codestream.Format{Target: abi.AMD64, Dialect: codestream.JDK25}.ValueName(field))
	// Output:
	// xmm0
	// r16
}

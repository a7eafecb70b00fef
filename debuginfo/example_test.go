package debuginfo_test

import (
	"fmt"
	"log"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
)

// numbered is for a backend whose addresses are small numbers already.
type numbered struct{}

func (numbered) Method(address uint64) int { return int(address) }
func (numbered) Class(address uint64) int  { return int(address) }
func (numbered) Handle(handle uint64) int  { return int(handle) }

func ExampleBuilder() {
	// A call in method 1, which is inlined into method 0. It returns to pc 24, and
	// its exceptions go to pc 80.
	var b debuginfo.Builder
	b.Reset(48, numbered{})
	b.Add(24, debuginfo.AtCall, &debuginfo.Info{
		Oops: []debuginfo.Oop{{At: debuginfo.AtSP(16), Size: 8}},
		Frames: []debuginfo.Frame{
			{Method: 0, BCI: 7, DuringCall: true, Locals: []debuginfo.Value{debuginfo.Slot(abi.Object, 16)}},
			{Method: 1, BCI: 2, DuringCall: true},
		},
	}, 80)
	table, err := b.Table()
	if err != nil {
		log.Fatal(err)
	}

	call, _ := table.Find(24, debuginfo.AtCall)
	var info debuginfo.Info
	call.Scopes(&info)
	fmt.Println("root at sp +", call.AppendOops(nil)[0].At.Offset)
	fmt.Printf("%+v\n", call.AppendPositions(nil))
	fmt.Println(info.Frames[0].Locals)
	fmt.Println(call.Handler())
	// Output:
	// root at sp + 16
	// [{Method:1 BCI:2} {Method:0 BCI:7}]
	// [object stack sp+16]
	// 80 true
}

package guest_test

import (
	"fmt"

	"github.com/jitkit/jitkit/guest"
)

func ExampleValue() {
	v := guest.Float(-1.5)
	fmt.Println(v, v.Kind, v.Float()*2)
	// Output: float -1.5 float -3
}

func ExampleTrace() {
	recursion := guest.Position{Method: "fib", BCI: 12, Compiled: true}
	fmt.Print(guest.Trace{{Method: "add", BCI: 3, Compiled: true, Inlined: true}, recursion, recursion, {Method: "main\x1b[2J", BCI: 0}})
	// Output:
	// at add @ 3 (inlined)
	// 	at fib @ 12 (compiled), 2 times
	// 	at "main\x1b[2J" @ 0 (interpreted)
}

func ExampleCompression() {
	c := guest.Compression{Base: 0x8_0000_0000, Shift: 3}
	narrow, ok := c.Narrow(0x8_0000_0040)
	fmt.Printf("%d %v %#x\n", narrow, ok, c.Widen(narrow))
	_, ok = c.Narrow(0x8_0000_0041)
	fmt.Println(ok)
	// Output:
	// 8 true 0x800000040
	// false
}

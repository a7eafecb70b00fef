package abi_test

import (
	"fmt"

	"github.com/jitkit/jitkit/abi"
)

// A backend asks a target's convention where a method finds its arguments.
func ExampleConvention_Locate() {
	target, sig := abi.AMD64, abi.Sig(abi.Long, abi.Object, abi.Double, abi.Int)
	args, stackBytes := target.Convention().Locate(sig)
	for i, arg := range args {
		fmt.Println(sig.Params[i], "in", target.RegisterName(arg.Register))
	}
	fmt.Println(stackBytes, "bytes on the stack")
	// Output:
	// object in rsi
	// double in xmm0
	// int in rdx
	// 0 bytes on the stack
}

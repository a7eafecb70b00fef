package nmethod_test

import (
	"testing"

	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

func TestTypedCallsPassArgumentsInOrder(t *testing.T) {
	vm := toy.New(t, nmethod.Config{}, `
		func none() int; return 7
		func two(a b) int; a = mul a 10; a = add a b; return a
		func three(a b c) int; a = call two a b; a = call two a c; return a`).Compile()
	none, err := nmethod.Func0[int32](vm.Method("none"))
	vm.Check(err)
	two, err := nmethod.Func2[int32, int32, int32](vm.Method("two"))
	vm.Check(err)
	three, err := nmethod.Func3[int32, int32, int32, int32](vm.Method("three"))
	vm.Check(err)
	toy.Equal(t, "none", must(none(vm.Thread)), 7)
	toy.Equal(t, "two", must(two(vm.Thread, 1, 2)), 12)
	toy.Equal(t, "three", must(three(vm.Thread, 1, 2, 3)), 123)
}

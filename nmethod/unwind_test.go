package nmethod_test

import (
	"testing"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

func TestExceptionFromResolveWhileUnwindingIsThrown(t *testing.T) {
	const source = `
		func main() int
			x = call middle catch caught @e; return 0
		caught:
			x = load @e; return x
		func middle() int
			x = call thrower; return x
		func thrower() int
			@e = call new 1 1; throw @e`
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		var vm *toy.VM
		config.Resolve = func(t *nmethod.Thread, _ *nmethod.Method) error {
			return &guest.Exception{Ref: vm.New(t, 1, 2)}
		}
		vm = toy.New(t, config, source).Define("main", "thrower").Compile("middle")
		vm.Expect(2, "main")
	})
}

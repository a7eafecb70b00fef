package nmethod_test

import (
	"testing"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

func TestDeoptimizingFrameKeepsItsVersionWhenItsCodeIsFreed(t *testing.T) {
	for _, redefine := range []bool{false, true} {
		toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
			var vm *toy.VM
			config.OnTrap = func(t *nmethod.Thread, code *nmethod.Code, _ *guest.Trap) {
				code.Retire()
				if vm.Check(t.Sweep()); redefine {
					vm.Funcs = toy.Parse("func f() int; trap; return 2")
					vm.Define()
				}
			}
			vm = toy.New(t, config, "func f() int; trap; return 1").Define().Compile()
			vm.Expect(1, "f")
		})
	}
}

func TestCodeInstalledDuringARedefinitionIsNotLeftInUse(t *testing.T) {
	var vm *toy.VM
	redefined := false
	vm = toy.New(t, nmethod.Config{Holds: func(guest.Assumption) bool {
		if !redefined { // as another goroutine might at this moment
			redefined = true
			vm.Define()
		}
		return true
	}}, fib).Define()
	unit, _ := assuming(vm)
	_, err := installer.Install(vm.Thread, unit, anySymbol)
	toy.WantError(t, err, guest.ErrDependenciesFailed)
}

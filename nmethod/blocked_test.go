package nmethod_test

import (
	"testing"
	"time"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

// A callback may wait for the compiler's mutex, whose holder installs and so sweeps.
func TestBlockedCallbackHoldsUpNoSweep(t *testing.T) {
	const source = `
		func main() int
			@r = call new 1 1; x = vcall area @r; x = call late; call interpreted; return x
		func late() int
			trap; return 7
		func area.1(@r) int
			return 1`
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		var vm *toy.VM
		awaitSweep := func(callback string) {
			swept := make(chan error, 1)
			other := vm.NewThread()
			go func() { swept <- other.Sweep() }()
			select {
			case err := <-swept:
				vm.Check(err)
			case <-time.After(5 * time.Second):
				t.Errorf("a sweep waits for %s", callback)
			}
		}
		config.Resolve = func(t *nmethod.Thread, m *nmethod.Method) error {
			awaitSweep("Resolve")
			vm.Define(m.Name()).Install(t, m.Name())
			return nil
		}
		config.Dispatch = func(*nmethod.Thread, uint64, *nmethod.Method) (*nmethod.Method, error) {
			awaitSweep("Dispatch")
			return vm.Method("area.1"), nil
		}
		config.OnTrap = func(*nmethod.Thread, *nmethod.Code, *guest.Trap) { awaitSweep("OnTrap") }
		vm = toy.New(t, config, source).Compile("main", "area.1")
		_, err := vm.Runtime.Define("interpreted", abi.Signature{}, nmethod.Interpreter{
			Run: func(*nmethod.Thread, *guest.Frame) nmethod.Outcome {
				awaitSweep("an interpreter")
				return nmethod.Outcome{}
			},
		})
		vm.Check(err)
		vm.Expect(7, "main")
	})
}

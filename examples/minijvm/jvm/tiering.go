package jvm

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/examples/minijvm/baseline"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
)

// A method is compiled when it is first called. If it loses its code, it is
// interpreted until it has been called or has looped this often.
const hotCalls, hotLoops = 20, 100

// method is what a runtime knows of a program's method.
type method struct {
	*program.Method
	handle *nmethod.Method
	// tier is empty until the method is first needed.
	tier         Tier
	calls, loops int
	tooLarge     bool
}

// installation says where a piece of code came from.
type installation struct {
	tier Tier
	unit *codestream.Unit
}

func (vm *VM) handle(m *program.Method) (_ *nmethod.Method, err error) {
	known := &vm.methods[m.Index]
	if known.handle == nil {
		known.Method = m
		known.handle, err = vm.rt.Declare(m.Key, m.Signature)
	}
	return known.handle, err
}

// resolve gives a method its interpreter and its code.
func (vm *VM) resolve(t *nmethod.Thread, needed *nmethod.Method) error {
	found := vm.program.Methods[needed.Name()]
	if found == nil {
		return fmt.Errorf("the program has no method %q", needed.Name())
	}
	m := &vm.methods[found.Index]
	m.Method, m.handle, m.tier = found, needed, vm.tierOf(found)
	run := func(t *nmethod.Thread, f *guest.Frame) nmethod.Outcome { return vm.interpret(t, m, f) }
	if m.Code == nil {
		run = vm.library(found)
	}
	_, err := vm.rt.Define(m.Key, m.Signature, nmethod.Interpreter{Locals: m.MaxLocals, Fingerprint: m.Fingerprint, Run: run})
	if err != nil || vm.restoring != nil { // a snapshot's classes must be loaded first
		return err
	}
	return vm.compileMethod(t, m)
}

func (vm *VM) tierOf(m *program.Method) Tier {
	if m.Code == nil {
		return Interp
	}
	if vm.options.Tier != Mixed {
		return vm.options.Tier
	}
	choices := []Tier{Interp, Baseline}
	if vm.graal.Code != nil {
		choices = append(choices, Graal)
	}
	random := rand.New(rand.NewPCG(vm.options.Seed, uint64(crc32.ChecksumIEEE([]byte(m.Key)))))
	return choices[random.IntN(len(choices))]
}

func (vm *VM) dispatch(_ *nmethod.Thread, klass uint64, selector *nmethod.Method) (*nmethod.Method, error) {
	return vm.override(vm.heap.classAt(klass).Class, vm.program.Methods[selector.Name()])
}

// override returns the method that a virtual call reaches in an instance of c.
func (vm *VM) override(c *program.Class, selector *program.Method) (*nmethod.Method, error) {
	if selector != nil {
		if m := vm.program.Dispatch(c, selector); m != nil {
			return vm.handle(m)
		}
	}
	return nil, fmt.Errorf("class %q lacks a method that is called", c.Name)
}

func (vm *VM) compileMethod(t *nmethod.Thread, m *method) error {
	if m.tier == Interp {
		return nil
	}
	return vm.compile(t, m, program.NoOSR)
}

// loopCode returns code that can take over an interpreted frame at the head of a loop, or nil.
func (vm *VM) loopCode(t *nmethod.Thread, m *method, f *guest.Frame) (*nmethod.Code, error) {
	if vm.options.Tier == Interp || len(f.Stack) > 0 {
		return nil, nil
	}
	if m.handle.OSR(f.BCI) == nil {
		if err := vm.compile(t, m, f.BCI); err != nil {
			return nil, err
		}
	}
	return m.handle.OSR(f.BCI), nil
}

// compile installs Graal's code for an entry point if that is wanted and still good, and otherwise the baseline compiler's.
func (vm *VM) compile(t *nmethod.Thread, m *method, bci int) error {
	entry := program.EntryPoint{Method: m.Method, BCI: bci}
	if u := vm.graal.Code[entry]; u != nil && m.tier == Graal && !vm.trapped[u] {
		if err := vm.install(t, installation{Graal, u}); !errors.Is(err, guest.ErrDependenciesFailed) {
			return err
		}
	}
	for !m.tooLarge {
		u, err := baseline.Compile(entry, baseline.Options{Program: vm.program, Target: vm.options.Target, Dialect: vm.options.Dialect, IsLeaf: vm.isLeaf})
		if err == nil {
			err = vm.install(t, installation{Baseline, u})
		}
		// Loading the classes that the code names may break what it assumes. Then compile again.
		if m.tooLarge = errors.Is(err, baseline.ErrTooLarge); !m.tooLarge && !errors.Is(err, guest.ErrDependenciesFailed) {
			return err
		}
	}
	return nil
}

func (vm *VM) install(t *nmethod.Thread, in installation) error {
	for _, c := range in.unit.Classes {
		if err := vm.load(t, vm.program.Class(c.Name)); err != nil {
			return err
		}
	}
	code, err := installer.Install(t, in.unit, vm.symbol)
	if err != nil {
		return err
	}
	if vm.installed[code] = in; vm.options.OnInstall != nil {
		vm.options.OnInstall(in.tier, in.unit, code)
	}
	return nil
}

func (vm *VM) symbol(kind installer.SymbolKind, name string) (value uint64, ok bool) {
	switch kind {
	case installer.Class:
		c := vm.program.Class(name)
		return vm.heap.klass(c), c != nil
	case installer.Object:
		if _, ok := vm.heap.globals[name]; ok {
			return uint64(vm.heap.global(name)), true
		}
	case installer.Value:
		return vm.heap.cardBase, name == program.CardTableBase
	}
	return 0, false
}

// trap is told of each frame that deoptimizes.
func (vm *VM) trap(_ *nmethod.Thread, code *nmethod.Code, trap *guest.Trap) {
	vm.report.Deopts++
	asked := trap.Reason != guest.Invalidated && trap.Reason != guest.UncompiledHandler
	if frames := trap.Scopes.Frames; asked && vm.report.FirstTrap == nil && len(frames) > 0 {
		innermost := frames[len(frames)-1]
		vm.report.FirstTrap = &program.Trap{
			Unit: trap.Method, PC: trap.PC, Reason: trap.Reason.String(), Action: trap.Action.String(), Method: innermost.Method, BCI: innermost.BCI,
		}
	}
	if trap.Action >= guest.Reinterpret {
		vm.trapped[vm.installed[code].unit] = true
		code.Retire()
	}
}

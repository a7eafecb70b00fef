package jvm

import (
	"slices"

	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// hierarchy is the classes that are loaded, and what code assumes about them. A class
// is loaded before its first instance is made, and before code that names it is installed.
type hierarchy struct {
	loaded   []*program.Class
	isLoaded []bool // by Index
	relied   map[guest.Assumption]bool
}

func newHierarchy(p *program.Program) hierarchy {
	return hierarchy{isLoaded: make([]bool, len(p.Classes)), relied: map[guest.Assumption]bool{}}
}

// load loads c, and invalidates the code that assumed there was no such class.
func (vm *VM) load(t *nmethod.Thread, c *program.Class) error {
	if c == nil || vm.isLoaded[c.Index] {
		return nil
	}
	vm.isLoaded[c.Index], vm.loaded = true, append(vm.loaded, c)
	for a := range vm.relied {
		if vm.contradicts(c, a) {
			delete(vm.relied, a)
			if _, err := t.Break(a); err != nil {
				return err
			}
		}
	}
	return nil
}

func (vm *VM) holds(a guest.Assumption) bool {
	return !slices.ContainsFunc(vm.loaded, func(c *program.Class) bool { return vm.contradicts(c, a) })
}

// rely is holds for code that is being installed.
func (vm *VM) rely(a guest.Assumption) bool {
	if a.Claim == guest.MethodUnchanged || a.Claim == guest.NoFinalizableSubclass {
		return true // nothing here redefines a method or runs a finalizer
	}
	vm.relied[a] = true
	return vm.holds(a)
}

// isLeaf lets the baseline compiler speculate, except in its own tier, which is to run with no interpreter.
func (vm *VM) isLeaf(c *program.Class) bool {
	return vm.options.Tier != Baseline && vm.holds(guest.Assumption{Claim: guest.LeafType, Subject: c.Name})
}

func (vm *VM) contradicts(c *program.Class, a guest.Assumption) bool {
	subject := vm.program.Class(a.Subject)
	if subject == nil || !c.IsA(subject) {
		return false
	}
	switch a.Claim {
	case guest.LeafType:
		return c != subject
	case guest.ConcreteSubtype:
		only := vm.program.Class(a.Detail)
		return !c.IsAbstract() && (only == nil || !c.IsA(only))
	case guest.ConcreteMethod:
		only := vm.program.Methods[a.Detail]
		return !c.IsAbstract() && (only == nil || vm.program.Dispatch(c, only) != only)
	}
	return false
}

package jvm

import (
	"bytes"
	"errors"
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// routine is a host function that ends as Go functions do. A *guest.Exception is thrown in its caller.
type routine func(t *nmethod.Thread, args []guest.Value) (guest.Value, error)

func (r routine) outcome(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
	v, err := r(t, args)
	if err != nil {
		return t.Fail(err)
	}
	return nmethod.Return(v)
}

func (vm *VM) bind(name string, sig abi.Signature, convention nmethod.HostConvention, r routine) error {
	_, err := vm.rt.Bind(name, sig, convention, r.outcome)
	return err
}

// bindHost binds the methods of programs.Host.
func (vm *VM) bindHost() error {
	takesLong := abi.Sig(abi.Void, abi.Long)
	_, err := cont.BindYield(vm.rt, "programs.Host.yield(J)V", takesLong, vm.scope)
	return errors.Join(err,
		vm.bind("programs.Host.emit(J)V", takesLong, nmethod.Java, func(t *nmethod.Thread, args []guest.Value) (guest.Value, error) {
			return guest.Value{}, vm.stress(t, vm.record(event("emit", args[0])))
		}),
		vm.bind("programs.Host.gc()V", abi.Signature{}, nmethod.Java, func(t *nmethod.Thread, _ []guest.Value) (guest.Value, error) {
			return guest.Value{}, vm.stress(t, vm.record("gc")|GC)
		}))
}

func event(name string, v guest.Value) string { return name + " " + strconv.FormatInt(v.Long(), 10) }

// everyHostCallUntil is the number of Host calls after which the stresses come 16 times for each doubling.
const everyHostCallUntil = 1024

// record notes a Host call, and returns the stresses that are due at it.
func (vm *VM) record(event string) Stress {
	vm.report.Events = append(vm.report.Events, event)
	vm.hostCalls++
	if n := uint(vm.hostCalls); n > everyHostCallUntil && bits.Len(n)-bits.TrailingZeros(n) > 5 {
		return 0
	}
	return vm.options.Stress
}

func (vm *VM) pinned(t *nmethod.Thread, pin *guest.Pin) error {
	vm.report.Pins++
	return vm.stress(t, vm.record(event("yield", pin.Value)))
}

// yielded follows a yield that has suspended the call.
func (vm *VM) yielded(v guest.Value) error {
	due := vm.record(event("yield", v))
	if due&Evict != 0 {
		if err := vm.Freeze(); err != nil {
			return err
		}
	}
	if err := vm.stress(vm.thread, due); err != nil || due&Snapshot == 0 {
		return err
	}
	var snapshot bytes.Buffer
	if err := vm.Save(&snapshot); err != nil {
		return err
	}
	return vm.restore(&snapshot)
}

// stress applies those of the due stresses that any Host call gets.
func (vm *VM) stress(t *nmethod.Thread, due Stress) error {
	if due&Deopt != 0 {
		if err := vm.reinstall(t); err != nil {
			return err
		}
	}
	if due&GC != 0 {
		return vm.collect(t)
	}
	return nil
}

// reinstall invalidates all code, and installs again what was in use.
func (vm *VM) reinstall(t *nmethod.Thread) error {
	var inUse []installation
	for code, in := range vm.installed {
		if code.State() == nmethod.InUse {
			inUse = append(inUse, in)
		}
	}
	err := t.Invalidate(slices.Collect(maps.Keys(vm.installed))...)
	clear(vm.installed)
	for _, in := range inUse {
		err = errors.Join(err, vm.install(t, in))
	}
	return err
}

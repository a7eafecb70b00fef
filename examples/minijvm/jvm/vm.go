// Package jvm is a small Java virtual machine on jitkit, and the reference for
// embedding it. jitkit installs, calls, deoptimizes, freezes and thaws. This package
// has what is Java's: a heap, classes, monitors, an interpreter and a tiering policy.
//
// A [VM] runs one call at a time, inside a continuation that programs.Host.yield suspends.
package jvm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// VM runs a program. It is for one goroutine at a time.
type VM struct {
	program *program.Program
	options Options
	// graal is the captured code, or none if it is not to be used.
	graal program.Units
	heap  *heap
	scope *cont.Scope

	state
	report Report
	// hostCalls counts those since Start, and earlierFreezes the runtime's before it.
	hostCalls      int
	earlierFreezes uint64
}

// state is all that goes when the runtime is replaced.
type state struct {
	rt *nmethod.Runtime
	// thread runs the call, and spare is the one that Evict changes to.
	thread, spare *nmethod.Thread
	call          *cont.Continuation

	methods   []method // by Index
	installed map[*nmethod.Code]installation
	// trapped is the code that has asked not to be run again.
	trapped map[*codestream.Unit]bool
	hierarchy
	monitors

	// restoring is set while a snapshot is read.
	restoring *decoder
}

// Report says what a call has done since it was started or restored.
type Report struct {
	program.Outcome
	// Bytecodes counts those interpreted, Deopts frames, and Freezes copies of frames to Go's heap.
	Bytecodes   int64 `json:"bytecodes"`
	Deopts      int   `json:"deopts"`
	Collections int   `json:"collections"`
	Freezes     int   `json:"freezes"`
	Snapshots   int   `json:"snapshots"`
	Pins        int   `json:"pins"`
	// FirstTrap is nil if no compiled code asked to deoptimize.
	FirstTrap *program.Trap `json:"-"`
}

var errNoCall = errors.New("no call is under way")

// New returns a VM, which must be closed. If the host cannot run the tier or the
// target, the error wraps [guest.ErrUnsupported].
func New(p *program.Program, o Options) (*VM, error) {
	if o.Target == 0 {
		o.Target = BestTarget()
	}
	heapBytes, stackBytes, _ := sizes()
	o.Dialect = cmp.Or(o.Dialect, codestream.JDK25)
	o.HeapBytes, o.StackBytes = cmp.Or(o.HeapBytes, heapBytes), cmp.Or(o.StackBytes, stackBytes)
	vm := &VM{program: p, options: o}
	if err := vm.chooseTier(); err != nil {
		return nil, err
	}
	vm.scope = cont.NewScope("minijvm", cont.Options{LocksTravel: o.LocksTravel, OnPinned: vm.pinned})
	var err error
	if vm.heap, err = newHeap(p, o.HeapBytes, vm.graal.Constants); err != nil {
		return nil, err
	}
	if err := vm.Reset(); err != nil {
		return nil, errors.Join(err, vm.Close())
	}
	return vm, nil
}

func (vm *VM) chooseTier() error {
	tier, unsupported := &vm.options.Tier, CanRunGraal(vm.program, vm.options.Target)
	switch {
	case *tier == "" && unsupported == nil:
		*tier = Graal
	case *tier == "":
		*tier = Baseline
	case !slices.Contains(Tiers, *tier):
		return fmt.Errorf("there is no tier %q", *tier)
	case *tier == Graal && unsupported != nil:
		return unsupported
	}
	if unsupported != nil || *tier == Baseline || *tier == Interp {
		return nil
	}
	units, err := vm.program.Units(vm.options.Dialect)
	if err == nil {
		vm.graal = *units
	}
	return err
}

// Options returns the VM's settings, with the defaults filled in.
func (vm *VM) Options() Options { return vm.options }

// Close returns the VM's memory to the system.
func (vm *VM) Close() error { return errors.Join(vm.closeRuntime(), vm.heap.memory.Close()) }

func (vm *VM) closeRuntime() error {
	rt := vm.rt
	if rt == nil {
		return nil
	}
	vm.report, vm.earlierFreezes, vm.state = vm.Report(), 0, state{}
	return rt.Close()
}

// Reset gives the VM a fresh state: a new runtime with no code, and an empty heap.
func (vm *VM) Reset() (err error) {
	if err := vm.closeRuntime(); err != nil {
		return err
	}
	layout := &vm.program.Layout
	_, _, codeBytes := sizes()
	vm.state = state{
		methods: make([]method, len(vm.program.Methods)), hierarchy: newHierarchy(vm.program), monitors: monitors{heap: vm.heap},
		installed: map[*nmethod.Code]installation{}, trapped: map[*codestream.Unit]bool{},
	}
	vm.rt, err = nmethod.NewRuntime(nmethod.Config{
		Target: vm.options.Target, Layout: layout.Thread.ThreadLayout, StackBytes: vm.options.StackBytes, CodeCacheBytes: codeBytes,
		NarrowRefs: guest.Compression{Shift: layout.Compression.OopShift}, NarrowClasses: guest.Compression{Shift: layout.Compression.KlassShift},
		ClassOffset: layout.Object.KlassOffset, NarrowClassField: layout.Compression.Klasses,
		Resolve: vm.resolve, Dispatch: vm.dispatch, Holds: vm.rely, OnTrap: vm.trap,
		Heap: rebuilder{vm}, Monitors: &vm.monitors,
		OnOverflow: func(t *nmethod.Thread, _ *guest.StackOverflow) error { return vm.raise(t, program.StackOverflow) },
	})
	if err != nil {
		return err
	}
	if vm.thread, err = vm.rt.NewThread(); err != nil {
		return err
	}
	vm.heap.reset()
	vm.heap.allow(vm.slack())
	return errors.Join(vm.bindHost(), vm.bindBaselineRoutines(), vm.bindGraalRoutines())
}

// Run calls a static method, and resumes it until it ends. Code and static fields stay from earlier calls.
func (vm *VM) Run(m *program.Method, args ...guest.Value) (Report, error) {
	if err := vm.Start(m, args...); err != nil {
		return Report{}, err
	}
	return vm.Finish()
}

// Start prepares a call, for Resume to run.
func (vm *VM) Start(m *program.Method, args ...guest.Value) error {
	if vm.call != nil {
		return errors.New("another call is under way")
	}
	handle, err := vm.handle(m)
	if err != nil {
		return err
	}
	vm.beginReport()
	vm.call, err = cont.New(vm.thread, vm.scope, handle, args...)
	return err
}

func (vm *VM) beginReport() {
	vm.report, vm.hostCalls, vm.earlierFreezes = Report{Outcome: program.Outcome{Events: []string{}}}, 0, vm.rt.Stats().Freezes
	vm.heap.allocated = 0
	vm.heap.allow(vm.slack())
}

// Resume runs the call until it suspends or ends. An exception that ends it is
// no error: it is in the Report.
func (vm *VM) Resume() (suspended bool, err error) {
	if vm.call == nil {
		return false, errNoCall
	}
	v, status, err := vm.call.Resume(vm.thread, guest.Value{})
	if err == nil && status != cont.Done {
		return true, vm.yielded(v)
	}
	vm.call = nil
	if e, thrown := errors.AsType[*guest.Exception](err); thrown {
		vm.report.Throws = vm.heap.classOf(e.Ref).Name
	} else if err != nil {
		return false, err
	} else {
		vm.report.Result = (*program.Scalar)(&v)
	}
	return false, vm.checkAllReleased()
}

// Finish resumes the call until it ends.
func (vm *VM) Finish() (Report, error) {
	for {
		if suspended, err := vm.Resume(); !suspended || err != nil {
			return vm.Report(), err
		}
	}
}

// Report returns what the last call has done so far.
func (vm *VM) Report() Report {
	r := vm.report
	if vm.rt != nil {
		r.Freezes += int(vm.rt.Stats().Freezes - vm.earlierFreezes)
	}
	return r
}

// Freeze moves the suspended call's frames to Go's heap, and has another thread resume it.
func (vm *VM) Freeze() (err error) {
	if vm.call == nil {
		return errNoCall
	}
	if vm.spare == nil {
		if vm.spare, err = vm.rt.NewThread(); err != nil {
			return err
		}
	}
	vm.thread, vm.spare = vm.spare, vm.thread
	return vm.call.Freeze(vm.thread)
}

// Inspect describes the suspended call's frames.
func (vm *VM) Inspect() (guest.Stack, error) {
	if vm.call == nil {
		return guest.Stack{}, errNoCall
	}
	return vm.call.Inspect(vm.thread)
}

// Collect moves every object that is alive.
func (vm *VM) Collect() error { return vm.collect(vm.thread) }

package installer

import (
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/verify"
	"github.com/jitkit/jitkit/internal/vm"
)

// linker installs one unit at a time, and reuses its memory.
type linker struct {
	verifier verify.Verifier
	// The values found so far for the unit's classes and foreign calls, by their indexes.
	classes  []uint64
	routines []routine
	names    []vm.MethodName

	job
}

type job struct {
	rt      *vm.Runtime
	unit    *codestream.Unit
	plan    *verify.Plan
	symbols Symbols
	draft   vm.Draft
	pc      int // of the site being linked, or -1

	unresolved []Symbol
	reported   map[Symbol]bool
}

// routine is the target of foreign calls: a method, or else an address.
type routine struct {
	method  *vm.Method
	address uint64
	known   bool
}

func (l *linker) reset() {
	l.job = job{}
	clear(l.routines)
}

func (l *linker) install(t *vm.Thread, u *codestream.Unit, symbols Symbols) (code *vm.Code, err error) {
	l.job = job{rt: t.Runtime(), unit: u, symbols: symbols, pc: -1}
	if err := l.rt.CheckTarget(u.Format.Target, u.Features); err != nil {
		return nil, err
	}
	prefetch(u)
	if l.plan, err = l.verifier.Plan(u); err != nil {
		return nil, err
	}
	return t.Install(u.Text, u.Data, l.hasReceiver(), l.link)
}

func (l *linker) hasReceiver() bool {
	params := l.unit.Signature.Params
	return len(params) > 0 && params[0] == abi.Object
}

// hasRoomBeforeEntry reports whether nothing needs the code that comes before the entry, if there is any.
func (l *linker) hasRoomBeforeEntry() bool {
	plan := l.plan
	patched := slices.ContainsFunc(plan.Patches, func(p verify.Patch) bool { return !p.InData && int(p.PC) < plan.Entry })
	return l.hasReceiver() && (plan.Entry == 0 || plan.UnverifiedFirst && !patched)
}

func (l *linker) link(d vm.Draft) error {
	l.draft = d
	if err := l.describe(); err != nil {
		return err
	}
	methodCalls := 0
	for i := range l.plan.Calls {
		if l.plan.Calls[i].Kind != verify.Foreign {
			methodCalls++
		}
	}
	d.Expect(methodCalls, len(l.plan.Code.Assumptions), len(l.plan.Unchanged))
	l.classes = zeroed(l.classes, len(l.unit.Classes))
	l.routines = zeroed(l.routines, len(l.unit.Foreign))
	for i := range l.plan.Patches {
		if err := l.patch(&l.plan.Patches[i]); err != nil {
			return err
		}
	}
	for i := range l.plan.Calls {
		if err := l.call(&l.plan.Calls[i]); err != nil {
			return err
		}
	}
	if l.pc = -1; len(l.unresolved) > 0 {
		return &UnresolvedError{l.unresolved}
	}
	if l.plan.Barrier != nil {
		d.Guard(*l.plan.Barrier)
	}
	l.assume()
	return nil
}

func zeroed[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }

// lookup returns a symbol's value, or notes that it has none.
func (l *linker) lookup(kind SymbolKind, name string) (value uint64, ok bool) {
	if l.symbols != nil {
		value, ok = l.symbols(kind, name)
	}
	if s := (Symbol{kind, name}); !ok && kind != Method && !l.reported[s] {
		if l.reported == nil {
			l.reported = map[Symbol]bool{}
		}
		l.reported[s], l.unresolved = true, append(l.unresolved, s)
	}
	return value, ok
}

// objectName returns the name of an entry of the object pool, or of a handle after those.
func (l *linker) objectName(i int) string {
	if pooled := len(l.unit.Objects); i >= pooled {
		return l.unit.Handles[i-pooled].Name
	}
	return l.unit.Objects[i]
}

func (l *linker) describe() error {
	u, plan, code := l.unit, l.plan, l.plan.Code
	shape := vm.Shape{
		Entry: plan.Entry, FrameSize: int(code.FrameSize), FrameComplete: plan.FrameComplete,
		RoomBeforeEntry: l.hasRoomBeforeEntry(),
		Stub:            code.Stub, OSR: code.OSR, BCI: int(code.EntryBCI), Table: plan.Table,
		Extended: u.Conventions.Extension > 0, OldExtension: u.Conventions.OldExtension,
		OldReasons: u.Conventions.Reasons == codestream.JDK17,
		Classes:    make([]string, len(u.Classes)),
		Objects:    make([]guest.Ref, len(u.Objects)+len(u.Handles)),
	}
	for i, class := range u.Classes {
		shape.Classes[i] = class.Name
	}
	for i := range shape.Objects {
		ref, _ := l.lookup(Object, l.objectName(i))
		shape.Objects[i] = guest.Ref(ref)
	}
	l.names = l.names[:0]
	for i := range plan.Methods {
		l.names = append(l.names, vm.MethodName{Name: plan.Methods[i].Name, Signature: plan.Methods[i].Signature})
	}
	// The unit's own name comes last, since a stub is not among its methods.
	l.names = append(l.names, vm.MethodName{Name: u.Name, Signature: u.Signature})
	return l.draft.Describe(shape, l.names)
}

func (l *linker) patch(p *verify.Patch) (err error) {
	l.pc = int(p.PC)
	place := vm.Place{Operand: p.Operand, InData: p.InData, Narrow: p.Narrow}
	var value uint64
	var name string
	fits := true
	switch p.Kind {
	case verify.Object:
		if !l.draft.Embed(place, int(p.Symbol)) {
			return fmt.Errorf("the address of object %q does not fit the instruction or Config.NarrowRefs", l.objectName(int(p.Symbol)))
		}
		return nil
	case verify.Data:
		name, value = "the data section", l.draft.DataAddress()+uint64(p.Symbol)
	case verify.Relocation:
		name = l.unit.Relocations[p.Symbol].Name
		value, _ = l.lookup(Value, name)
	case verify.Method:
		var ok bool
		name = l.plan.Methods[p.Symbol].Name
		if value, ok = l.lookup(Method, name); !ok {
			if value, err = l.draft.Method(int(p.Symbol)).Entry(); err != nil {
				return err
			}
		}
	case verify.Class:
		if name = l.unit.Classes[p.Symbol].Name; l.classes[p.Symbol] == 0 {
			l.classes[p.Symbol], _ = l.lookup(Class, name)
		}
		if value = l.classes[p.Symbol]; p.Narrow {
			var narrow uint32
			if narrow, fits = l.rt.Config().NarrowClasses.Narrow(value); fits {
				value = uint64(narrow)
			}
		}
	}
	if !fits || !l.draft.Patch(place, value) {
		return fmt.Errorf("%#x, the value of %q, does not fit the instruction or its compression", value, name)
	}
	return nil
}

func (l *linker) call(c *verify.Call) error {
	l.pc = int(c.PC)
	call := vm.Call{
		Operand: c.Operand, Virtual: c.Kind == verify.Virtual, Foreign: c.Kind == verify.Foreign,
		Safepoint: c.HasDebug, WithLock: c.HoldsLocks,
	}
	switch c.Kind {
	case verify.Register:
		l.draft.CallRegister(call, l.draft.Method(int(c.Symbol)))
		return nil
	case verify.Direct, verify.Virtual:
		return l.draft.CallMethod(call, l.draft.Method(int(c.Symbol)))
	}
	r := &l.routines[c.Symbol]
	if !r.known {
		*r = l.findRoutine(l.unit.Foreign[c.Symbol].Name)
	}
	if r.method != nil {
		return l.draft.CallMethod(call, r.method)
	}
	if len(l.unresolved) > 0 {
		return nil // the install has failed, and goes on only to list the other names
	}
	return l.draft.CallAddress(c.Operand, r.address)
}

func (l *linker) findRoutine(name string) routine {
	if address, ok := l.rt.Routine(name); ok {
		return routine{address: address, known: true}
	}
	if m := l.rt.Lookup(name); m != nil && m.Callable() {
		return routine{method: m, known: true}
	}
	address, _ := l.lookup(Routine, name)
	return routine{address: address, known: true}
}

// assume turns the stream's assumptions and its list of methods into names.
func (l *linker) assume() {
	plan := l.plan
	class := func(address uint64) string { return l.unit.Classes[plan.ClassIndex(address)].Name }
	for _, a := range plan.Code.Assumptions {
		var named guest.Assumption
		switch a.Kind {
		case codestream.NoFinalizableSubclass:
			named = guest.Assumption{Claim: guest.NoFinalizableSubclass, Subject: class(a.Class)}
		case codestream.LeafType:
			named = guest.Assumption{Claim: guest.LeafType, Subject: class(a.Class)}
		case codestream.ConcreteSubtype:
			named = guest.Assumption{Claim: guest.ConcreteSubtype, Subject: class(a.Class), Detail: class(a.Subtype)}
		case codestream.ConcreteMethod:
			named = guest.Assumption{Claim: guest.ConcreteMethod, Subject: class(a.Class), Detail: plan.Methods[plan.MethodIndex(a.Method)].Name}
		case codestream.CallSiteTarget:
			named = guest.Assumption{
				Claim: guest.CallSiteTarget, Subject: l.objectName(plan.ObjectIndex(a.CallSite)), Detail: l.objectName(plan.ObjectIndex(a.Target)),
			}
		}
		l.draft.Assume(named)
	}
	for _, i := range plan.Unchanged {
		l.draft.AssumeUnchanged(l.draft.Method(int(i)))
	}
}

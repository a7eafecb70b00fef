package backend

import (
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch"
)

// Poll appends a loop poll, at which the runtime can stop the thread. It keeps
// the compiler's registers, and state may name them.
func (b *Builder) Poll(state *debuginfo.Info) {
	b.isa.poll(func() {
		b.mark(codestream.MarkPollFar)
		b.site(codestream.Site{Kind: codestream.SiteSafepoint, Debug: orEmpty(state)})
	})
}

// Trap appends an uncommon trap, which gives up the compiled frame and goes on in
// the interpreter as state says. state may name registers.
func (b *Builder) Trap(reason guest.Reason, action guest.Action, state *debuginfo.Info) {
	if reason > guest.MaxReason || action > guest.MakeNotCompilable {
		b.failf("a trap cannot request %v with %v", reason, action)
	}
	request := ^(uint32(reason)<<3 | uint32(action))
	b.assemble(func(a arch.Assembler) {
		a.StoreConst(request, b.convention.Thread, b.function.Thread.PendingDeoptimization)
	})
	b.CallForeign(abi.UncommonTrap, state)
	b.emit(b.port.Halt...) // keeps the return address inside the method
}

// Fault stands for an instruction that may fault, for [Builder.Recover].
type Fault struct{ siteNumber int } // counts from 1

// MayFault says that the next instruction may access memory through null, or
// divide by zero where that faults. If it does, the frame deoptimizes as state says.
func (b *Builder) MayFault(state *debuginfo.Info) Fault {
	return Fault{1 + b.site(codestream.Site{Kind: codestream.SiteImplicitException, Debug: orEmpty(state)})}
}

// Recover sends the given faults to the code that follows, with all registers as
// they were, where they would otherwise deoptimize.
func (b *Builder) Recover(faults ...Fault) {
	for _, f := range faults {
		if f.siteNumber < 1 || f.siteNumber > len(b.code.Sites) {
			b.failf("Recover is given a Fault that is not this method's")
			return
		}
		site := &b.code.Sites[f.siteNumber-1]
		site.Kind, site.Handler = codestream.SiteImplicitDispatch, int32(b.pc())
	}
}

func orEmpty(state *debuginfo.Info) *debuginfo.Info {
	if state == nil {
		return new(debuginfo.Info)
	}
	return state
}

// Live returns the state of a frame that holds the given references and cannot
// deoptimize: an oop map with no scopes.
func (b *Builder) Live(references ...debuginfo.Value) *debuginfo.Info {
	for _, v := range references {
		if v.Kind != abi.Object {
			b.failf("Live is given %q, which is no reference", v)
		}
	}
	return &debuginfo.Info{Oops: b.appendOops(nil, references...)}
}

// State returns the state with the given scopes, outermost first, and with an oop
// map of the references in them. A scope whose Method is 0 is of this method.
func (b *Builder) State(scopes ...debuginfo.Frame) *debuginfo.Info {
	state := &debuginfo.Info{Frames: slices.Clone(scopes)}
	for i, scope := range scopes {
		if scope.Method == 0 {
			state.Frames[i].Method = b.code.Method
		}
		state.Oops = b.appendOops(state.Oops, scope.Locals...)
		state.Oops = b.appendOops(state.Oops, scope.Stack...)
		for _, lock := range scope.Locks {
			state.Oops = b.appendOops(state.Oops, lock.Owner)
		}
	}
	return state
}

// appendOops adds each place that holds a reference, once.
func (b *Builder) appendOops(oops []debuginfo.Oop, values ...debuginfo.Value) []debuginfo.Oop {
	for _, v := range values {
		oop := debuginfo.Oop{Size: 8}
		switch {
		case v.Kind != abi.Object:
			continue
		case v.Form == debuginfo.InRegister:
			oop.At.Register = abi.Register(v.Bits)
		case v.Form == debuginfo.OnStack:
			oop.At = debuginfo.AtSP(v.StackOffset(b.frameSize))
		default:
			continue
		}
		switch v.Shape {
		case debuginfo.Narrow:
			oop.Size = 4
		case debuginfo.Vector:
			b.failf("a vector of references needs an oop map that lists its lanes")
		}
		if !slices.Contains(oops, oop) {
			oops = append(oops, oop)
		}
	}
	return oops
}

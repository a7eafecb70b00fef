package backend

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/arch"
)

// Call stands for a call that has been appended, for [Builder.Catch].
type Call struct{ returnPC int32 }

// Call appends a call to the method or host function with the given name. The
// arguments are where abi.Convention.Locate says. state describes the frame
// while the call is under way; nil says that it holds no reference.
func (b *Builder) Call(name string, signature abi.Signature, state *debuginfo.Info) Call {
	return b.invoke(codestream.MarkInvokeStatic, name, signature, state)
}

// CallVirtual is [Builder.Call] for a method that the embedder chooses by the
// class of the first argument, which must not be null.
func (b *Builder) CallVirtual(name string, signature abi.Signature, state *debuginfo.Info) Call {
	if len(signature.Params) == 0 || signature.Params[0] != abi.Object {
		b.failf("%s has no receiver in its signature %v", name, signature)
	}
	return b.invoke(codestream.MarkInvokeVirtual, name, signature, state)
}

// CallRegister is [Builder.Call] for the method whose nmethod.Method.Entry is in
// r, as in a call of a closure. Nothing checks that it has the given signature.
func (b *Builder) CallRegister(r abi.Register, signature abi.Signature, state *debuginfo.Info) Call {
	// The stream wants a callee, which here stands for all of that signature.
	name := "any " + signature.String()
	b.checkOutgoing(name, signature)
	b.mark(codestream.MarkInlineInvoke)
	b.site(codestream.Site{Kind: codestream.SiteCall, Target: b.Method(name, signature), Debug: orEmpty(state)})
	if b.general(r) {
		b.isa.callRegister(r)
	}
	return Call{int32(b.pc())}
}

func (b *Builder) checkOutgoing(name string, signature abi.Signature) {
	if bytes := b.convention.StackBytes(signature); bytes > roundUp(b.function.Outgoing, 16) {
		b.failf("%s takes %d bytes of stack arguments, but Function.Outgoing is %d", name, bytes, b.function.Outgoing)
	}
}

func (b *Builder) invoke(kind codestream.Mark, name string, signature abi.Signature, state *debuginfo.Info) Call {
	b.checkOutgoing(name, signature)
	// The runtime relinks a call with one store to its last 4 bytes.
	padding := b.port.NewAssembler(nil, uint64(b.pc()+b.port.CallLength))
	padding.Align(4)
	b.emit(padding.Bytes()...)

	b.mark(kind)
	return b.call(codestream.Site{Kind: codestream.SiteCall, Direct: true, Target: b.Method(name, signature), Debug: orEmpty(state)})
}

// CallForeign appends a call to a routine of the embedder or the runtime. It is a
// safepoint, at which state describes the frame.
func (b *Builder) CallForeign(name string, state *debuginfo.Info) Call {
	return b.call(b.foreignSite(name, orEmpty(state)))
}

// CallLeaf appends a foreign call that is no safepoint: the routine must not
// collect, throw, deoptimize or yield.
func (b *Builder) CallLeaf(name string) { b.call(b.foreignSite(name, nil)) }

func (b *Builder) foreignSite(name string, state *debuginfo.Info) codestream.Site {
	return codestream.Site{Kind: codestream.SiteForeignCall, Target: b.name(&b.unit.Foreign, symbol{foreignSymbol, name}), Debug: state}
}

func (b *Builder) call(site codestream.Site) Call {
	b.site(site)
	b.assemble(func(a arch.Assembler) { a.Call(a.PC()) })
	return Call{int32(b.pc())}
}

// Catch starts the handler for whatever the given calls throw. The code that
// follows finds the exception in the integer result register, and the frame as
// the call left it.
func (b *Builder) Catch(calls ...Call) {
	for _, c := range calls {
		if c == (Call{}) {
			b.failf("Catch is given a Call that was never appended")
		}
		b.code.Sites = append(b.code.Sites, codestream.Site{Kind: codestream.SiteExceptionHandler, PC: c.returnPC, Handler: int32(b.pc())})
	}
	// The thread's copy would keep the exception alive.
	b.Const(b.scratch, 0)
	b.Store(b.scratch, b.convention.Thread, b.function.Thread.ExceptionOop)
}

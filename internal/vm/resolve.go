package vm

import (
	"fmt"

	"github.com/jitkit/jitkit/guest"
)

// resolve makes the top frame's call, and links it for the next time.
func (t *Thread) resolve() Outcome {
	pc := t.stack.pc(t.sp())
	caller := t.rt.codeAt(pc)
	site := caller.callAt(pc)
	t.takeArguments(site.callee.params)
	callee, class, err := t.selectCallee(site)
	if err == nil {
		err = t.implementCallee(callee)
	}
	if err != nil {
		return t.raise(err)
	}
	t.rt.linkCall(caller, site, class, callee)
	return t.invoke(callee, argumentsHaveRoom)
}

// selectCallee returns the method that a call goes to, and for a virtual call
// the receiver's class field.
func (t *Thread) selectCallee(site *callSite) (callee *Method, field uint64, err error) {
	config, selector := &t.rt.config, site.callee
	if !site.virtual {
		return selector, 0, nil
	}
	if config.Dispatch == nil {
		return nil, 0, fmt.Errorf("%w: the virtual call of %q needs Config.Dispatch", guest.ErrNoCode, selector.name)
	}
	if len(t.args) == 0 || t.args[0] == guest.Object(0) {
		return nil, 0, &guest.Fault{Method: selector.name, Signal: "a null receiver", Trace: t.errorTrace()}
	}
	field, class := config.classOf(t.args[0].Ref())
	if callee, err = config.Dispatch(t.callOut(), class, selector); err == nil {
		err = t.rt.checkCall(callee, t.args)
	}
	t.work()
	if err == nil && callee.result != selector.result {
		err = fmt.Errorf("%w: %q is %v, so it cannot stand for %q", guest.ErrSignature, callee.name, callee.signature, selector.name)
	}
	return callee, field, err
}

package toy

import (
	"errors"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// ErrNull ends a call whose interpreter loads through null.
var ErrNull = errors.New("null reference")

func (vm *VM) interpret(t *nmethod.Thread, fn *Func, f *guest.Frame) nmethod.Outcome {
	vm.Interpreted.Add(1)
	set := func(local string, v guest.Value) {
		if local != "" {
			f.Locals[fn.Local(local)] = v
		}
	}
	switch in := fn.Code[f.BCI]; f.Step {
	case guest.Enter:
		for _, local := range fn.Locals[len(fn.Signature.Params):] {
			set(local, guest.Value{Kind: KindOf(local)})
		}
	case guest.AfterCall:
		set(in.Dst, f.Result)
		f.BCI++
	case guest.Throw:
		if in.Catch == "" {
			for i := len(f.Locks) - 1; i >= 0; i-- {
				vm.Unlock(t, f.Locks[i].Owner.Ref())
			}
			return nmethod.Throw(f.Result.Ref())
		}
		set(in.Caught, f.Result)
		f.BCI = fn.Labels[in.Catch]
	}
	for ; ; f.BCI++ {
		in := &fn.Code[f.BCI]
		args := make([]guest.Value, len(in.Args), len(in.Args)+1)
		for i, operand := range in.Args {
			if n, ok := Number(operand); ok {
				args[i] = guest.Int(n)
			} else {
				args[i] = f.Locals[fn.Local(operand)]
			}
		}
		switch in.Op {
		case "move":
			set(in.Dst, args[0])
		case "add":
			set(in.Dst, guest.Int(args[0].Int()+args[1].Int()))
		case "mul":
			set(in.Dst, guest.Int(args[0].Int()*args[1].Int()))
		case "load":
			if args[0].Ref() == 0 {
				return t.Fail(ErrNull)
			}
			set(in.Dst, guest.Int(vm.Value(args[0].Ref())))
		case "jump", "ifzero":
			if t.Pending() {
				return nmethod.Pause()
			}
			if in.Op == "jump" || args[0].Int() == 0 {
				f.BCI = fn.Labels[in.Name] - 1
			}
		case "lock":
			vm.Lock(t, args[0].Ref())
			f.Locks = append(f.Locks, guest.Lock{Owner: args[0]})
		case "unlock":
			vm.Unlock(t, args[0].Ref())
			f.Locks = f.Locks[:len(f.Locks)-1]
		case "call", "vcall":
			m, err := vm.Runtime.Declare(in.Name, in.Signature())
			if err == nil && in.Op == "vcall" {
				m, err = vm.dispatch(t, vm.class(args[0].Ref()), m)
			}
			if err != nil {
				return t.Fail(err)
			}
			return t.Invoke(m, args...)
		case "throw":
			return nmethod.Throw(args[0].Ref())
		case "return":
			return nmethod.Return(args[:1][0])
		}
	}
}

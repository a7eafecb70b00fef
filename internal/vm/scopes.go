package vm

import (
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// scopeReader turns compiled frames into guest.Frames, reusing its memory.
type scopeReader struct {
	info debuginfo.Info

	cursor      *cursor
	firstObject int
}

// read appends the scopes of the compiled frame at c, outermost first, and
// their virtual objects. It returns the scopes' debug info, or nil if there is none.
func (r *scopeReader) read(c *cursor, out *guest.Stack) []debuginfo.Frame {
	site, ok := c.site()
	if !ok {
		return nil
	}
	site.Scopes(&r.info)
	r.cursor, r.firstObject = c, len(out.Objects)
	for _, o := range r.info.Objects {
		var object *guest.VirtualObject
		out.Objects, object = extend(out.Objects)
		*object = guest.VirtualObject{Class: c.code.shape.Classes[o.Class], AutoBox: o.AutoBox, Values: object.Values[:0]}
		for _, v := range o.Values {
			object.Values = append(object.Values, r.value(v))
		}
	}
	for i := range r.info.Frames {
		var f *guest.Frame
		out.Frames, f = extend(out.Frames)
		r.scope(&r.info.Frames[i], f)
		f.Inlined = i > 0
	}
	r.cursor = nil
	return r.info.Frames
}

// extend adds an element to s, keeping whatever an earlier use left there.
func extend[T any](s []T) ([]T, *T) {
	s = slices.Grow(s, 1)[:len(s)+1]
	return s, &s[len(s)-1]
}

func (r *scopeReader) scope(scope *debuginfo.Frame, f *guest.Frame) {
	*f = guest.Frame{
		Method: r.cursor.code.methods[scope.Method].name, BCI: int(scope.BCI), Step: guest.Execute, Compiled: true,
		Locals: r.appendSlots(f.Locals[:0], scope.Locals), Stack: r.appendSlots(f.Stack[:0], scope.Stack), Locks: f.Locks[:0],
	}
	switch {
	case scope.Rethrow && len(f.Stack) > 0:
		f.Step, f.Result, f.Stack = guest.Throw, f.Stack[0], f.Stack[:0]
	case scope.DuringCall:
		f.Step = guest.AfterCall
	case scope.BCI == debuginfo.BeforeBCI:
		f.Step, f.BCI = guest.Enter, 0
	}
	for _, l := range scope.Locks {
		if owner := r.value(l.Owner); owner != guest.Object(0) && owner.Kind != abi.Void {
			lock := guest.Lock{Owner: owner, Eliminated: l.Eliminated}
			if !l.Eliminated {
				lock.Word = r.value(l.Slot).Bits
			}
			f.Locks = append(f.Locks, lock)
		}
	}
}

func (r *scopeReader) appendSlots(values []guest.Value, slots []debuginfo.Value) []guest.Value {
	for _, slot := range slots {
		v := r.value(slot)
		v.Kind = v.Kind.Widened()
		values = append(values, v)
	}
	return values
}

func (r *scopeReader) value(v debuginfo.Value) guest.Value {
	c := r.cursor
	switch v.Form {
	case debuginfo.InRegister:
		register := abi.Register(v.Bits)
		if memory := c.register(register); memory != nil {
			return c.rt.read(v, memory, c.rt.config.Target.IsGeneral(register))
		}
	case debuginfo.OnStack:
		return c.rt.read(v, c.at(c.sp+int(v.Bits)), false)
	case debuginfo.Constant:
		return guest.Of(v.Kind, uint64(v.Bits))
	case debuginfo.Raw:
		if v.Kind.Size() < 8 {
			v.Kind = abi.Long // to keep all 64 bits
		}
		return guest.Of(v.Kind, uint64(v.Bits))
	case debuginfo.Null:
		return guest.Object(0)
	case debuginfo.Virtual:
		return guest.Value{Kind: guest.Virtual, Bits: uint64(r.firstObject) + uint64(v.Bits)}
	case debuginfo.Pooled:
		return guest.Object(c.code.shape.Objects[v.Bits])
	}
	return guest.Value{}
}

// read loads v from memory. A general register is saved whole, whatever it holds.
func (rt *Runtime) read(v debuginfo.Value, memory []byte, whole bool) guest.Value {
	var bits uint64
	if whole || v.Kind.Size() == 8 && v.Shape != debuginfo.Narrow {
		bits = *sys.At[uint64](memory, 0)
	} else {
		bits = uint64(*sys.At[uint32](memory, 0))
	}
	if v.Shape == debuginfo.Narrow {
		bits = rt.config.NarrowRefs.Widen(uint32(bits))
	}
	return guest.Of(v.Kind, bits)
}

// describe appends the frame at c, outermost scope first, and reports whether
// that says all there is to the frame.
func (r *scopeReader) describe(c *cursor, out *guest.Stack) bool {
	switch c.kind {
	case compiledFrame:
		if len(r.read(c, out)) == 0 {
			out.Frames = append(out.Frames, guest.Frame{
				Method: c.code.method.name, BCI: debuginfo.UnknownBCI, Step: guest.AfterCall, Compiled: true,
			})
			return false
		}
	case runningFrame, packedKind:
		out.Frames = append(out.Frames, *c.interpreted(new(guest.Frame)))
	}
	return true
}

// heldLocks calls f for each lock that the frame at c really holds, newest
// first, until f returns false. It reports whether f never did.
func (r *scopeReader) heldLocks(c *cursor, f func(guest.Position, guest.Ref) bool) bool {
	switch c.kind {
	case compiledFrame:
		if site, ok := c.site(); !ok || !site.HoldsLocks() {
			return true
		}
	case packedKind:
		if sys.At[packedHeader](c.payload(), 0).locks == 0 {
			return true
		}
	case runningFrame:
		if len(c.owner.frame.Locks) == 0 {
			return true
		}
	}
	var scopes guest.Stack
	r.describe(c, &scopes)
	for _, scope := range slices.Backward(scopes.Frames) {
		where := guest.Position{Method: scope.Method, BCI: scope.BCI, Compiled: scope.Compiled, Inlined: scope.Inlined}
		for _, l := range slices.Backward(scope.Locks) {
			if !l.Eliminated && l.Owner.Kind == abi.Object && l.Owner.Bits != 0 && !f(where, l.Owner.Ref()) {
				return false
			}
		}
	}
	return true
}

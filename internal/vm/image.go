package vm

import (
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

// Image is a parked continuation in terms that do not depend on machine code.
type Image struct {
	Cont   *Cont
	Status guest.Status
	Method *Method // the one that it calls
	guest.Stack
	// Values are the arguments of a new continuation, or what the top frame of a preempted one gets.
	Values []guest.Value
	// Expect is the kind that its top frame waits for, unless AnyKind is set.
	Expect  abi.Kind
	AnyKind bool
	// Opaque names a compiled frame that has no scopes, and Outdated a frame whose
	// method has since been redefined or forgotten, if there is one.
	Opaque, Outdated string
}

// Images describes k and the continuations suspended inside it, outermost first.
func (t *Thread) Images(k *Cont) (images []Image, err error) {
	err = t.eachBorrowed(k, func(k *Cont, status guest.Status) error {
		image := Image{Cont: k, Status: status, Method: k.method, Expect: k.expect}
		if k.expect == anyKind {
			image.Expect, image.AnyKind = abi.Void, true
		}
		if status == guest.Unstarted {
			image.Values = k.appendArguments(nil)
		} else if k.valueKind != abi.Void {
			image.Values = []guest.Value{k.value()}
		}
		image.Opaque, image.Outdated = k.describe(&image.Stack)
		images = append(images, image)
		return nil
	})
	return images, err
}

// Inspect describes the frames of k and of the continuations suspended inside it.
func (t *Thread) Inspect(k *Cont) (stack guest.Stack, err error) {
	err = t.eachBorrowed(k, func(k *Cont, _ guest.Status) error {
		k.describe(&stack)
		return nil
	})
	return stack, err
}

// describe appends k's frames, outermost first. Its results are as in Image.
func (k *Cont) describe(out *guest.Stack) (opaque, outdated string) {
	var c cursor
	var reader scopeReader
	check := func(m *Method, v *version) {
		if now := m.version(); m.forgotten.Load() || v != now && (v.Fingerprint == "" || v.Fingerprint != now.Fingerprint) {
			outdated = m.name
		}
	}
	first := len(out.Frames)
	for c.startParked(k); !c.done(); c.next() {
		start := len(out.Frames)
		switch complete := reader.describe(&c, out); {
		case !complete:
			opaque = c.code.method.name
		case c.kind == packedKind:
			check(c.packedVersion().method, c.packedVersion())
		case c.kind == compiledFrame:
			for _, scope := range reader.info.Frames {
				m := c.code.methods[scope.Method]
				check(m, c.code.versionOf(m))
			}
		}
		slices.Reverse(out.Frames[start:])
	}
	slices.Reverse(out.Frames[first:])
	if k.method.forgotten.Load() {
		outdated = k.method.name
	}
	return opaque, outdated
}

// NewShell returns a continuation for Restore to fill. Until then it counts as finished.
func (t *Thread) NewShell(scope *Scope, m *Method) *Cont {
	return &Cont{status: uint32(guest.Done), method: m, scope: scope, sp: origin}
}

// Interpreted returns the method of the given name if it has an interpreter,
// asking the embedder for one if need be.
func (t *Thread) Interpreted(name string, sig abi.Signature) (m *Method, err error) {
	if m, err = t.rt.Declare(name, sig); err != nil {
		return nil, err
	}
	err = t.withCallbacks(func() error {
		ok, err := t.interpretable([]*Method{m})
		if err == nil && !ok {
			err = fmt.Errorf("%w: %q has no interpreter", guest.ErrNoCode, name)
		}
		return err
	})
	return m, err
}

// Restore fills the shells of images, in which each one with guest.Nested is
// suspended inside the one before. methods gives the frames' interpreted methods.
// If it fails, all stay finished.
func (t *Thread) Restore(images []Image, methods map[string]*Method) error {
	return t.withCallbacks(func() error {
		states, versions := make([]rebuild, len(images)), make(map[string]*version, len(methods))
		for name, m := range methods {
			versions[name] = m.version()
		}
		for i, image := range images {
			states[i] = rebuild{image.Stack, image.Values}
			t.protect(&states[i])
		}
		for i := range states {
			if err := t.materialize(&states[i]); err != nil {
				return err
			}
		}
		for i, image := range images {
			if err := t.rt.fill(image, &states[i], versions); err != nil {
				return err
			}
			if image.Status == guest.Nested {
				images[i-1].Cont.needRare().child = image.Cont
			}
		}
		for _, image := range slices.Backward(images) {
			image.Cont.release(whileBorrowed(image.Status)) // a shell counts as finished
			t.register(image.Cont)
			t.noteAllocated(-int(image.Cont.sp))
			image.Cont.release(image.Status)
		}
		return nil
	})
}

// fill gives a shell its frames, packed and frozen.
func (rt *Runtime) fill(image Image, state *rebuild, versions map[string]*version) error {
	k := image.Cont
	if k.setArguments(state.extra); image.Status == guest.Unstarted {
		return rt.checkCall(k.method, state.extra)
	}
	if k.expect = image.Expect; image.AnyKind {
		k.expect = anyKind
	}
	size := recordBytes - origin
	for i := range state.Frames {
		f := &state.Frames[i]
		f.Locals = versions[f.Method].pad(f.Locals)
		size += packedSize(f)
	}
	if size > maxStack {
		return &guest.StackOverflow{}
	}
	k.needRare() // keeps it from Resume's shortcut, which takes for granted that the frames fit
	k.frozen = &frozen{rest: make([]byte, size)}
	frozen, sp := k.view(), origin
	*frozen.word(sp + rt.port.PCOffset) = rt.stubs.finish
	for i := range state.Frames {
		f, expect := &state.Frames[i], k.expect
		if i+1 < len(state.Frames) {
			f.Step, expect = guest.AfterCall, versions[state.Frames[i+1].Method].method.result
		} else if f.Step == guest.Throw && f.Result.Kind != abi.Void {
			k.setValue(f.Result)
		}
		for _, l := range f.Locks {
			k.needRare().relock = append(k.needRare().relock, l.Owner)
		}
		sp -= packedSize(f)
		*frozen.word(sp + rt.port.PCOffset) = rt.stubs.packed
		packInto(frozen.at(sp+rt.payloadOffset()), versions[f.Method], f, expect)
	}
	k.sp = int32(sp)
	return nil
}

// EachValue calls visit for every value of the image.
func (image *Image) EachValue(visit func(*guest.Value)) {
	(&rebuild{image.Stack, image.Values}).eachValue(visit)
}

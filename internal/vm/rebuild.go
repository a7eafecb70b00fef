package vm

import (
	"errors"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

// rebuild is state that lies in no frame while embedder code runs, which may
// move objects. While it is among Thread.protected, its references are roots.
type rebuild struct {
	guest.Stack
	// extra holds other values. While objects are allocated, their addresses are added to it.
	extra []guest.Value
}

func (r *rebuild) eachValue(visit func(*guest.Value)) {
	for i := range r.Frames {
		eachValue(&r.Frames[i], visit)
	}
	for _, o := range r.Objects {
		for i := range o.Values {
			visit(&o.Values[i])
		}
	}
	for i := range r.extra {
		visit(&r.extra[i])
	}
}

func (t *Thread) protect(r *rebuild) { t.protected = append(t.protected, r) }

func (t *Thread) unprotect() {
	t.protected = slices.Delete(t.protected, len(t.protected)-1, len(t.protected))
}

var errNoHeap = errors.New("virtual objects cannot be rebuilt without Config.Heap")

// materialize replaces the virtual objects of r, which is protected, with real
// ones. It allocates them all before it fills any, so they may form cycles.
func (t *Thread) materialize(r *rebuild) error {
	if len(r.Objects) == 0 {
		return nil
	}
	heap, first := t.rt.config.Heap, len(r.extra)
	if heap == nil {
		return errNoHeap
	}
	for _, o := range r.Objects {
		ref, err := heap.Allocate(t.callOut(), o)
		if t.work(); err != nil {
			return err
		}
		r.extra = append(r.extra, guest.Object(ref))
	}
	objects := r.extra[first:]
	r.eachValue(func(v *guest.Value) {
		if v.Kind == guest.Virtual {
			*v = objects[v.Bits]
		}
	})
	for i, o := range r.Objects {
		heap.Fill(objects[i].Ref(), o)
	}
	r.Objects, r.extra = r.Objects[:0], r.extra[:first]
	return nil
}

// relock takes the eliminated locks of r, which is protected, outermost first.
func (t *Thread) relock(r *rebuild) {
	for i := range r.Frames {
		for j := range r.Frames[i].Locks {
			if l := &r.Frames[i].Locks[j]; l.Eliminated {
				t.lock(l.Owner)
				l.Eliminated = false
			}
		}
	}
}

// heldOwners returns the owners of the locks that r's frames hold, innermost first.
func (r *rebuild) heldOwners() (owners []guest.Value) {
	for _, f := range slices.Backward(r.Frames) {
		for _, l := range slices.Backward(f.Locks) {
			if !l.Eliminated && l.Owner.Kind == abi.Object {
				owners = append(owners, l.Owner)
			}
		}
	}
	return owners
}

func (t *Thread) lock(owner guest.Value) {
	if monitors := t.rt.config.Monitors; monitors != nil {
		monitors.Lock(t.callOut(), owner.Ref())
		t.work()
	}
}

// unlock releases the locks of frames that are gone.
func (t *Thread) unlock(owners []guest.Value) {
	monitors := t.rt.config.Monitors
	if monitors == nil || len(owners) == 0 {
		return
	}
	t.protect(&rebuild{extra: owners})
	for i := range owners {
		monitors.Unlock(t.callOut(), owners[i].Ref())
		t.work()
	}
	t.unprotect()
}

// appendHeld appends the owners of the locks that the frame at c holds, if anyone could release them.
func (t *Thread) appendHeld(owners []guest.Value, c *cursor) []guest.Value {
	if t.rt.config.Monitors != nil {
		t.deopt.reader.heldLocks(c, func(_ guest.Position, owner guest.Ref) bool {
			owners = append(owners, guest.Object(owner))
			return true
		})
	}
	return owners
}

// withCallbacks runs f, which may call the embedder, as an activation with no frames.
func (t *Thread) withCallbacks(f func() error) error {
	if err := t.enter(); err != nil {
		return err
	}
	if t.outer != nil {
		if err := t.pushBase(); err != nil {
			t.exit()
			return err
		}
	}
	t.callbacks().open = true
	defer t.close()
	return f()
}

package cont

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/envelope"
	"github.com/jitkit/jitkit/internal/vm"
	"github.com/jitkit/jitkit/nmethod"
)

// Codec carries a snapshot's references. Both methods get the snapshot's
// continuations, so that objects which refer to one can be written as its index.
type Codec interface {
	// Encode writes the objects that refs, which are distinct and not null, lead to. It must not collect.
	Encode(refs []guest.Ref, conts []*Continuation) ([]byte, error)
	// Decode rebuilds them, and returns a reference for each that Encode got.
	// The continuations cannot be used yet.
	Decode(data []byte, conts []*Continuation) ([]guest.Ref, error)
}

// The reasons for which [Restore] refuses a snapshot, for [errors.Is].
var (
	ErrNotSnapshot   = envelope.ErrMagic
	ErrDamaged       = envelope.ErrDamaged
	ErrNewer         = envelope.ErrNewer
	ErrTooLarge      = envelope.ErrTooLarge
	ErrMethodChanged = errors.New("method has changed")
)

var errNoCodec = errors.New("it has references, and there is no codec")

// Save writes a snapshot of suspended continuations, and leaves them as they were.
// It holds scopes and no machine state, so each frame's method needs an
// [nmethod.Interpreter]. codec may be nil if they hold no reference.
//
// The snapshot has conts in their order, followed by any others that are suspended inside them.
func Save(w io.Writer, t *nmethod.Thread, codec Codec, conts ...*Continuation) error {
	thread := (*vm.Thread)(t)
	var data []byte
	err := thread.Attached(func() error {
		s, err := capture(thread, conts)
		if err != nil {
			return err
		}
		if refs := s.numberReferences(); codec != nil {
			s.heap, err = codec.Encode(refs, s.continuations())
		} else if len(refs) > 0 {
			err = errNoCodec
		}
		if err == nil {
			data, err = format.Append(nil, s.write)
		}
		return err
	})
	if err == nil {
		_, err = w.Write(data)
	}
	if err != nil {
		return fmt.Errorf("saving a snapshot: %w", err)
	}
	return nil
}

// capture describes conts. Asking the embedder for an interpreter may move
// objects, so it starts again if it had to.
func capture(t *vm.Thread, conts []*Continuation) (*snapshot, error) {
	for {
		s, err := describe(t, conts)
		if err != nil {
			return nil, err
		}
		asked := false
		for i, m := range s.methods {
			if m.needsInterpreter && !m.hasInterpreter {
				if _, err := t.Interpreted(m.name, s.methods[i].signature); err != nil {
					return nil, err
				}
				asked = true
			}
		}
		if !asked {
			return s, nil
		}
	}
}

func describe(t *vm.Thread, conts []*Continuation) (*snapshot, error) {
	s := &snapshot{methodIndex: map[string]int{}}
	index := map[*vm.Cont]int{}
	for i, c := range conts {
		if _, twice := index[c.vm()]; twice || c == nil {
			return nil, fmt.Errorf("continuation %d is nil or listed twice", i)
		}
		index[c.vm()] = i
	}
	s.conts = make([]savedCont, len(conts))
	for i, c := range conts {
		if c.Status() == Nested {
			continue // it comes with the one that it is suspended in
		}
		images, err := t.Images(c.vm())
		if err != nil {
			return nil, fmt.Errorf("continuation %d: %w", i, err)
		}
		parent := -1
		for _, image := range images {
			if image.Opaque != "" {
				return nil, fmt.Errorf("continuation %d has a frame of %q, whose call has no scopes", i, image.Opaque)
			}
			if image.Outdated != "" {
				return nil, fmt.Errorf("continuation %d: %w: it has a frame of an earlier %q", i, ErrMethodChanged, image.Outdated)
			}
			at, listed := index[image.Cont]
			if !listed {
				at, s.conts = len(s.conts), append(s.conts, savedCont{})
			}
			s.conts[at], parent = savedCont{image, image.Cont.Scope().Name(), s.addMethod(image.Method, false), parent}, at
			for _, f := range image.Frames {
				if at, ok := s.methodIndex[f.Method]; ok {
					s.methods[at].needsInterpreter = true
				} else {
					s.addMethod(t.Runtime().Lookup(f.Method), true)
				}
			}
		}
	}
	if i := slices.IndexFunc(s.conts, func(c savedCont) bool { return c.Cont == nil }); i >= 0 {
		return nil, fmt.Errorf("continuation %d: %w, which is not among them", i, guest.ErrNested)
	}
	return s, nil
}

func (s *snapshot) addMethod(m *vm.Method, needsInterpreter bool) int {
	at, ok := s.methodIndex[m.Name()]
	if !ok {
		saved := savedMethod{name: m.Name(), signature: m.Signature(), needsInterpreter: needsInterpreter}
		saved.fingerprint, saved.hasInterpreter = m.Fingerprint()
		at, s.methods = len(s.methods), append(s.methods, saved)
		s.methodIndex[m.Name()] = at
	}
	return at
}

func (s *snapshot) continuations() []*Continuation {
	conts := make([]*Continuation, len(s.conts))
	for i, c := range s.conts {
		conts[i] = (*Continuation)(c.Cont)
	}
	return conts
}

// eachReference calls f for each reference that is not null.
func (s *snapshot) eachReference(f func(bits *uint64)) {
	for i := range s.conts {
		s.conts[i].EachValue(func(v *guest.Value) {
			if v.Kind == abi.Object && v.Bits != 0 {
				f(&v.Bits)
			}
		})
	}
}

// numberReferences replaces each reference with its place, from 1, in the list that it returns.
func (s *snapshot) numberReferences() (refs []guest.Ref) {
	numbers := map[uint64]uint64{}
	s.eachReference(func(bits *uint64) {
		if numbers[*bits] == 0 {
			refs = append(refs, guest.Ref(*bits))
			numbers[*bits] = uint64(len(refs))
		}
		*bits = numbers[*bits]
	})
	s.references = len(refs)
	return refs
}

// Restore reads a snapshot and returns its continuations, in Save's order. Their
// frames are interpreted, and take their locks when they are resumed. scopes must
// have the scopes that they were made with, by name.
//
// It reads no byte beyond the snapshot. If it fails, no guest code has run.
func Restore(r io.Reader, t *nmethod.Thread, codec Codec, scopes ...*Scope) ([]*Continuation, error) {
	conts, err := restore(r, (*vm.Thread)(t), codec, scopes)
	if err != nil {
		return nil, fmt.Errorf("restoring a snapshot: %w", err)
	}
	return conts, nil
}

func restore(r io.Reader, t *vm.Thread, codec Codec, scopes []*Scope) ([]*Continuation, error) {
	s, err := readSnapshot(r)
	if err != nil {
		return nil, err
	}
	methods := make(map[string]*vm.Method, len(s.methods))
	for _, saved := range s.methods {
		if methods[saved.name], err = saved.find(t); err != nil {
			return nil, err
		}
	}
	for i := range s.conts {
		c := &s.conts[i]
		var scope *Scope
		if at := slices.IndexFunc(scopes, func(s *Scope) bool { return s.Name() == c.scope }); at >= 0 {
			scope = scopes[at]
		} else if c.scope != "" {
			return nil, fmt.Errorf("continuation %d has the scope %q, which was not given", i, c.scope)
		}
		c.Cont = t.NewShell(scope.vm(), methods[s.methods[c.method].name])
	}
	return s.continuations(), t.Attached(func() error {
		if err := s.decodeReferences(codec); err != nil {
			return err
		}
		return t.Restore(s.chains(), methods)
	})
}

// find returns the runtime's method, if it is the one that was saved.
func (saved savedMethod) find(t *vm.Thread) (*vm.Method, error) {
	if !saved.hasInterpreter {
		return t.Runtime().Declare(saved.name, saved.signature)
	}
	m, err := t.Interpreted(saved.name, saved.signature)
	if errors.Is(err, guest.ErrSignature) {
		return nil, fmt.Errorf("%w: %w", ErrMethodChanged, err)
	} else if err != nil {
		return nil, err
	}
	if now, _ := m.Fingerprint(); now != saved.fingerprint {
		return nil, fmt.Errorf("%w: %q had the fingerprint %q, and has %q", ErrMethodChanged, saved.name, saved.fingerprint, now)
	}
	return m, nil
}

func (s *snapshot) decodeReferences(codec Codec) (err error) {
	var refs []guest.Ref
	if codec != nil {
		refs, err = codec.Decode(s.heap, s.continuations())
	} else if s.references > 0 {
		err = errNoCodec
	}
	if err == nil && len(refs) != s.references {
		err = fmt.Errorf("the codec gave %d references, and the snapshot has %d", len(refs), s.references)
	}
	if err == nil {
		s.eachReference(func(bits *uint64) { *bits = uint64(refs[*bits-1]) })
	}
	return err
}

// chains returns the images so that each nested one follows the one that it is in.
func (s *snapshot) chains() (images []vm.Image) {
	children := map[int]int{}
	for i, c := range s.conts {
		children[c.parent] = i
	}
	for i, c := range s.conts {
		for ok := c.parent < 0; ok; i, ok = children[i] {
			images = append(images, s.conts[i].Image)
		}
	}
	return images
}

package main

import (
	"bytes"
	"fmt"

	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
)

func snapshotCases() (cases []benchCase) {
	for _, depth := range []int{10, 1000} {
		cases = append(cases,
			benchCase{name: fmt.Sprint("snapshot/save/", depth), ours: saveAt(depth)},
			benchCase{name: fmt.Sprint("snapshot/restore/", depth), ours: restoreAt(depth)},
		)
	}
	return cases
}

// Encode makes a task the [cont.Codec] of continuations that refer to nothing else.
func (k task) Encode(refs []guest.Ref, _ []*cont.Continuation) ([]byte, error) {
	expect("the number of objects", len(refs), 1)
	return k.fields, nil
}

func (k task) Decode(data []byte, _ []*cont.Continuation) ([]guest.Ref, error) {
	copy(k.fields, data)
	return []guest.Ref{k.ref.Ref()}, nil
}

// saved is a parked continuation and its snapshot.
type saved struct {
	*switches
	original *cont.Continuation
	file     bytes.Buffer
}

func (l *lab) newSaved(depth int) *saved {
	s := &saved{switches: l.yielding(nil, depth)}
	s.defineInterpreters()
	s.original = s.start(nil)
	s.save()
	return s
}

func (s *saved) save() {
	s.file.Reset()
	check(cont.Save(&s.file, s.t, s.task, s.original))
}

func (s *saved) restore() *cont.Continuation {
	return must(cont.Restore(bytes.NewReader(s.file.Bytes()), s.t, s.task))[0]
}

// measure times an operation, and then runs both the original and a copy to their result.
func (s *saved) measure(l *lab, operation func()) figure {
	f := l.timeEach(operation)
	f.of = fmt.Sprint(s.file.Len(), " bytes")
	s.finish(s.restore())
	s.finish(s.original)
	return f
}

func saveAt(depth int) side {
	return func(l *lab) figure {
		s := l.newSaved(depth)
		return s.measure(l, s.save)
	}
}

func restoreAt(depth int) side {
	return func(l *lab) figure {
		s := l.newSaved(depth)
		return s.measure(l, func() { check(s.restore().Close(s.t)) })
	}
}

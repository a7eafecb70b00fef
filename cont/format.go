package cont

import (
	"fmt"
	"io"
	"math"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/envelope"
	"github.com/jitkit/jitkit/internal/vm"
)

// A snapshot is one envelope record. docs/snapshots.md has the grammar of its body.
var format = envelope.Format{Magic: "JITKSNAP", Version: 1, MaxBody: 1 << 30}

// awaitsAny is the awaited kind of a yield that an interpreter made.
const awaitsAny = -1

type snapshot struct {
	methods     []savedMethod
	methodIndex map[string]int
	references  int
	conts       []savedCont
	heap        []byte
}

type savedMethod struct {
	name                             string
	signature                        abi.Signature
	needsInterpreter, hasInterpreter bool
	fingerprint                      string
}

type savedCont struct {
	vm.Image
	scope  string
	method int
	parent int // the continuation that it is suspended in, or -1
}

func (s *snapshot) write(w *envelope.Writer) {
	w.Array(4)
	envelope.WriteList(w, s.methods, writeMethod)
	w.Int(int64(s.references))
	envelope.WriteList(w, s.conts, s.writeCont)
	w.Bytes(s.heap)
}

func writeKind(w *envelope.Writer, k abi.Kind) { w.Int(int64(k)) }

func writeMethod(w *envelope.Writer, m savedMethod) {
	w.Array(5)
	w.Text(m.name)
	envelope.WriteList(w, m.signature.Params, writeKind)
	writeKind(w, m.signature.Result)
	w.Bool(m.hasInterpreter)
	w.Text(m.fingerprint)
}

func (s *snapshot) writeCont(w *envelope.Writer, c savedCont) {
	w.Array(8)
	w.Text(c.scope)
	w.Int(int64(c.method))
	w.Int(int64(c.Status))
	w.Int(int64(c.parent))
	if c.AnyKind {
		w.Int(awaitsAny)
	} else {
		writeKind(w, c.Expect)
	}
	writeValues(w, c.Values...)
	envelope.WriteList(w, c.Frames, s.writeFrame)
	envelope.WriteList(w, c.Objects, func(w *envelope.Writer, o guest.VirtualObject) {
		w.Array(3)
		w.Text(o.Class)
		w.Bool(o.AutoBox)
		writeValues(w, o.Values...)
	})
}

func (s *snapshot) writeFrame(w *envelope.Writer, f guest.Frame) {
	w.Array(8)
	w.Int(int64(s.methodIndex[f.Method]))
	w.Int(int64(f.BCI))
	w.Int(int64(f.Step))
	writeValues(w, f.Result)
	writeValues(w, f.Locals...)
	writeValues(w, f.Stack...)
	w.Array(2 * len(f.Locks))
	for _, l := range f.Locks {
		writeValue(w, l.Owner)
	}
	envelope.WriteList(w, f.Locks, func(w *envelope.Writer, l guest.Lock) { w.Uint(l.Word) })
}

func writeValue(w *envelope.Writer, v guest.Value) {
	writeKind(w, v.Kind)
	w.Int(v.Long())
}

func writeValues(w *envelope.Writer, values ...guest.Value) {
	w.Array(2 * len(values))
	for _, v := range values {
		writeValue(w, v)
	}
}

// readSnapshot reads a snapshot and checks all that it says of itself.
func readSnapshot(in io.Reader) (*snapshot, error) {
	record, err := format.Read(in)
	if err == io.EOF {
		err = fmt.Errorf("%w: it is empty", ErrDamaged)
	}
	if err != nil {
		return nil, err
	}
	s, r := &snapshot{methodIndex: map[string]int{}}, envelope.NewReader(record.Body)
	r.Tuple(4)
	s.methods = envelope.ReadList(r, s.readMethod)
	s.references = int(r.IntIn(0, int64(len(record.Body))))
	s.conts = envelope.ReadList(r, s.readCont)
	s.heap = r.Bytes()
	s.checkNesting(r)
	return s, r.End()
}

func readKind(r *envelope.Reader) abi.Kind { return checkKind(r, r.IntIn(0, math.MaxUint8)) }

func checkKind(r *envelope.Reader, n int64) abi.Kind {
	if !abi.Kind(n).Valid() {
		r.Fail("%d is no kind", n)
	}
	return abi.Kind(n)
}

func (s *snapshot) readMethod(r *envelope.Reader) (m savedMethod) {
	r.Tuple(5)
	m.name = r.Text()
	m.signature.Params = envelope.ReadList(r, readKind)
	m.signature.Result = readKind(r)
	m.hasInterpreter = r.Bool()
	m.fingerprint = r.Text()
	if _, twice := s.methodIndex[m.name]; twice {
		r.Fail("the method %q is listed twice", m.name)
	}
	s.methodIndex[m.name] = len(s.methodIndex)
	return m
}

func (s *snapshot) readCont(r *envelope.Reader) (c savedCont) {
	r.Tuple(8)
	c.scope = r.Text()
	c.method = int(r.IntIn(0, int64(len(s.methods)-1)))
	c.Status = Status(r.IntIn(int64(Unstarted), int64(Nested)))
	c.parent = int(r.IntIn(-1, math.MaxInt32))
	if awaited := r.IntIn(awaitsAny, math.MaxUint8); awaited == awaitsAny {
		c.AnyKind = true
	} else {
		c.Expect = checkKind(r, awaited).Widened()
	}
	c.Values = readValues(r)
	c.Frames = envelope.ReadList(r, s.readFrame)
	c.Objects = envelope.ReadList(r, func(r *envelope.Reader) (o guest.VirtualObject) {
		r.Tuple(3)
		o.Class, o.AutoBox, o.Values = r.Text(), r.Bool(), readValues(r)
		return o
	})
	c.EachValue(func(v *guest.Value) {
		if v.Kind == abi.Object && v.Bits > uint64(s.references) || v.Kind == guest.Virtual && v.Bits >= uint64(len(c.Objects)) {
			r.Fail("%v refers to nothing", v)
		}
	})
	if unstarted := c.Status == Unstarted; unstarted && len(c.Frames) > 0 || !unstarted && len(c.Values) > 1 {
		r.Fail("a continuation that is %v has %d frames and %d values", c.Status, len(c.Frames), len(c.Values))
	}
	return c
}

func (s *snapshot) readFrame(r *envelope.Reader) (f guest.Frame) {
	r.Tuple(8)
	if i := r.IntIn(0, int64(len(s.methods)-1)); r.Err() == nil {
		if f.Method = s.methods[i].name; !s.methods[i].hasInterpreter {
			r.Fail("a frame's method, %q, is not interpreted", f.Method)
		}
	}
	f.BCI = int(r.IntIn(math.MinInt32, math.MaxInt32))
	f.Step = guest.Step(r.IntIn(int64(guest.Enter), int64(guest.Throw)))
	r.Tuple(2)
	f.Result, f.Locals, f.Stack = readValue(r), readValues(r), readValues(r)
	owners := readValues(r)
	r.Tuple(len(owners))
	for _, owner := range owners {
		if owner.Kind != guest.Virtual && (owner.Kind != abi.Object || owner.Bits == 0) {
			r.Fail("a lock is on %v", owner)
		}
		f.Locks = append(f.Locks, guest.Lock{Owner: owner, Word: r.Uint()})
	}
	return f
}

func readValue(r *envelope.Reader) guest.Value {
	if kind := r.IntIn(0, math.MaxUint8); kind != int64(guest.Virtual) {
		return guest.Of(checkKind(r, kind), r.Uint())
	}
	return guest.Value{Kind: guest.Virtual, Bits: r.Uint()}
}

func readValues(r *envelope.Reader) []guest.Value {
	n := r.Array()
	if n%2 != 0 {
		r.Fail("a list of values has the odd length %d", n)
	}
	values := make([]guest.Value, 0, n/2)
	for i := 0; i < n/2 && r.Err() == nil; i++ {
		values = append(values, readValue(r))
	}
	return values
}

// checkNesting makes sure that the continuations form chains, each led by one that is not nested.
func (s *snapshot) checkNesting(r *envelope.Reader) {
	hasChild := make([]bool, len(s.conts))
	for i, c := range s.conts {
		switch {
		case (c.parent >= 0) != (c.Status == Nested):
			r.Fail("continuation %d is %v, and its parent is %d", i, c.Status, c.parent)
		case c.parent < 0:
		case c.parent >= len(s.conts) || hasChild[c.parent] || s.conts[c.parent].Status == Unstarted:
			r.Fail("continuation %d cannot be suspended in %d", i, c.parent)
		default:
			hasChild[c.parent] = true
		}
	}
	if r.Err() == nil && len(s.chains()) != len(s.conts) {
		r.Fail("continuations are suspended in each other")
	}
}

package jvm

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
)

// image is the VM's part of a snapshot. It has no address, offset or byte order, and
// no lock: the frames retake those. Objects are numbered from 1, and 0 is null.
type image struct {
	// Classes are all that are loaded or have an instance here.
	Classes []savedClass
	// Objects has, for each, the index of its class, its number of values and the values.
	Objects []uint64
	// Roots is the number of the first objects, to which the frames refer.
	Roots   int
	Globals map[string]uint64
	Events  []string
}

type savedClass struct {
	Name string
	// Fields is in the order of the values, which differs between heap layouts.
	Fields []string
}

// Save writes the suspended call, with the heap and the events so far. Any VM for the
// same Java programs can restore it, whatever its tier, target and size of references.
func (vm *VM) Save(w io.Writer) error {
	if vm.call == nil {
		return errNoCall
	}
	vm.report.Snapshots++
	return cont.Save(w, vm.thread, codec{vm}, vm.call)
}

// Restore replaces the VM's state with one that Save wrote. If it fails, the VM has no call under way.
func (vm *VM) Restore(r io.Reader) error {
	vm.beginReport()
	return vm.restore(r)
}

func (vm *VM) restore(r io.Reader) error {
	if err := vm.Reset(); err != nil {
		return err
	}
	vm.restoring = &decoder{VM: vm, fields: map[*program.Class][]program.Field{}}
	calls, err := cont.Restore(r, vm.thread, codec{vm}, vm.scope)
	if vm.restoring = nil; err != nil {
		return err
	}
	if len(calls) != 1 {
		return fmt.Errorf("the snapshot has %d continuations, not one", len(calls))
	}
	vm.call = calls[0]
	for i := range vm.methods {
		if m := &vm.methods[i]; m.tier != "" {
			err = errors.Join(err, vm.compileMethod(vm.thread, m))
		}
	}
	return err
}

// codec implements cont.Codec.
type codec struct{ *VM }

func (c codec) Encode(refs []guest.Ref, _ []*cont.Continuation) ([]byte, error) {
	h := c.heap
	im := image{Roots: len(refs), Globals: map[string]uint64{}, Events: c.report.Events}
	var objects []guest.Ref
	numbers, indexes := map[guest.Ref]uint64{0: 0}, map[*program.Class]uint64{}
	number := func(ref guest.Ref) uint64 {
		if _, ok := numbers[ref]; !ok {
			objects = append(objects, ref)
			numbers[ref] = uint64(len(objects))
		}
		return numbers[ref]
	}
	index := func(class *program.Class) uint64 {
		if _, ok := indexes[class]; !ok {
			saved := savedClass{Name: class.Name}
			for _, f := range class.Fields {
				saved.Fields = append(saved.Fields, fieldKey(f))
			}
			indexes[class], im.Classes = uint64(len(im.Classes)), append(im.Classes, saved)
		}
		return indexes[class]
	}

	for _, class := range c.loaded {
		index(class)
	}
	for _, ref := range refs {
		number(ref)
	}
	for _, class := range c.program.Classes {
		if class.Mirror != nil && len(class.Mirror.Fields) > 0 {
			number(h.global(class.Mirror.Name))
		}
	}
	for i := 0; i < len(objects); i++ {
		class, header := h.classOf(objects[i]), len(im.Objects)
		im.Objects = append(im.Objects, index(class.Class), 0)
		for k, address := range h.slots(objects[i], class.Fields) {
			v := h.load(k, address)
			if k == abi.Object {
				v.Bits = number(v.Ref())
			}
			im.Objects = append(im.Objects, v.Bits)
			im.Objects[header+1]++
		}
	}
	for name := range h.globals {
		if n, ok := numbers[h.global(name)]; ok {
			im.Globals[name] = n
		}
	}
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(im)
	return data.Bytes(), err
}

func fieldKey(f program.Field) string { return f.Kind.String() + " " + f.Name }

func (c codec) Decode(data []byte, _ []*cont.Continuation) ([]guest.Ref, error) {
	d := c.restoring
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&d.image); err != nil {
		return nil, fmt.Errorf("%w: %w", errBadHeap, err)
	}
	for _, step := range []func() error{d.findClasses, d.placeObjects, d.fillObjects, d.setGlobals} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if d.Roots < 0 || d.Roots >= len(d.refs) {
		return nil, errBadHeap
	}
	c.report.Events = append([]string{}, d.Events...)
	c.heap.allow(c.slack())
	return d.refs[1 : 1+d.Roots], nil
}

var errBadHeap = errors.New("its heap is not one of minijvm's")

// decoder rebuilds an image in an empty heap. It does not collect.
type decoder struct {
	*VM
	image
	classes []*program.Class
	// fields has each class's in the image's order.
	fields map[*program.Class][]program.Field
	refs   []guest.Ref // by number
}

func (d *decoder) findClasses() error {
	for _, saved := range d.Classes {
		c := d.program.Class(saved.Name)
		if c == nil || len(c.Fields) != len(saved.Fields) {
			return fmt.Errorf("class %q is missing or has changed", saved.Name)
		}
		var fields []program.Field
		for _, key := range saved.Fields {
			i := slices.IndexFunc(c.Fields, func(f program.Field) bool { return fieldKey(f) == key })
			if i < 0 {
				return fmt.Errorf("class %q has lost the field %q", saved.Name, key)
			}
			fields = append(fields, c.Fields[i])
		}
		d.classes, d.fields[c] = append(d.classes, c), fields
		if err := d.load(d.thread, c); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) placeObjects() error {
	d.refs = []guest.Ref{0}
	for words := d.Objects; len(words) > 0; words = words[2+words[1]:] {
		if len(words) < 2 || words[0] >= uint64(len(d.classes)) || words[1] > uint64(min(len(words)-2, math.MaxInt32)) {
			return errBadHeap
		}
		c, length := d.classes[words[0]], int32(words[1])
		if !c.IsArray() {
			if int(length) != len(c.Fields) {
				return errBadHeap
			}
			length = 0
		}
		if d.heap.size(c, length) > d.heap.room() {
			return errors.New("its objects do not fit the heap")
		}
		d.refs = append(d.refs, d.heap.place(c, length))
	}
	return nil
}

func (d *decoder) fillObjects() error {
	words := d.Objects
	for _, ref := range d.refs[1:] {
		fields := d.fields[d.classes[words[0]]]
		words = words[2:]
		for k, address := range d.heap.slots(ref, fields) {
			bits := words[0]
			if words = words[1:]; k == abi.Object {
				if bits >= uint64(len(d.refs)) {
					return errBadHeap
				}
				bits = uint64(d.refs[bits])
			}
			d.heap.store(k, address, bits)
		}
	}
	return nil
}

// setGlobals skips those that only another tier's code names.
func (d *decoder) setGlobals() error {
	for name, n := range d.Globals {
		g, known := d.heap.globals[name]
		if n == 0 || n >= uint64(len(d.refs)) || known && d.heap.classOf(d.refs[n]).Class != g.Class {
			return errBadHeap
		}
		if known {
			order.PutUint64(d.heap.at(g.root), uint64(d.refs[n]))
		}
	}
	return nil
}

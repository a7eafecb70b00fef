package debuginfo

import (
	"math/bits"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/branchless"
	"github.com/jitkit/jitkit/internal/valuekey"
)

// A Table's data is made of these records. Numbers are uvarints, and a reference
// is a record's offset. Equal records are mostly stored once, and since a scope
// refers to its caller, sites in one inlined method share all outer scopes.
//
//	header  = flags:byte {part}           one for each part whose flag is set
//	oops    = count*2+hasDerived [count {oop base}] {oop}
//	scope   = caller method bci+6 flags:byte [count {value}] [count {value}] [count {lock}]
//	lock    = eliminated:byte value value
//	objects = count {class autoBox:byte count {value}}
//	saved   = count {register slot}
//	value   = kind|place<<4:byte [bits]
//
// Offset 0 holds no record, so a reference of 0 means none.

// The parts of a header, by the numbers of their flags.
const (
	oopsPart = iota
	scopePart
	handlerPart // not a reference, but the handler's pc plus 1
	objectsPart
	savedPart
	numParts

	holdsLocksFlag = 1 << numParts
)

// The flags of a scope.
const (
	duringCallFlag = 1 << iota
	rethrowFlag
	localsFlag
	stackFlag
	locksFlag
)

// The low bits of an oop. Above them is a stack offset divided by 4, or a register
// (7 bits) and above that its lane's offset divided by 4.
const (
	oopInRegister = 1 << iota
	oopNarrow
	oopPlaceShift = iota

	laneShift = 7
)

// A place is a form and a shape together. Its packing says how to store the Bits
// so that most take one byte: add bias, then rotate right.
type packing struct {
	form     Form
	shape    Shape
	size     uint8 // the least bytes that Bits takes: 0 if it is always 0
	rotation uint8
	bias     uint8
}

const numPlaces = 12

// packings is indexed by place.
var packings = [16]packing{
	{form: Dead},
	{form: Null},
	{InRegister, Word, 1, 0, 0}, {InRegister, Narrow, 1, 0, 0}, {InRegister, Vector, 1, 0, 0},
	{OnStack, Word, 1, 2, 0}, {OnStack, Narrow, 1, 2, 0}, {OnStack, Vector, 1, 2, 0},
	{Constant, Word, 1, 0, 16},
	{Raw, Word, 1, 0, 16},
	{Virtual, Word, 1, 0, 0},
	{Pooled, Word, 1, 0, 0},
}

// placeOf returns the place of a form and shape, if they have one.
func placeOf(v Value) (place int, ok bool) {
	place = slices.IndexFunc(packings[:numPlaces], func(p packing) bool { return p.form == v.Form && p.shape == v.Shape })
	return place, place >= 0
}

// A shortPacking is a packing worked out for one key, and the Bits that take at most one byte.
type shortPacking struct {
	key       valuekey.Key
	tooLong   int16 // sign-extended, the bits that Bits must not have after adding bias
	bias      uint8
	frameSize int8   // a mask: all ones if it is to be added
	head      uint16 // the first byte
	scale     uint16 // moves the Bits to the second
	size      uint32
}

// shortPackings is by the key's index.
var shortPackings = func() (all [256]shortPacking) {
	for place, p := range packings[:numPlaces] {
		for kind := range abi.Object + 1 {
			for _, add := range []bool{false, p.form == OnStack} {
				v := Value{Kind: kind, Form: p.form, Shape: p.shape, AddFrameSize: add}
				if onlyObjects := p.shape != Word || p.form >= Null; !kind.Valid() || onlyObjects && kind != abi.Object {
					continue // the index may be another key's
				}
				key := valuekey.Of(v)
				all[key.Index()] = shortPacking{
					key: key, tooLong: ^(0x7F * int16(p.size) << p.rotation), bias: p.bias, frameSize: -int8(branchless.BitIf(add, 1)),
					head: uint16(place)<<4 | uint16(kind), scale: 256 >> p.rotation, size: 1 + uint32(p.size),
				}
			}
		}
	}
	return all
}()

func (p *packing) pack(n int64) uint64 {
	return bits.RotateLeft64(uint64(n)+uint64(p.bias), -int(p.rotation))
}

func (p *packing) unpack(n uint64) int64 {
	return int64(bits.RotateLeft64(n, int(p.rotation)) - uint64(p.bias))
}

// A reader reads a Table's data, which it trusts.
type reader struct {
	data []byte
	at   int
}

func (r *reader) byte() byte {
	r.at++
	return r.data[r.at-1]
}

func (r *reader) uint() (n uint64) {
	for shift := 0; ; shift += 7 {
		b := r.data[r.at]
		r.at++
		n |= uint64(b&0x7F) << (shift & 63)
		if b < 0x80 {
			return n
		}
	}
}

func (r *reader) int() int { return int(r.uint()) }

func (r *reader) value() Value {
	head := r.byte()
	p := &packings[head>>4]
	v := Value{Kind: abi.Kind(head & 15), Form: p.form, Shape: p.shape}
	if p.size > 0 {
		v.Bits = p.unpack(r.uint())
	}
	return v
}

func (r *reader) appendValues(values []Value) []Value {
	for range r.int() {
		values = append(values, r.value())
	}
	return values
}

func packLocation(l Location) uint64 {
	packed := uint64(l.Offset) / 4 << oopPlaceShift
	inRegister := packed<<laneShift | uint64(l.Register)<<oopPlaceShift | oopInRegister
	if !l.OnStack() {
		packed = inRegister
	}
	return packed
}

func unpackLocation(packed uint64) Location {
	place := packed >> oopPlaceShift
	if packed&oopInRegister == 0 {
		return AtSP(int(place) * 4)
	}
	return Location{abi.Register(place % (1 << laneShift)), int32(place>>laneShift) * 4}
}

// appendInt is binary.AppendUvarint, with no branch between one byte and two.
func appendInt(b []byte, n int) []byte {
	u := uint64(n)
	for ; u >= 1<<14; u >>= 7 {
		b = append(b, byte(u)|0x80)
	}
	second := (u + 0x3F80) >> 14
	return append(b, byte(u|second<<7), byte(u>>7))[:len(b)+1+int(second)]
}

package verify

import (
	"math/bits"
	"math/rand/v2"

	"github.com/jitkit/jitkit/codestream"
)

// An addressIndex is a hash table from addresses to indexes. A Go map would cost
// more than all else that is done for a scope.
type addressIndex struct {
	buckets []bucket
	shift   uint8
}

type bucket struct {
	address uint64
	number  int // the index plus 1, or 0 if the bucket is free
}

// multiplier is random, so that no unit can be made to fill one run of buckets.
var multiplier = rand.Uint64() | 1

// reset empties the table and makes room for n addresses.
func (x *addressIndex) reset(n int) {
	log := bits.Len(uint(n)) + 2
	x.buckets, x.shift = resize(x.buckets, 1<<log), uint8(64-log)
}

// bucket returns the bucket that has address, or else the free one where it belongs.
func (x *addressIndex) bucket(address uint64) *bucket {
	h := address * multiplier
	for i := int((h ^ h>>32) * multiplier >> (x.shift % 64)); ; i = (i + 1) & (len(x.buckets) - 1) {
		if b := &x.buckets[i]; b.address == address || b.number == 0 {
			return b
		}
	}
}

// find returns an address's index, or -1.
func (x *addressIndex) find(address uint64) int { return x.bucket(address).number - 1 }

// add gives an address the index i unless it has one, and returns the one it has.
func (x *addressIndex) add(address uint64, i int) int {
	b := x.bucket(address)
	if b.number == 0 {
		*b = bucket{address, i + 1}
	}
	return b.number - 1
}

func (v *Verifier) indexSymbols() {
	u, p := v.unit, &v.plan
	p.Methods, p.Self, p.pooled = u.Methods, -1, len(u.Objects)
	p.methods.reset(len(u.Methods) + 1)
	for i := range u.Methods {
		m := &u.Methods[i]
		if first := p.methods.add(m.Address, i); first != i && u.Methods[first].Name != m.Name {
			v.refuse(onlyHere, "method address %#x is both %q and %q", m.Address, u.Methods[first].Name, m.Name)
		}
	}
	if !v.code.Stub {
		v.indexOwnMethod()
	}
	v.index(&p.classes, u.Classes, "class address")
	v.index(&p.foreign, u.Foreign, "foreign address")
	v.index(&p.handles, u.Handles, "handle")
}

func (v *Verifier) indexOwnMethod() {
	u, p := v.unit, &v.plan
	if p.Self = p.methods.add(v.code.Method, len(u.Methods)); p.Self == len(u.Methods) {
		own := codestream.MethodSymbol{Address: v.code.Method, Name: u.Name, Signature: u.Signature}
		v.withOwn = append(append(v.withOwn[:0], u.Methods...), own)
		p.Methods = v.withOwn
	} else if own := &u.Methods[p.Self]; !own.Signature.Equal(u.Signature) {
		v.refuse(onlyHere, "the unit's signature is %v, but that of its method %s is %v", u.Signature, own.Name, own.Signature)
	}
}

func (v *Verifier) index(x *addressIndex, symbols []codestream.Symbol, what string) {
	x.reset(len(symbols))
	for i, s := range symbols {
		if first := x.add(s.Address, i); first != i && symbols[first].Name != s.Name {
			v.refuse(onlyHere, "%s %#x is both %q and %q", what, s.Address, symbols[first].Name, s.Name)
		}
	}
}

// symbols is a Verifier as debuginfo.Symbols. It refuses the addresses that the unit
// does not name, so that one lookup serves both the check and the table.
type symbols Verifier

func (s *symbols) Method(address uint64) int {
	return s.lookUp(&s.plan.methods, address, "method address")
}
func (s *symbols) Class(address uint64) int {
	return s.lookUp(&s.plan.classes, address, "class address")
}

func (s *symbols) Handle(handle uint64) int {
	return s.plan.pooled + s.lookUp(&s.plan.handles, handle, "handle")
}

func (s *symbols) lookUp(x *addressIndex, address uint64, what string) int {
	i := x.find(address)
	if i < 0 {
		(*Verifier)(s).unnamed(address, what)
	}
	return i
}

func (v *Verifier) unnamed(address uint64, what string) {
	if v.hasSymbols {
		v.refuse(address == 0, "the unit does not name the %s %#x", what, address)
	} else {
		v.skippedSymbols = true
	}
}

func (v *Verifier) pooled(id uint64) int {
	if !v.hasSymbols {
		v.skippedSymbols = true
	} else if id >= uint64(v.plan.pooled) {
		v.refuse(hotSpotToo, "object id %d is outside the pool of %d", id, v.plan.pooled)
	}
	return int(id)
}

// addPatch adds a patch that lacks only its place.
func (v *Verifier) addPatch(ref codestream.Ref) *Patch {
	kind, symbol := Data, int(ref.Bits)
	switch names := (*symbols)(v); ref.Kind {
	case codestream.RefObject:
		kind, symbol = Object, v.pooled(ref.Bits)
	case codestream.RefHandle:
		kind, symbol = Object, names.Handle(ref.Bits)
	case codestream.RefClass:
		kind, symbol = Class, names.Class(ref.Bits)
	case codestream.RefMethod:
		kind, symbol = Method, names.Method(ref.Bits)
	}
	patch := extend(&v.plan.Patches)
	patch.Kind, patch.Narrow, patch.Symbol = kind, ref.Narrow, int32(symbol)
	return patch
}

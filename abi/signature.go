package abi

import (
	"fmt"
	"slices"
	"strings"
)

// MaxParams is the most parameters that a signature may have.
const MaxParams = 256

// Signature gives the kinds of a method's parameters and result. A receiver is
// the first parameter. The zero Signature takes and returns nothing.
type Signature struct {
	Params []Kind
	Result Kind
}

// Sig returns the signature with the given result and parameters.
func Sig(result Kind, params ...Kind) Signature { return Signature{params, result} }

// Equal reports whether s and other have the same kinds.
func (s Signature) Equal(other Signature) bool {
	return s.Result == other.Result && slices.Equal(s.Params, other.Params)
}

// Check reports why no method can have this signature, or nil.
func (s Signature) Check() error {
	if len(s.Params) > MaxParams {
		return fmt.Errorf("signature has %d parameters; the limit is %d", len(s.Params), MaxParams)
	}
	for i, k := range s.Params {
		if k == Void || !k.Valid() {
			return fmt.Errorf("parameter %d has kind %v", i, k)
		}
	}
	if !s.Result.Valid() {
		return fmt.Errorf("result has kind %v", s.Result)
	}
	return nil
}

// String returns text such as "(object, int) long".
func (s Signature) String() string {
	names := make([]string, len(s.Params))
	for i, k := range s.Params {
		names[i] = k.String()
	}
	return "(" + strings.Join(names, ", ") + ") " + s.Result.String()
}

var descriptorKinds = map[byte]Kind{
	'V': Void, 'Z': Boolean, 'C': Char, 'F': Float, 'D': Double,
	'B': Byte, 'S': Short, 'I': Int, 'J': Long, 'L': Object,
}

// ParseDescriptor reads a JVM method descriptor such as "(I[JLjava/lang/String;)V".
// With receiver set, an Object comes before the listed parameters.
func ParseDescriptor(descriptor string, receiver bool) (Signature, error) {
	var s Signature
	if receiver {
		s.Params = append(s.Params, Object)
	}
	rest, ok := strings.CutPrefix(descriptor, "(")
	for ok && !strings.HasPrefix(rest, ")") {
		var k Kind
		k, rest, ok = cutType(rest)
		s.Params = append(s.Params, k)
	}
	if ok {
		s.Result, rest, ok = cutType(rest[1:])
	}
	if !ok || rest != "" {
		return Signature{}, fmt.Errorf("malformed method descriptor %q", descriptor)
	}
	return s, s.Check()
}

// cutType takes one type off the front of a descriptor.
func cutType(s string) (k Kind, rest string, ok bool) {
	element := strings.TrimLeft(s, "[")
	if element == "" {
		return Void, "", false
	}
	k, ok = descriptorKinds[element[0]]
	rest = element[1:]
	if k == Object {
		_, rest, ok = strings.Cut(rest, ";")
	}
	if len(element) < len(s) {
		k = Object
	}
	return k, rest, ok
}

// Package sys is the runtime's contact with the machine: mappings, raw
// addresses, memory fences, signals, and the jump between Go and guest code.
package sys

import "unsafe"

// Address returns the address of b's first byte.
func Address(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

// Pointer returns address as a pointer. Something else must keep the memory alive.
func Pointer[T any](address uint64) *T {
	word := uintptr(address)
	return *(**T)(unsafe.Pointer(&word))
}

// Bytes returns the n bytes at address.
func Bytes(address uint64, n int) []byte { return unsafe.Slice(Pointer[byte](address), n) }

// At returns the T that starts at b[offset]. It checks the bounds.
func At[T any](b []byte, offset int) *T {
	var v T
	_ = b[offset+int(unsafe.Sizeof(v))-1]
	return (*T)(unsafe.Pointer(&b[offset]))
}

// Slice returns b as whole Ts, which must hold no pointers.
func Slice[T any](b []byte) []T {
	var v T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(v)))
}

// Map returns size bytes of zeroed memory that Go's collector neither scans nor
// moves. Pages cost nothing until they are touched.
func Map(size int) ([]byte, error) { return MapAt(0, size) }

// AddressOf returns the address of *p, which must not be on a goroutine's stack.
func AddressOf[T any](p *T) uint64 { return uint64(uintptr(unsafe.Pointer(p))) }

// StringBytes returns s's own memory, which must not be changed.
func StringBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Recast returns f as another type with the same layout, such as a function type
// whose parameters and results have the same underlying types.
func Recast[To, From any](f From) To { return *(*To)(unsafe.Pointer(&f)) }

// Bits returns the bits of a number of 0, 4 or 8 bytes, sign-extended.
func Bits[T any](v T) uint64 {
	switch unsafe.Sizeof(v) {
	case 4:
		return uint64(*(*int32)(unsafe.Pointer(&v)))
	case 8:
		return *(*uint64)(unsafe.Pointer(&v))
	}
	return 0
}

// FromBits is the inverse of Bits.
func FromBits[T any](bits uint64) (v T) {
	switch unsafe.Sizeof(v) {
	case 4:
		*(*uint32)(unsafe.Pointer(&v)) = uint32(bits)
	case 8:
		*(*uint64)(unsafe.Pointer(&v)) = bits
	}
	return v
}

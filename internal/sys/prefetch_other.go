//go:build !amd64

package sys

import "unsafe"

// prefetch does nothing where its gain has not been measured.
func prefetch(unsafe.Pointer, uintptr) {}

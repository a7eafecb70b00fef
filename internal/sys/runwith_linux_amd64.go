package sys

import "unsafe"

// RunWith is Run for a stub other than s.Next, which finds p in the convention's
// first scratch register. p is good only until the guest next stops.
//
//go:noescape
func RunWith(s *State, h Handler, p unsafe.Pointer, stub uint64)

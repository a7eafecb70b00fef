package sys

import "unsafe"

// RunWith is Run, with p in the convention's first scratch
// register. It is good only until the guest next stops.
//
//go:noescape
func RunWith(s *State, h Handler, p unsafe.Pointer)

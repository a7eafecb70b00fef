//go:build !linux || !amd64

package sys

import "unsafe"

// RunWith is only for a goroutine that has a Bias, which this build never gives.
func RunWith(*State, Handler, unsafe.Pointer, uint64) { panic("sys: no RunWith in this build") }

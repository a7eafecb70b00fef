//go:build amd64 || arm64 || s390x

package sys

// Run jumps to the stub s.Next, on the goroutine's own thread, and returns when
// a stub says so. Go sees each call of h as made by Run's caller.
//
//go:noescape
func Run(s *State, h Handler)

// callback is where stubs enter Go. It stands in Run's place on Go's stack.
//
//lint:ignore U1000 it is written in assembly, and only stubs go there
func callback(s *State, h Handler)

// stopped is called by callback. The handler's prologue is where Go's scheduler
// and collector get their turn.
//
//go:nosplit
//lint:ignore U1000 assembly calls it
func stopped(h Handler) { h.Stopped() }

// addresses returns where stubs go for callback, and the signal handler's entry.
func addresses() (callback, onSignal uint64)

// CallbackAddress returns the value for State.Callback.
func CallbackAddress() uint64 {
	address, _ := addresses()
	return address
}

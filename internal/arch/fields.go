package arch

import (
	"unsafe"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/sys"
)

// The offsets from the thread register of the fields through which stubs go back to Go.
const (
	GoSPField     = int(unsafe.Offsetof(sys.State{}.GoSP))
	GoFPField     = int(unsafe.Offsetof(sys.State{}.GoFP))
	GoLRField     = int(unsafe.Offsetof(sys.State{}.GoLR))
	CallbackField = int(unsafe.Offsetof(sys.State{}.Callback))
)

// RegisterField returns the offset from the thread register at which r is saved.
func (p *Port) RegisterField(r abi.Register) int {
	return int(unsafe.Offsetof(sys.State{}.Registers)) + p.RegisterOffset(r)
}

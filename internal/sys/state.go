package sys

import (
	"unsafe"

	"github.com/jitkit/jitkit/abi"
)

// Registers is where stubs keep a thread's registers while Go code runs.
type Registers struct {
	General [32]uint64
	// Vector holds each floating-point register as a store of its full width
	// leaves it, so a float or a double is in the first bytes on any host.
	Vector [32][8]uint64
	Mask   [8]uint64 // AVX-512's k registers
}

// Word returns the 8 bytes at offset 8*i, with no bounds to check. They reach
// every register that passes an argument or a result.
func (r *Registers) Word(i uint8) *uint64 { return &(*[256]uint64)(unsafe.Pointer(r))[i] }

// State is the block, outside Go's heap, that the thread register points at.
// Stubs, the signal handler and the portable loop all know its layout.
type State struct {
	Embedder  [abi.ThreadBytes]byte
	Registers Registers

	// Next is the stub at which Run, or the return from a Handler, goes on.
	Next uint64
	// SP is the guest's stack pointer while Go code runs.
	SP uint64
	// PC is the entry that a call stub goes to.
	PC uint64
	// Event says why the guest stopped. Its meaning is the stubs' business.
	Event uint32
	// MayHoldLock is set by each call that is made with a monitor held.
	MayHoldLock uint32

	// Callee and Values are for the stubs of host functions and yields, which put
	// there what Go needs of the call, and for the result of a host function.
	Callee uint64
	Values [16]uint64

	// Go's context, saved on every entry to the guest.
	GoSP, GoFP, GoLR, GoG uint64
	// Callback is where a stub jumps, in Go's context, to have the Handler called.
	Callback uint64

	// On a fault in the guest, the signal handler fills in these three and
	// sends the thread to FaultStub with its registers as they were.
	FaultPC, FaultAddress, FaultSignal uint64
	FaultStub                          uint64

	// To arm the polls is to store 1 at the address PollingWord, and ArmedPage
	// at the address PollingPage.
	PollingWord, PollingPage, ArmedPage uint64
	// Ticks counts the ticks that found the thread in guest code, and TickPC is
	// where the last one did.
	Ticks, TickPC uint64
	// StackLimit is the lowest address of the current stack that is no guard page.
	// Only the portable loop, which has no guard pages, reads it.
	StackLimit uint64
}

// Handler is the Go side of a running guest.
type Handler interface {
	// Stopped deals with State.Event and sets State.Next.
	Stopped()
}

// The values of State.FaultSignal: Linux's signal numbers, on every host.
const (
	SignalIllegal    = 4
	SignalBreakpoint = 5
	SignalBus        = 7
	SignalArithmetic = 8
	SignalSegment    = 11
)

package portable

import (
	"encoding/binary"
	"math"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/jitkit/jitkit/internal/sys"
	isa "github.com/jitkit/jitkit/portable"
)

// nullPage is the size of the range at address 0 in which an access faults.
const nullPage = 4096

// registers holds r0 to r15, then f0 to f15.
type registers [32]uint64

// at spares the loop a bounds check.
func (r *registers) at(n uint8) *uint64 { return &r[n%32] }

func (r *registers) float(n uint8) *float32  { return (*float32)(unsafe.Pointer(r.at(n))) }
func (r *registers) double(n uint8) *float64 { return (*float64)(unsafe.Pointer(r.at(n))) }

func (r *registers) save(file *sys.Registers) {
	*(*[isa.Thread]uint64)(file.General[:]) = [isa.Thread]uint64(r[:])
	for n, bits := range r[isa.F0:] {
		file.Vector[n][0] = bits
	}
}

func (r *registers) restore(file *sys.Registers) {
	*(*[isa.Thread]uint64)(r[:]) = [isa.Thread]uint64(file.General[:])
	for n := range r[isa.F0:] {
		r[int(isa.F0)+n] = file.Vector[n][0]
	}
}

// inst is an instruction as it lies in memory.
type inst struct {
	op      isa.Op
	a, b, c uint8
	bits    uint32
}

func littleEndian(native uint32) uint32 {
	if cpu.IsBigEndian {
		var b [4]byte
		binary.BigEndian.PutUint32(b[:], native)
		return binary.LittleEndian.Uint32(b[:])
	}
	return native
}

func (i *inst) imm() uint64  { return uint64(int32(littleEndian(i.bits))) }
func (i *inst) short() int16 { return int16(i.b) | int16(i.c)<<8 }

// link is imm for a target that another thread may be rewriting.
func (i *inst) link() uint64 { return uint64(int32(littleEndian(atomic.LoadUint32(&i.bits)))) }

// wide returns the constant that follows an instruction of 16 bytes.
func wide(pc uint64) uint64 { return binary.LittleEndian.Uint64(sys.Pointer[[8]byte](pc + 8)[:]) }

func loadAtomic(address uint64) uint64 { return atomic.LoadUint64(sys.Pointer[uint64](address)) }

func compare[F float32 | float64](x, y F, unordered uint64) uint64 {
	switch {
	case x < y:
		return math.MaxUint64
	case x > y:
		return 1
	case x == y:
		return 0
	}
	return unordered
}

// truncate converts x to an integer from -most-1 to most. Go's own conversion
// leaves the result to the host when x is out of range.
func truncate(x float64, most int64) uint64 {
	switch {
	case x >= float64(most):
		return uint64(most)
	case x <= float64(^most):
		return uint64(^most)
	case x != x:
		return 0
	}
	return uint64(int64(x))
}

var wasmPolls uint16 // wasm has one thread

// ShareThread lets other goroutines run now and then where nothing preempts the
// loop, so that one of them can arm the polls.
func ShareThread() {
	if runtime.GOARCH == "wasm" {
		if wasmPolls++; wasmPolls == 0 {
			runtime.Gosched()
		}
	}
}

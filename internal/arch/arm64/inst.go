package arm64

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/abi"
)

// inst is one instruction.
type inst uint32

// Instructions whose operands are all 0.
const (
	opB    inst = 0x14000000
	opBL   inst = 0x94000000
	opBR   inst = 0xD61F0000
	opBLR  inst = 0xD63F0000
	opADRP inst = 0x90000000
	opADD  inst = 0x91000000 // 64 bits, with an immediate
	opSUB  inst = 0xD1000000
	opMOVZ inst = 0xD2800000
	opMOVK inst = 0xF2800000
	opMOVN inst = 0x92800000
)

// A field is some adjacent bits of an instruction.
type field struct{ low, width uint }

var (
	rd       = field{0, 5}
	rn       = field{5, 5}
	rm       = field{16, 5}
	imm9     = field{12, 9}
	imm12    = field{10, 12}
	imm16    = field{5, 16}
	imm19    = field{5, 19}
	imm26    = field{0, 26}
	halfword = field{21, 2} // which 16 bits a move sets
	pageLow  = field{29, 2} // of adrp, whose other bits are in imm19
)

func (f field) mask() inst { return (1<<f.width - 1) << f.low }

func (i inst) get(f field) uint64 { return uint64(i & f.mask() >> f.low) }

// with returns i with the low bits of value in f.
func (i inst) with(f field, value uint64) inst { return i&^f.mask() | inst(value)<<f.low&f.mask() }

// withRegister takes sp, whose number is not its encoding, as well as the others.
func (i inst) withRegister(f field, r abi.Register) inst {
	if abi.ARM64.IsFloat(r) {
		return i.with(f, uint64(r-abi.ARM64.Float(0)))
	}
	return i.with(f, uint64(min(r, 31)))
}

// is reports whether i differs from op in the given fields only.
func (i inst) is(op inst, free ...field) bool {
	for _, f := range free {
		i &^= f.mask()
	}
	return i == op
}

// aimed returns i with a distance in bytes in f, which counts instructions, and whether it fits.
func (i inst) aimed(f field, distance uint64) (inst, bool) {
	return i.with(f, distance>>2), distance%4 == 0 && fitsSigned(distance, f.width+2)
}

// aimedAtPage is aimed for an adrp at pc.
func (i inst) aimedAtPage(pc, target uint64) (inst, bool) {
	pages := target>>12 - pc>>12
	return i.with(pageLow, pages).with(imm19, pages>>2), fitsSigned(pages, 21)
}

func fitsSigned(value uint64, bits uint) bool { return (value+1<<(bits-1))>>bits == 0 }

// isOffsetLoad reports whether i loads a register from a base and an unsigned offset.
func (i inst) isOffsetLoad() bool {
	const prefetch = 0xF9800000
	loads := i&(1<<22) != 0 || i&(1<<26|1<<23) == 1<<23 // the second extends a sign
	return i&0x3B000000 == 0x39000000 && loads && !i.is(prefetch, rd, rn, imm12)
}

// accessBytes returns the size of what a load or store moves, by which it scales its offset.
func (i inst) accessBytes() uint64 {
	if quad := inst(1<<26 | 1<<23); i&quad == quad {
		return 16
	}
	return 1 << (i >> 30)
}

// instAt returns the instruction at code[4*n], or beyond the end one that matches nothing.
func instAt(code []byte, n int) inst {
	if len(code) < 4*n+4 {
		return 0
	}
	return inst(binary.LittleEndian.Uint32(code[4*n:]))
}

func put(code []byte, n int, i inst) { binary.LittleEndian.PutUint32(code[4*n:], uint32(i)) }

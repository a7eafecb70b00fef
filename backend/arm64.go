package backend

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
)

// arm64's scratch register is x8.
type arm64 struct{ *Builder }

const (
	arm64SP  = 31
	arm64Add = 0x91000000
	arm64Sub = 0xD1000000
)

func (x arm64) words(instructions ...uint32) {
	for _, i := range instructions {
		*x.text = binary.LittleEndian.AppendUint32(*x.text, i)
	}
}

// offset appends dst = src op n, for an n below 1<<24.
func (x arm64) offset(op, dst, src uint32, n int) {
	if high := uint32(n >> 12); high != 0 {
		x.words(op | 1<<22 | high<<10 | src<<5 | dst)
		src = dst
	}
	if low := uint32(n & 0xFFF); low != 0 || src != dst {
		x.words(op | low<<10 | src<<5 | dst)
	}
}

func (x arm64) probe(extra int) {
	x.offset(arm64Sub, 8, arm64SP, abi.StackShadow+extra)
	x.words(0xF900011F) // str xzr, [x8]
}

func (x arm64) extend(growth int) {
	x.words(0xA9BF7BFD) // stp x29, x30, [sp, #-16]!
	x.offset(arm64Sub, arm64SP, arm64SP, growth-recordBytes)
}

func (x arm64) enter() {
	x.words(0xA9BF7BFD) // stp x29, x30, [sp, #-16]!
	body := x.frameSize - recordBytes
	if x.extensible() {
		x.offset(arm64Add, 8, 8, body)
		x.words(0xA9BF23FF) // stp xzr, x8, [sp, #-16]!
		body -= 16
	}
	x.offset(arm64Sub, arm64SP, arm64SP, body)
}

func (x arm64) leave() {
	if body := x.frameSize - recordBytes; x.extensible() {
		x.offset(arm64Add, 8, arm64SP, body-8)
		x.words(0xF9400108, 0x8B2863FF) // ldr x8, [x8]; add sp, sp, x8
	} else {
		x.offset(arm64Add, arm64SP, arm64SP, body)
	}
	x.words(0xA8C17BFD) // ldp x29, x30, [sp], #16
}

func (x arm64) returnUnlessArmed() {
	x.Load(x.scratch, x.convention.Thread, x.function.Thread.PollingWord)
	x.words(
		0xEB2863FF, // cmp sp, x8
		0x54000048, // b.hi over
		0xD65F03C0, // ret
		0x10000008, // adr x8, .
	)
}

func (x arm64) poll(site func()) {
	x.Load(x.scratch, x.convention.Thread, x.function.Thread.PollingPage)
	site()
	x.words(0xB940011F) // ldr wzr, [x8]
}

func (x arm64) barrier() {
	x.reserveGuard()
	x.mark(codestream.MarkEntryBarrierPatch)
	x.patch(codestream.Ref{Kind: codestream.RefData})
	x.words(
		0x18000008, // ldr w8, guard
		0xB9400389|uint32(x.function.Thread.BarrierGuard/4)<<10, // ldr w9, [x28, #n]
		0x6B09011F, // cmp w8, w9
		0x54000040, // b.eq over
	)
}

func (x arm64) callRegister(r abi.Register) { x.words(0xD63F0000 | uint32(r)<<5) } // blr

func (x arm64) word(dst abi.Register) {
	r := uint32(dst)
	x.words(0xD2800000|r, 0xF2A00000|r, 0xF2C00000|r) // movz; movk, lsl 16; movk, lsl 32
}

func (x arm64) narrow(dst abi.Register) {
	r := uint32(dst)
	x.words(0xD2A00000|r, 0xF2800000|r) // movz, lsl 16; movk
}

func (x arm64) dataAddress(dst abi.Register) {
	r := uint32(dst)
	x.words(0x90000000|r, arm64Add|r<<5|r) // adrp; add
}

func (x arm64) relocation(dst abi.Register) int {
	start := x.pc()
	x.word(dst)
	x.words(0xF2E00000 | uint32(dst)) // movk, lsl 48
	return start
}

package backend

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/arch"
)

// amd64's scratch register is r10.
type amd64 struct{ *Builder }

// with32 appends an instruction that ends in 32 bits.
func (x amd64) with32(value int, bytes ...byte) {
	*x.text = binary.LittleEndian.AppendUint32(append(*x.text, bytes...), uint32(value))
}

func (x amd64) probe(extra int) {
	x.with32(-abi.StackShadow-extra, 0x89, 0x84, 0x24) // mov [rsp-n], eax
}

func (x amd64) extend(growth int) {
	x.emit(0x4C, 0x8B, 0x14, 0x24)        // mov r10, [rsp]
	x.emit(0x55)                          // push rbp
	x.with32(growth-16, 0x48, 0x81, 0xEC) // sub rsp, n
	x.emit(0x41, 0x52)                    // push r10
}

func (x amd64) enter() {
	x.emit(0x55) // push rbp
	body := x.frameSize - recordBytes
	if body > 0 {
		x.with32(body, 0x48, 0x81, 0xEC) // sub rsp, n
	}
	if x.extensible() {
		x.with32(body, 0x49, 0x81, 0xC2)         // add r10, n
		x.with32(body-8, 0x4C, 0x89, 0x94, 0x24) // mov [rsp+n], r10
	}
}

func (x amd64) leave() {
	if body := x.frameSize - recordBytes; x.extensible() {
		x.with32(body-8, 0x48, 0x03, 0xA4, 0x24) // add rsp, [rsp+n]
	} else if body > 0 {
		x.with32(body, 0x48, 0x81, 0xC4) // add rsp, n
	}
	x.emit(0x5D) // pop rbp
}

func (x amd64) returnUnlessArmed() {
	x.with32(x.function.Thread.PollingWord, 0x49, 0x3B, 0xA7) // cmp rsp, [r15+n]
	x.emit(0x77, 1, 0xC3)                                     // ja over; ret
	x.dataAddress(x.scratch)                                  // unpatched, the next pc
}

func (x amd64) poll(site func()) {
	x.Load(x.scratch, x.convention.Thread, x.function.Thread.PollingPage)
	site()
	x.emit(0x41, 0x85, 0x02) // test [r10], eax
}

func (x amd64) barrier() {
	guard := x.function.Thread.BarrierGuard
	if guard > 127 {
		x.failf("an entry barrier cannot reach the thread's guard at offset %d", guard)
	}
	x.assemble(func(a arch.Assembler) { a.Align(4) })
	x.mark(codestream.MarkEntryBarrierPatch)
	x.with32(0, 0x41, 0x81, 0x7F, byte(guard)) // cmp dword [r15+n], guard
	x.emit(0x74, byte(x.port.CallLength))      // je over
}

func (x amd64) callRegister(r abi.Register) {
	if r >= 8 {
		x.emit(0x41)
	}
	x.emit(0xFF, 0xD0|byte(r&7)) // call r
}

func (x amd64) word(dst abi.Register) {
	x.emit(0x48|byte(dst>>3), 0xB8|byte(dst&7), 0, 0, 0, 0, 0, 0, 0, 0) // mov dst, imm64
}

func (x amd64) narrow(dst abi.Register) {
	if dst >= 8 {
		x.emit(0x41)
	}
	x.with32(0, 0xB8|byte(dst&7)) // mov dst, imm32
}

func (x amd64) dataAddress(dst abi.Register) {
	x.with32(0, 0x48|byte(dst&8)>>1, 0x8D, byte(dst&7)<<3|5) // lea dst, [rip+n]
}

func (x amd64) relocation(dst abi.Register) int {
	x.word(dst)
	return x.pc() - 8
}

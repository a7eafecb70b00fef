package disasm

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// signedField returns the signed number in the given bits of word.
func signedField(word uint32, low, width int) int {
	return int(int32(word<<(32-low-width)) >> (32 - width))
}

// decodeARM64 goes by instruction class, so it also passes over the extensions
// that arm64asm lacks.
func decodeARM64(code []byte, pc int) Inst {
	if len(code) < 4 {
		return Inst{Flow: Invalid}
	}
	const sp = 31
	w := binary.LittleEndian.Uint32(code)
	rd, rn := w&31, w>>5&31
	inst := Inst{Len: 4}
	switch {
	case w>>16 == 0 || w == 0xFFFFFFFF || w&0xFF800003 == 0xD4000000: // udf, Graal's filler, brk, hlt
		inst.Flow = Halt
	case w>>26 == 0x05: // b
		inst.Flow, inst.Target = Jump, pc+4*signedField(w, 0, 26)
	case w>>26 == 0x25 || w&0xFFFFFC1F == 0xD63F0000: // bl, blr
		inst.Flow = Call
	case w>>24 == 0x54 || w&0x7E000000 == 0x34000000: // b.cond, cbz, cbnz
		inst.Flow, inst.Target = Branch, pc+4*signedField(w, 5, 19)
	case w&0x7E000000 == 0x36000000: // tbz, tbnz
		inst.Flow, inst.Target = Branch, pc+4*signedField(w, 5, 14)
	case w&0xFFFFFC1F == 0xD61F0000: // br
		inst.Flow = Indirect
	case w>>16 == 0xD65F: // ret, retaa, retab
		inst.Flow = Return
	case w&0x9F000000 == 0x10000000: // adr
		inst.TakesAddress, inst.Target = true, pc+4*signedField(w, 5, 19)+int(w>>29&3)
	case w&0xBF800000 == 0x91000000 && rd == sp: // add, sub (immediate)
		inst.Grow, inst.SetsSP = int(w>>10&0xFFF)<<(w>>22&1*12), rn != sp
		if w>>30&1 == 0 {
			inst.Grow = -inst.Grow
		}
	case w&0xBFE00000 == 0x8B200000 || w&0x9F800000 == 0x92000000 && w>>29&3 != 3: // add, sub (extended); and, orr, eor
		inst.SetsSP = rd == sp
	case w&0x0A000000 == 0x08000000: // loads and stores
		inst.MayFault = true
		inst.LoadsPair = w&0xBE400000 == 0x28400000 || w&0xFFE01C00 == 0xF8601800 // ldp w, w; ldr x, [x, index lsl 3]
		if rn == sp {
			inst.Grow = -writeBackARM64(w)
		}
	}
	return inst
}

// writeBackARM64 returns what a load or store adds to its base register.
func writeBackARM64(w uint32) int {
	switch size := w >> 30; {
	case w&0x3E800000 == 0x28800000: // a pair of general registers
		return signedField(w, 15, 7) * 4 << (size >> 1)
	case w&0x3E800000 == 0x2C800000: // a pair of vector registers
		return signedField(w, 15, 7) * 4 << size
	case w&0x3B200400 == 0x38000400:
		return signedField(w, 12, 9)
	}
	return 0
}

func textARM64(dst, code []byte, pc int) []byte {
	x, err := arm64asm.Decode(code)
	if err != nil {
		return fmt.Appendf(dst, ".inst 0x%08x", binary.LittleEndian.Uint32(code))
	}
	text := strings.TrimSpace(arm64asm.GNUSyntax(x))
	for _, arg := range x.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok && x.Op != arm64asm.ADRP {
			text = strings.Replace(text, distance.String(), fmt.Sprintf("%#x", pc+int(distance)), 1)
		}
	}
	return append(dst, text...)
}

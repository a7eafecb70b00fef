#include "go_asm.h"
#include "textflag.h"

// func prefetch(address, size uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ address+0(FP), AX
	MOVQ size+8(FP), BX
	JMP  lines<>(SB)

// func prefetchBeyond(address uintptr)
TEXT ·prefetchBeyond(SB), NOSPLIT, $0-8
	MOVQ       address+0(FP), AX
	PREFETCHT0 320(AX)
	PREFETCHT0 384(AX)
	PREFETCHT0 448(AX)
	PREFETCHT0 512(AX)
	RET

// func follow(h *Hint)
TEXT ·follow(SB), NOSPLIT, $0-8
	MOVQ       h+0(FP), CX
	MOVQ       Hint_line(CX), AX
	PREFETCHT0 (AX)
	MOVQ       Hint_threeLines(CX), AX
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	PREFETCHT0 128(AX)
	MOVQ       Hint_more(CX), AX
	MOVQ       AX, BX
	SHRQ       $const_sizeShift, BX
	JNE        more
	RET

more:
	SHLQ $(64-const_sizeShift), AX
	SHRQ $(64-const_sizeShift), AX
	JMP  lines<>(SB)

// lines prefetches the BX bytes at AX.
TEXT lines<>(SB), NOSPLIT, $0
	ADDQ AX, BX   // their end
	ANDQ $-64, AX // their first line
	JMP  test

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX

test:
	CMPQ AX, BX
	JB   line
	RET

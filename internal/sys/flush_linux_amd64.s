#include "textflag.h"

// func callAt(address uint64) uint64
TEXT ·callAt(SB), NOSPLIT, $0-16
	MOVQ address+0(FP), AX
	CALL AX
	MOVQ AX, ret+8(FP)
	RET

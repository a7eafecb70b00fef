#include "textflag.h"

// func serialize()
TEXT ·serialize(SB), NOSPLIT|NOFRAME, $0-0
	SYNC
	RET

// func callAt(address uint64) uint64
TEXT ·callAt(SB), NOSPLIT, $0-16
	MOVD address+0(FP), R1
	BL   (R1)
	MOVD R2, ret+8(FP)
	RET

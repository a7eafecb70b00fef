#include "textflag.h"

#define ISH $11

// func readCacheType() uint64
TEXT ·readCacheType(SB), NOSPLIT, $0-8
	MRS  CTR_EL0, R0
	MOVD R0, ret+0(FP)
	RET

// func cleanDataCache(start, end, line uint64)
TEXT ·cleanDataCache(SB), NOSPLIT, $0-24
	MOVD start+0(FP), R0
	MOVD end+8(FP), R1
	MOVD line+16(FP), R2
	DSB  ISH // the stores went through the other view

loop:
	CMP R1, R0
	BHS done
	DC  CVAU, R0
	ADD R2, R0
	JMP loop

done:
	DSB ISH
	RET

// func invalidateInstructionCache(start, end, line uint64)
TEXT ·invalidateInstructionCache(SB), NOSPLIT, $0-24
	MOVD start+0(FP), R0
	MOVD end+8(FP), R1
	MOVD line+16(FP), R2

loop:
	CMP  R1, R0
	BHS  done
	WORD $0xD50B7520 // IC IVAU, R0
	ADD  R2, R0
	JMP  loop

done:
	DSB ISH
	ISB $15
	RET

// func callAt(address uint64) uint64
TEXT ·callAt(SB), NOSPLIT, $0-16
	MOVD address+0(FP), R0
	CALL (R0)
	MOVD R0, ret+8(FP)
	RET

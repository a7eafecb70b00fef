#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// The thread register, x28, is Go's g. Only Run and leave swap the two, so it
// holds the State at every instruction of a code cache.
//
// Only stubs write SP: Go cannot unwind through an assembly function that does.

// func Run(s *State, h Handler)
TEXT ·Run(SB), NOSPLIT|NOFRAME, $0-24
	MOVD s+0(FP), R0
	MOVD RSP, R1
	MOVD R1, State_GoSP(R0)
	MOVD R29, State_GoFP(R0)
	MOVD LR, State_GoLR(R0)
	MOVD g, State_GoG(R0)
	MOVD State_Next(R0), R1
	MOVD R0, g
	JMP  (R1)

// leave is where stubs go with Go's SP, FP and LR. R9 is 0 to make Run return.
TEXT leave<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD State_GoG(g), g
	CBZ  R9, done
	JMP  ·callback(SB)

done:
	RET

// func callback(s *State, h Handler)
// It ends by jumping to Run, which saves SP anew: the goroutine's stack may have moved.
TEXT ·callback(SB), NOSPLIT, $16-24
	NO_LOCAL_POINTERS
	MOVD h_itable+8(FP), R0
	MOVD h_data+16(FP), R1
	STP  (R0, R1), 8(RSP)
	CALL ·stopped(SB)
	RET  ·Run(SB)

// func addresses() (callback, onSignal uint64)
TEXT ·addresses(SB), NOSPLIT, $0-16
	MOVD $leave<>(SB), R0
	MOVD R0, callback+0(FP)
	MOVD $onSignal<>(SB), R0
	MOVD R0, onSignal+8(FP)
	RET

// Offsets in the kernel's siginfo_t and ucontext_t.
#define INFO_CODE 8
#define INFO_ADDRESS 16
#define CONTEXT_X28 408
#define CONTEXT_X29 416
#define CONTEXT_X30 424
#define CONTEXT_SP 432
#define CONTEXT_PC 440

#define SYS_futex 98
#define FUTEX_CMP_REQUEUE_PRIVATE 132

// void onSignal(int signal (R0), siginfo_t *info (R1), ucontext_t *context (R2))
// signal_linux.go says what it does. Without cgo, Go's handler trusts g, so it must be given the real one.
TEXT onSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVWU R0, R0
	MOVD  $·previousHandlers(SB), R9
	MOVD  (R9)(R0<<3), R9
	MOVW  INFO_CODE(R1), R11
	MOVD  CONTEXT_PC(R2), R12
	MOVD  CONTEXT_X28(R2), R13

	// R10 is 1 for our own tick.
	CMP  $const_timerCode, R11
	CCMP EQ, R0, $const_tickSignal, $0
	CSET EQ, R10

	// If there is no code at the pc, whoever called it is at fault.
	MOVD INFO_ADDRESS(R1), R3
	MOVD CONTEXT_X30(R2), R4
	CMP  R3, R12
	CCMP EQ, R0, $const_SignalSegment, $0
	CSEL EQ, R4, R12, R3

	LSR   $const_granuleShift, R3, R3
	CMP   $const_granuleCount, R3
	BHS   elsewhere
	MOVD  $·codeGranules(SB), R4
	MOVBU (R4)(R3), R3
	CBZ   R3, elsewhere

	CMP  $32, R0
	BHS  asynchronous
	MOVD $const_faultSignals, R3
	LSR  R0, R3, R3
	TBZ  $0, R3, asynchronous
	CMP  $0, R11
	BLE  asynchronous

	MOVD R12, State_FaultPC(R13)
	MOVD R0, State_FaultSignal(R13)
	MOVD INFO_ADDRESS(R1), R3
	MOVD R3, State_FaultAddress(R13)
	MOVD State_FaultStub(R13), R3
	MOVD R3, CONTEXT_PC(R2)
	RET

asynchronous:
	MOVD State_PollingWord(R13), R3
	MOVD $1, R4
	MOVD R4, (R3)
	MOVD State_PollingPage(R13), R3
	MOVD State_ArmedPage(R13), R4
	MOVD R4, (R3)
	CBZ  R10, forward
	MOVD R12, State_TickPC(R13)
	MOVD State_Ticks(R13), R3
	ADD  $1, R3
	MOVD R3, State_Ticks(R13)

done:
	RET

forward:
	// Show Go's handler a thread that has just entered Run.
	STP.W (g, LR), -64(RSP)
	MOVD  R2, 16(RSP)
	LDP   CONTEXT_X29(R2), (R3, R4) // and x30
	STP   (R3, R4), 32(RSP)
	LDP   CONTEXT_SP(R2), (R3, R4)  // and pc
	STP   (R3, R4), 48(RSP)
	MOVD  State_GoFP(R13), R3
	MOVD  State_GoLR(R13), R4
	STP   (R3, R4), CONTEXT_X29(R2)
	MOVD  State_GoSP(R13), R3
	MOVD  $·Run(SB), R4
	STP   (R3, R4), CONTEXT_SP(R2)
	MOVD  State_GoG(R13), g
	CALL  (R9)
	MOVD  16(RSP), R2
	LDP   32(RSP), (R3, R4)
	STP   (R3, R4), CONTEXT_X29(R2)
	LDP   48(RSP), (R3, R4)
	STP   (R3, R4), CONTEXT_SP(R2)
	LDP.P 64(RSP), (g, LR)
	RET

elsewhere:
	CBNZ R10, done

	// x28 is still a State at the end of Run, at the start of leave, and in a
	// routine that the embedder mapped. A State has leave as its Callback and a
	// PollingWord within itself. But x28 may be no address at all, so the kernel
	// does the first comparison, in a futex call that wakes and moves no one.
	MOVD R0, R14
	MOVD R1, R15
	MOVD R2, R16
	MOVD $State_Callback, R0
	ADD  R13, R0
	MOVD $FUTEX_CMP_REQUEUE_PRIVATE, R1
	MOVD ZR, R2
	MOVD ZR, R3
	MOVD R0, R4
	MOVD $leave<>(SB), R5
	MOVD $SYS_futex, R8
	SVC
	MOVD R0, R3
	MOVD R14, R0
	MOVD R15, R1
	MOVD R16, R2
	CBNZ R3, chain
	MOVD State_PollingWord(R13), R3
	SUB  R13, R3
	CMP  $State_Registers, R3
	BHS  chain

	// The context stays as it is: with cgo, this may be C code that was given the State.
	STP.W (g, LR), -16(RSP)
	MOVD  State_GoG(R13), g
	CALL  (R9)
	LDP.P 16(RSP), (g, LR)
	RET

chain:
	JMP (R9)

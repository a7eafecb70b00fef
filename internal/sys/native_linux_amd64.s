#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// Only stubs write SP: Go cannot unwind through an assembly function that does.

// func Run(s *State, h Handler)
TEXT ·Run(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ s+0(FP), R15
	MOVQ SP, State_GoSP(R15)
	MOVQ BP, State_GoFP(R15)
	JMP  State_Next(R15)

// func RunWith(s *State, h Handler, p unsafe.Pointer, stub uint64)
TEXT ·RunWith(SB), NOSPLIT|NOFRAME, $0-40
	MOVQ s+0(FP), R15
	MOVQ p+24(FP), AX
	MOVQ stub+32(FP), CX
	MOVQ SP, State_GoSP(R15)
	MOVQ BP, State_GoFP(R15)
	JMP  CX

// func callback(s *State, h Handler)
// It ends by jumping to Run, which saves SP anew: the goroutine's stack may have moved.
TEXT ·callback(SB), NOSPLIT, $16-24
	NO_LOCAL_POINTERS
	MOVQ h_itable+8(FP), AX
	MOVQ h_data+16(FP), BX
	MOVQ AX, 0(SP)
	MOVQ BX, 8(SP)
	CALL ·stopped(SB)
	RET  ·Run(SB)

// func addresses() (callback, onSignal uint64)
TEXT ·addresses(SB), NOSPLIT, $0-16
	LEAQ ·callback(SB), AX
	MOVQ AX, callback+0(FP)
	LEAQ onSignal<>(SB), AX
	MOVQ AX, onSignal+8(FP)
	RET

// Offsets in the kernel's siginfo_t and ucontext_t.
#define INFO_CODE 8
#define INFO_ADDRESS 16
#define CONTEXT_R15 96
#define CONTEXT_RBP 120
#define CONTEXT_RSP 160
#define CONTEXT_RIP 168

// void onSignal(int signal (DI), siginfo_t *info (SI), ucontext_t *context (DX))
// signal_linux.go says what it does.
TEXT onSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVL DI, DI
	LEAQ ·previousHandlers(SB), R9
	MOVQ (R9)(DI*8), R9

	// R10 is 1 for our own tick.
	XORL  R10, R10
	CMPL  DI, $const_tickSignal
	JNE   classify
	CMPL  INFO_CODE(SI), $const_timerCode
	SETEQ R10

classify:
	MOVQ CONTEXT_RIP(DX), AX
	MOVQ AX, CX
	CMPL DI, $const_SignalSegment
	JNE  lookUp
	CMPQ AX, INFO_ADDRESS(SI)
	JNE  lookUp
	MOVQ CONTEXT_RSP(DX), CX      // there is no code at the pc: whoever called it is at fault
	MOVQ (CX), CX

lookUp:
	SHRQ $const_granuleShift, CX
	CMPQ CX, $const_granuleCount
	JAE  elsewhere
	LEAQ ·codeGranules(SB), R8
	CMPB (R8)(CX*1), $0
	JNE  guest

elsewhere:
	TESTL R10, R10
	JNE   done
	JMP   R9

guest:
	MOVQ CONTEXT_R15(DX), R8
	MOVL $const_faultSignals, CX
	BTQ  DI, CX
	JCC  asynchronous
	CMPL INFO_CODE(SI), $0
	JLE  asynchronous

	MOVQ AX, State_FaultPC(R8)
	MOVQ DI, State_FaultSignal(R8)
	MOVQ INFO_ADDRESS(SI), AX
	MOVQ AX, State_FaultAddress(R8)
	MOVQ State_FaultStub(R8), AX
	MOVQ AX, CONTEXT_RIP(DX)
	RET

asynchronous:
	MOVQ  State_PollingWord(R8), CX
	MOVQ  $1, (CX)
	MOVQ  State_PollingPage(R8), CX
	MOVQ  State_ArmedPage(R8), R11
	MOVQ  R11, (CX)
	TESTL R10, R10
	JEQ   forward
	MOVQ  AX, State_TickPC(R8)
	INCQ  State_Ticks(R8)

done:
	RET

forward:
	// Show Go's handler a thread that has just entered Run.
	PUSHQ DX
	PUSHQ AX
	PUSHQ CONTEXT_RSP(DX)
	PUSHQ CONTEXT_RBP(DX)
	PUSHQ AX                    // aligns SP
	LEAQ  ·Run(SB), AX
	MOVQ  AX, CONTEXT_RIP(DX)
	MOVQ  State_GoSP(R8), AX
	MOVQ  AX, CONTEXT_RSP(DX)
	MOVQ  State_GoFP(R8), AX
	MOVQ  AX, CONTEXT_RBP(DX)
	CALL  R9
	MOVQ  32(SP), DX
	POPQ  AX
	POPQ  CONTEXT_RBP(DX)
	POPQ  CONTEXT_RSP(DX)
	POPQ  CONTEXT_RIP(DX)
	POPQ  DX
	RET

#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// The thread register is r8. Guest code and stubs leave r13, Go's g, alone.
//
// Only stubs write SP: Go cannot unwind through an assembly function that does.

// func Run(s *State, h Handler)
TEXT ·Run(SB), NOSPLIT|NOFRAME, $0-24
	MOVD s+0(FP), R8
	MOVD R15, State_GoSP(R8)
	MOVD R14, State_GoLR(R8)
	MOVD State_Next(R8), R1
	BR   (R1)

// func callback(s *State, h Handler)
// It ends by jumping to Run, which saves SP anew: the goroutine's stack may have moved.
TEXT ·callback(SB), NOSPLIT, $16-24
	NO_LOCAL_POINTERS
	MOVD h_itable+8(FP), R1
	MOVD h_data+16(FP), R2
	STMG R1, R2, 8(R15)
	BL   ·stopped(SB)
	RET  ·Run(SB)

// func addresses() (callback, onSignal uint64)
TEXT ·addresses(SB), NOSPLIT, $0-16
	MOVD $·callback(SB), R1
	MOVD R1, callback+0(FP)
	MOVD $onSignal<>(SB), R1
	MOVD R1, onSignal+8(FP)
	RET

// Offsets in the kernel's siginfo_t and ucontext_t.
#define INFO_CODE 8
#define INFO_ADDRESS 16
#define CONTEXT_PC 48
#define CONTEXT_R8 120
#define CONTEXT_R14 168

// A C function may use this much of its caller's frame.
#define SAVE_AREA 160

// void onSignal(int signal (R2), siginfo_t *info (R3), ucontext_t *context (R4))
// signal_linux.go says what it does.
TEXT onSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVWZ R2, R2

	// R0 is 0 for our own tick.
	MOVD   $1, R0
	CMPBNE R2, $const_tickSignal, classify
	MOVW   INFO_CODE(R3), R0
	ADD    $-const_timerCode, R0

classify:
	MOVD   CONTEXT_PC(R4), R1
	CMPBNE R2, $const_SignalSegment, lookUp
	MOVD   INFO_ADDRESS(R3), R5
	XOR    R1, R5
	SRD    $12, R5
	CMPBNE R5, $0, lookUp
	MOVD   CONTEXT_R14(R4), R1 // there is no code at the pc: whoever called it is at fault

lookUp:
	SRD    $const_granuleShift, R1
	CMPU   R1, $const_granuleCount
	BGE    elsewhere
	MOVD   $·codeGranules(SB), R5
	MOVBZ  (R5)(R1*1), R1
	CMPBNE R1, $0, guest

elsewhere:
	CMPBEQ R0, $0, done
	MOVD   $·previousHandlers(SB), R5
	SLD    $3, R2, R1
	MOVD   (R5)(R1*1), R1
	BR     (R1)

guest:
	MOVD   CONTEXT_R8(R4), R5
	MOVD   $const_faultSignals, R1
	SRD    R2, R1
	TMLL   R1, $1
	BEQ    asynchronous
	MOVW   INFO_CODE(R3), R1
	CMPBLE R1, $0, asynchronous

	// For SIGILL and SIGFPE, the context's pc is past the instruction, and the address is its start.
	MOVD   R2, State_FaultSignal(R5)
	MOVD   INFO_ADDRESS(R3), R1
	MOVD   R1, State_FaultAddress(R5)
	CMPBEQ R2, $const_SignalIllegal, located
	CMPBEQ R2, $const_SignalArithmetic, located
	MOVD   CONTEXT_PC(R4), R1

located:
	MOVD R1, State_FaultPC(R5)
	MOVD State_FaultStub(R5), R1
	MOVD R1, CONTEXT_PC(R4)
	RET

asynchronous:
	MOVD   State_PollingWord(R5), R1
	MOVD   $1, (R1)
	CMPBNE R0, $0, arm
	MOVD   CONTEXT_PC(R4), R1
	MOVD   R1, State_TickPC(R5)
	MOVD   State_Ticks(R5), R1
	ADD    $1, R1
	MOVD   R1, State_Ticks(R5)

arm:
	// The caller's save area keeps what the C convention preserves.
	STMG   R6, R15, 48(R15)
	MOVD   State_PollingPage(R5), R6
	MOVD   State_ArmedPage(R5), R7
	MOVD   R7, (R6)
	CMPBEQ R0, $0, restore

	// Show Go's handler a thread that has just entered Run.
	MOVD $-(SAVE_AREA+32)(R15), R15
	MOVD CONTEXT_PC(R4), R6
	LMG  CONTEXT_R14(R4), R7, R8    // and r15
	MOVD R4, R9
	STMG R6, R9, SAVE_AREA(R15)
	MOVD $·Run(SB), R6
	MOVD State_GoLR(R5), R7
	MOVD State_GoSP(R5), R8
	MOVD R6, CONTEXT_PC(R4)
	STMG R7, R8, CONTEXT_R14(R4)
	MOVD $·previousHandlers(SB), R5
	SLD  $3, R2, R1
	MOVD (R5)(R1*1), R1
	BL   (R1)
	LMG  SAVE_AREA(R15), R6, R9
	MOVD R6, CONTEXT_PC(R9)
	STMG R7, R8, CONTEXT_R14(R9)
	MOVD $(SAVE_AREA+32)(R15), R15

restore:
	LMG 48(R15), R6, R15

done:
	RET

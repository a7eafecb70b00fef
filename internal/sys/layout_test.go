package sys_test

import (
	"os"
	"regexp"
	"strconv"
	"testing"
	"unsafe"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/sys"
)

// The kernel's structures, as far as the signal handlers read them. They hold
// words of 8 bytes, aligned to 8, so they are the same on every host.
type (
	siginfo struct {
		Signal, Errno, Code, _ int32
		Address                uint64
	}
	contextHead struct {
		Flags, Link uint64
		Stack       [3]uint64
	}
	contextAMD64 struct {
		Head                                             contextHead
		R8to14                                           [7]uint64
		R15, RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP uint64
	}
	contextARM64 struct {
		Head                  contextHead
		Mask                  [16]uint64
		_                     uint64 // aligns the rest to 16
		FaultAddress          uint64
		X0to27                [28]uint64
		X28, X29, X30, SP, PC uint64
	}
	contextS390X struct {
		Head     contextHead
		Mask, PC uint64
		R0to7    [8]uint64
		R8       uint64
		R9to13   [5]uint64
		R14, R15 uint64
	}
)

// The assembler takes the State's offsets from the compiler, and vet checks those
// of arguments. That leaves the kernel's, which each file defines.
func TestKernelOffsetsInAssembly(t *testing.T) {
	for goarch, want := range map[string]map[string]uintptr{
		"amd64": {
			"CONTEXT_R15": unsafe.Offsetof(contextAMD64{}.R15), "CONTEXT_RBP": unsafe.Offsetof(contextAMD64{}.RBP),
			"CONTEXT_RSP": unsafe.Offsetof(contextAMD64{}.RSP), "CONTEXT_RIP": unsafe.Offsetof(contextAMD64{}.RIP),
		},
		"arm64": {
			"CONTEXT_X28": unsafe.Offsetof(contextARM64{}.X28), "CONTEXT_X29": unsafe.Offsetof(contextARM64{}.X29), "CONTEXT_X30": unsafe.Offsetof(contextARM64{}.X30),
			"CONTEXT_SP": unsafe.Offsetof(contextARM64{}.SP), "CONTEXT_PC": unsafe.Offsetof(contextARM64{}.PC),
		},
		"s390x": {
			"CONTEXT_PC": unsafe.Offsetof(contextS390X{}.PC), "CONTEXT_R8": unsafe.Offsetof(contextS390X{}.R8),
			"CONTEXT_R14": unsafe.Offsetof(contextS390X{}.R14),
		},
	} {
		want["INFO_CODE"], want["INFO_ADDRESS"] = unsafe.Offsetof(siginfo{}.Code), unsafe.Offsetof(siginfo{}.Address)
		source, err := os.ReadFile("native_linux_" + goarch + ".s")
		if err != nil {
			t.Fatal(err)
		}
		defines := regexp.MustCompile(`(?m)^#define ((?:CONTEXT|INFO)_\w+) (\w+)`).FindAllStringSubmatch(string(source), -1)
		if len(defines) != len(want) {
			t.Errorf("%s defines %d offsets, want %d", goarch, len(defines), len(want))
		}
		for _, d := range defines {
			if d[2] != strconv.Itoa(int(want[d[1]])) {
				t.Errorf("%s: %s is %s, want %d", goarch, d[1], d[2], want[d[1]])
			}
		}
	}
}

func TestStateIsWithinReachOfStubs(t *testing.T) {
	var s sys.State
	// arm64's signal handler takes the second offset for the end of the first field.
	if embedder, registers := unsafe.Offsetof(s.Embedder), unsafe.Offsetof(s.Registers); embedder != 0 || registers != abi.ThreadBytes {
		t.Errorf("the embedder's fields span %d to %d, want the first %d bytes", embedder, registers, abi.ThreadBytes)
	}
	if size := unsafe.Sizeof(s); size > 16384 {
		t.Errorf("a State has %d bytes, more than an arch.Assembler reaches", size)
	}
	if offset := unsafe.Offsetof(s.Registers) + unsafe.Offsetof(s.Registers.Vector); offset%16 != 0 {
		t.Errorf("the vectors are at %d, which arm64 cannot encode", offset)
	}
	if size := unsafe.Sizeof(s.Registers.Vector); size > 4096 {
		t.Errorf("the vectors take %d bytes, more than s390x reaches from one base", size)
	}
}

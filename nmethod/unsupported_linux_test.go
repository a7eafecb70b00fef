//go:build amd64 || arm64 || s390x

package nmethod_test

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/internal/verify"
	"github.com/jitkit/jitkit/nmethod"
)

// A seccomp filter cannot be lifted, so the test runs again in a process of its own.
func TestHostThatRefusesMemfd(t *testing.T) {
	const inChild = "JITKIT_TEST_REFUSE_MEMFD"
	if os.Getenv(inChild) != "" {
		refuseMemfd(t)
		checkWithoutMemfd(t)
		return
	}
	if _, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0); err != nil {
		t.Skip("no seccomp here, as under an emulator:", err)
	}
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), inChild+"=1")
	switch out, err := child.CombinedOutput(); {
	case err == nil && strings.Contains(string(out), "--- SKIP"):
		t.Skipf("%s", out)
	case err != nil || !strings.Contains(string(out), "--- PASS"):
		t.Errorf("%v\n%s", err, out)
	}
}

// refuseMemfd makes memfd_create fail with EPERM on all of this process's threads.
func refuseMemfd(t *testing.T) {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_MEMFD_CREATE, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Skip("prctl:", err)
	}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		t.Skip("seccomp:", errno)
	}
}

func checkWithoutMemfd(t *testing.T) {
	_, err := nmethod.NewRuntime(nmethod.Config{})
	for name, err := range map[string]error{"NewRuntime": err, "Supported": nmethod.Supported(abi.Host())} {
		if !errors.Is(err, guest.ErrUnsupported) || !errors.Is(err, unix.EPERM) || !strings.Contains(err.Error(), "memfd_create") {
			t.Errorf("%s gave %v, want ErrUnsupported with its cause", name, err)
		}
	}

	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	answer := func(target abi.Target) *codestream.Unit {
		b := backend.New(new([]byte), backend.Function{Target: target, Name: "answer", Signature: abi.Sig(abi.Long)})
		b.Prologue()
		b.Const(target.Convention().IntResult, 42)
		b.Return()
		unit, err := b.Unit()
		check(err)
		return unit
	}
	native := answer(abi.Host())
	_, err = native.Decode()
	check(err)
	_, err = new(verify.Verifier).Plan(native)
	check(err)

	check(nmethod.Supported(abi.Portable))
	rt, err := nmethod.NewRuntime(nmethod.Config{Target: abi.Portable})
	check(err)
	defer rt.Close()
	thread, err := rt.NewThread()
	check(err)
	if _, err := installer.Install(thread, native, nil); !errors.Is(err, guest.ErrUnsupported) {
		t.Errorf("installing native code on the portable target gave %v", err)
	}
	code, err := installer.Install(thread, answer(abi.Portable), nil)
	check(err)
	if got, err := thread.Call(code.Method()); got != guest.Long(42) {
		t.Errorf("portable code gave %v, %v", got, err)
	}
}

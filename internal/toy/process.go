package toy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

const childVariable = "JITKIT_TEST_CHILD"

// InChild reports whether this process was started by Child.
func InChild() bool { return os.Getenv(childVariable) != "" }

// Child runs the test alone in a new process, for what would disturb other tests.
func Child(t *testing.T, env ...string) (output string, err error) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux runs native code")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	cmd.Env = append(append(os.Environ(), env...), childVariable+"=1")
	text, err := cmd.CombinedOutput()
	if errors.Is(err, syscall.ENOEXEC) {
		t.Skip("an emulated process cannot start another")
	}
	return string(text), err
}

// Usage is what the process has of the system's resources.
type Usage struct {
	Mappings, Descriptors int
	ResidentBytes         int
}

// ProcessUsage returns this process's Usage, or skips the test.
func ProcessUsage(tb testing.TB) (u Usage) {
	if runtime.GOOS != "linux" {
		tb.Skip("only Linux has /proc")
	}
	proc := os.DirFS("/proc/self")
	maps, err1 := fs.ReadFile(proc, "maps")
	descriptors, err2 := fs.ReadDir(proc, "fd")
	statm, err3 := fs.ReadFile(proc, "statm")
	var size, pages int
	_, err4 := fmt.Sscan(string(statm), &size, &pages)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		tb.Fatal(err)
	}
	return Usage{bytes.Count(maps, []byte("\n")), len(descriptors), pages * os.Getpagesize()}
}

// Scaled returns n, or a hundredth of it under -short.
func Scaled(n int) int {
	if testing.Short() {
		return n / 100
	}
	return n
}

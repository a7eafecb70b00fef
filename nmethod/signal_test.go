//go:build linux

package nmethod_test

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

func TestPollsWorkWithoutSIGURG(t *testing.T) {
	for name, c := range map[string]struct {
		env           string
		before, after func()
	}{
		"asyncpreemptoff": {env: "GODEBUG=asyncpreemptoff=1"},
		"ignored before":  {before: func() { signal.Ignore() }},
		"ignored after":   {after: func() { signal.Ignore() }},
		"notified":        {after: func() { signal.Notify(make(chan os.Signal, 1)) }},
		"reset":           {before: func() { signal.Notify(make(chan os.Signal, 1)) }, after: func() { signal.Reset() }},
		"ignored, notified and reset": {after: func() {
			signal.Ignore()
			signal.Notify(make(chan os.Signal, 1))
			signal.Reset()
		}},
	} {
		t.Run(strings.ReplaceAll(name, ",", ""), func(t *testing.T) {
			if !toy.InChild() {
				if output, err := toy.Child(t, c.env); err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
				return
			}
			if c.before != nil {
				c.before()
			}
			vm := toy.New(t, nmethod.Config{}, trapping).Compile()
			if c.after != nil {
				c.after()
			}
			spinBesideGo(t, nmethod.Config{})
			_, err := vm.Thread.Call(vm.Method("inner"), guest.Int(0), guest.Object(0))
			toy.ErrorAs[*guest.Trap](t, err)
		})
	}
}

func TestSIGQUITDumpIsWhole(t *testing.T) {
	if toy.InChild() {
		vm := toy.New(t, nmethod.Config{}, spin).Compile()
		vm.Do("started", func(*nmethod.Thread) {
			thread := unix.Gettid()
			time.AfterFunc(30*time.Millisecond, func() { vm.Check(unix.Tgkill(os.Getpid(), thread, unix.SIGQUIT)) })
		})
		runtime.LockOSThread()
		_, err := vm.Call("spin")
		t.Fatal(err)
	}
	output, _ := toy.Child(t)
	for _, want := range []string{"SIGQUIT: quit", "nmethod.(*Thread).Call", "TestSIGQUITDumpIsWhole", "testing.tRunner", "main.main"} {
		if !strings.Contains(output, want) || strings.Contains(output, "unknown pc") || strings.Contains(output, "unexpected return pc") {
			t.Fatalf("the dump lacks %q, or is broken:\n%s", want, output)
		}
	}
}

func TestNoPageIsWritableAndExecutable(t *testing.T) {
	// perf consults its map only for memory that has no file.
	for file, perfMap := range map[string]io.Writer{"/memfd:": nil, "/dev/zero": io.Discard} {
		checkCodeMapping(t, toy.New(t, nmethod.Config{PerfMap: perfMap}, fib).Compile(), file)
	}
}

func checkCodeMapping(t *testing.T, vm *toy.VM, file string) {
	vm.Expect(55, "fib", 10)
	address, _ := vm.Method("fib").Code().Range()
	maps, err := os.ReadFile("/proc/self/maps")
	vm.Check(err)
	for line := range strings.Lines(string(maps)) {
		var start, end uint64
		var rights string
		_, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &rights)
		vm.Check(err)
		if strings.HasPrefix(rights, "rwx") {
			t.Errorf("code is writable: %s", line)
		}
		if start <= address && address < end && vm.Runtime.Target() == abi.AMD64 && (rights != "r-xs" || !strings.Contains(line, file)) {
			t.Errorf("the code lies in %s", line)
		}
	}
}

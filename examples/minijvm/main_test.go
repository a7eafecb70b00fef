package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/captured"
	"github.com/jitkit/jitkit/examples/minijvm/jvm"
	"github.com/jitkit/jitkit/examples/minijvm/program"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func minijvm(args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(args, &out, &errs)
	return status, out.String(), errs.String()
}

func TestCommandLines(t *testing.T) {
	dir := t.TempDir()
	file := func(name, content string) string {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
		return filepath.Join(dir, name)
	}
	cases := file("cases.json", `[
		{"entry": "programs.Conts.generator(I)J", "args": ["int 2"]},
		{"entry": "programs.Arith.divide(II)I", "args": ["int 1", "int 0"]}]`)
	for _, test := range []struct {
		args   []string
		status int
		want   []string
	}{
		{nil, 0, []string{"installed programs.Demo.save", "lock on object", "result: long 1050 (the JVM's: long 1050), with 0 bytecodes"}},
		{[]string{"--target", "portable"}, 0, []string{"target portable", "baseline compiler stands in", "lock on object", "result: long 1050"}},
		{[]string{"--help"}, 0, []string{"Usage:", "--stress LIST"}},
		{[]string{"--list"}, 0, []string{"\nArith.floats 1.5 2\n"}},
		{[]string{"--tier", "interp", "Arith.divide", "-9", "2"}, 0, []string{
			`{"result":"int -5","events":[],"bytecodes":8,"deopts":0,"collections":0,"freezes":0,"snapshots":0,"pins":0}` + "\n"}},
		{[]string{"--dir", "captured/wide", "--cases", cases, "--dialect", "17", "--stress", "evict,snapshot"}, 0, []string{
			`{"result":"long 1","events":["yield 0","yield 1"],`, `"freezes":2,"snapshots":2`, "\n" + `{"throws":"java.lang.ArithmeticException","events":[],`}},

		{[]string{"--dir", dir, "--cases", cases}, 1, []string{"vm.json"}},
		{[]string{"--cases", file("empty.json", "")}, 1, []string{"empty.json: it is empty"}},
		{[]string{"--cases", file("scalar.json", `[{"args": ["int 1.5"]}]`)}, 1, []string{`"int 1.5" is not a scalar`}},
		{[]string{"--cases", file("kinds.json", `[{"entry": "Arith.fib", "args": ["long 1"]}]`)}, 1, []string{"case 1", "signature mismatch"}},
		{[]string{"--resume", cases}, 1, []string{"restoring a snapshot"}},
		{[]string{"--tier", "graal", "--target", "portable", "Arith.fib", "1"}, 1, []string{"and the target is portable"}},

		{[]string{"--bogus"}, 2, []string{"unknown flag"}},
		{[]string{"--tier", "c2"}, 2, []string{`unknown tier "c2"`}},
		{[]string{"--target", "vax"}, 2, []string{`unknown target "vax"`}},
		{[]string{"--dialect", "21"}, 2, []string{"unknown dialect 21"}},
		{[]string{"--stress", "gc,heat"}, 2, []string{`unknown stress "heat"`}},
		{[]string{"--dir", "captured/wide"}, 2, []string{"nothing to run"}},
		{[]string{"--cases", cases, "Arith.fib", "1"}, 2, []string{"only one of"}},
		{[]string{"--cases", cases, "--save", filepath.Join(dir, "saved")}, 2, []string{"--save takes one case"}},
		{[]string{"stackArgs", "1"}, 2, []string{"may be programs.Arith.stackArgs(I)J or programs.Conts.stackArgs(I)J"}},
		{[]string{"Arith.fib"}, 2, []string{"takes 1 arguments, not 0"}},
		{[]string{"Arith.fib", "1e3"}, 2, []string{"must be of kind int"}},
	} {
		status, output, stderr := minijvm(test.args...)
		if test.status != 0 {
			output = stderr
		}
		if status != test.status || slices.ContainsFunc(test.want, func(s string) bool { return !strings.Contains(output, s) }) {
			t.Errorf("minijvm %q: status %d, want %d with %q, in:\n%s%s", test.args, status, test.status, test.want, output, stderr)
		}
	}
}

func TestFailedSaveKeepsTheEarlierFile(t *testing.T) {
	dir := t.TempDir()
	name, full := filepath.Join(dir, "saved"), errors.New("disk full")
	check(t, os.WriteFile(name, []byte("earlier"), 0o666))
	err := replaceFile(name, func(w io.Writer) error {
		_, err := io.WriteString(w, "half of a")
		return errors.Join(err, full)
	})
	content, _ := os.ReadFile(name)
	if files, _ := os.ReadDir(dir); !errors.Is(err, full) || string(content) != "earlier" || len(files) != 1 {
		t.Errorf("got %v, and %q among %v", err, content, files)
	}
}

// build returns the command line of a minijvm for goarch, under qemu if that is not this machine's.
func build(t *testing.T, goarch string) []string {
	if testing.Short() {
		t.Skip("it builds minijvm")
	}
	line := []string{filepath.Join(t.TempDir(), "minijvm.exe")}
	tools := []string{"go"}
	if goarch != runtime.GOARCH {
		qemu := "qemu-" + map[string]string{"amd64": "x86_64", "arm64": "aarch64", "s390x": "s390x"}[goarch]
		tools, line = append(tools, qemu), []string{qemu, line[0]}
	}
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	compiler := exec.Command("go", "build", "-o", line[len(line)-1], ".")
	compiler.Env = append(os.Environ(), "GOARCH="+goarch)
	if output, err := compiler.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return line
}

// relay runs some cases with a new process for each of their first yields, taking the commands in turn.
func relay(t *testing.T, commands ...[]string) {
	p, err := captured.Load(abi.Host(), false)
	check(t, err)
	cases, err := p.Cases()
	check(t, err)
	for _, call := range []string{"Conts.stackArgs 20", "Deopts.scalarReplaced 3 0", "Opcodes.arrays 3 -130", "Opcodes.fields -130", "Tiers.hotLoop 300000"} {
		words, saved := strings.Fields(call), filepath.Join(t.TempDir(), "saved")
		want, err := parseCall(p, words[0], words[1:])
		check(t, err)
		want = cases[slices.IndexFunc(cases, func(c program.Case) bool { return c.Entry == want.Entry && slices.Equal(c.Args, want.Args) })]

		args := append([]string{"--save", saved}, words...)
		for turn := 0; ; turn++ {
			line := slices.Concat(commands[turn%len(commands)], args)
			output, err := exec.Command(line[0], line[1:]...).CombinedOutput()
			var got struct {
				Saved string
				jvm.Report
			}
			if err := errors.Join(err, json.NewDecoder(bytes.NewReader(output)).Decode(&got)); err != nil {
				t.Fatalf("%q: %v\n%s", line, err, output)
			}
			if got.Saved == "" {
				if turn == 0 || !got.Equal(want.Expected) || got.Bytecodes > 10000 {
					t.Errorf("%s ended in process %d with %s, want %+v", call, turn+1, output, want.Expected)
				}
				break
			}
			if args = []string{"--resume", saved}; turn == 0 {
				args = append(args, "--save", saved)
			}
		}
	}
}

func TestSaveAndResumeInNewProcesses(t *testing.T) {
	here := build(t, runtime.GOARCH)
	relay(t, here, slices.Concat(here, []string{"--narrow", "--target", "portable"}))
}

func TestSnapshotsCrossArchitectures(t *testing.T) {
	for _, goarch := range []string{"s390x", "arm64"} {
		t.Run(goarch, func(t *testing.T) {
			there, here := append(build(t, goarch), "--target", "native"), build(t, runtime.GOARCH)
			relay(t, here, there)
			relay(t, append(there, "--narrow"), here)
		})
	}
}

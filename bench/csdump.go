package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/jitkit/jitkit/internal/corpus"
	"github.com/jitkit/jitkit/internal/verify"
)

func csdumpCases() (cases []benchCase) {
	for _, in := range []input{jdkMethods, ownUnits} {
		for _, command := range []string{"list", "hex", "frame", "json", "verify", "diff", "stats", "convert"} {
			cases = append(cases, benchCase{name: "csdump/" + command + in.suffix, ours: in.csdump(command)})
		}
	}
	return cases
}

// csdump times the whole process, on a unit file, with its output thrown away.
func (in input) csdump(command string) side {
	return func(l *lab) figure {
		entries, file := in.read25(l), filepath.Join(l.scratch(), "units.csu")
		check(os.WriteFile(file, unitFile(entries...), 0o666))
		args := []string{command, file}
		switch command {
		case "frame":
			args = append(args, lastCall(entries)...)
		case "diff":
			args = append(args, file)
		case "convert":
			args = append(args, "--to=log")
		}
		program := l.csdumpProgram()
		f := l.timeEach(func() { execute(program, args...) })
		f.of, f.hasAllocs = countUnits(entries), false
		return f
	}
}

// lastCall returns the flags that select the last call with debug info.
func lastCall(entries []*corpus.Entry) (flags []string) {
	var v verify.Verifier
	for _, e := range entries {
		for _, call := range must(v.Plan(e.Unit)).Calls {
			if call.HasDebug {
				flags = []string{"--unit", e.Unit.Name, "--pc", fmt.Sprint(call.PC)}
			}
		}
	}
	return flags
}

func (l *lab) csdumpProgram() string {
	program := filepath.Join(l.scratch(), "csdump.exe") // the suffix is for Windows, and harms no other system
	if _, err := os.Stat(program); err != nil {
		execute("go", "build", "-C", "..", "-o", program, "./cmd/csdump")
	}
	return program
}

func execute(program string, args ...string) {
	var stderr bytes.Buffer
	process := exec.Command(program, args...)
	process.Stderr = &stderr
	if err := process.Run(); err != nil {
		check(fmt.Errorf("%v: %w\n%s", process, err, &stderr))
	}
}

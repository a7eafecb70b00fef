package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A setting is one way to run minijvm.
type setting struct{ heap, tier, target, dialect, stress string }

func (s setting) String() string {
	return strings.Join([]string{s.heap, s.tier, s.target, s.dialect, cmp.Or(s.stress, "none")}, "/")
}

// settings returns every tier under every stress, with both kinds of heap. The
// older dialect and the portable target get no stress, and all at once.
func settings() (all []setting) {
	const everyStress = "gc,deopt,evict,snapshot"
	for _, heap := range []string{"wide", "narrow"} {
		for _, tier := range []string{"graal", "baseline", "interp", "mixed"} {
			for _, stress := range []string{"", "gc", "deopt", "evict", "snapshot", everyStress} {
				all = append(all, setting{heap, tier, "native", "25", stress})
			}
		}
		for _, stress := range []string{"", everyStress} {
			all = append(all, setting{heap, "graal", "native", "17", stress}, setting{heap, "baseline", "portable", "25", stress})
		}
	}
	return all
}

// testCase is an entry of cases.json.
type testCase struct {
	Entry    string            `json:"entry"`
	Args     []string          `json:"args"`
	Expected behaviour         `json:"expected"`
	Traps    []json.RawMessage `json:"traps"`
}

// behaviour is what must be the same in the JVM and in minijvm.
type behaviour struct {
	Result string   `json:"result,omitempty"`
	Throws string   `json:"throws,omitempty"`
	Events []string `json:"events"`
}

// counts show that a stress did something.
type counts struct{ Bytecodes, Deopts, Collections, Freezes, Snapshots, Pins int }

func (c *counts) add(other counts) {
	c.Bytecodes += other.Bytecodes
	c.Deopts += other.Deopts
	c.Collections += other.Collections
	c.Freezes += other.Freezes
	c.Snapshots += other.Snapshots
	c.Pins += other.Pins
}

// outcome is a line of minijvm's output.
type outcome struct {
	behaviour
	counts
}

// difference describes the first way in which got departs from the JVM's run, if any.
func (c testCase) difference(s setting, got outcome) string {
	want := c.Expected
	for i := range min(len(got.Events), len(want.Events)) {
		if got.Events[i] != want.Events[i] {
			return fmt.Sprintf("event %d is %q, want %q", i, got.Events[i], want.Events[i])
		}
	}
	// An interpreter could hide a fault of the compiled path behind a right result.
	staysCompiled := s.tier == "graal" && len(c.Traps) == 0 && slices.Contains([]string{"", "gc", "evict"}, s.stress)
	switch {
	case got.Result != want.Result || got.Throws != want.Throws:
		return fmt.Sprintf("it ends with %q, want %q", got.Result+got.Throws, want.Result+want.Throws)
	case len(got.Events) != len(want.Events):
		return fmt.Sprintf("it has %d events, want %d", len(got.Events), len(want.Events))
	case staysCompiled && got.Bytecodes > 0:
		return fmt.Sprintf("it interprets %d bytecodes, where HotSpot did not trap", got.Bytecodes)
	}
	return ""
}

// runTimeout turns a hang into a failure. A batch needs seconds.
const runTimeout = 5 * time.Minute

// A checker runs captured batches in minijvm.
type checker struct {
	minijvm  string // the program
	scratch  string // a folder
	failures io.Writer
}

// tally is the outcome of many cases.
type tally struct {
	cases, failed int
	counts
}

// check runs the cases of the batches in dirs under one setting.
func (k checker) check(dirs []string, s setting) (total tally, err error) {
	for _, dir := range dirs {
		dir = filepath.Join(dir, s.heap)
		var cases []testCase
		text, err := os.ReadFile(filepath.Join(dir, "cases.json"))
		if err == nil {
			err = json.Unmarshal(text, &cases)
		}
		if err != nil {
			return total, fmt.Errorf("reading the cases of %s: %w", dir, err)
		}
		total.cases += len(cases)
		fail := func(c testCase, problem string) {
			total.failed++
			fmt.Fprintf(k.failures, "FAIL %v: %s: %s %q: %s\n", s, dir, c.Entry, c.Args, problem)
		}
		for len(cases) > 0 {
			outcomes, crash, err := k.run(dir, s, cases)
			if err != nil {
				return total, err
			}
			for i, got := range outcomes {
				total.add(got.counts)
				if d := cases[i].difference(s, got); d != "" {
					fail(cases[i], d)
				}
			}
			if crash == "" {
				break
			}
			// Blame the case that has no outcome, and go on after it.
			blamed := min(len(outcomes), len(cases)-1)
			if fail(cases[blamed], crash); blamed == 0 && k.isBroken(dir, s) {
				return total, fmt.Errorf("minijvm cannot run %s as %v", dir, s)
			}
			cases = cases[blamed+1:]
		}
	}
	return total, nil
}

// isBroken reports whether minijvm fails even with no case to run.
func (k checker) isBroken(dir string, s setting) bool {
	_, crash, err := k.run(dir, s, []testCase{})
	return crash != "" || err != nil
}

// run runs minijvm once. crash says why, if it did not get through the cases.
func (k checker) run(dir string, s setting, cases []testCase) (outcomes []outcome, crash string, err error) {
	file := filepath.Join(k.scratch, "cases.json")
	text, err := json.Marshal(cases)
	if err == nil {
		err = os.WriteFile(file, text, 0o666)
	}
	if err != nil {
		return nil, "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), runTimeout)
	defer cancel()
	process := exec.CommandContext(ctx, k.minijvm, "--dir", dir, "--cases", file, "--tier", s.tier, "--target", s.target, "--dialect", s.dialect)
	if s.stress != "" {
		process.Args = append(process.Args, "--stress", s.stress)
	}
	var stderr bytes.Buffer
	process.Stderr = &stderr
	stdout, exit := process.Output()
	for line := range bytes.Lines(stdout) {
		var got outcome
		if len(outcomes) == len(cases) || json.Unmarshal(line, &got) != nil {
			return outcomes, fmt.Sprintf("minijvm printed %q", line), nil
		}
		outcomes = append(outcomes, got)
	}
	if exit != nil || len(outcomes) < len(cases) {
		crash = fmt.Sprintf("minijvm stopped (%v): %.1000s", cmp.Or(ctx.Err(), exit), bytes.TrimSpace(stderr.Bytes()))
	}
	return outcomes, crash, nil
}

// newChecker builds minijvm into scratch.
func newChecker(scratch string, failures io.Writer) (checker, error) {
	program := filepath.Join(scratch, "minijvm.exe") // the suffix is for Windows, and harms no other system
	output, err := exec.Command("go", "build", "-o", program, "github.com/jitkit/jitkit/examples/minijvm").CombinedOutput()
	if err != nil {
		return checker{}, fmt.Errorf("building minijvm: %w\n%s", err, output)
	}
	return checker{program, scratch, failures}, nil
}

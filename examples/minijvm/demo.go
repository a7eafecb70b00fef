package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/examples/minijvm/jvm"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/nmethod"
)

// demoEntry is in tools/hotspot/programs/Demo.java.
const demoEntry = "programs.Demo.save(JI)J"

// demo takes one call through jitkit a step at a time.
func demo(p *program.Program, o jvm.Options, out io.Writer) (err error) {
	cases, err := p.Cases()
	if err != nil {
		return err
	}
	call := cases[slices.IndexFunc(cases, func(c program.Case) bool { return c.Entry == demoEntry })]
	o.LocksTravel = true
	o.OnInstall = func(tier jvm.Tier, u *codestream.Unit, code *nmethod.Code) {
		address, size := code.Range()
		fmt.Fprintf(out, "    installed %s: %d bytes of %s code at %#x, from a stream of %d\n", u.Name, size, tier, address, len(u.Stream))
	}
	vm, err := jvm.New(p, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, vm.Close()) }()
	introduce(p, o, vm.Options(), out)

	fmt.Fprintf(out, "\n1. Call %s with %v, inside a continuation.\n", call.Entry, call.Args)
	if err := start(vm, p, call); err != nil {
		return err
	}
	if _, err := vm.Resume(); err != nil {
		return err
	}
	for _, step := range []struct {
		title string
		do    func() error
	}{
		{"2. It has yielded. Freeze its frames to Go's heap. Their scopes and monitors, innermost first:", vm.Freeze},
		{"3. Collect garbage. The object moves, and the oop maps find it in the frozen frames:", vm.Collect},
	} {
		if err := step.do(); err != nil {
			return err
		}
		stack, err := vm.Inspect()
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "\n%s\n", step.title)
		for line := range strings.Lines(stack.String()) {
			fmt.Fprint(out, "    ", line)
		}
	}

	fmt.Fprintln(out, "\n4. Thaw it on another thread's stack, and run to the end.")
	report, err := vm.Finish()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "    result: %v (the JVM's: %v), with %d bytecodes interpreted\n", report.Result, call.Expected.Result, report.Bytecodes)
	if !report.Equal(call.Expected) {
		return errors.New("the outcome is not the JVM's")
	}
	return nil
}

// introduce says what runs, and why that is not Graal's code if it is not.
func introduce(p *program.Program, asked, got jvm.Options, out io.Writer) {
	fmt.Fprintf(out, "minijvm on jitkit: tier %s, target %v.\n", got.Tier, got.Target)
	if asked.Target == 0 && got.Target == abi.Portable {
		fmt.Fprintln(out, "This host cannot run native code, so the portable target stands in for it.")
	}
	if asked.Tier == "" && got.Tier != jvm.Graal {
		fmt.Fprintf(out, "The baseline compiler stands in for Graal (%v).\n", jvm.CanRunGraal(p, got.Target))
	}
}

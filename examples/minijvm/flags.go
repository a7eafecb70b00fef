package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/examples/minijvm/jvm"
)

const usage = `minijvm runs Java programs on jitkit: Graal's captured code, a baseline compiler's, or an interpreter.

Usage:
  minijvm [flags]                 show code being installed, frozen, collected and thawed
  minijvm [flags] METHOD ARG...   call a static method, such as Conts.deep 100
  minijvm [flags] --cases FILE    run each case in a JSON list of {"entry", "args"}, from a fresh state
  minijvm [flags] --resume FILE   go on from a file that --save wrote, on any machine
  minijvm [flags] --list          list the program's cases

A call prints one JSON line: its result or the class that it throws, its Host events, and counts.
The exit status is 0 if every call ran, 1 if an input or a run failed, and 2 for wrong usage.

Flags:
`

// command is a parsed command line.
type command struct {
	options                  jvm.Options
	dir, cases, save, resume string
	narrow, list             bool
	saveAt                   int
	call                     []string
}

func parse(args []string, help io.Writer) (*command, error) {
	c := new(command)
	flags := pflag.NewFlagSet("minijvm", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetInterspersed(false) // a method's arguments may be negative
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	flags.StringVar(&c.dir, "dir", "", "load the programs that tools/hotspot captured in `DIR` (default: the built-in ones)")
	flags.BoolVar(&c.narrow, "narrow", false, "use the built-in programs with 4-byte references")
	flags.StringVar(&c.cases, "cases", "", "run the cases in `FILE`")
	flags.BoolVar(&c.list, "list", false, "list the program's cases")
	tier := flags.String("tier", "", "`TIER` is graal, baseline, interp or mixed (default: the best that runs here)")
	flags.Uint64Var(&c.options.Seed, "seed", 0, "`N` decides each method's tier under --tier mixed")
	target := flags.String("target", "", "`TARGET` is native or portable (default: native if it runs here)")
	dialect := flags.Uint8("dialect", uint8(codestream.JDK25), "read and write code streams as JDK `N` does: 17 or 25")
	stress := flags.StringSlice("stress", nil, "a comma `LIST` of:\n"+
		"gc: move every object at every Host call and allocation\n"+
		"deopt: invalidate and reinstall all code at every Host call\n"+
		"evict: freeze at every yield, and resume on another thread\n"+
		"snapshot: go on from every yield in a new runtime")
	flags.StringVar(&c.save, "save", "", "stop the call at a yield, and write it to `FILE`")
	flags.IntVar(&c.saveAt, "save-at", 1, "with --save, stop at the `N`th yield that suspends")
	flags.StringVar(&c.resume, "resume", "", "go on from the call in `FILE`")

	err := flags.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		fmt.Fprint(help, usage, flags.FlagUsages())
		return nil, err
	} else if err != nil {
		return nil, usageError{err}
	}
	c.call = flags.Args()
	o := &c.options
	o.Tier, o.Dialect = jvm.Tier(*tier), codestream.Dialect(*dialect)
	o.Target = map[string]abi.Target{"native": abi.Host(), "portable": abi.Portable}[*target]
	if o.Stress, err = jvm.ParseStress(*stress...); err != nil {
		return nil, usageError{err}
	}
	actions := len(slices.DeleteFunc([]bool{c.cases != "", c.resume != "", c.list, len(c.call) > 0}, func(given bool) bool { return !given }))
	switch {
	case *tier != "" && !slices.Contains(jvm.Tiers, o.Tier):
		return nil, usagef("unknown tier %q: want graal, baseline, interp or mixed", *tier)
	case *target != "" && o.Target == 0:
		return nil, usagef("unknown target %q: want native or portable", *target)
	case o.Dialect != codestream.JDK17 && o.Dialect != codestream.JDK25:
		return nil, usagef("unknown dialect %d: want 17 or 25", *dialect)
	case actions > 1:
		return nil, usagef("give only one of METHOD, --cases, --resume and --list")
	case actions == 0 && (c.dir != "" || c.save != ""):
		return nil, usagef("nothing to run: give METHOD, --cases or --resume")
	case c.narrow && c.dir != "":
		return nil, usagef("--narrow is for the built-in programs: a folder has its own layout")
	case c.saveAt < 1 || flags.Changed("save-at") && c.save == "":
		return nil, usagef("--save-at needs --save, and counts from 1")
	case *target == "native" && o.Target == abi.Portable:
		return nil, errors.New("there is no native target for this system: use --target portable")
	}
	return c, nil
}

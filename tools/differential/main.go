// Differential compares jitkit with the JVM on random Java programs. Run it in
// the project's root. docs/testing.md describes it.
//
//	differential print SEED
//	differential capture [--seed N] [--count N] [--batch N] DIR
//	differential check [--only REGEXP] BATCH_DIR...
//
// The exit status is 1 for a difference or an error, and 2 for wrong usage.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
)

const usage = `usage:
  differential print SEED
  differential capture [--seed N] [--count N] [--batch N] DIR
  differential check [--only REGEXP] BATCH_DIR...`

var errUsage = errors.New("wrong usage")

func main() {
	commands := map[string]func(args []string) error{"print": printCommand, "capture": captureCommand, "check": checkCommand}
	err := errUsage
	if len(os.Args) > 1 && commands[os.Args[1]] != nil {
		err = commands[os.Args[1]](os.Args[2:])
	}
	switch {
	case err == errUsage:
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	case err != nil:
		fmt.Fprintln(os.Stderr, "differential:", err)
		os.Exit(1)
	}
}

func printCommand(args []string) error {
	if len(args) != 1 {
		return errUsage
	}
	seed, err := strconv.ParseUint(args[0], 10, 64)
	if err != nil {
		return errUsage
	}
	_, err = fmt.Print(generate(seed))
	return err
}

func captureCommand(args []string) error {
	flags := flag.NewFlagSet("capture", flag.ExitOnError)
	seed := flags.Uint64("seed", 1, "the first program's seed")
	count := flags.Uint64("count", 500, "the number of programs")
	size := flags.Uint64("batch", 50, "the number of programs that one JVM compiles")
	script := flags.String("tool", "tools/hotspot/run.sh", "the capture tool")
	flags.Parse(args)
	if flags.NArg() != 1 || *size == 0 {
		return errUsage
	}
	for _, b := range batches(*seed, *count, *size) {
		if err := b.capture(*script, flags.Arg(0), os.Stderr); err != nil {
			return err
		}
		fmt.Println(b)
	}
	return nil
}

func checkCommand(args []string) error {
	selected := settings()
	flags := flag.NewFlagSet("check", flag.ExitOnError)
	flags.Func("only", "take only the settings whose HEAP/TIER/TARGET/DIALECT/STRESS matches `REGEXP`", func(text string) error {
		pattern, err := regexp.Compile(text)
		if err == nil {
			selected = slices.DeleteFunc(selected, func(s setting) bool { return !pattern.MatchString(s.String()) })
		}
		return err
	})
	flags.Parse(args)
	if flags.NArg() == 0 || len(selected) == 0 {
		return errUsage
	}
	scratch, err := os.MkdirTemp("", "differential")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	k, err := newChecker(scratch, os.Stdout)
	if err != nil {
		return err
	}
	failed := 0
	for _, s := range selected {
		total, err := k.check(flags.Args(), s)
		if err != nil {
			return err
		}
		fmt.Printf("%-52v %d cases, %d failed %+v\n", s, total.cases, total.failed, total.counts)
		failed += total.failed
	}
	if failed > 0 {
		return fmt.Errorf("%d runs differ from the JVM's", failed)
	}
	return nil
}

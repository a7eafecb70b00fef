// Minijvm is a small Java virtual machine built on jitkit. With no arguments it
// shows compiled code being installed, frozen, collected and thawed. See docs/minijvm.md.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"
)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// run returns the exit status: 0 if all went well, 1 if the input or the run failed, 2 for wrong usage.
func run(args []string, stdout, stderr io.Writer) int {
	c, err := parse(args, stdout)
	if err == nil {
		err = c.run(stdout)
	}
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return 0
	}
	fmt.Fprintln(stderr, "minijvm:", err)
	if _, misused := errors.AsType[usageError](err); misused {
		fmt.Fprintln(stderr, "Try minijvm --help.")
		return 2
	}
	return 1
}

// Csdump shows, checks, compares and converts HotSpot code streams: unit files,
// raw streams, and the logs of a JVM. Run csdump --help, or see docs/csdump.md.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/jitkit/jitkit/internal/listing"
)

// The exit statuses.
const (
	exitFine  = 0
	exitFound = 1 // bad input, an error from verify, or a difference
	exitUsage = 2
)

func main() {
	// With one small unit live, the default would collect after every few megabytes of input.
	debug.SetGCPercent(400)
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	o, err := parseArgs(args)
	switch {
	case err == nil && o.help:
		fmt.Fprint(stdout, help())
		return exitFine
	case err == nil && o.version:
		fmt.Fprintln(stdout, "csdump", version())
		return exitFine
	case err == nil && len(o.files) == 0 && isTerminal(stdin):
		err = errors.New("name a file, or pipe one in")
	case err == nil && o.to != toLog && o.to != "" && o.output == "" && isTerminal(stdout):
		err = errors.New("the output is binary: use --output FILE, or redirect it")
	}
	if err != nil {
		fmt.Fprintf(stderr, "csdump: %s\nRun csdump --help for usage.\n", listing.Escape(err.Error()))
		return exitUsage
	}
	return newJob(o, stdin, stderr).run(stdout)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

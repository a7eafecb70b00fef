// Bench times jitkit beside its peers, in one run: HotSpot, Loom, wazero and
// iter.Pull. Run it in this folder. docs/performance.md gives the method.
//
//	go run . [--json | --markdown] [--corpus DIR] [--run REGEXP]
//	go run . --ours --run cont/same --cpuprofile cpu.pprof
//
// It finds the JDKs through $JDK17 and $JDK25. The exit status is 1 if a case
// failed or gave a wrong result, and 2 for wrong usage.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"sync"
	"time"

	"github.com/jitkit/jitkit/internal/corpus"
)

func main() { os.Exit(run()) }

func run() int {
	l := &lab{}
	defaultCorpus, _ := corpus.Dir() // the cases that need one say that it is missing
	flag.StringVar(&l.corpusDir, "corpus", defaultCorpus, "take Graal's code for JDK methods from `DIR`")
	flag.DurationVar(&l.budget, "time", time.Second, "time to sample each side of a case")
	flag.BoolVar(&l.oursOnly, "ours", false, "run no peer")
	asJSON := flag.Bool("json", false, "print one JSON line a case")
	asMarkdown := flag.Bool("markdown", false, "print the table in Markdown")
	list := flag.Bool("list", false, "print the names of the cases, and run none")
	profile := flag.String("cpuprofile", "", "write a CPU profile to `FILE`, from the first timing on")
	cases := allCases()
	flag.Func("run", "run only the cases that match `REGEXP`", func(text string) error {
		pattern, err := regexp.Compile(text)
		if err == nil {
			cases = slices.DeleteFunc(cases, func(c benchCase) bool { return !pattern.MatchString(c.name) })
		}
		return err
	})
	flag.Parse()
	if flag.NArg() > 0 || len(cases) == 0 {
		fmt.Fprintln(os.Stderr, "bench: no case is selected, or there are stray arguments: see --help and --list")
		return 2
	}
	if *list {
		for _, c := range cases {
			fmt.Println(c.name)
		}
		return 0
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			fmt.Fprintln(os.Stderr, "bench:", err)
			return 1
		}
		defer file.Close()
		defer pprof.StopCPUProfile()
		l.beforeTiming = sync.OnceFunc(func() { check(pprof.StartCPUProfile(file)) })
	}
	defer l.close()

	report := printJSON
	if !*asJSON {
		report = startTable(*asMarkdown)
	}
	status := 0
	for _, c := range cases {
		r := l.compare(c)
		for _, err := range r.problems() {
			fmt.Fprintf(os.Stderr, "bench: %s: %v\n", c.name, err)
			if !isMissing(err) {
				status = 1
			}
		}
		if r.oursErr == nil {
			report(r)
		}
	}
	return status
}

func allCases() []benchCase {
	return slices.Concat(
		streamCases(), installCases(), callCases(), contCases(), pullCases(),
		workloadCases(), frameCases(), snapshotCases(), csdumpCases(), growthCases(),
	)
}

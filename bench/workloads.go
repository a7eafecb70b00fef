package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/examples/minijvm/jvm"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/nmethod"
)

// A workload is the name of a method of programs/Workloads.java.
type workload string

func workloadCases() []benchCase {
	run := func(name string, w workload) benchCase {
		return benchCase{name: "run/" + name, ours: w.inMiniJVM, peer: "HotSpot 17", theirs: w.inHotSpot, must: 0.95}
	}
	return []benchCase{
		run("recursion", "recursion"),
		run("polled_loop", "polledLoop"),
		run("virtual_calls", "virtualCalls"),
		run("megamorphic_calls", "megamorphicCalls"),
		run("interface_calls", "interfaceCalls"),
		run("allocation", "allocation"),
		run("exceptions", "exceptions"),
	}
}

// load returns the workload's method, with the case that was captured for it.
func (w workload) load() (*program.Program, *program.Method, program.Case) {
	p := must(program.Load(os.DirFS(capturedDir), "."))
	m, cases := must(p.Entry("Workloads."+string(w))), must(p.Cases())
	i := slices.IndexFunc(cases, func(c program.Case) bool { return p.Methods[c.Entry] == m })
	if i < 0 {
		check(fmt.Errorf("%s has no case for %s", capturedDir, w))
	}
	return p, m, cases[i]
}

func (w workload) inMiniJVM(l *lab) figure {
	p, m, c := w.load()
	vm := must(jvm.New(p, jvm.Options{Tier: jvm.Graal, OnInstall: func(tier jvm.Tier, _ *codestream.Unit, _ *nmethod.Code) {
		expect("the compiler", tier, jvm.Graal)
	}}))
	l.closeLater(vm.Close)
	args := c.Arguments()
	return l.timeEach(func() {
		report := must(vm.Run(m, args...))
		expect("the exception", report.Throws, "")
		expect("the result", *report.Result, *c.Expected.Result)
		expect("the number of interpreted bytecodes", report.Bytecodes, 0)
	})
}

func (w workload) inHotSpot(l *lab) figure {
	_, _, c := w.load()
	return timeJava(runVM, "run", w, c.Arguments()[0].Int(), guest.Value(*c.Expected.Result).Long())(l)
}

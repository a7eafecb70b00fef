package main

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/internal/corpus"
	"github.com/jitkit/jitkit/internal/verify"
	"github.com/jitkit/jitkit/nmethod"
)

func installCases() (cases []benchCase) {
	for _, in := range inputs {
		cases = append(cases, benchCase{name: "install" + in.suffix, ours: in.install, peer: "HotSpot 17", theirs: in.installInHotSpot, must: in.must})
	}
	for _, in := range inputs {
		cases = append(cases, benchCase{name: "bytes/tables" + in.suffix, ours: in.tableBytes, peer: "HotSpot 17", theirs: in.tableBytesInHotSpot, must: 1, bytes: true})
	}
	return cases
}

// newThread returns a thread of a new runtime with default settings.
func (l *lab) newThread(target abi.Target) *nmethod.Thread {
	rt := must(nmethod.NewRuntime(nmethod.Config{Target: target}))
	l.closeLater(rt.Close)
	return must(rt.NewThread())
}

func (in input) install(l *lab) figure {
	t := l.newThread(abi.AMD64)
	entries := in.installable(l)
	symbols := standIns(t.Runtime())
	codes := make([]*nmethod.Code, 0, len(entries))
	return l.overUnits(entries, func(e *corpus.Entry) {
		codes = append(codes, must(installer.Install(t, e.Unit, symbols)))
	}, func() {
		for i, code := range codes {
			expect("the installed method", code.Method().Name(), entries[i].Unit.Name)
			code.Retire()
		}
		codes = codes[:0]
		check(t.Sweep())
	})
}

func (in input) installInHotSpot(l *lab) figure {
	return timeJava(installVM, in.path(l, in.units17))(l)
}

// installable returns the units that HotSpot accepts. With no HotSpot to ask, it
// returns all of the kind that would be offered to it.
func (in input) installable(l *lab) []*corpus.Entry {
	refused := func(e *corpus.Entry) bool { return e.Code.Stub || e.Code.OSR }
	if !l.oursOnly && os.Getenv(installVM.jdk) != "" {
		accepted := l.open(installVM, in.path(l, in.units17)).ask("close")
		refused = func(e *corpus.Entry) bool { return !slices.Contains(accepted, e.ID) }
	}
	return slices.DeleteFunc(slices.Clone(in.read17(l)), refused)
}

// standIns gives every symbol a value, for code that never uses it. It looks
// each name up in a map, as an embedder would.
func standIns(rt *nmethod.Runtime) installer.Symbols {
	routine := must(must(rt.Bind("unused routine", abi.Signature{}, nmethod.Java, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
		return t.Fail(guest.ErrNoCode)
	})).Entry())
	values := map[string]uint64{}
	return func(kind installer.SymbolKind, name string) (uint64, bool) {
		value, ok := values[name]
		if !ok {
			if value = uint64(0x10000 + 8*len(values)); kind == installer.Routine {
				value = routine
			}
			values[name] = value
		}
		return value, true
	}
}

// sumTables adds up a size over the units that HotSpot installed when they were captured.
func (in input) sumTables(l *lab, size func(*corpus.Entry, *corpus.Installed) int) figure {
	path := in.path(l, "installed.jsonl*")
	installed := map[string]*corpus.Installed{}
	for _, record := range must(corpus.Open(filepath.Dir(path)).ReadInstalled(filepath.Base(path))) {
		installed[record.ID] = record
	}
	entries := slices.DeleteFunc(slices.Clone(in.read17(l)), func(e *corpus.Entry) bool { return installed[e.ID] == nil })
	f := figure{of: countUnits(entries)}
	for _, e := range entries {
		f.value += float64(size(e, installed[e.ID]))
	}
	return f
}

func (in input) tableBytes(l *lab) figure {
	var v verify.Verifier
	return in.sumTables(l, func(e *corpus.Entry, _ *corpus.Installed) int { return must(v.Plan(e.Unit)).Table.Size() })
}

func (in input) tableBytesInHotSpot(l *lab) figure {
	return in.sumTables(l, func(_ *corpus.Entry, record *corpus.Installed) int {
		return record.Sizes.OopMaps + record.Sizes.ScopesPcs + record.Sizes.ScopesData
	})
}

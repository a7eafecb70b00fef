package listing

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/ports"
	"github.com/jitkit/jitkit/internal/disasm"
)

// A note is something to show beside the instruction at pc.
type note struct {
	pc    int
	rank  int // the order among the notes at one pc
	style Style
	text  string
	site  *codestream.Site // spelled when it is shown, so that stand-in names count up
}

// The ranks. The first three come before the instruction.
const (
	handlerRank = iota // its pc is the return address of the call above
	markRank
	commentRank
	siteRank
)

func (l lister) notes() []note {
	notes := make([]note, 0, len(l.unit.Relocations)+len(l.code.Comments)+len(l.code.Sites))
	for _, r := range l.unit.Relocations {
		notes = append(notes, note{pc: int(r.Offset), rank: siteRank, style: Accent, text: "relocation " + r.Name})
	}
	for _, c := range l.code.Comments {
		notes = append(notes, note{pc: int(c.PC), rank: commentRank, style: Faint, text: "; " + c.Text})
	}
	for i := range l.code.Sites {
		s := &l.code.Sites[i]
		n := note{pc: int(s.PC), rank: siteRank, style: Accent, site: s}
		switch s.Kind {
		case codestream.SiteExceptionHandler:
			n.rank = handlerRank
		case codestream.SiteMark:
			n = note{pc: n.pc, rank: markRank, style: Good, text: l.mark(s.Mark) + ":"}
		}
		notes = append(notes, n)
	}
	slices.SortStableFunc(notes, func(a, b note) int { return cmp.Or(cmp.Compare(a.pc, b.pc), a.rank-b.rank) })
	return notes
}

var graphs = sync.Pool{New: func() any { return new(disasm.Graph) }}

func (l lister) instructions() {
	text := l.unit.Text
	if l.Stable {
		text = withoutRelocations(l.unit)
	}
	graph, notes := graphs.Get().(*disasm.Graph), l.notes()
	defer graphs.Put(graph)
	graph.Trace(l.unit.Format.Target, text, l.code)
	l.line(Plain, "")
	for n, reachable := range graph.All() {
		for len(notes) > 0 && (notes[0].pc < n.PC || notes[0].pc == n.PC && notes[0].rank < siteRank) {
			l.note(notes[0], n.PC)
			notes = notes[1:]
		}
		margin, style := pcMargin(l.buffer, n.PC), Plain
		if l.Bytes {
			margin = fmt.Appendf(margin, "%-24x", graph.Bytes(n))
		}
		if !reachable {
			style = Faint
		}
		l.put(graph.AppendText(margin, n), len(margin), style)
		for len(notes) > 0 && notes[0].pc < n.End() {
			l.note(notes[0], n.PC)
			notes = notes[1:]
		}
	}
	for _, n := range notes {
		l.note(n, len(text))
	}
}

// note shows n beside the instruction at pc, with its own pc if that differs.
func (l lister) note(n note, pc int) {
	margin, pointer := indent, ""
	switch n.rank {
	case markRank:
		margin = "  "
	case handlerRank, siteRank:
		pointer = "^ "
	}
	b := add(l.start(margin), pointer, n.text)
	if n.site != nil {
		b = l.site(b, n.site)
	}
	if n.pc != pc {
		b = fmt.Appendf(b, " (at %#x)", n.pc)
	}
	l.put(b, len(margin), n.style)
	if n.site != nil {
		l.debugInfo(indent+"    ", n.site)
	}
}

// withoutRelocations returns u's code with 0 for the value of each relocation.
func withoutRelocations(u *codestream.Unit) []byte {
	text := slices.Clone(u.Text)
	port := ports.For(u.Format.Target)
	for _, r := range u.Relocations {
		if operand, err := port.Find(text, int(r.Offset), arch.UseRelocation); err == nil {
			port.Patch(text, 0, operand, 0)
		}
	}
	return text
}

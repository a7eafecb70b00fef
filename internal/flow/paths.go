package flow

import (
	"github.com/jitkit/jitkit/internal/disasm"
)

// checkPaths requires that control always comes to an instruction, and returns with the frame gone.
func (v *Verifier) checkPaths() {
	entryDepth := disasm.EntryDepth(v.unit.Format.Target)
	for i := range v.graph.Nodes {
		n := &v.graph.Nodes[i]
		switch {
		case n.Flow == disasm.Invalid:
			v.warn(n.PC, "control reaches bytes that are no known instruction: % x", v.unit.Text[n.PC:min(n.PC+8, len(v.unit.Text))])
		case n.Flow == disasm.Return && !n.Tentative && n.Depth != disasm.UnknownDepth && n.Depth != entryDepth:
			v.refuse(n.PC, "the code returns with sp %d bytes below where it was on entry", n.Depth-entryDepth)
		}
		for _, pc := range n.Successors {
			// A call need not return, so what follows it need not be code.
			if fallsOn := pc == n.End(); !fallsOn || !n.Tentative && n.Flow != disasm.Call {
				v.checkEdge(n, pc)
			}
		}
	}
}

func (v *Verifier) checkEdge(from *disasm.Node, pc int) {
	switch to := v.graph.At(pc); {
	case pc < 0 || pc >= len(v.unit.Text):
		v.refuse(from.PC, "control goes from `%s` to %#x, which is outside the code", v.graph.Text(from), pc)
	case to == nil:
		v.refuse(from.PC, "control goes from `%s` to an instruction at %#x that overlaps another", v.graph.Text(from), pc)
	case to.PC != pc || to.Word:
		v.refuse(from.PC, "control goes from `%s` to %#x, which is %s", v.graph.Text(from), pc, v.inside(to))
	}
}

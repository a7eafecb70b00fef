package disasm

import "github.com/jitkit/jitkit/codestream"

// A tracer takes the surest paths first, so that they decide where instructions
// start and how deep the stack is. A call may never return (a trap, say), and
// what follows it may be another block, or data; a jump table's end is known
// only from the code around it.
type tracer struct {
	*Graph
	sites map[int]siteFacts

	sure, afterCalls []path
	tables           []jumpTable
	late             []path // entries at which the stack is unknown
}

type siteFacts struct {
	foreign, patched bool
	table            bool  // a jump table starts here
	handlers         []int // of the call that returns here
	dispatch         []int // of a fault here
}

type path struct {
	pc, depth int
	tentative bool
}

// A jumpTable holds 32-bit distances from its start, perhaps each after a key.
type jumpTable struct {
	jump  int // the pc of the instruction that uses it
	start int
	keyed bool
}

func newTracer(g *Graph, code *codestream.Code, entryDepth int) *tracer {
	t := &tracer{Graph: g, sites: make(map[int]siteFacts, len(code.Sites))}
	for i := range code.Sites {
		s := &code.Sites[i]
		pc := int(s.PC)
		facts := t.sites[pc]
		switch s.Kind {
		case codestream.SiteForeignCall:
			facts.foreign = true
		case codestream.SiteDataPatch:
			facts.patched = true
		case codestream.SiteExceptionHandler:
			facts.handlers = append(facts.handlers, int(s.Handler))
		case codestream.SiteImplicitDispatch:
			if s.Handler != s.PC {
				facts.dispatch = append(facts.dispatch, int(s.Handler))
			}
		case codestream.SiteMark:
			switch s.Mark {
			case codestream.MarkVerifiedEntry, codestream.MarkUnverifiedEntry, codestream.MarkOSREntry:
				t.sure = append(t.sure, path{pc: pc, depth: entryDepth})
			case codestream.MarkExceptionHandlerEntry, codestream.MarkDeoptHandlerEntry, codestream.MarkDeoptMHHandlerEntry:
				t.late = append(t.late, path{pc: pc, depth: UnknownDepth})
			}
		}
		t.sites[pc] = facts
	}
	if len(t.sure) == 0 {
		t.sure = append(t.sure, path{depth: entryDepth})
	}
	return t
}

func takeFirst[T any](queue *[]T) T {
	first := (*queue)[0]
	*queue = (*queue)[1:]
	return first
}

func (t *tracer) run() {
	for {
		switch {
		case len(t.sure) > 0:
			t.follow(takeFirst(&t.sure))
		case len(t.late) > 0:
			t.follow(takeFirst(&t.late))
		case len(t.afterCalls) > 0:
			t.follow(takeFirst(&t.afterCalls))
		case len(t.tables) > 0:
			t.readTable(takeFirst(&t.tables))
		default:
			return
		}
	}
}

// follow adds straight-line code, up to a transfer of control or to code that is known.
func (t *tracer) follow(p path) {
	table := jumpTable{start: -1}
	foreign := false // the next call or jump leaves the unit
	for t.free(p.pc, p.pc+1) {
		inst := t.isa.at(t.text, p.pc)
		if !t.free(p.pc, inst.End()) || p.tentative && (inst.Flow == Invalid || t.sites[p.pc].table) {
			return
		}
		n, facts := t.add(Node{Inst: inst, Depth: p.depth, Tentative: p.tentative}), t.sites[p.pc]
		if p.pc = n.End(); n.SetsSP {
			p.depth = UnknownDepth
		} else if p.depth != UnknownDepth {
			p.depth += n.Grow
		}
		if n.TakesAddress && !facts.patched {
			table = jumpTable{start: n.Target}
		}
		table.keyed = table.keyed || n.LoadsPair
		foreign = foreign || facts.foreign
		t.link(n, p.depth, facts.dispatch...)
		if (n.Flow == Jump || n.Flow == Branch) && !foreign {
			t.link(n, p.depth, n.Target)
		}
		switch n.Flow {
		case Next, Branch:
			t.addEdge(n, p.pc)
			foreign = foreign && n.Flow == Next
			continue
		case Call:
			t.link(n, p.depth, t.sites[p.pc].handlers...)
			t.addEdge(n, p.pc)
			t.afterCalls = append(t.afterCalls, path{p.pc, p.depth, true})
		case Indirect:
			if table.jump = n.PC; !foreign {
				t.tables = append(t.tables, table)
				if _, isSite := t.sites[table.start]; !isSite {
					t.sites[table.start] = siteFacts{table: true}
				}
			}
		case Invalid:
			t.Incomplete = true
		}
		return
	}
}

func (t *tracer) link(from *Node, depth int, targets ...int) {
	for _, pc := range targets {
		t.addEdge(from, pc)
		t.sure = append(t.sure, path{pc: pc, depth: depth})
	}
}

// readTable takes entries until one leads nowhere, or the table meets code.
func (t *tracer) readTable(table jumpTable) {
	size, end := 4, len(t.text)
	if table.keyed {
		size = 8
	}
	pc := table.start
	for ; pc >= 0 && pc+size <= end && t.free(pc, pc+size); pc += size {
		target := table.start + int(int32(t.order.Uint32(t.text[pc+size-4:])))
		facts, isSite := t.sites[pc]
		isSite = isSite && !(facts.table && pc == table.start)
		inTable := table.start <= target && target < pc+size
		if n := t.At(target); isSite || inTable || target < 0 || target >= len(t.text) || n != nil && n.PC != target {
			break
		}
		if target > pc {
			end = min(end, target)
		}
		if table.keyed {
			t.add(Node{Inst: Inst{PC: pc, Len: 4, Target: -1}, Word: true})
		}
		t.add(Node{Inst: Inst{PC: pc + size - 4, Len: 4, Target: target}, Word: true})
		jump := t.At(table.jump)
		t.link(jump, jump.Depth, target)
	}
	t.Incomplete = t.Incomplete || pc == table.start
}

package disasm

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
)

// UnknownDepth is the Depth of an instruction at which sp cannot be worked out.
const UnknownDepth = math.MinInt32

// Node is an instruction that control can reach, or a jump table's word.
type Node struct {
	Inst
	// Depth is the bytes from sp to the caller's sp, before the instruction runs.
	Depth int
	// Successors are the pcs within the unit to which it may go. They need not be in the code.
	Successors []int
	// Tentative marks code that runs only if the call just before it returns.
	Tentative bool
	// Word marks a word of a jump table. Target is where it leads, or -1 for a key.
	Word bool
}

// Graph is the control flow of a unit. The zero Graph is ready for Trace.
type Graph struct {
	// Nodes are in the order in which they were reached.
	Nodes []Node
	// Incomplete says that some path ends at an unknown instruction or at a
	// jump whose targets are unknown, so that more code may be reachable.
	Incomplete bool

	isa    *isa
	order  binary.ByteOrder
	text   []byte
	covers []int32 // for each byte, 1 + its node's index, or 0
	edges  []int   // room for Successors
}

// At returns the node that covers the byte at pc, or nil. It may start before pc.
func (g *Graph) At(pc int) *Node {
	if i := g.Index(pc); i >= 0 {
		return &g.Nodes[i]
	}
	return nil
}

// Index is At as an index into Nodes, or -1.
func (g *Graph) Index(pc int) int {
	if pc < 0 || pc >= len(g.covers) {
		return -1
	}
	return int(g.covers[pc]) - 1
}

// free reports whether the bytes from start up to end are in the code and in no node.
func (g *Graph) free(start, end int) bool {
	for pc := start; pc < end; pc++ {
		if pc < 0 || pc >= len(g.covers) || g.covers[pc] != 0 {
			return false
		}
	}
	return true
}

func (g *Graph) add(n Node) *Node {
	g.Nodes = append(g.Nodes, n)
	for pc := n.PC; pc < n.End(); pc++ {
		g.covers[pc] = int32(len(g.Nodes))
	}
	return &g.Nodes[len(g.Nodes)-1]
}

// addEdge appends to n's Successors, without allocating for the usual one or two.
func (g *Graph) addEdge(n *Node, pc int) {
	if n.Successors == nil {
		g.edges = append(g.edges, 0, 0)
		end := len(g.edges)
		n.Successors = g.edges[end-2 : end-2 : end]
	}
	n.Successors = append(n.Successors, pc)
}

// All yields the whole code in pc order, and whether each piece is reachable.
// Gaps are decoded too, as far as their instructions fit in them.
func (g *Graph) All() iter.Seq2[*Node, bool] {
	return func(yield func(*Node, bool) bool) {
		for pc := 0; pc < len(g.text); {
			n := g.At(pc)
			reached := n != nil
			if !reached {
				n = &Node{Inst: g.decodeFree(pc), Depth: UnknownDepth}
			}
			if !yield(n, reached) {
				return
			}
			pc = n.End()
		}
	}
}

// decodeFree decodes at a pc that is in no node. What would run into one is a single Invalid byte.
func (g *Graph) decodeFree(pc int) Inst {
	inst := g.isa.at(g.text, pc)
	if !g.free(pc, inst.End()) {
		return Inst{PC: pc, Len: 1, Flow: Invalid}
	}
	return inst
}

// Bytes returns n's bytes.
func (g *Graph) Bytes(n *Node) []byte { return g.text[n.PC:n.End()] }

// Text returns n in the target's assembly language.
func (g *Graph) Text(n *Node) string { return string(g.AppendText(nil, n)) }

// AppendText appends n's Text to dst.
func (g *Graph) AppendText(dst []byte, n *Node) []byte {
	switch {
	case n.Word && n.Target >= 0:
		return fmt.Appendf(dst, ".case %#x", n.Target)
	case n.Word:
		return fmt.Appendf(dst, ".key %d", int32(g.order.Uint32(g.Bytes(n))))
	case n.Flow == Invalid:
		return fmt.Appendf(dst, ".byte % #x", g.Bytes(n))
	}
	return g.isa.text(dst, g.text[n.PC:], n.PC)
}

// EntryDepth returns the Depth at a method's entry: the return address, where a call pushes it.
func EntryDepth(target abi.Target) int {
	if target.Convention().Link == abi.NoRegister {
		return 8
	}
	return 0
}

// Trace follows control flow from the code's entries and handlers, overwriting
// all that g held. It is safe for any text and any sites; the target must be valid.
func (g *Graph) Trace(target abi.Target, text []byte, code *codestream.Code) {
	covers := slices.Grow(g.covers[:0], len(text))[:len(text)]
	clear(covers)
	*g = Graph{Nodes: g.Nodes[:0], isa: &isas[target], order: binary.LittleEndian, text: text, covers: covers, edges: g.edges[:0]}
	if target.BigEndian() {
		g.order = binary.BigEndian
	}
	newTracer(g, code, EntryDepth(target)).run()
}

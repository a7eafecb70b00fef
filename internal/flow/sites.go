package flow

import (
	"fmt"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/disasm"
)

// checkSites compares each site with the instruction that control finds at its pc.
func (v *Verifier) checkSites() {
	frameAgrees := true
	for i := range v.code.Sites {
		s := &v.code.Sites[i]
		pc, n := int(s.PC), v.graph.At(int(s.PC))
		switch {
		case n == nil:
			v.checkUnreached(s)
		case n.PC != pc || n.Word:
			v.refuse(pc, "the %s is %s", describe(s), v.inside(n))
		case s.Kind == codestream.SiteImplicitException || s.Kind == codestream.SiteImplicitDispatch:
			if !n.MayFault && n.Flow != disasm.Invalid {
				v.refuse(pc, "the implicit exception is at `%s`, which cannot fault", v.graph.Text(n))
			}
			fallthrough
		default:
			frameAgrees = frameAgrees && v.checkDepth(s, n)
		}
	}
}

func describe(s *codestream.Site) string {
	if s.Kind == codestream.SiteMark {
		return s.Mark.String() + " mark"
	}
	return s.Kind.String() + " site"
}

// inside says in what a pc lies that is in n, but no place for an instruction.
func (v *Verifier) inside(n *disasm.Node) string {
	if n.Word {
		return "inside a jump table"
	}
	return fmt.Sprintf("inside the instruction `%s` at %#x", v.graph.Text(n), n.PC)
}

func (v *Verifier) checkUnreached(s *codestream.Site) {
	switch {
	case s.PC < 0 || int(s.PC) >= len(v.unit.Text): // the installer's to judge
	case s.Kind == codestream.SiteInfopoint || s.Kind == codestream.SiteExceptionHandler: // they may follow an instruction
	case v.graph.Incomplete:
		v.skip("sites behind a computed jump or an unknown instruction: control flow cannot be followed there")
	default:
		v.warn(int(s.PC), "no path reaches the %s", describe(s))
	}
}

// checkDepth reports whether the frame has its declared size at a site from
// which the stack may be walked.
func (v *Verifier) checkDepth(s *codestream.Site, n *disasm.Node) bool {
	walked := s.Debug != nil && s.Kind != codestream.SiteInfopoint && (s.Kind != codestream.SiteImplicitDispatch || s.Handler == s.PC)
	if !walked && s.Mark != codestream.MarkFrameComplete {
		return true
	}
	if n.Depth == disasm.UnknownDepth {
		v.skip("the frame size at some sites: the code sets sp from a register")
		return true
	}
	if extension := n.Depth - int(v.code.FrameSize); extension < 0 || extension > int(v.unit.Conventions.Extension) {
		v.refuse(n.PC, "the stream declares a frame of %d bytes, but the code has built one of %d at this %s", v.code.FrameSize, n.Depth, describe(s))
		return false
	}
	return true
}

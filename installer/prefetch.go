package installer

import (
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/sys"
)

// prefetch asks for the pieces of u in the order of their use. A unit that has waited
// for a while is in no CPU cache, and most of it then arrives while its stream is decoded.
func prefetch(u *codestream.Unit) {
	sys.Prefetch(u.Stream)
	sys.Prefetch(u.Signature.Params)
	sys.Prefetch(u.Methods)
	sys.Prefetch(u.Foreign)
	sys.Prefetch(u.Classes)
	sys.Prefetch(u.Objects)
	sys.Prefetch(u.Text)
	for i := range u.Methods {
		sys.Prefetch(sys.StringBytes(u.Methods[i].Name))
		sys.Prefetch(u.Methods[i].Signature.Params)
	}
	for _, symbols := range [...][]codestream.Symbol{u.Foreign, u.Classes} {
		for i := range symbols {
			sys.Prefetch(sys.StringBytes(symbols[i].Name))
		}
	}
	for _, name := range u.Objects {
		sys.Prefetch(sys.StringBytes(name))
	}
}

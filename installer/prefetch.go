package installer

import (
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/sys"
)

// prefetch asks for the pieces of u in the order of their use. A unit that has waited
// for a while is in no CPU cache, and most of it then arrives while its stream is decoded.
func prefetch(u *codestream.Unit) {
	const most = 4 << 10 // beyond that, the CPU sees what is coming
	sys.Prefetch(u.Stream[:min(len(u.Stream), most)])
	sys.Prefetch(u.Methods)
	sys.Prefetch(u.Foreign)
	sys.Prefetch(u.Classes)
	sys.Prefetch(u.Objects)
	sys.Prefetch(u.Text[:min(len(u.Text), most)])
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

package installer

import "github.com/jitkit/jitkit/codestream"

// fetch reads a byte of each piece of u that lies apart from the others. A unit
// that has waited for a while is in no CPU cache, and here the misses overlap.
func fetch(u *codestream.Unit) (sum byte) {
	for i := range u.Methods {
		m := &u.Methods[i]
		if sum += fetchText(m.Name); len(m.Signature.Params) > 0 {
			sum += byte(m.Signature.Params[0])
		}
	}
	for _, symbols := range [...][]codestream.Symbol{u.Foreign, u.Classes} {
		for i := range symbols {
			sum += fetchText(symbols[i].Name)
		}
	}
	return sum + fetchText(u.Text[:min(len(u.Text), 32<<10)])
}

func fetchText[T string | []byte](text T) (sum byte) {
	const line = 64
	for i := len(text) - 1; i > -line && len(text) > 0; i -= line {
		sum += text[max(i, 0)]
	}
	return sum
}

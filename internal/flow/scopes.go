package flow

import (
	"fmt"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/listing"
)

// checkScopes requires that the collector and deoptimization agree on where the references are.
func (v *Verifier) checkScopes() {
	sizes := map[debuginfo.Location]uint16{}
	for i := range v.code.Sites {
		s := &v.code.Sites[i]
		if s.Debug == nil || s.Kind == codestream.SiteInfopoint {
			continue
		}
		check := func(value debuginfo.Value, owner string, n int, item string, index int) {
			if fault := v.disagreement(value, sizes); fault != "" {
				v.refuse(int(s.PC), "%s %d, %s %d: %s", owner, n, item, index, fault)
			}
		}
		checkAll := func(values []debuginfo.Value, owner string, n int, item string) {
			for index, value := range values {
				check(value, owner, n, item, index)
			}
		}
		for _, oop := range s.Debug.Oops {
			sizes[oop.At] = oop.Size
		}
		for n := range s.Debug.Frames {
			f := &s.Debug.Frames[n]
			checkAll(f.Locals, "scope", n, "local")
			checkAll(f.Stack, "scope", n, "stack slot")
			for index, lock := range f.Locks {
				check(lock.Owner, "scope", n, "lock", index)
			}
		}
		for n, object := range s.Debug.Objects {
			checkAll(object.Values, "virtual object", n, "field")
		}
		for _, oop := range s.Debug.Oops {
			delete(sizes, oop.At)
		}
	}
}

// disagreement says how value contradicts the oop map with the given sizes, or returns "".
func (v *Verifier) disagreement(value debuginfo.Value, sizes map[debuginfo.Location]uint16) string {
	at := debuginfo.Location{Register: abi.Register(value.Bits)}
	if value.Form == debuginfo.OnStack {
		at = debuginfo.AtSP(value.StackOffset(int(v.code.FrameSize)))
	} else if value.Form != debuginfo.InRegister {
		return ""
	}
	size, mapped := sizes[at]
	place := func() string { return listing.Location(v.unit.Format.Target, at) }
	switch isReference := value.Kind == abi.Object; {
	case isReference && !mapped:
		return fmt.Sprintf("the oop map lacks the reference in %s, so a collection would leave it stale", place())
	case !isReference && mapped:
		return fmt.Sprintf("the oop map takes the %v in %s for a reference", value.Kind, place())
	case isReference && value.Shape != debuginfo.Vector && (size == 4) != (value.Shape == debuginfo.Narrow):
		return fmt.Sprintf("the reference in %s is narrow in only one of the scope and the oop map", place())
	}
	return ""
}

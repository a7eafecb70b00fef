package verify

import (
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
)

// infoState lets debug info that several sites share be checked and packed once.
// Both of its lists are by site.
type infoState struct {
	repeats []codestream.Repeat // or nil, to take each site by itself
	packed  []packedInfo
}

type packedInfo struct {
	oopMap     debuginfo.PackedOopMap
	scopes     debuginfo.PackedScopes
	atJavaCall bool // the oop map has passed the stricter check
}

// addInfo checks the current site's debug info, and adds it to the table.
func (v *Verifier) addInfo(pc int, role debuginfo.Role, info *debuginfo.Info, landing int, atJavaCall bool) (holdsLocks bool) {
	own := &v.packed[v.site]
	oopMapOf, scopesOf := own, own
	if v.repeats != nil {
		oopMapOf, scopesOf = &v.packed[v.repeats[v.site].OopMap], &v.packed[v.repeats[v.site].Scopes]
	}
	if oopMapOf == own || atJavaCall && !oopMapOf.atJavaCall {
		v.checkOopMap(info, atJavaCall)
		oopMapOf.oopMap, oopMapOf.atJavaCall = v.builder.PackOopMap(info), atJavaCall
	}
	if scopesOf == own {
		v.checkScopes(info)
		own.scopes = v.builder.PackScopes(info)
	}
	v.builder.AddPacked(pc, role, oopMapOf.oopMap, scopesOf.scopes, landing)
	return scopesOf.scopes.HoldsLocks()
}

func (v *Verifier) checkOopMap(info *debuginfo.Info, atJavaCall bool) {
	if info.MaxRegisterSize > vectorSize {
		v.refuse(hotSpotToo, "registers of %d bytes are live; the runtime saves %d", info.MaxRegisterSize, vectorSize)
	}
	v.checkOops(info.Oops, atJavaCall)
	v.checkCalleeSave(info.CalleeSave)
}

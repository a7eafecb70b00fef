package vm

import (
	"sync"

	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
)

// siteCache keeps the debug info of recently walked sites unpacked. Stacks are
// walked again and again, and mostly hold the same few hundred sites.
type siteCache [1024]unpackedSite

type unpackedSite struct {
	code *Code
	pc   uint64
	role debuginfo.Role
	// These are filled in when they are first needed.
	hasOops   bool
	oops      []debuginfo.Oop
	positions guest.Trace
}

var siteCaches = sync.Pool{New: func() any { return new(siteCache) }}

func borrowSites() *siteCache  { return siteCaches.Get().(*siteCache) }
func (s *siteCache) giveBack() { siteCaches.Put(s) }

// at returns the site of the compiled frame at c, good until the next call.
func (s *siteCache) at(c *cursor) *unpackedSite {
	site := &s[uint32(c.pc)*0x9E3779B1>>22]
	if site.code != c.code || site.pc != c.pc || site.role != c.role {
		site.code, site.pc, site.role, site.hasOops, site.positions = c.code, c.pc, c.role, false, site.positions[:0]
	}
	return site
}

func (site *unpackedSite) unpackOops(c *cursor) {
	site.hasOops, site.oops = true, site.oops[:0]
	if entry, ok := c.site(); ok {
		site.oops = entry.AppendOops(site.oops)
	}
}

// appendPositions appends the scopes of one of c's sites, innermost first, or
// just its method if there is no site.
func (c *Code) appendPositions(trace guest.Trace, site debuginfo.Entry, ok bool) guest.Trace {
	var positions []debuginfo.Position
	if ok {
		positions = site.AppendPositions(make([]debuginfo.Position, 0, 16))
	}
	if len(positions) == 0 {
		return append(trace, guest.Position{Method: c.method.name, BCI: debuginfo.UnknownBCI, Compiled: true})
	}
	for i, p := range positions {
		trace = append(trace, guest.Position{Method: c.methods[p.Method].name, BCI: p.BCI, Compiled: true, Inlined: i < len(positions)-1})
	}
	return trace
}

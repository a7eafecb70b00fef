package vm

import (
	"math"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// appendFrames appends the positions of the frames from c on, up to a length of limit.
func appendFrames(trace guest.Trace, c *cursor, limit int) guest.Trace {
	sites := borrowSites()
	for ; !c.done() && len(trace) < limit; c.next() {
		switch c.kind {
		case compiledFrame:
			site := sites.at(c)
			if len(site.positions) == 0 {
				entry, ok := c.site()
				site.positions = c.code.appendPositions(site.positions, entry, ok)
			}
			if trace = append(trace, site.positions[0]); len(site.positions) > 1 { // one costs less than a copy of many
				trace = append(trace, site.positions[1:]...)
			}
		case runningFrame:
			trace = append(trace, guest.Position{Method: c.owner.running.method.name, BCI: c.owner.frame.BCI})
		case packedKind:
			h := sys.At[packedHeader](c.payload(), 0)
			trace = append(trace, guest.Position{Method: c.packedVersion().method.name, BCI: int(h.bci)})
		}
	}
	sites.giveBack()
	return trace[:min(len(trace), limit)]
}

// near returns the position of a pc that need not be a site. c may be nil.
func (c *Code) near(pc uint64) guest.Trace {
	if c == nil {
		return nil
	}
	site, ok := c.shape.Table.Before(c.offset(pc))
	return c.appendPositions(nil, site, ok)
}

func (m *machine) appendTrace(trace guest.Trace, limit int) guest.Trace {
	var c cursor
	m.eachActivation(&c, func(*Thread) { trace = appendFrames(trace, &c, limit) })
	return trace
}

// AppendTrace appends the positions of the thread's frames.
func (t *Thread) AppendTrace(trace guest.Trace) (guest.Trace, error) {
	if err := t.enter(); err != nil {
		return trace, err
	}
	defer t.exit()
	return t.appendTrace(trace, math.MaxInt), nil
}

func (m *machine) errorTrace() guest.Trace { return m.appendTrace(nil, guest.MaxErrorTrace) }

// CodeOnStack returns the code of the thread's compiled frames, frozen ones too, each once.
func (t *Thread) CodeOnStack() (codes []*Code, err error) {
	seen := map[*Code]bool{}
	err = t.Do(func() error {
		c := new(cursor)
		t.eachActivation(c, func(*Thread) {
			for ; !c.done(); c.next() {
				if c.kind == compiledFrame && !seen[c.code] {
					seen[c.code] = true
					codes = append(codes, c.code)
				}
			}
		})
		return nil
	})
	return codes, err
}

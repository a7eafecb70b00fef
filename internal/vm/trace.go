package vm

import (
	"math"

	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// tracer gathers a stack trace of up to limit positions.
type tracer struct {
	trace     guest.Trace
	limit     int
	positions []debuginfo.Position
}

func (tr *tracer) frames(c *cursor) {
	for ; !c.done() && len(tr.trace) < tr.limit; c.next() {
		tr.frame(c)
	}
	tr.trace = tr.trace[:min(len(tr.trace), tr.limit)]
}

func (tr *tracer) frame(c *cursor) {
	switch c.kind {
	case compiledFrame:
		site, ok := c.site()
		tr.compiled(c.code, site, ok)
	case runningFrame:
		tr.trace = append(tr.trace, guest.Position{Method: c.owner.running.name, BCI: c.owner.frame.BCI})
	case packedKind:
		h := sys.At[packedHeader](c.payload(), 0)
		tr.trace = append(tr.trace, guest.Position{Method: c.rt.entered.at(h.method).name, BCI: int(h.bci)})
	}
}

func (tr *tracer) compiled(code *Code, site debuginfo.Entry, ok bool) {
	if tr.positions = tr.positions[:0]; ok {
		tr.positions = site.AppendPositions(tr.positions)
	}
	for i, p := range tr.positions {
		tr.trace = append(tr.trace, guest.Position{
			Method: code.methods[p.Method].name, BCI: p.BCI, Compiled: true, Inlined: i < len(tr.positions)-1,
		})
	}
	if len(tr.positions) == 0 {
		tr.trace = append(tr.trace, guest.Position{Method: code.method.name, BCI: debuginfo.UnknownBCI, Compiled: true})
	}
}

// near adds the position of a pc that need not be a site.
func (tr *tracer) near(code *Code, pc uint64) {
	site, ok := code.shape.Table.Before(code.offset(pc))
	tr.compiled(code, site, ok)
}

func (tr *tracer) thread(m *machine) {
	m.eachActivation(func(_ *Thread, c *cursor) { tr.frames(c) })
}

// AppendTrace appends the positions of the thread's frames.
func (t *Thread) AppendTrace(trace guest.Trace) (guest.Trace, error) {
	if err := t.enter(); err != nil {
		return trace, err
	}
	defer t.exit()
	tr := tracer{trace: trace, limit: math.MaxInt}
	tr.thread(t.machine)
	return tr.trace, nil
}

func (m *machine) errorTrace() guest.Trace {
	tr := tracer{limit: guest.MaxErrorTrace}
	tr.thread(m)
	return tr.trace
}

// CodeOnStack returns the code of the thread's compiled frames, frozen ones too, each once.
func (t *Thread) CodeOnStack() (codes []*Code, err error) {
	seen := map[*Code]bool{}
	err = t.Do(func() error {
		t.eachActivation(func(_ *Thread, c *cursor) {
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

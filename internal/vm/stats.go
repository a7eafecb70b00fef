package vm

import "github.com/jitkit/jitkit/guest"

// Stats mirrors nmethod.Stats.
type Stats struct {
	CacheUsedBytes, CacheBytes        int
	MappedBytes                       int64
	Threads                           int
	InUse, NotEntrant, Invalid, Freed int
	Deoptimizations                   map[guest.Reason]uint64
	Freezes, Pins                     uint64
}

// Stats returns the runtime's figures.
func (rt *Runtime) Stats() Stats {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	counts := &rt.codeCounts
	s := Stats{
		CacheUsedBytes: rt.cache.used, CacheBytes: rt.cache.capacity, MappedBytes: rt.mapped.Load(), Threads: rt.machines.count(),
		InUse: counts[InUse], NotEntrant: counts[NotEntrant], Invalid: counts[Invalid], Freed: counts[Freed],
		Deoptimizations: map[guest.Reason]uint64{}, Freezes: rt.closedFreezes, Pins: rt.pins.Load(),
	}
	for reason := range rt.deopts {
		if n := rt.deopts[reason].Load(); n > 0 {
			s.Deoptimizations[guest.Reason(reason)] = n
		}
	}
	for _, m := range rt.machines.all() {
		s.Freezes += m.freezes.Load()
	}
	return s
}

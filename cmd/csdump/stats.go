package main

import (
	"cmp"
	"slices"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/listing"
)

// tally is the sizes of one unit, or of many.
type tally struct {
	name               string
	stream, code, data int64
	sites              int64
	parts              [numParts]int64
}

type statistics struct {
	units   int
	total   tally
	kinds   [numSiteKinds]siteTally
	scale   scale
	largest []tally
}

func (j *job) stats() {
	var s statistics
	defer s.scale.writer.Release()
	for u := range j.units(j.files...) {
		if u.Err != nil {
			continue
		}
		if err := s.add(u); err != nil {
			j.complain("%s: %v", u.place(), err)
		}
		if j.top > 0 && len(s.largest)/2 > j.top {
			s.keepLargest(j.top)
		}
	}
	if s.keepLargest(j.top); s.units > 0 {
		j.showStatistics(&s)
	}
}

func (s *statistics) add(u unit) error {
	code := u.Code
	t := tally{name: u.Name(), stream: int64(len(u.Unit.Stream)), code: int64(code.CodeSize), data: int64(code.DataSize), sites: int64(len(code.Sites))}
	weights, err := s.scale.weigh(u.Unit, code)
	if err != nil {
		return err
	}
	t.parts = weights.parts
	s.units, s.largest = s.units+1, append(s.largest, t)
	s.total.stream, s.total.code, s.total.data = s.total.stream+t.stream, s.total.code+t.code, s.total.data+t.data
	for p, bytes := range t.parts {
		s.total.parts[p] += bytes
	}
	for kind, k := range weights.kinds {
		s.kinds[kind].count += k.count
		s.kinds[kind].bytes += k.bytes
	}
	return nil
}

// keepLargest keeps the n largest units, largest first. With an n of 0 it keeps all.
func (s *statistics) keepLargest(n int) {
	slices.SortStableFunc(s.largest, func(a, b tally) int { return cmp.Compare(b.stream, a.stream) })
	if n > 0 {
		s.largest = s.largest[:min(n, len(s.largest))]
	}
}

func (j *job) showStatistics(s *statistics) {
	share := func(bytes int64) float64 { return 100 * float64(bytes) / float64(s.total.stream) }
	heading := func(format string, args ...any) {
		j.print(listing.Plain, "")
		j.print(listing.Title, format, args...)
	}
	j.print(listing.Title, "%s: %d bytes of stream for %d of code and %d of data", count(s.units, "unit"), s.total.stream, s.total.code, s.total.data)
	heading("%11s %6s  %s", "bytes", "share", "part")
	for p, bytes := range s.total.parts {
		if bytes > 0 {
			j.print(listing.Plain, "%11d %5.1f%%  %s", bytes, share(bytes), partNames[p])
		}
	}
	heading("%11s %6s %9s  %s", "bytes", "share", "count", "kind of site, with its debug info")
	for kind, t := range s.kinds {
		if t.count > 0 {
			j.print(listing.Plain, "%11d %5.1f%% %9d  %v", t.bytes, share(t.bytes), t.count, codestream.SiteKind(kind))
		}
	}
	heading("%11s %6s %9s %9s %9s %9s  %s", "bytes", "share", "sites", "oop maps", "scopes", "code", "unit")
	for _, t := range s.largest {
		j.print(listing.Plain, "%11d %5.1f%% %9d %9d %9d %9d  %s", t.stream, share(t.stream), t.sites, t.parts[oopMapPart], t.parts[scopePart], t.code, t.name)
	}
	if more := s.units - len(s.largest); more > 0 {
		j.print(listing.Faint, "and %d more; --top 0 shows all", more)
	}
}

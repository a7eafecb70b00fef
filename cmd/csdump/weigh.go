package main

import (
	"cmp"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
)

// A part is a kind of thing on which a stream spends bytes.
type part int

const (
	headerPart part = iota
	dependencyPart
	dataPatchPart
	sitePart
	oopMapPart
	calleeSavePart
	virtualObjectPart
	scopePart
	commentPart
	typeInfoPart
	slackPart
	numParts

	numSiteKinds = codestream.SiteExceptionHandler + 1
)

var partNames = [numParts]string{
	"header", "dependencies", "data patches", "sites", "oop maps", "saved registers",
	"virtual objects", "scopes", "comments", "type info", "wider encodings than HotSpot's",
}

type siteTally struct{ count, bytes int64 }

type weights struct {
	parts [numParts]int64
	kinds [numSiteKinds]siteTally
}

// A scale weighs a part by encoding the code with it and without it. That needs
// no knowledge of the wire format, and is several times as fast as codestream.Fields.
type scale struct {
	writer codestream.Writer
	byKind [numSiteKinds][]codestream.Site
	format codestream.Format
	err    error
}

func (s *scale) size(code *codestream.Code) (size int64) {
	s.err = cmp.Or(s.err, s.writer.Write(code, s.format))
	for _, chunk := range s.writer.Chunks() {
		size += int64(len(chunk))
	}
	return size
}

// weigh empties the lists of code's debug info.
func (s *scale) weigh(u *codestream.Unit, code *codestream.Code) (w weights, err error) {
	s.format, s.err = codestream.Format{Dialect: u.Format.Dialect}, nil
	sites := s.weighKinds(code, &w)

	c := *code
	c.Sites = nil
	size := s.size(&c) + sites
	if rest := int64(len(u.Stream)) - size; u.Format.TypeInfo {
		w.parts[typeInfoPart] = rest
	} else {
		w.parts[slackPart] = rest
	}
	removed := func(p part) {
		before := size
		size = s.size(&c)
		w.parts[p] = before - size
	}
	c.Sites = code.Sites
	for _, list := range debugLists {
		found := false
		for i := range c.Sites {
			if info := c.Sites[i].Debug; info != nil && list.remove(info) {
				found = true
			}
		}
		if found {
			removed(list.part)
		}
	}
	c.Sites = nil
	removed(sitePart)
	c.Comments = nil
	removed(commentPart)
	c.DataPatches = nil
	removed(dataPatchPart)
	c.Assumptions, c.Methods = nil, nil
	removed(dependencyPart)
	w.parts[headerPart] = size
	return w, s.err
}

// debugLists has the largest first, so that the later encodings are short.
var debugLists = [...]struct {
	part
	remove func(*debuginfo.Info) bool
}{
	{scopePart, func(info *debuginfo.Info) bool { return empty(&info.Frames) }},
	{virtualObjectPart, func(info *debuginfo.Info) bool { return empty(&info.Objects) }},
	{calleeSavePart, func(info *debuginfo.Info) bool { return empty(&info.CalleeSave) }},
	{oopMapPart, func(info *debuginfo.Info) bool { return empty(&info.Oops) }},
}

// empty empties a list, and reports whether it had anything.
func empty[T any](list *[]T) bool {
	had := len(*list) > 0
	*list = nil
	return had
}

// weighKinds fills w.kinds, and returns the bytes of all sites.
func (s *scale) weighKinds(code *codestream.Code, w *weights) (total int64) {
	for i := range code.Sites {
		kind := code.Sites[i].Kind
		s.byKind[kind] = append(s.byKind[kind], code.Sites[i])
	}
	only := codestream.Code{DataSize: code.DataSize}
	tare := s.size(&only)
	for kind, sites := range s.byKind {
		if len(sites) > 0 {
			only.Sites, s.byKind[kind] = sites, sites[:0]
			w.kinds[kind] = siteTally{int64(len(sites)), s.size(&only) - tare}
			total += w.kinds[kind].bytes
		}
	}
	return total
}

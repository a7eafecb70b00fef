package listing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
)

// JSONUnit is a unit as encoding/json should write it. Values, locations and
// references are spelled as in a listing.
type JSONUnit struct {
	Name       string  `json:"name"`
	StreamName *string `json:"streamName"`
	Target     string  `json:"target"`
	Dialect    int     `json:"dialect"`
	Typed      bool    `json:"typed"`
	StreamSize int     `json:"streamSize"`
	ChunkSizes []int   `json:"chunkSizes,omitempty"`

	Stub         bool   `json:"stub"`
	Method       string `json:"method,omitempty"`
	EntryBCI     *int32 `json:"entryBCI,omitempty"`
	CompileID    int32  `json:"compileId"`
	UnsafeAccess bool   `json:"unsafeAccess,omitempty"`
	ScopedAccess bool   `json:"scopedAccess,omitempty"`

	CodeSize      int32 `json:"codeSize"`
	FrameSize     int32 `json:"frameSize"`
	DataSize      int32 `json:"dataSize"`
	DataAlignment int32 `json:"dataAlignment"`
	RescueSlot    *int  `json:"rescueSlot,omitempty"`

	Assumptions []string      `json:"assumptions,omitempty"`
	Methods     []string      `json:"methods,omitempty"`
	DataPatches []jsonPatch   `json:"dataPatches,omitempty"`
	Sites       []jsonSite    `json:"sites"`
	Comments    []jsonComment `json:"comments,omitempty"`
	// Addresses has the address of each stand-in name.
	Addresses map[string]string `json:"addresses,omitempty"`

	Refusal string `json:"refusal,omitempty"`
	Error   string `json:"error,omitempty"`
}

type jsonPatch struct {
	Offset int32  `json:"offset"`
	Ref    string `json:"ref"`
}

type jsonComment struct {
	PC   int32  `json:"pc"`
	Text string `json:"text"`
}

type jsonSite struct {
	PC      int32  `json:"pc"`
	Kind    string `json:"kind"`
	Mark    string `json:"mark,omitempty"`
	Target  string `json:"target,omitempty"`
	Direct  bool   `json:"direct,omitempty"`
	Ref     string `json:"ref,omitempty"`
	Handler *int32 `json:"handler,omitempty"`

	MaxRegisterSize int          `json:"maxRegisterSize,omitempty"`
	Oops            []string     `json:"oops,omitzero"`
	CalleeSave      []string     `json:"calleeSave,omitempty"`
	Objects         []jsonObject `json:"virtualObjects,omitempty"`
	Frames          []jsonFrame  `json:"frames,omitempty"`
}

type jsonObject struct {
	Class   string   `json:"class"`
	AutoBox bool     `json:"autoBox,omitempty"`
	Values  []string `json:"values"`
}

type jsonFrame struct {
	Method     string   `json:"method"`
	BCI        int32    `json:"bci"`
	DuringCall bool     `json:"duringCall,omitempty"`
	Rethrow    bool     `json:"rethrow,omitempty"`
	Locals     []string `json:"locals,omitempty"`
	Stack      []string `json:"stack,omitempty"`
	Locks      []string `json:"locks,omitempty"`
}

// JSON returns u's JSON form, without what only a log has.
func JSON(u *codestream.Unit, c *codestream.Code) *JSONUnit {
	n := newNames(u, c)
	j := &JSONUnit{
		Name: cmp.Or(u.Name, c.Name), Target: u.Format.Target.String(),
		Dialect: int(cmp.Or(u.Format.Dialect, codestream.JDK25)), Typed: u.Format.TypeInfo, StreamSize: len(u.Stream),
		Stub: c.Stub, CompileID: c.CompileID, UnsafeAccess: c.HasUnsafeAccess, ScopedAccess: c.HasScopedAccess,
		CodeSize: c.CodeSize, FrameSize: c.FrameSize, DataSize: c.DataSize, DataAlignment: c.DataAlignment,
	}
	if !c.Unnamed {
		j.StreamName = &c.Name
	}
	if !c.Stub {
		j.Method = n.symbol(methods, c.Method)
	}
	if c.OSR {
		j.EntryBCI = &c.EntryBCI
	}
	if c.RescueSlot != nil {
		j.RescueSlot = new(rescueOffset(c))
	}
	j.Assumptions = each(c.Assumptions, n.assumption)
	j.Methods = each(c.Methods, func(m uint64) string { return n.symbol(methods, m) })
	j.Sites = each(c.Sites, n.jsonSite)
	j.DataPatches = each(c.DataPatches, func(p codestream.DataPatch) jsonPatch { return jsonPatch{p.Offset, string(n.ref(nil, p.Ref))} })
	j.Comments = each(c.Comments, func(c codestream.Comment) jsonComment { return jsonComment{c.PC, c.Text} })
	j.Addresses = make(map[string]string, len(n.unnamed))
	for _, a := range n.unnamed {
		j.Addresses[n.known[a]] = fmt.Sprintf("%#x", a.bits)
	}
	return j
}

// Write writes j as one line. It leaves a failure to write for w to keep.
func (j *JSONUnit) Write(w io.Writer) {
	encoder := json.NewEncoder(jsonEscaper{w})
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(j) // it has only strings and numbers
}

func (n *names) jsonSite(s codestream.Site) jsonSite {
	j := jsonSite{PC: s.PC, Kind: s.Kind.String(), Direct: s.Direct}
	switch s.Kind {
	case codestream.SiteMark:
		j.Mark = n.mark(s.Mark)
	case codestream.SiteCall:
		j.Target = n.symbol(methods, s.Target)
	case codestream.SiteForeignCall:
		j.Target = n.symbol(routines, s.Target)
	case codestream.SiteDataPatch:
		j.Ref = string(n.ref(nil, s.Ref))
	case codestream.SiteImplicitDispatch, codestream.SiteExceptionHandler:
		j.Handler = new(s.Handler)
	}
	if s.Debug == nil {
		return j
	}
	if s.Kind != codestream.SiteInfopoint {
		j.MaxRegisterSize, j.Oops = s.Debug.MaxRegisterSize, texts(n, s.Debug.Oops, n.oop)
	}
	j.CalleeSave = texts(n, s.Debug.CalleeSave, n.savedRegister)
	j.Frames = each(s.Debug.Frames, func(f debuginfo.Frame) jsonFrame {
		return jsonFrame{n.symbol(methods, f.Method), f.BCI, f.DuringCall, f.Rethrow, texts(n, f.Locals, n.value), texts(n, f.Stack, n.value), texts(n, f.Locks, n.lock)}
	})
	j.Objects = each(s.Debug.Objects, func(o debuginfo.VirtualObject) jsonObject {
		return jsonObject{n.symbol(classes, o.Class), o.AutoBox, texts(n, o.Values, n.value)}
	})
	return j
}

// texts spells each item as a string of its own.
func texts[T any](n *names, items []T, spell func([]byte, T) []byte) []string {
	return each(items, func(item T) string {
		n.scratch = spell(n.scratch[:0], item)
		return string(n.scratch)
	})
}

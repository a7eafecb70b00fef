package corpus

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
)

// Entry is one compilation.
type Entry struct {
	// ID is the same in every dialect.
	ID string
	// Unit has the stream without type info.
	Unit *codestream.Unit
	// Code is built from the description of the Java objects, not from the stream.
	Code *codestream.Code
	// Chunks are the payloads as HotSpot wrote them. TypedChunks, if there are
	// any, have type info.
	Chunks, TypedChunks [][]byte
	// Refused is HotSpot's error if it would not serialize Code.
	Refused string
}

// CardTableBase names the relocations of the runnable programs.
const CardTableBase = "cardTableBase"

// line is an entry as the files have it.
type line struct {
	ID                  string
	Dialect             int
	Chunks, TypedChunks [][]byte
	Code, Data          []byte
	Objects             []struct{ Class, MirrorOf string }
	Methods             []struct {
		Address                  address
		Holder, Name, Descriptor string
		Static                   bool
	}
	Klasses, Foreign []symbol
	CardTableBaseAt  []int32
	Expect           expect
	Refused          string
}

type symbol struct {
	Address address
	Name    string
}

type address uint64

func (a *address) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 0, 64)
	*a = address(n)
	return err
}

// Read returns the entries of a file. They are for arm64 if its path says so.
func (c Corpus) Read(file string) ([]*Entry, error) {
	lines, err := readLines[line](c, file)
	if err != nil {
		return nil, err
	}
	target := abi.AMD64
	if strings.Contains(file, "arm64") {
		target = abi.ARM64
	}
	names := newVocabulary(target)
	entries := make([]*Entry, len(lines))
	for i, l := range lines {
		if entries[i], err = l.entry(target, names); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
	}
	return entries, nil
}

func (l *line) entry(target abi.Target, names *vocabulary) (*Entry, error) {
	u := &codestream.Unit{
		Format:      codestream.Format{Target: target, Dialect: codestream.JDK17},
		Stream:      bytes.Join(l.Chunks, nil),
		Text:        l.Code,
		Data:        l.Data,
		Classes:     symbols(l.Klasses),
		Foreign:     symbols(l.Foreign),
		Conventions: codestream.Conventions{Reasons: codestream.JDK17},
	}
	if l.Dialect == int(codestream.JDK25) {
		u.Format.Dialect = codestream.JDK25
	}
	for _, m := range l.Methods {
		signature, err := abi.ParseDescriptor(m.Descriptor, !m.Static)
		if err != nil {
			return nil, err
		}
		name := m.Holder + "." + m.Name + m.Descriptor
		u.Methods = append(u.Methods, codestream.MethodSymbol{Address: uint64(m.Address), Name: name, Signature: signature})
	}
	for id, object := range l.Objects {
		name := "mirrorOf " + object.MirrorOf
		if object.MirrorOf == "" {
			name = fmt.Sprintf("%s#%d", object.Class, id)
		}
		u.Objects = append(u.Objects, name)
	}
	for _, offset := range l.CardTableBaseAt {
		u.Relocations = append(u.Relocations, codestream.Relocation{Offset: offset, Name: CardTableBase})
	}

	t := translator{vocabulary: names, unit: u}
	code := t.code(&l.Expect)
	if u.Name = code.Name; !code.Stub {
		own := element(&t, u.Methods, l.Expect.Method)
		u.Name, u.Signature = own.Name, own.Signature
	}
	return &Entry{l.ID, u, code, l.Chunks, l.TypedChunks, l.Refused}, t.err
}

func symbols(list []symbol) []codestream.Symbol {
	return each(list, func(s *symbol) codestream.Symbol { return codestream.Symbol{Address: uint64(s.Address), Name: s.Name} })
}

// each converts a list. An empty one gives nil, as in the decoder.
func each[From, To any](list []From, convert func(*From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i := range list {
		converted[i] = convert(&list[i])
	}
	return converted
}

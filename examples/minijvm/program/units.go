package program

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
)

// CardTableBase names the value that the units' relocations ask for.
const CardTableBase = "cardTableBase"

// NoOSR is the bci of a method's ordinary entry.
const NoOSR = -1

// EntryPoint is where compiled code is entered.
type EntryPoint struct {
	Method *Method
	// BCI is the head of a loop, or NoOSR.
	BCI int
}

// Units is Graal's code for a program.
type Units struct {
	Code map[EntryPoint]*codestream.Unit
	// Constants are the objects that the code names, mirrors aside. They come from
	// the JDK's inlined constructors, which only store them, so blank ones will do.
	Constants map[string]Constant
}

// Constant describes an object.
type Constant struct {
	Class  *Class
	Length int32
}

// Units returns Graal's code, with streams in the given dialect.
func (p *Program) Units(dialect codestream.Dialect) (*Units, error) {
	if p.units[dialect] == nil {
		return nil, fmt.Errorf("there is no dialect %d", dialect)
	}
	return p.units[dialect]()
}

// Features returns the CPU features that Graal's code needs.
func (p *Program) Features() []string {
	if p.Layout.Target() == abi.AMD64 {
		return []string{"avx2"}
	}
	return nil
}

type unitJSON struct {
	ID         string
	Chunks     [][]byte
	Code, Data []byte
	Objects    []struct {
		Class, MirrorOf string
		Length          int32
	}
	Methods []struct {
		Address                  address
		Holder, Name, Descriptor string
		Static                   bool
	}
	Klasses, Foreign []symbolJSON
	CardTableBaseAt  []int32
}

type symbolJSON struct {
	Address address
	Name    string
}

func (p *Program) readUnits(dialect codestream.Dialect) (*Units, error) {
	units := &Units{map[EntryPoint]*codestream.Unit{}, map[string]Constant{}}
	return units, p.read(fmt.Sprintf("units-%d.jsonl", dialect), func(r io.Reader) error {
		lines, err := newDecoder(r)
		n := 0
		for ; err == nil; n++ {
			var j unitJSON
			if err = lines.Decode(&j); err == io.EOF {
				return nil
			} else if err == nil {
				err = p.addUnit(units, &j, dialect)
			}
		}
		return fmt.Errorf("line %d: %w", n, err)
	})
}

func (p *Program) addUnit(units *Units, j *unitJSON, dialect codestream.Dialect) (err error) {
	key, bci, isOSR := strings.Cut(j.ID, "@")
	entry := EntryPoint{p.Methods[key], NoOSR}
	if isOSR {
		entry.BCI, err = strconv.Atoi(bci)
	}
	if entry.Method == nil || err != nil {
		return fmt.Errorf("program.json has no method %q", j.ID)
	}
	u := &codestream.Unit{
		Name: key, Signature: entry.Method.Signature,
		Format: codestream.Format{Target: p.Layout.Target(), Dialect: dialect},
		Stream: bytes.Join(j.Chunks, nil), Text: j.Code, Data: j.Data,
		Classes: symbols(j.Klasses), Foreign: symbols(j.Foreign), Features: p.Features(),
		// In either dialect, the code is from JDK 17.
		Conventions: codestream.Conventions{Reasons: codestream.JDK17},
	}
	for _, m := range j.Methods {
		signature, bad := signatureOf(m.Descriptor, m.Static)
		err = errors.Join(err, bad)
		u.Methods = append(u.Methods, codestream.MethodSymbol{Address: uint64(m.Address), Name: m.Holder + "." + m.Name + m.Descriptor, Signature: signature})
	}
	for _, o := range j.Objects {
		name := mirrorName(o.MirrorOf)
		if c := p.classes[o.Class]; o.MirrorOf == "" && c != nil && o.Length >= 0 {
			name = fmt.Sprintf("constant %s of length %d", o.Class, o.Length)
			units.Constants[name] = Constant{c, o.Length}
		}
		u.Objects = append(u.Objects, name)
	}
	for _, offset := range j.CardTableBaseAt {
		u.Relocations = append(u.Relocations, codestream.Relocation{Offset: offset, Name: CardTableBase})
	}
	units.Code[entry] = u
	return err
}

func symbols(list []symbolJSON) (named []codestream.Symbol) {
	for _, s := range list {
		named = append(named, codestream.Symbol{Address: uint64(s.Address), Name: s.Name})
	}
	return named
}

package codestream

import (
	"math"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/envelope"
)

// unitKeys ties each key of a record's map to a unit's field, in the order of
// writing. docs/unit-files.md gives the same table.
var unitKeys = [...]unitKey{
	scalarKey("name", func(u *Unit) *string { return &u.Name }, textCodec),
	listKey("params", func(u *Unit) *[]abi.Kind { return &u.Signature.Params }, kindCodec),
	scalarKey("result", func(u *Unit) *abi.Kind { return &u.Signature.Result }, kindCodec),
	scalarKey("target", func(u *Unit) *abi.Target { return &u.Format.Target }, byteCodec[abi.Target]()),
	scalarKey("dialect", func(u *Unit) *Dialect { return &u.Format.Dialect }, byteCodec[Dialect]()),
	scalarKey("typeInfo", func(u *Unit) *bool { return &u.Format.TypeInfo }, boolCodec),
	bytesKey("stream", func(u *Unit) *[]byte { return &u.Stream }),
	bytesKey("text", func(u *Unit) *[]byte { return &u.Text }),
	bytesKey("data", func(u *Unit) *[]byte { return &u.Data }),
	listKey("methods", func(u *Unit) *[]MethodSymbol { return &u.Methods }, methodCodec),
	listKey("classes", func(u *Unit) *[]Symbol { return &u.Classes }, symbolCodec),
	listKey("foreign", func(u *Unit) *[]Symbol { return &u.Foreign }, symbolCodec),
	listKey("handles", func(u *Unit) *[]Symbol { return &u.Handles }, symbolCodec),
	listKey("objects", func(u *Unit) *[]string { return &u.Objects }, textCodec),
	listKey("relocations", func(u *Unit) *[]Relocation { return &u.Relocations }, relocationCodec),
	scalarKey("reasons", func(u *Unit) *Dialect { return &u.Conventions.Reasons }, byteCodec[Dialect]()),
	scalarKey("extension", func(u *Unit) *int32 { return &u.Conventions.Extension }, int32Codec),
	scalarKey("oldExtension", func(u *Unit) *bool { return &u.Conventions.OldExtension }, boolCodec),
	listKey("features", func(u *Unit) *[]string { return &u.Features }, textCodec),
}

func writeUnitBody(w *envelope.Writer, u *Unit) {
	all := unitKeys
	keys := slices.DeleteFunc(all[:], func(k unitKey) bool { return k.empty(u) })
	w.Map(len(keys))
	for _, k := range keys {
		w.Text(k.name)
		k.write(w, u)
	}
}

func readUnitBody(r *envelope.Reader) *Unit {
	u := new(Unit)
	var seen [len(unitKeys)]bool
	for name := range r.Keys() {
		i := slices.IndexFunc(unitKeys[:], func(k unitKey) bool { return k.name == name })
		if i < 0 || seen[i] {
			r.Fail("the key %.40q is unknown or repeated", name)
			break
		}
		seen[i] = true
		unitKeys[i].read(r, u)
	}
	return u
}

type unitKey struct {
	name  string
	empty func(*Unit) bool // and so left out
	write func(*envelope.Writer, *Unit)
	read  func(*envelope.Reader, *Unit)
}

// fileCodec is the file form of one type.
type fileCodec[T any] struct {
	write func(*envelope.Writer, T)
	read  func(*envelope.Reader) T
}

func (c fileCodec[T]) key(name string, field func(*Unit) *T, empty func(T) bool) unitKey {
	return unitKey{name,
		func(u *Unit) bool { return empty(*field(u)) },
		func(w *envelope.Writer, u *Unit) { c.write(w, *field(u)) },
		func(r *envelope.Reader, u *Unit) { *field(u) = c.read(r) }}
}

func scalarKey[T comparable](name string, field func(*Unit) *T, c fileCodec[T]) unitKey {
	var zero T
	return c.key(name, field, func(v T) bool { return v == zero })
}

func listKey[T any](name string, field func(*Unit) *[]T, item fileCodec[T]) unitKey {
	return listCodec(item).key(name, field, hasNone)
}

func bytesKey(name string, field func(*Unit) *[]byte) unitKey {
	return fileCodec[[]byte]{(*envelope.Writer).Bytes, (*envelope.Reader).Bytes}.key(name, field, hasNone)
}

func hasNone[T any](items []T) bool { return len(items) == 0 }

func listCodec[T any](item fileCodec[T]) fileCodec[[]T] {
	return fileCodec[[]T]{
		func(w *envelope.Writer, items []T) { envelope.WriteList(w, items, item.write) },
		func(r *envelope.Reader) []T { return envelope.ReadList(r, item.read) }}
}

func intCodec[T ~uint8 | ~int32](low, high int64) fileCodec[T] {
	return fileCodec[T]{
		func(w *envelope.Writer, v T) { w.Int(int64(v)) },
		func(r *envelope.Reader) T { return T(r.IntIn(low, high)) }}
}

func byteCodec[T ~uint8]() fileCodec[T] { return intCodec[T](0, math.MaxUint8) }

var (
	boolCodec  = fileCodec[bool]{(*envelope.Writer).Bool, (*envelope.Reader).Bool}
	textCodec  = fileCodec[string]{(*envelope.Writer).Text, (*envelope.Reader).Text}
	int32Codec = intCodec[int32](math.MinInt32, math.MaxInt32)
	kindCodec  = byteCodec[abi.Kind]()
	kindsCodec = listCodec(kindCodec)

	symbolCodec = fileCodec[Symbol]{
		func(w *envelope.Writer, s Symbol) {
			w.Array(2)
			w.Uint(s.Address)
			w.Text(s.Name)
		},
		func(r *envelope.Reader) Symbol {
			r.Tuple(2)
			return Symbol{r.Uint(), r.Text()}
		}}

	methodCodec = fileCodec[MethodSymbol]{
		func(w *envelope.Writer, m MethodSymbol) {
			w.Array(4)
			w.Uint(m.Address)
			w.Text(m.Name)
			kindsCodec.write(w, m.Signature.Params)
			kindCodec.write(w, m.Signature.Result)
		},
		func(r *envelope.Reader) MethodSymbol {
			r.Tuple(4)
			return MethodSymbol{r.Uint(), r.Text(), abi.Signature{Params: kindsCodec.read(r), Result: kindCodec.read(r)}}
		}}

	relocationCodec = fileCodec[Relocation]{
		func(w *envelope.Writer, rel Relocation) {
			w.Array(2)
			int32Codec.write(w, rel.Offset)
			w.Text(rel.Name)
		},
		func(r *envelope.Reader) Relocation {
			r.Tuple(2)
			return Relocation{int32Codec.read(r), r.Text()}
		}}
)

package codestream

import (
	"math"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/envelope"
)

// unitKeys ties each key of a record's map to a field of u, in the order of
// writing. docs/unit-files.md gives the same table.
func unitKeys(u *Unit) []unitKey {
	return []unitKey{
		scalarKey("name", &u.Name, textCodec),
		listKey("params", &u.Signature.Params, kindCodec),
		scalarKey("result", &u.Signature.Result, kindCodec),
		scalarKey("target", &u.Format.Target, byteCodec[abi.Target]()),
		scalarKey("dialect", &u.Format.Dialect, byteCodec[Dialect]()),
		scalarKey("typeInfo", &u.Format.TypeInfo, boolCodec),
		bytesKey("stream", &u.Stream),
		bytesKey("text", &u.Text),
		bytesKey("data", &u.Data),
		listKey("methods", &u.Methods, methodCodec),
		listKey("classes", &u.Classes, symbolCodec),
		listKey("foreign", &u.Foreign, symbolCodec),
		listKey("handles", &u.Handles, symbolCodec),
		listKey("objects", &u.Objects, textCodec),
		listKey("relocations", &u.Relocations, relocationCodec),
		scalarKey("reasons", &u.Conventions.Reasons, byteCodec[Dialect]()),
		scalarKey("extension", &u.Conventions.Extension, int32Codec),
		scalarKey("oldExtension", &u.Conventions.OldExtension, boolCodec),
		listKey("features", &u.Features, textCodec),
	}
}

func writeUnitBody(w *envelope.Writer, u *Unit) {
	keys := slices.DeleteFunc(unitKeys(u), func(k unitKey) bool { return k.empty })
	w.Map(len(keys))
	for _, k := range keys {
		w.Text(k.name)
		k.write(w)
	}
}

func readUnitBody(r *envelope.Reader) *Unit {
	u := new(Unit)
	unread := unitKeys(u)
	for name := range r.Keys() {
		i := slices.IndexFunc(unread, func(k unitKey) bool { return k.name == name })
		if i < 0 {
			r.Fail("the key %.40q is unknown or repeated", name)
			break
		}
		unread[i].read(r)
		unread = slices.Delete(unread, i, i+1)
	}
	return u
}

type unitKey struct {
	name  string
	empty bool // and so left out
	write func(*envelope.Writer)
	read  func(*envelope.Reader)
}

// fileCodec is the file form of one type.
type fileCodec[T any] struct {
	write func(*envelope.Writer, T)
	read  func(*envelope.Reader) T
}

func (c fileCodec[T]) key(name string, field *T, empty bool) unitKey {
	return unitKey{name, empty,
		func(w *envelope.Writer) { c.write(w, *field) },
		func(r *envelope.Reader) { *field = c.read(r) }}
}

func scalarKey[T comparable](name string, field *T, c fileCodec[T]) unitKey {
	var zero T
	return c.key(name, field, *field == zero)
}

func listKey[T any](name string, field *[]T, item fileCodec[T]) unitKey {
	return listCodec(item).key(name, field, len(*field) == 0)
}

func bytesKey(name string, field *[]byte) unitKey {
	return fileCodec[[]byte]{(*envelope.Writer).Bytes, (*envelope.Reader).Bytes}.key(name, field, len(*field) == 0)
}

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

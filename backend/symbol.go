package backend

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
)

// symbol is a name in one of the unit's tables.
type symbol struct {
	table uint8
	name  string
}

const (
	methodSymbol = iota
	classSymbol
	foreignSymbol
	objectSymbol
	dataSymbol // named by its bytes
)

// intern returns the number that stands for s, which add makes up on first use.
func (b *Builder) intern(s symbol, add func() uint64) uint64 {
	address, ok := b.addresses[s]
	if !ok {
		address = add()
		b.addresses[s] = address
	}
	return address
}

// madeUpAddress is that of a table's entry i. Only the unit gives it meaning.
func madeUpAddress(table uint8, i int) uint64 { return uint64(table+1)<<28 + 16*uint64(i) }

func (b *Builder) name(table *[]codestream.Symbol, s symbol) uint64 {
	return b.intern(s, func() uint64 {
		address := madeUpAddress(s.table, len(*table))
		*table = append(*table, codestream.Symbol{Address: address, Name: s.name})
		return address
	})
}

// Method returns the address that stands for a method in a scope or an assumption.
func (b *Builder) Method(name string, signature abi.Signature) uint64 {
	if err := signature.Check(); err != nil {
		b.failf("%s: %w", name, err)
	}
	address := b.intern(symbol{methodSymbol, name}, func() uint64 {
		address := madeUpAddress(methodSymbol, len(b.unit.Methods))
		b.unit.Methods = append(b.unit.Methods, codestream.MethodSymbol{Address: address, Name: name, Signature: signature})
		return address
	})
	if first := b.unit.Methods[(address-madeUpAddress(methodSymbol, 0))/16].Signature; !first.Equal(signature) {
		b.failf("%s is given the signature %v after %v", name, signature, first)
	}
	return address
}

// Class returns the address that stands for a class in a virtual object or an assumption.
func (b *Builder) Class(name string) uint64 {
	return b.name(&b.unit.Classes, symbol{classSymbol, name})
}

// Object returns the value that stands for a named object in a scope.
func (b *Builder) Object(name string) debuginfo.Value {
	return debuginfo.Value{Kind: abi.Object, Form: debuginfo.Pooled, Bits: int64(b.pool(name))}
}

func (b *Builder) pool(name string) uint64 {
	return b.intern(symbol{objectSymbol, name}, func() uint64 {
		b.unit.Objects = append(b.unit.Objects, name)
		return uint64(len(b.unit.Objects) - 1)
	})
}

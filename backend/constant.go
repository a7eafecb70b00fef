package backend

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
)

// LoadObject appends code that puts a reference to the named object in dst. The
// runtime keeps the object alive, and rewrites the code when it moves.
func (b *Builder) LoadObject(dst abi.Register, name string) {
	b.load(dst, codestream.Ref{Kind: codestream.RefObject, Bits: b.pool(name)})
}

// LoadNarrowObject is [Builder.LoadObject] for a compressed reference.
func (b *Builder) LoadNarrowObject(dst abi.Register, name string) {
	b.load(dst, codestream.Ref{Kind: codestream.RefObject, Narrow: true, Bits: b.pool(name)})
}

// LoadClass appends code that puts the address of the named class in dst.
func (b *Builder) LoadClass(dst abi.Register, name string) {
	b.load(dst, codestream.Ref{Kind: codestream.RefClass, Bits: b.Class(name)})
}

// LoadNarrowClass is [Builder.LoadClass] for a compressed address.
func (b *Builder) LoadNarrowClass(dst abi.Register, name string) {
	b.load(dst, codestream.Ref{Kind: codestream.RefClass, Narrow: true, Bits: b.Class(name)})
}

// LoadDataAddress puts a constant in the data section, and appends code that puts
// its address in dst. data is a sized number, or an array, slice or struct of
// them. It is stored in the byte order in which the target's code reads it, which
// for the portable target is this host's.
func (b *Builder) LoadDataAddress(dst abi.Register, data any) {
	var order binary.ByteOrder = binary.LittleEndian
	if t := b.function.Target; t == abi.Portable {
		order = binary.NativeEndian
	} else if t.BigEndian() {
		order = binary.BigEndian
	}
	bytes, err := binary.Append(nil, order, data)
	if err != nil || len(bytes) == 0 {
		b.failf("cannot put a %T of no fixed, positive size in the data section", data)
	}
	offset := b.intern(symbol{dataSymbol, string(bytes)}, func() uint64 {
		b.reserveGuard()
		alignment := 8
		if len(bytes) >= 16 {
			alignment = 16
		}
		offset := roundUp(len(b.unit.Data), alignment)
		b.unit.Data = append(append(b.unit.Data, make([]byte, offset-len(b.unit.Data))...), bytes...)
		return uint64(offset)
	})
	b.load(dst, codestream.Ref{Kind: codestream.RefData, Bits: offset})
}

// reserveGuard keeps the data section's first word for the entry barrier, on the
// targets whose barrier has its guard there.
func (b *Builder) reserveGuard() {
	if t := b.function.Target; b.function.EntryBarrier && b.unit.Data == nil && (t == abi.ARM64 || t == abi.S390X) {
		b.unit.Data = make([]byte, 8)
	}
}

// LoadSymbol appends code that puts in dst the 64 bits that the embedder gives
// for name when the code is installed.
func (b *Builder) LoadSymbol(dst abi.Register, name string) {
	if b.general(dst) {
		b.unit.Relocations = append(b.unit.Relocations, codestream.Relocation{Offset: int32(b.isa.relocation(dst)), Name: name})
	}
}

func (b *Builder) load(dst abi.Register, ref codestream.Ref) {
	if !b.general(dst) {
		return
	}
	b.patch(ref)
	switch {
	case ref.Kind == codestream.RefData:
		b.isa.dataAddress(dst)
	case ref.Narrow:
		b.isa.narrow(dst)
	default:
		b.isa.word(dst)
	}
}

func (b *Builder) patch(ref codestream.Ref) {
	b.site(codestream.Site{Kind: codestream.SiteDataPatch, Ref: ref})
}

// Package verify makes all of the installer's checks, for any target and without
// running anything, and works out what the linker must do.
//
// It makes HotSpot's checks and those that HotSpot leaves out, but requires only
// what the code uses: a leaf function is machine code, an entry mark and a
// signature. The machine code itself is trusted, except at its sites.
package verify

import (
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/ports"
)

// The limits on a unit.
const (
	MaxCodeSize      = 16 << 20 // code and data together
	MaxFrameSize     = 1 << 20  // also the most that Conventions.Extension may be
	MaxDataAlignment = 64
)

// A Verifier checks one unit after another, reusing its memory. The zero Verifier
// is ready for use.
type Verifier struct {
	decoder codestream.Decoder
	builder debuginfo.Builder
	plan    Plan
	// withOwn is the memory for Plan.Methods when the unit's slice will not do.
	withOwn  []codestream.MethodSymbol
	depended []bool // which of Plan.Methods are in Plan.Unchanged

	unit       *codestream.Unit
	code       *codestream.Code
	port       *arch.Port
	convention *abi.Convention
	// A log has no machine code, and no names or signatures.
	hasText, hasSymbols bool
	skippedSymbols      bool

	pc          int
	findings    []Finding
	maxFindings int

	siteState
	infoState
	frameState
	oopState
}

// Plan checks a unit. The error is a [*Finding], the first, or a
// [*codestream.DecodeError]. The Plan is valid until the Verifier's next use.
func (v *Verifier) Plan(u *codestream.Unit) (*Plan, error) {
	v.hasText, v.hasSymbols, v.maxFindings = true, true, 1
	if err := v.run(u); err != nil {
		return nil, err
	}
	if len(v.findings) > 0 {
		return nil, &v.findings[0]
	}
	var err error
	if v.plan.Table, err = v.builder.Table(); err != nil {
		return nil, &Finding{PC: -1, Cause: err.Error()}
	}
	return &v.plan, nil
}

// Check collects all findings. If the unit has no Text, or no symbols at all, it
// skips the checks that need them. An error means that no check could be made: the
// format is unknown, or the stream is malformed.
func (v *Verifier) Check(u *codestream.Unit) (Report, error) {
	v.hasText, v.maxFindings = len(u.Text) > 0, MaxFindings
	v.hasSymbols = len(u.Methods)+len(u.Classes)+len(u.Foreign)+len(u.Handles)+len(u.Objects) > 0
	if err := v.run(u); err != nil {
		return Report{}, err
	}
	report := Report{Findings: v.findings}
	if !v.hasText {
		report.Skipped = append(report.Skipped, "instructions at sites, section lengths, and return addresses of handlers: no machine code")
	}
	if v.skippedSymbols {
		report.Skipped = append(report.Skipped, "names of addresses and pool ids, and callees' signatures: no symbols")
	}
	if !v.hasSignature() {
		report.Skipped = append(report.Skipped, "stack offsets beyond the frame: no signature")
	}
	if v.full() {
		report.Skipped = append(report.Skipped, fmt.Sprintf("all else: stopped at %d findings", MaxFindings))
	}
	return report, nil
}

func (v *Verifier) hasSignature() bool { return v.hasText || v.hasSymbols }

func (v *Verifier) run(u *codestream.Unit) (err error) {
	if v.port = ports.For(u.Format.Target); v.port == nil {
		return &Finding{PC: -1, Cause: fmt.Sprintf("no port to %v", u.Format.Target)}
	}
	if !u.Format.Dialect.Valid() {
		return &Finding{PC: -1, Cause: fmt.Sprintf("unknown dialect %d", uint8(u.Format.Dialect))}
	}
	if v.code, v.repeats, err = v.decoder.DecodeShared(u.Stream, u.Format); err != nil {
		return err
	}
	if v.maxFindings > 1 {
		v.repeats = nil // each site is to have its own findings
	}
	v.unit, v.convention = u, u.Format.Target.Convention()
	v.pc, v.findings, v.skippedSymbols = -1, nil, false
	p := &v.plan
	p.Code, p.Entry, p.FrameComplete, p.Barrier, p.Table = v.code, -1, -1, nil, debuginfo.Table{}
	p.Unchanged, p.Calls, p.Patches, p.UnverifiedFirst = p.Unchanged[:0], p.Calls[:0], p.Patches[:0], false

	v.indexSymbols()
	v.checkUnit()
	v.checkSections()
	v.checkFrame()
	v.checkDependencies()
	v.checkDataPatches()
	v.builder.Reset(int(v.code.FrameSize), (*symbols)(v))
	v.checkSites()
	v.checkRelocations()
	return nil
}

func (v *Verifier) checkUnit() {
	u := v.unit
	if err := u.Signature.Check(); err != nil {
		v.refuse(onlyHere, "the unit's signature: %v", err)
	}
	if v.code.Stub && v.code.Unnamed && u.Name == "" {
		v.refuse(hotSpotToo, "a stub needs a name")
	}
	if !u.Conventions.Reasons.Valid() {
		v.refuse(onlyHere, "deoptimization reasons of unknown dialect %d", uint8(u.Conventions.Reasons))
	}
	if n := u.Conventions.Extension; n < 0 || n > MaxFrameSize || n%8 != 0 {
		v.refuse(onlyHere, "the frame extension is %d, want a multiple of 8 in 0..%d", n, MaxFrameSize)
	}
}

func (v *Verifier) checkSections() {
	u, c := v.unit, v.code
	switch size := int64(c.CodeSize) + int64(c.DataSize); {
	case c.CodeSize < 0 || c.DataSize < 0:
		v.refuse(onlyHere, "negative size: %d bytes of code, %d of data", c.CodeSize, c.DataSize)
	case size > MaxCodeSize:
		v.refuse(hotSpotToo, "code and data take %d bytes; the limit is %d", size, MaxCodeSize)
	}
	if v.hasText && int(c.CodeSize) != len(u.Text) {
		v.refuse(onlyHere, "the stream declares %d bytes of code, and the unit has %d", c.CodeSize, len(u.Text))
	}
	if v.hasText && int(c.DataSize) != len(u.Data) {
		v.refuse(onlyHere, "the stream declares %d bytes of data, and the unit has %d", c.DataSize, len(u.Data))
	}
	if c.DataAlignment == 0 || MaxDataAlignment%c.DataAlignment != 0 {
		v.refuse(c.DataAlignment != 0, "the data alignment is %d, want a power of two up to %d", c.DataAlignment, MaxDataAlignment)
	}
}

func (v *Verifier) checkDependencies() {
	names := (*symbols)(v)
	v.depended = resize(v.depended, len(v.plan.Methods))
	for _, method := range v.code.Methods {
		if i := names.Method(method); i >= 0 && !v.depended[i] {
			v.depended[i], v.plan.Unchanged = true, append(v.plan.Unchanged, int32(i))
		}
	}
	for i := range v.code.Assumptions {
		a := &v.code.Assumptions[i]
		switch a.Kind {
		case codestream.CallSiteTarget:
			v.checkObjectConstant(a.CallSite)
			v.checkObjectConstant(a.Target)
			continue
		case codestream.ConcreteSubtype:
			names.Class(a.Subtype)
		case codestream.ConcreteMethod:
			names.Method(a.Method)
		}
		names.Class(a.Class)
	}
}

func (v *Verifier) checkObjectConstant(value debuginfo.Value) {
	switch value.Form {
	case debuginfo.Pooled:
		v.pooled(uint64(value.Bits))
	case debuginfo.Handle:
		(*symbols)(v).Handle(uint64(value.Bits))
	default:
		v.refuse(hotSpotToo, "a call site assumption has %q, want an object constant", value)
	}
}

func (v *Verifier) checkDataPatches() {
	for _, p := range v.code.DataPatches {
		size := int32(8)
		if p.Ref.Narrow {
			size = 4
		}
		if p.Offset < 0 || int64(p.Offset)+int64(size) > int64(v.code.DataSize) {
			v.refuse(onlyHere, "the %d-byte patch at data offset %d is outside the section's %d bytes", size, p.Offset, v.code.DataSize)
		}
		patch := v.addPatch(p.Ref)
		patch.InData, patch.PC, patch.Operand = true, p.Offset, arch.Operand{At: p.Offset, End: p.Offset + size}
	}
}

func (v *Verifier) checkRelocations() {
	for i, r := range v.unit.Relocations {
		if v.pc = int(r.Offset); r.Name == "" {
			v.refuse(onlyHere, "relocation %d has no name", i)
		}
		op, _ := v.find(arch.UseRelocation, "relocation", onlyHere)
		v.plan.Patches = append(v.plan.Patches, Patch{Kind: Relocation, PC: r.Offset, Operand: op, Symbol: int32(i)})
	}
}

// resize returns n zero elements in s's memory.
func resize[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// extend appends a zero element and returns it.
func extend[T any](s *[]T) *T {
	var zero T
	*s = append(*s, zero)
	return &(*s)[len(*s)-1]
}

package verify

import (
	"cmp"
	"math"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/arch"
)

// siteState is what one site leaves for the next. Sites are taken in pc order.
type siteState struct {
	sorted []codestream.Site
	// handlers are the exception handler sites, of which the first nextHandler are
	// matched with their calls.
	handlers    []handler
	nextHandler int
	invoke      codestream.Mark // waits for its call, or 0
	patchedEnd  int32           // of the last instruction that is linked or patched
	lastTrap    int             // the pc of the last poll or implicit exception
	barrier     arch.Operand
	site        int // the index of the current one
}

type handler struct{ returnAddress, landing int32 }

// instructionAlignment is indexed by target.
var instructionAlignment = [...]int32{abi.AMD64: 1, abi.ARM64: 4, abi.S390X: 2, abi.Portable: 4}

func (v *Verifier) checkSites() {
	v.nextHandler, v.invoke, v.patchedEnd, v.lastTrap = 0, 0, 0, -1
	sites := v.code.Sites
	if !v.collectHandlers(sites) {
		v.sorted = append(v.sorted[:0], sites...)
		slices.SortStableFunc(v.sorted, func(a, b codestream.Site) int { return cmp.Compare(rank(&a), rank(&b)) })
		sites, v.repeats = v.sorted, nil
		v.collectHandlers(sites)
	}
	v.packed = resize(v.packed, len(sites))
	for i := 0; i < len(sites) && !v.full(); i++ {
		v.site = i
		v.checkSite(&sites[i])
	}
	v.handlerAt(math.MaxInt32)
	if v.pc = -1; v.plan.Entry < 0 {
		v.refuse(onlyHere, "no %v or %v mark says where the code starts", codestream.MarkVerifiedEntry, codestream.MarkOSREntry)
	}
}

// rank orders sites by pc, with marks first: an invoke mark may be at its call.
func rank(s *codestream.Site) int64 {
	rank := 2 * int64(s.PC)
	if s.Kind != codestream.SiteMark {
		rank++
	}
	return rank
}

// collectHandlers fills v.handlers, unless the sites are out of order.
func (v *Verifier) collectHandlers(sites []codestream.Site) (inOrder bool) {
	v.handlers = v.handlers[:0]
	last := int64(math.MinInt64)
	for i := range sites {
		s := &sites[i]
		if rank(s) < last {
			return false
		}
		if last = rank(s); s.Kind == codestream.SiteExceptionHandler {
			v.handlers = append(v.handlers, handler{s.PC, s.Handler})
		}
	}
	return true
}

func (v *Verifier) checkSite(s *codestream.Site) {
	// A label or a return address may be the end of the code.
	if v.pc = int(s.PC); !v.inCode(s.PC) && (s.PC != v.code.CodeSize || !mayEndCode(s)) {
		v.refuseOffset(s.PC, "the "+s.Kind.String()+" site")
		return
	}
	switch s.Kind {
	case codestream.SiteMark:
		v.checkMark(s.Mark)
	case codestream.SiteCall:
		v.checkCall(s)
	case codestream.SiteForeignCall:
		v.checkForeignCall(s)
	case codestream.SiteSafepoint:
		v.find(arch.UsePoll, "poll", onlyHere)
		v.checkTrap(s, debuginfo.AtPoll, debuginfo.NoHandler)
	case codestream.SiteImplicitException:
		v.checkTrap(s, debuginfo.AtImplicit, debuginfo.NoHandler)
	case codestream.SiteImplicitDispatch:
		if s.Handler == s.PC {
			v.checkTrap(s, debuginfo.AtImplicit, debuginfo.NoHandler)
		} else {
			v.checkLanding(s.Handler, "the dispatch offset")
			v.checkTrap(s, debuginfo.AtImplicit, int(s.Handler))
		}
	case codestream.SiteInfopoint:
		v.checkPositions(s.Debug)
	case codestream.SiteDataPatch:
		v.checkPatch(s)
	case codestream.SiteExceptionHandler:
		v.checkLanding(s.Handler, "the handler")
	}
}

func mayEndCode(s *codestream.Site) bool {
	return s.Kind == codestream.SiteInfopoint || s.Kind == codestream.SiteExceptionHandler ||
		s.Kind == codestream.SiteMark && s.Mark > codestream.MarkDeoptHandlerEntry
}

// inCode reports whether an instruction can start at offset.
func (v *Verifier) inCode(offset int32) bool {
	return offset >= 0 && offset < v.code.CodeSize && offset&(instructionAlignment[v.port.Target]-1) == 0
}

func (v *Verifier) checkLanding(offset int32, what string) {
	if !v.inCode(offset) {
		v.refuseOffset(offset, what)
	}
}

func (v *Verifier) refuseOffset(offset int32, what string) {
	if offset < 0 || offset >= v.code.CodeSize {
		v.refuse(onlyHere, "%s at %d is outside the code's %d bytes", what, offset, v.code.CodeSize)
	} else {
		v.refuse(onlyHere, "%s at %d is not aligned for an instruction", what, offset)
	}
}

// find returns the operand of the instruction at the current pc.
func (v *Verifier) find(use arch.Use, what string, by checker) (op arch.Operand, ok bool) {
	if !v.hasText {
		return op, false
	}
	op, err := v.port.Find(v.unit.Text, v.pc, use)
	if err != nil {
		v.refuse(by, "%s: %v", what, err)
	}
	return op, err == nil
}

// claim is find for an instruction that no other site may link or patch.
func (v *Verifier) claim(use arch.Use, what string) (op arch.Operand, ok bool) {
	if op, ok = v.find(use, what, hotSpotToo); ok {
		if v.pc < int(v.patchedEnd) {
			v.refuse(onlyHere, "the %s overlaps that of an earlier site, which ends at %d", what, v.patchedEnd)
		}
		v.patchedEnd = op.End
	}
	return op, ok
}

func (v *Verifier) checkMark(mark codestream.Mark) {
	switch p := &v.plan; mark {
	case codestream.MarkVerifiedEntry, codestream.MarkOSREntry:
		if p.Entry < 0 || v.code.OSR == (mark == codestream.MarkOSREntry) {
			p.Entry = v.pc
		}
	case codestream.MarkUnverifiedEntry:
		p.UnverifiedFirst = v.pc == 0
	case codestream.MarkFrameComplete:
		p.FrameComplete = v.pc
	case codestream.MarkEntryBarrierPatch:
		v.checkBarrier()
	case codestream.MarkInvokeInterface, codestream.MarkInvokeVirtual, codestream.MarkInvokeStatic,
		codestream.MarkInvokeSpecial, codestream.MarkInlineInvoke:
		v.invoke = mark
	case codestream.MarkPollNear, codestream.MarkPollReturnNear:
		if v.port.Target == abi.ARM64 {
			v.refuse(hotSpotToo, "%v has no %v", v.port.Target, mark)
		}
	default:
		if _, known := v.unit.Format.MarkName(mark); !known {
			v.refuse(hotSpotToo, "unknown mark %d", uint8(mark))
		}
	}
}

func (v *Verifier) checkBarrier() {
	if v.plan.Barrier != nil {
		v.refuse(onlyHere, "a second entry barrier would never be disarmed")
	}
	v.barrier, _ = v.claim(arch.UseBarrier, "entry barrier")
	v.plan.Barrier = &v.barrier
	if v.barrier.At < 0 && v.code.DataSize < 4 {
		v.refuse(onlyHere, "the entry barrier's guard must be the first word of the data section, which has %d bytes", v.code.DataSize)
	}
}

func (v *Verifier) checkCall(s *codestream.Site) {
	kind, use := Direct, arch.UseLinkedCall
	switch v.invoke {
	case 0:
		v.refuse(hotSpotToo, "no invoke mark comes before the call")
	case codestream.MarkInvokeInterface, codestream.MarkInvokeVirtual:
		kind = Virtual
	case codestream.MarkInlineInvoke:
		kind, use = Register, arch.UseRegisterCall
	}
	symbol := (*symbols)(v).Method(s.Target)
	if symbol >= 0 && v.hasSignature() {
		v.checkCallee(&v.plan.Methods[symbol], kind == Virtual || v.invoke == codestream.MarkInvokeSpecial)
	}
	v.needFrame("call")
	v.addCall(s, kind, use, symbol)
}

func (v *Verifier) checkCallee(callee *codestream.MethodSymbol, hasReceiver bool) {
	params := callee.Signature.Params
	if err := callee.Signature.Check(); err != nil {
		v.refuse(onlyHere, "the signature of %s: %v", callee.Name, err)
	}
	if hasReceiver && (len(params) == 0 || params[0] != abi.Object) {
		v.refuse(onlyHere, "%v needs a receiver, but %s has the signature %v", v.invoke, callee.Name, callee.Signature)
	}
	if len(params) <= min(len(v.convention.IntArgs), len(v.convention.FloatArgs)) {
		return
	}
	if n := v.convention.StackBytes(callee.Signature); n > 0 && n+recordSize > int(v.code.FrameSize) {
		v.refuse(onlyHere, "%s takes %d bytes of stack arguments, for which the frame of %d has no room", callee.Name, n, v.code.FrameSize)
	}
}

func (v *Verifier) checkForeignCall(s *codestream.Site) {
	symbol := (*symbols)(v).lookUp(&v.plan.foreign, s.Target, "foreign address")
	if !v.walkable && (s.Debug != nil || symbol >= 0 && !jumpedTo(v.unit.Foreign[symbol].Name)) {
		v.needFrame("call")
	}
	v.addCall(s, Foreign, arch.UseForeignCall, symbol)
}

// jumpedTo reports whether code leaves for a routine with no frame of its own.
func jumpedTo(routine string) bool {
	return routine == abi.ReturnPollHandler || routine == abi.UnwindToCaller || routine == abi.InlineCacheMiss ||
		routine == abi.ExceptionHandler || routine == abi.DeoptHandler
}

func (v *Verifier) addCall(s *codestream.Site, kind CallKind, use arch.Use, symbol int) {
	v.invoke = 0
	op, found := v.claim(use, "call")
	holdsLocks := false
	if s.Debug != nil {
		landing := debuginfo.NoHandler
		if found {
			landing = v.handlerAt(op.End)
		}
		holdsLocks = v.addInfo(int(op.End), debuginfo.AtCall, s.Debug, landing, kind != Foreign)
	}
	// Filled in place: copying a struct that was just built of bytes stalls the processor.
	call := extend(&v.plan.Calls)
	call.Kind, call.PC, call.Symbol, call.HasDebug, call.HoldsLocks = kind, s.PC, int32(symbol), s.Debug != nil, holdsLocks
	call.Operand = op
}

// handlerAt returns the landing for a call's return address, and refuses the
// handlers before it that no call has taken.
func (v *Verifier) handlerAt(returnAddress int32) int {
	for v.hasText && v.nextHandler < len(v.handlers) && v.handlers[v.nextHandler].returnAddress <= returnAddress {
		h, pc := v.handlers[v.nextHandler], v.pc
		if v.nextHandler++; h.returnAddress == returnAddress {
			return max(int(h.landing), debuginfo.NoHandler)
		}
		v.pc = int(h.returnAddress)
		v.refuse(onlyHere, "the exception handler site is not the only one at the return address of a call with debug info")
		v.pc = pc
	}
	return debuginfo.NoHandler
}

// checkTrap checks a site that the runtime finds by the pc of a fault.
func (v *Verifier) checkTrap(s *codestream.Site, role debuginfo.Role, landing int) {
	if v.pc == v.lastTrap {
		v.refuse(onlyHere, "a fault here would belong to two sites")
	}
	v.lastTrap = v.pc
	if landing == debuginfo.NoHandler {
		v.needFrame(s.Kind.String())
	}
	v.addInfo(v.pc, role, s.Debug, max(landing, debuginfo.NoHandler), false)
}

func (v *Verifier) checkPatch(s *codestream.Site) {
	patch, use := v.addPatch(s.Ref), arch.UseWord
	switch {
	case patch.Kind == Data:
		if use = arch.UseData; patch.Symbol&(instructionAlignment[v.port.Target]-1) != 0 && v.port.Target != abi.Portable {
			v.refuse(hotSpotToo, "data offset %d is not aligned for %v", patch.Symbol, v.port.Target)
		}
	case patch.Narrow:
		use = arch.UseNarrow
	}
	patch.PC = s.PC
	patch.Operand, _ = v.claim(use, "patch")
}

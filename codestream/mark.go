package codestream

import "github.com/jitkit/jitkit/abi"

// Mark labels a pc. The numbers are HotSpot's.
type Mark uint8

// The marks that mean something to the installer.
const (
	MarkVerifiedEntry Mark = iota + 1
	MarkUnverifiedEntry
	MarkOSREntry
	MarkExceptionHandlerEntry
	MarkDeoptHandlerEntry
	MarkFrameComplete
	MarkEntryBarrierPatch
	MarkInvokeInterface
	MarkInvokeVirtual
	MarkInvokeStatic
	MarkInvokeSpecial
	MarkInlineInvoke
	MarkPollNear
	MarkPollReturnNear
	MarkPollFar
	MarkPollReturnFar

	MarkDeoptMHHandlerEntry Mark = 26
)

var markNames = [...]string{
	1: "VERIFIED_ENTRY", "UNVERIFIED_ENTRY", "OSR_ENTRY",
	"EXCEPTION_HANDLER_ENTRY", "DEOPT_HANDLER_ENTRY", "FRAME_COMPLETE",
	"ENTRY_BARRIER_PATCH", "INVOKEINTERFACE", "INVOKEVIRTUAL",
	"INVOKESTATIC", "INVOKESPECIAL", "INLINE_INVOKE",
	"POLL_NEAR", "POLL_RETURN_NEAR", "POLL_FAR",
	"POLL_RETURN_FAR", "CARD_TABLE_ADDRESS", "CARD_TABLE_SHIFT",
	"HEAP_TOP_ADDRESS", "HEAP_END_ADDRESS", "NARROW_KLASS_BASE_ADDRESS",
	"NARROW_OOP_BASE_ADDRESS", "CRC_TABLE_ADDRESS", "LOG_OF_HEAP_REGION_GRAIN_BYTES",
	"INLINE_CONTIGUOUS_ALLOCATION_SUPPORTED", "DEOPT_MH_HANDLER_ENTRY", "VERIFY_OOPS",
	"VERIFY_OOP_BITS", "VERIFY_OOP_MASK", "VERIFY_OOP_COUNT_ADDRESS",
}

// zgcMarkNames has the marks that follow those of markNames, which differ by target.
var zgcMarkNames = map[abi.Target][]string{
	abi.AMD64: {
		"LOAD_GOOD_BEFORE_SHL", "LOAD_BAD_AFTER_TEST", "MARK_BAD_AFTER_TEST", "STORE_GOOD_AFTER_CMP",
		"STORE_BAD_AFTER_TEST", "STORE_GOOD_AFTER_OR", "STORE_GOOD_AFTER_MOV",
	},
	abi.ARM64: {"LOAD_GOOD_BEFORE_TB_X", "MARK_BAD_BEFORE_MOV", "STORE_GOOD_BEFORE_MOV", "STORE_BAD_BEFORE_MOV"},
}

// String returns HotSpot's name for a mark that all formats have, such as
// "VERIFIED_ENTRY". [Format.MarkName] knows the others.
func (m Mark) String() string { return nameOf(markNames[:], uint8(m), "mark") }

// MarkName returns HotSpot's name for m, and whether the format has such a mark.
func (f Format) MarkName(m Mark) (name string, ok bool) {
	i := int(m) - len(markNames)
	if i < 0 {
		return m.String(), m != 0
	}
	if g, err := f.grammar(); err == nil && g.zgcMarks && i < len(zgcMarkNames[f.Target]) {
		return "Z_BARRIER_RELOCATION_FORMAT_" + zgcMarkNames[f.Target][i], true
	}
	return m.String(), false
}

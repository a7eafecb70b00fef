package codestream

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

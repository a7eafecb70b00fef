package sys

// An arm64 core fetches through a cache that stores do not reach, and keeps what
// it has fetched until its next context synchronization.

// The bits of CTR_EL0 that say which steps this CPU can do without.
const (
	noDataClean             = 1 << 28 // IDC
	noInstructionInvalidate = 1 << 29 // DIC
)

var cacheType = readCacheType()

func readCacheType() uint64

// These work on the lines from start to end, and wait until all cores have seen it.
func cleanDataCache(start, end, line uint64)
func invalidateInstructionCache(start, end, line uint64)

func flushCode(code []byte) {
	start, end := Address(code), Address(code)+uint64(len(code))
	// With an end of 0, only the barriers are left.
	dataEnd, instructionEnd := end, end
	if cacheType&noDataClean != 0 {
		dataEnd = 0
	}
	if cacheType&noInstructionInvalidate != 0 {
		instructionEnd = 0
	}
	dataLine, instructionLine := uint64(4)<<(cacheType>>16&15), uint64(4)<<(cacheType&15)
	cleanDataCache(start&-dataLine, dataEnd, dataLine)
	invalidateInstructionCache(start&-instructionLine, instructionEnd, instructionLine)
}

func registerSync() error { return membarrier(registerPrivateExpeditedSyncCore) }

func syncCores() { mustMembarrier(privateExpeditedSyncCore) }

// returning gives the code of a function that returns n.
func returning(n byte) []byte {
	return []byte{n << 5, n >> 3, 0x80, 0xD2, 0xC0, 0x03, 0x5F, 0xD6} // mov x0, #n; ret
}

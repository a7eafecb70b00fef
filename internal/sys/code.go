package sys

import (
	"os"
	"time"
)

// TickPeriod is the CPU time between two of the ticks that arm native polls.
const TickPeriod = 10 * time.Millisecond

// CodeMemory is one piece of memory seen at two addresses, so that no page is
// both writable and executable.
type CodeMemory struct {
	Writable, Executable []byte
	native               bool
	// file is the memory itself. It is kept only where Flush must map it again.
	file *os.File
}

// MapPortableCode returns memory for code that only the portable loop reads.
// Its two views are the same.
func MapPortableCode(size int) (CodeMemory, error) {
	b, err := Map(size)
	return CodeMemory{Writable: b, Executable: b}, err
}

// Flush makes what was written to the given range visible to instruction fetch.
func (m *CodeMemory) Flush(offset, size int) {
	if m.native {
		m.flush(offset, size)
	}
}

// SyncCores makes every thread drop instructions that it fetched before the last Flush.
func (m *CodeMemory) SyncCores() {
	if m.native {
		syncCores()
	}
}

// Unmap releases both views.
func (m *CodeMemory) Unmap() error {
	if m.native {
		return unmapCode(*m)
	}
	return Unmap(m.Writable)
}

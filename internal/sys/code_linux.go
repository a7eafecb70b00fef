//go:build amd64 || arm64 || s390x

package sys

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The address space is cut into granules, and an executable view has its
// granules to itself. So the signal handler tells guest code from all other code
// with one load and no lock.
const (
	granuleShift = 26
	granuleSize  = 1 << granuleShift
	granuleCount = 1 << (48 - granuleShift)
)

var codeGranules [granuleCount]bool

// MapCode returns memory for native code, and sets the process up to run it.
// forPerf asks for memory that perf looks up in a perf map.
func MapCode(size int, forPerf bool) (m CodeMemory, err error) {
	if err := registerSync(); err != nil {
		return m, err
	}
	granules, err := reserveGranules(size)
	if err != nil {
		return m, err
	}
	if m.Executable = granules[:size]; !forPerf || !m.mapAnonymous() {
		err = m.mapFile()
	}
	if err == nil {
		// A forked child must not be able to write its parent's code.
		err = os.NewSyscallError("madvise", unix.Madvise(m.Writable, unix.MADV_DONTFORK))
	}
	if err == nil {
		err = retainSignals()
	}
	if err != nil {
		return CodeMemory{}, errors.Join(err, m.release(granules))
	}
	markGranules(granules, true)
	m.native = true
	return m, nil
}

// mapFile makes the two views of a memfd.
func (m *CodeMemory) mapFile() error {
	fd, err := unix.MemfdCreate("jitkit-code", unix.MFD_CLOEXEC)
	if err != nil {
		return os.NewSyscallError("memfd_create", err)
	}
	file, size := os.NewFile(uintptr(fd), "jitkit-code"), len(m.Executable)
	if err = file.Truncate(int64(size)); err == nil {
		_, err = mmap(Address(m.Executable), size, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_SHARED|unix.MAP_FIXED, fd)
	}
	if err == nil {
		m.Writable, err = mmap(0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED, fd)
	}
	if err == nil && m.runsStaleCode() {
		m.file = file
		return nil
	}
	return errors.Join(err, file.Close()) // the mappings keep the memory
}

// mapAnonymous makes the two views with no file, since perf takes a memfd for a
// library and ignores the map. It reports whether it could, which an emulator cannot.
func (m *CodeMemory) mapAnonymous() bool {
	size := len(m.Executable)
	writable, err := mmap(0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANON|unix.MAP_NORESERVE, -1)
	if err != nil {
		return false
	}
	// From an old size of 0, mremap makes a second view.
	_, err = unix.MremapPtr(unsafe.Pointer(&writable[0]), 0, unsafe.Pointer(&m.Executable[0]), uintptr(size), unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
	if m.Writable = writable; err == nil && unix.Mprotect(m.Executable, unix.PROT_READ|unix.PROT_EXEC) == nil && !m.runsStaleCode() {
		return true
	}
	m.Writable = nil
	_ = Unmap(writable) // it was just mapped
	return false
}

func (m *CodeMemory) flush(offset, size int) {
	flushCode(m.Executable[offset : offset+size])
	if m.file != nil && size > 0 {
		m.remap(offset, size)
	}
}

func unmapCode(m CodeMemory) error {
	granules := Bytes(Address(m.Executable), wholeGranules(len(m.Executable)))
	markGranules(granules, false)
	releaseSignals()
	return m.release(granules)
}

func (m *CodeMemory) release(granules []byte) error {
	err := Unmap(granules)
	if m.Writable != nil {
		err = errors.Join(err, Unmap(m.Writable))
	}
	if m.file != nil {
		err = errors.Join(err, m.file.Close())
	}
	return err
}

func wholeGranules(size int) int { return (size + granuleSize - 1) &^ (granuleSize - 1) }

// reserveGranules returns inaccessible memory that covers whole granules.
func reserveGranules(size int) ([]byte, error) {
	size = wholeGranules(size)
	b, err := mmap(0, size+granuleSize, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE, -1)
	if err != nil {
		return nil, err
	}
	if end := Address(b) + uint64(len(b)); end>>granuleShift >= granuleCount {
		return nil, errors.Join(fmt.Errorf("code would lie at %#x, beyond 48 bits", end), Unmap(b))
	}
	start := int(-Address(b) & (granuleSize - 1))
	if start > 0 {
		err = Unmap(b[:start])
	}
	return b[start : start+size], errors.Join(err, Unmap(b[start+size:]))
}

func markGranules(granules []byte, code bool) {
	signals.Lock()
	defer signals.Unlock()
	for offset := 0; offset < len(granules); offset += granuleSize {
		codeGranules[Address(granules[offset:])>>granuleShift] = code
	}
}

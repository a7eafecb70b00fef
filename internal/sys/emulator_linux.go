//go:build amd64 || arm64 || s390x

package sys

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An emulator such as qemu-user drops its translation of a page when that page is
// written or mapped anew, but not when it changes through another view.

// callAt calls a function that touches nothing but its result register.
func callAt(address uint64) uint64

// runsStaleCode tries out whether flushCode is too little, on memory that is not yet in use.
func (m *CodeMemory) runsStaleCode() (stale bool) {
	for n := range byte(2) {
		size := copy(m.Writable, returning(n))
		flushCode(m.Executable[:size])
		stale = callAt(Address(m.Executable)) != uint64(n)
	}
	clear(m.Writable[:len(returning(0))])
	return stale
}

// remap replaces some executable pages with themselves. Unlike a change of
// protection, that does not disturb threads which are running in them.
func (m *CodeMemory) remap(offset, size int) {
	start := offset &^ (os.Getpagesize() - 1)
	_, err := unix.MmapPtr(int(m.file.Fd()), int64(start), unsafe.Pointer(&m.Executable[start]), uintptr(offset+size-start),
		unix.PROT_READ|unix.PROT_EXEC, unix.MAP_SHARED|unix.MAP_FIXED)
	if err != nil {
		panic("sys: cannot map code again: " + err.Error())
	}
}

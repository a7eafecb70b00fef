package sys

import (
	"os"

	"golang.org/x/sys/windows"
)

// MapAt is Map with a wish for the address, which the system may ignore.
func MapAt(hint uint64, size int) ([]byte, error) {
	p, err := windows.VirtualAlloc(uintptr(hint), uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil && hint != 0 {
		return MapAt(0, size)
	}
	if err != nil {
		return nil, os.NewSyscallError("VirtualAlloc", err)
	}
	return Bytes(uint64(p), size), nil
}

// Unmap returns memory from Map to the system.
func Unmap(b []byte) error {
	return os.NewSyscallError("VirtualFree", windows.VirtualFree(uintptr(Address(b)), 0, windows.MEM_RELEASE))
}

// Guard does nothing: only portable code runs here, and it checks its own stack.
func Guard([]byte) error { return nil }

// Discard lets the system take back whole mapped pages. Their contents are lost.
func Discard(b []byte) {
	// Advice: if it fails, the pages stay.
	_, _ = windows.VirtualAlloc(uintptr(Address(b)), uintptr(len(b)), windows.MEM_RESET, windows.PAGE_READWRITE)
}

//go:build unix

package sys

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// MapAt is Map with a wish for the address, which the system may ignore.
func MapAt(hint uint64, size int) ([]byte, error) {
	return mmap(hint, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE, -1)
}

func mmap(address uint64, size, protection, flags, fd int) ([]byte, error) {
	p, err := unix.MmapPtr(fd, 0, unsafe.Pointer(Pointer[byte](address)), uintptr(size), protection, flags)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	return unsafe.Slice((*byte)(p), size), nil
}

// Unmap returns memory from Map to the system.
func Unmap(b []byte) error {
	return os.NewSyscallError("munmap", unix.MunmapPtr(unsafe.Pointer(unsafe.SliceData(b)), uintptr(len(b))))
}

// Guard makes whole mapped pages fault when they are touched.
func Guard(b []byte) error { return os.NewSyscallError("mprotect", unix.Mprotect(b, unix.PROT_NONE)) }

// Discard lets the system take back whole mapped pages. Their contents are lost.
func Discard(b []byte) {
	_ = unix.Madvise(b, unix.MADV_DONTNEED) // advice: if it fails, the pages stay
}

//go:build amd64 || arm64 || s390x

package sys

import "golang.org/x/sys/unix"

// The commands of the membarrier system call.
const (
	privateExpedited                 = 1 << 3
	registerPrivateExpedited         = 1 << 4
	privateExpeditedSyncCore         = 1 << 5
	registerPrivateExpeditedSyncCore = 1 << 6
)

func membarrier(command uintptr) error {
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0)
	return syscallError("membarrier", errno)
}

// mustMembarrier is for a command that has been registered.
func mustMembarrier(command uintptr) {
	if _, _, errno := unix.RawSyscall(unix.SYS_MEMBARRIER, command, 0, 0); errno != 0 {
		panic("sys: membarrier failed after it was registered: " + errno.Error())
	}
}

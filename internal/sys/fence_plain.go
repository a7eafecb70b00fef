//go:build linux && amd64 && !race

package sys

import "golang.org/x/sys/unix"

// plainStores says that every store is a release.
const plainStores = true

// The commands of the membarrier system call.
const (
	privateExpedited         = 1 << 3
	registerPrivateExpedited = 1 << 4
)

func registerFence() bool {
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, registerPrivateExpedited, 0, 0)
	return errno == 0
}

func fenceAllThreads() {
	if _, _, errno := unix.RawSyscall(unix.SYS_MEMBARRIER, privateExpedited, 0, 0); errno != 0 {
		panic("sys: membarrier failed after it was registered: " + errno.Error())
	}
}

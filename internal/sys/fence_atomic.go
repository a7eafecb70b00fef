//go:build !linux || !amd64 || race

package sys

// plainStores says that every store is a release.
const plainStores = false

func registerFence() bool { return false }

func fenceAllThreads() {}

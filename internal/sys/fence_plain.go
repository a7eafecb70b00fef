//go:build linux && amd64 && !race

package sys

// plainStores says that every store is a release.
const plainStores = true

func registerFence() bool { return membarrier(registerPrivateExpedited) == nil }

func fenceAllThreads() { mustMembarrier(privateExpedited) }

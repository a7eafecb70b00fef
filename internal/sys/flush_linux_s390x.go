package sys

// z/Architecture keeps its caches coherent. But a CPU may run what it prefetched
// from before a store through another address, or by another CPU, until it next
// serializes. An interruption does that too.

// flushCode serializes this CPU.
func flushCode([]byte) { serialize() }

func serialize()

func registerSync() error { return membarrier(registerPrivateExpedited) }

func syncCores() { mustMembarrier(privateExpedited) }

// returning gives the code of a function that returns n.
func returning(n byte) []byte { return []byte{0xA7, 0x29, 0, n, 0x07, 0xFE} } // lghi %r2, n; br %r14

package sys

// x86-64 keeps its instruction caches coherent, and a thread that goes from a
// safepoint back to guest code does so by an indirect jump.

func flushCode([]byte) {}

func registerSync() error { return nil }

func syncCores() {}

// returning gives the code of a function that returns n.
func returning(n byte) []byte { return []byte{0xB8, n, 0, 0, 0, 0xC3} } // mov eax, n; ret

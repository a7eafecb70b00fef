package sys

// x86-64 keeps its instruction caches coherent, and a thread that goes from a
// safepoint back to guest code does so by an indirect jump.

func flushCode([]byte) {}

func syncCores() {}

// Package nmethod runs installed machine code: it is the runtime of a JIT.
//
// A [Runtime] has a code cache and a set of named methods. A [Method] is
// implemented by [Code] from package installer, by an [Interpreter], or by a
// [HostFunc]. A goroutine calls methods on a [Thread], whose guest frames lie on
// mapped stacks of their own.
//
// The package knows nothing of any language. Heap, classes, monitors and
// interpreter are the embedder's, and a runtime needs only those of them that its
// code uses: see [Config].
//
// Machine code is trusted: it runs with the rights of the process.
package nmethod

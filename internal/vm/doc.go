// Package vm holds the mechanisms that nmethod, installer and cont share.
// docs/architecture.md gives the reasons; this is the map.
//
// Guest code runs on mapped stacks (stack.go). It stops by way of a stub
// (stubs.go), which leaves an event for [Thread.Stopped] (stopped.go). That turns
// the event into steps, each an [Outcome], and takes them until one leads back
// into machine code or out to the Go caller.
//
// One cursor (cursor.go) reads every stack: live, frozen or partly thawed. Roots,
// traces, unwinding, deoptimization, pinning and snapshots are written on it.
//
// Three rules keep threads apart:
//
//   - A goroutine claims a Thread before it uses it (sys.Owner).
//   - A thread touches stacks and references only while it is at work
//     (presence.go). The world is stopped when no other thread is (world.go).
//   - Runtime.mu guards methods, links and the cache. No embedder code but
//     Config.PerfMap runs under it, and no thread waits for the world while it holds it.
//
// The public packages define their types on this package's, so no type here
// has exported fields that users should not see.
package vm

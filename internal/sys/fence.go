package sys

import (
	"sync"
	"sync/atomic"
)

// A locked instruction costs more on x86-64 than a whole call into compiled
// code. So where two sides each store a flag and then load the other's, the
// frequent side uses Announce, a plain store, and the rare side pays for both
// with Fence. Elsewhere, and under the race detector, Announce is an atomic
// store and Fence does nothing.

// asymmetric says that Fence reaches all threads.
var asymmetric bool

// PrepareFences must be called before Announce or Fence.
var PrepareFences = sync.OnceFunc(func() { asymmetric = plainStores && registerFence() })

// Announce stores v so that either a later atomic load by this thread sees what
// another stored before its Fence, or that thread sees v after it.
func Announce(p *uint32, v uint32) {
	if plainStores && asymmetric {
		*p = v
	} else {
		atomic.StoreUint32(p, v)
	}
}

// Fence is the other side of Announce.
func Fence() {
	if asymmetric {
		fenceAllThreads()
	}
}

// Release stores v so that whoever loads it atomically sees all earlier stores.
func Release(p *uint32, v uint32) {
	if plainStores {
		*p = v
	} else {
		atomic.StoreUint32(p, v)
	}
}

// Counter is a count that one goroutine at a time adds to, and any may read.
type Counter struct{ n uint64 }

// Increment adds one.
func (c *Counter) Increment() {
	if plainStores {
		c.n++
	} else {
		atomic.AddUint64(&c.n, 1)
	}
}

// Load returns the count.
func (c *Counter) Load() uint64 { return atomic.LoadUint64(&c.n) }

package sys

import (
	"sync/atomic"
	"time"
	"unsafe"
)

// Owner is a try-lock that costs no locked instruction once one goroutine has
// had it to itself for a while. It then becomes biased to that goroutine, which
// it knows by the address of its stack. Any other claimant revokes the bias with
// a Fence, and unless it had lasted, the next bias takes twice as long to earn.
type Owner struct {
	bias atomic.Pointer[Bias]
	held uint32 // the lock when there is no bias, and the guard of the fields below

	flag             *uint32 // the one that the holder has set
	last             uintptr
	streak, patience int
	biasedAt         time.Time
}

// Bias has a flag of its own, so that a goroutine which loses the bias halfway
// through a claim spoils no later one. Where there is one, Announce is a plain store.
//
// The fastest paths take the first steps of Claim themselves, to save a call.
type Bias struct {
	token uintptr
	held  uint32
	_     [52]byte // so that no two share a cache line
}

// Token identifies the calling goroutine for as long as its stack stays put.
// Goroutine stacks are whole, aligned multiples of 2 KiB, so no two share a token.
func Token() uintptr {
	var local byte
	return uintptr(unsafe.Pointer(&local)) >> 11
}

// Bias returns the current bias, or nil.
func (o *Owner) Bias() *Bias { return o.bias.Load() }

// FreeFor reports whether b is to the given goroutine, which does not hold it.
func (b *Bias) FreeFor(token uintptr) bool {
	return plainStores && b != nil && b.token == token && b.held == 0
}

// Hold and Release set and clear b's flag.
func (b *Bias) Hold()    { b.held = 1 }
func (b *Bias) Release() { b.held = 0 }

// Claim takes the lock unless it is held.
func (o *Owner) Claim(token uintptr) bool {
	if here := Token(); token-here > 1 {
		token = here // the stack has moved since the caller took it
	}
	if b := o.Bias(); b.FreeFor(token) {
		if b.Hold(); o.Bias() == b {
			return true
		}
		b.Release()
	}
	if !atomic.CompareAndSwapUint32(&o.held, 0, 1) {
		return false
	}
	if b := o.bias.Load(); b != nil {
		o.bias.Store(nil)
		Fence()
		if atomic.LoadUint32(&b.held) != 0 {
			o.bias.Store(b)
			Release(&o.held, 0)
			return false
		}
		if o.patience = min(2*o.patience+minStreak, maxStreak); time.Since(o.biasedAt) > worthwhile {
			o.patience = 0
		}
	}
	if token != o.last {
		o.last, o.streak = token, 0
	}
	if o.streak++; !asymmetric || o.streak < minStreak+o.patience {
		o.flag = &o.held
		return true
	}
	b := &Bias{token: token, held: 1}
	o.flag, o.biasedAt = &b.held, time.Now()
	o.bias.Store(b)
	Release(&o.held, 0)
	return true
}

// Release ends a claim.
func (o *Owner) Release() { Release(o.flag, 0) }

// The claims in a row that earn a bias. A revocation costs as much as a few hundred.
const minStreak, maxStreak = 256, 1 << 16

// worthwhile is how long a bias must last for its revocation not to matter.
const worthwhile = 200 * time.Microsecond

// Held reports whether anyone has the lock.
func (o *Owner) Held() bool {
	b := o.bias.Load()
	return atomic.LoadUint32(&o.held) != 0 || b != nil && atomic.LoadUint32(&b.held) != 0
}

package sys

import (
	"sync/atomic"
	"unsafe"
)

// Owner is a try-lock that costs no locked instruction once one goroutine has
// had it to itself for a while. It then becomes biased to that goroutine, which
// it knows by the address of its stack. Any other claimant revokes the bias with
// a Fence, and the next bias takes twice as long to earn.
type Owner struct {
	bias atomic.Pointer[bias]
	held uint32 // the lock when there is no bias, and the guard of the fields below

	last             uintptr
	streak, patience int
}

// bias has a flag of its own, so that a goroutine which loses the bias halfway
// through a claim spoils no later one.
type bias struct {
	token uintptr
	held  uint32
}

// Claim is the proof of a successful claim.
type Claim struct{ held *uint32 }

// Held reports whether the claim succeeded.
func (c Claim) Held() bool { return c.held != nil }

// Release ends the claim.
func (c Claim) Release() { Release(c.held, 0) }

// Token identifies the calling goroutine for as long as its stack stays put.
// Goroutine stacks are whole, aligned multiples of 2 KiB, so no two share a token.
func Token() uintptr {
	var local byte
	return uintptr(unsafe.Pointer(&local)) >> 11
}

// ClaimBiased is the fast way to claim. If it fails, Claim may yet succeed.
func (o *Owner) ClaimBiased(token uintptr) Claim {
	if b := o.bias.Load(); b != nil && b.token == token && b.held == 0 {
		b.held = 1 // Announce, since there is a bias only where that is a plain store
		if o.bias.Load() == b {
			return Claim{&b.held}
		}
		b.held = 0
	}
	return Claim{}
}

// Claim takes the lock unless it is held.
func (o *Owner) Claim(token uintptr) Claim {
	if !atomic.CompareAndSwapUint32(&o.held, 0, 1) {
		return Claim{}
	}
	if b := o.bias.Load(); b != nil {
		o.bias.Store(nil)
		Fence()
		if atomic.LoadUint32(&b.held) != 0 {
			o.bias.Store(b)
			Release(&o.held, 0)
			return Claim{}
		}
		o.patience = min(2*o.patience+minStreak, maxStreak)
	}
	if token != o.last {
		o.last, o.streak = token, 0
	}
	if o.streak++; !asymmetric || o.streak < minStreak+o.patience {
		return Claim{&o.held}
	}
	b := &bias{token: token, held: 1}
	o.bias.Store(b)
	Release(&o.held, 0)
	return Claim{&b.held}
}

// The claims in a row that earn a bias. A revocation costs as much as a few hundred.
const minStreak, maxStreak = 256, 1 << 16

// Held reports whether anyone has the lock.
func (o *Owner) Held() bool {
	b := o.bias.Load()
	return atomic.LoadUint32(&o.held) != 0 || b != nil && atomic.LoadUint32(&b.held) != 0
}

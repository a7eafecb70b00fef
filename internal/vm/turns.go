package vm

import "github.com/jitkit/jitkit/internal/sys"

// Green threads mostly take their turns in the same order each time round, and a
// great many do not fit the CPU's caches. So each frozen continuation notes which
// was thawed lookAhead turns after it, and its next thaw prefetches that one.
const lookAhead = 8

// mostFramesAhead is in bytes. A longer copy is faster with only the CPU's own prefetching.
const mostFramesAhead = 1 << 10

// turns has the hints of the last continuations that a thread has thawed.
type turns struct {
	last  [lookAhead]*sys.Hint
	count uint
}

// note is told that k is about to be thawed, and which frames that takes from k.frozen.rest.
func (ts *turns) note(k *Cont, frames []byte) {
	if len(frames) > mostFramesAhead {
		frames = nil
	}
	own, slot := &k.frozen.successor, &ts.last[ts.count%lookAhead]
	if earlier := *slot; earlier != nil {
		earlier.Set(sys.AddressOf(k), sys.AddressOf(k.frozen), frames)
	}
	*slot = own
	ts.count++
	own.Follow()
}

package vm

import "github.com/jitkit/jitkit/guest"

// ArmEntryBarriers makes each piece of code with a barrier report its next entry.
func (w *World) ArmEntryBarriers() {
	rt := w.check()
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.barrierEpoch++
	for _, m := range rt.machines.all() {
		*m.field32(rt.config.Layout.BarrierGuard) = rt.barrierEpoch
	}
}

// passEntryBarrier disarms the barrier that the top frame is at.
func (t *Thread) passEntryBarrier() Outcome {
	rt := t.rt
	if code := rt.codeAt(t.stack.pc(t.sp())); code != nil && code.guard != 0 {
		if rt.config.OnEntryBarrier != nil {
			rt.config.OnEntryBarrier(code)
		}
		rt.cache.storeWord(code.guard, *t.field32(rt.config.Layout.BarrierGuard))
	}
	return Return(guest.Value{})
}

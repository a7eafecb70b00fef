package vm

// Sweep frees the retired code, and the replaced versions, that no frame uses.
func (t *Thread) Sweep() error { return t.changeCode((*World).sweep) }

func (w *World) sweep() {
	rt := w.rt
	rt.mu.Lock()
	retired, replaced := rt.retired, rt.replaced
	rt.retired, rt.replaced, rt.retiredBytes = nil, nil, 0
	rt.sweepIsDue.Store(false)
	rt.mu.Unlock()

	for _, c := range retired {
		c.marked = false
	}
	for _, v := range replaced {
		v.marked = false
	}
	var c cursor
	frames := 0
	mark := func(*Thread) {
		for ; !c.done(); c.next() {
			if frames++; c.kind == compiledFrame {
				c.code.marked = true
			} else if c.kind == packedKind {
				c.packedVersion().marked = true
			}
		}
	}
	for _, m := range w.machines {
		// In place, a continuation that the embedder has dropped would stay for good.
		m.evictAll()
		m.eachActivation(&c, mark)
		if code := m.directlyCalled(); code != nil {
			code.marked = true
		}
	}
	w.eachParked(func(k *Cont) {
		c.startParked(k)
		mark(nil)
	})

	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.sweptFrames = frames
	rt.cache.memory.SyncCores() // no core may still hold a branch into what is freed
	for _, c := range retired {
		if c.marked {
			rt.retired = append(rt.retired, c)
		} else {
			c.setState(Freed)
			rt.free(c)
		}
	}
	for _, v := range replaced {
		if v.marked {
			rt.replaced = append(rt.replaced, v)
		} else {
			rt.versions.remove(v.id.Swap(0))
		}
	}
	rt.cache.merge()
}

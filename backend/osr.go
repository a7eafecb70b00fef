package backend

// OSRBuffer describes the interpreted frame from which OSR code takes over. The
// code's first integer argument is the buffer's address. It must have read all
// that it needs before its first safepoint.
type OSRBuffer struct {
	Locals int // fillers included
	Locks  int // those held at Function.EntryBCI
}

// Local returns the offset in the buffer of local i.
func (o OSRBuffer) Local(i int) int { return 8 * (o.Locals - 1 - i) }

// Lock returns the offsets of the owner and the word of lock i, the oldest being 0.
func (o OSRBuffer) Lock(i int) (owner, word int) {
	word = 8*o.Locals + 16*(o.Locks-1-i)
	return word + 8, word
}

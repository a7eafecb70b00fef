package nmethod

import (
	"errors"
	"fmt"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// Memory is zeroed memory outside Go's heap, for a guest heap. It stays at one
// address until it is closed, and only the pages that are touched take room.
type Memory struct {
	Bytes   []byte
	Address uint64
	mapping []byte
}

// MapMemory returns size bytes. If limit is not 0 they end at or below that
// address, as the objects of narrow references with no base must.
func MapMemory(size int, limit uint64) (*Memory, error) {
	if size <= 0 {
		return nil, fmt.Errorf("cannot map %d bytes", size)
	}
	// The system takes an address only as a wish, so try from the limit down.
	const grain = 16 << 20
	step := (uint64(size) + grain - 1) &^ (grain - 1)
	for wish := limit &^ (grain - 1); ; {
		wish -= min(wish, step)
		b, err := sys.MapAt(wish, size)
		if err != nil {
			return nil, err
		}
		if address := sys.Address(b); limit == 0 || address+uint64(size) <= limit {
			return &Memory{b, address, b}, nil
		}
		if err := sys.Unmap(b); err != nil || wish == 0 {
			return nil, errors.Join(fmt.Errorf("%w: no room for %d bytes below %#x", guest.ErrMemoryLimit, size, limit), err)
		}
	}
}

// Close returns the memory to the system.
func (m *Memory) Close() error {
	mapping := m.mapping
	if mapping == nil {
		return fmt.Errorf("memory is %w", guest.ErrClosed)
	}
	m.Bytes, m.mapping = nil, nil
	return sys.Unmap(mapping)
}

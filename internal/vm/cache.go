package vm

import (
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/sys"
)

// cache is the memory that all of a runtime's machine code shares.
type cache struct {
	allocator
	memory sys.CodeMemory
	base   uint64 // the address at which the code runs
	// owners gives, for each granule, the number of the Code there or 0.
	owners      []uint32
	ownerMemory []byte
}

func (rt *Runtime) openCache() (err error) {
	c, size := &rt.cache, rt.config.CodeCacheBytes
	if err := rt.charge(size); err != nil {
		return err
	}
	if !rt.native {
		if c.memory, err = sys.MapPortableCode(size); err != nil {
			return fmt.Errorf("%w: %w", guest.ErrMemoryLimit, err)
		}
	} else if c.memory, err = sys.MapCode(size, rt.config.PerfMap != nil); err != nil {
		return fmt.Errorf("%w: no executable memory for %v: %w", guest.ErrUnsupported, rt.config.Target, err)
	}
	if c.ownerMemory, err = rt.mapMemory(size/granule*4, 0); err != nil {
		return errors.Join(err, rt.closeCache())
	}
	c.capacity, c.base, c.owners = size, sys.Address(c.memory.Executable), sys.Slice[uint32](c.ownerMemory)
	return nil
}

func (rt *Runtime) closeCache() error {
	rt.mapped.Add(-int64(rt.config.CodeCacheBytes))
	return errors.Join(rt.cache.memory.Unmap(), rt.unmapMemory(rt.cache.ownerMemory))
}

// codeAt returns the installed code that pc lies in, or nil.
func (rt *Runtime) codeAt(pc uint64) *Code {
	if i := (pc - rt.cache.base) / granule; i < uint64(len(rt.cache.owners)) && rt.cache.owners[i] != 0 {
		return rt.codes.at(rt.cache.owners[i])
	}
	return nil
}

func (c *cache) setOwner(e extent, id uint32) {
	owners := c.owners[e.offset/granule:][:e.size/granule]
	for i := range owners {
		owners[i] = id
	}
}

func (c *cache) reserve(size int) (extent, error) {
	e, ok := c.allocate(size)
	if !ok {
		c.merge() // the holes of failed installs
		e, ok = c.allocate(size)
	}
	if !ok {
		return e, fmt.Errorf("%w: %d bytes are needed, and %d of %d are in use", guest.ErrCacheFull, size, c.used, c.capacity)
	}
	return e, nil
}

func (c *cache) address(e extent) uint64 { return c.base + uint64(e.offset) }

// writable returns the writable view of the size bytes that run at address.
func (c *cache) writable(address uint64, size int) []byte {
	return c.memory.Writable[address-c.base:][:size:size]
}

func (c *cache) flush(address uint64, size int) { c.memory.Flush(int(address-c.base), size) }

// storeWord changes 4 aligned bytes of code that may be running.
func (c *cache) storeWord(address uint64, word uint32) {
	atomic.StoreUint32(sys.At[uint32](c.writable(address, 4), 0), word)
	c.flush(address, 4)
}

// assemble returns what write emits at address, good until the next call.
func (rt *Runtime) assemble(address uint64, write func(arch.Assembler)) []byte {
	a := rt.port.NewAssembler(rt.assembly, address)
	write(a)
	rt.assembly = a.Bytes()
	return rt.assembly
}

// emit puts a stub into the cache. It calls write twice, first only to learn the size.
func (rt *Runtime) emit(name string, write func(arch.Assembler)) (extent, error) {
	e, err := rt.cache.reserve(len(rt.assemble(rt.cache.base, write)))
	if err != nil {
		return e, err
	}
	address := rt.cache.address(e)
	copy(rt.cache.writable(address, e.size), rt.assemble(address, write))
	rt.cache.flush(address, e.size)
	rt.cache.memory.SyncCores()
	rt.announce(address, e.size, "stub: ", name)
	return e, nil
}

// announce writes a line of the perf map.
func (rt *Runtime) announce(address uint64, size int, prefix, name string) {
	if w := rt.config.PerfMap; w != nil {
		quoted := strconv.QuoteToGraphic(name)
		// The map is an aid: a failed write is no reason to fail an install.
		_, _ = fmt.Fprintf(w, "%x %x %s%s\n", address, size, prefix, quoted[1:len(quoted)-1])
	}
}

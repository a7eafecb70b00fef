package vm

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/sys"
)

// Config mirrors nmethod.Config, which documents it.
type Config struct {
	Target                     abi.Target
	Layout                     abi.ThreadLayout
	CodeCacheBytes, StackBytes int
	MaxMappedBytes             int64
	NarrowRefs, NarrowClasses  guest.Compression
	ClassOffset                int
	NarrowClassField           bool
	PerfMap                    io.Writer

	Heap           Heap
	Monitors       Monitors
	Dispatch       func(t *Thread, class uint64, selector *Method) (*Method, error)
	Resolve        func(t *Thread, m *Method) error
	Holds          func(guest.Assumption) bool
	OnTrap         func(t *Thread, code *Code, trap *guest.Trap)
	OnOverflow     func(t *Thread, overflow *guest.StackOverflow) error
	OnEntryBarrier func(code *Code)
}

// Heap mirrors nmethod.Heap.
type Heap interface {
	Allocate(t *Thread, o guest.VirtualObject) (guest.Ref, error)
	Fill(ref guest.Ref, o guest.VirtualObject)
}

// Monitors mirrors nmethod.Monitors.
type Monitors interface {
	Lock(t *Thread, owner guest.Ref)
	Unlock(t *Thread, owner guest.Ref)
}

const (
	defaultCodeCache = 128 << 20
	defaultStack     = 1 << 20
	defaultMaxMapped = 64 << 30

	minCodeCache = 16 << 10
	minStack     = 16 << 10
	maxStack     = 1 << 30

	// maxNesting bounds how deep calls from host functions nest, which take Go
	// stack, and how deep continuations do, which take a mapping each.
	maxNesting = 10_000
)

// complete fills in the defaults and checks the result.
func (c *Config) complete(port *arch.Port) error {
	c.Layout = cmp.Or(c.Layout, abi.DefaultThreadLayout())
	c.CodeCacheBytes = cmp.Or(c.CodeCacheBytes, min(defaultCodeCache, port.MaxCodeCache))
	c.StackBytes = cmp.Or(c.StackBytes, defaultStack)
	c.MaxMappedBytes = cmp.Or(c.MaxMappedBytes, defaultMaxMapped)
	for _, setting := range []struct {
		name             string
		value, low, high int
	}{
		{"CodeCacheBytes", c.CodeCacheBytes, minCodeCache, port.MaxCodeCache},
		{"StackBytes", c.StackBytes, minStack, maxStack},
		{"ClassOffset", c.ClassOffset, -256, 4096},
		{"NarrowRefs.Shift", int(c.NarrowRefs.Shift), 0, 32},
		{"NarrowClasses.Shift", int(c.NarrowClasses.Shift), 0, 32},
	} {
		if setting.value < setting.low || setting.value > setting.high {
			return fmt.Errorf("%s is %d; it must lie in %d..%d", setting.name, setting.value, setting.low, setting.high)
		}
	}
	c.CodeCacheBytes = alignUp(c.CodeCacheBytes, os.Getpagesize())
	c.StackBytes = alignUp(c.StackBytes, os.Getpagesize())
	return checkLayout(c.Layout)
}

func checkLayout(l abi.ThreadLayout) error {
	fields := []struct {
		name         string
		offset, size int
	}{
		{"PollingWord", l.PollingWord, 8}, {"PollingPage", l.PollingPage, 8}, {"SavedExceptionPC", l.SavedExceptionPC, 8},
		{"PendingDeoptimization", l.PendingDeoptimization, 4}, {"ExceptionOop", l.ExceptionOop, 8},
		{"ExceptionPC", l.ExceptionPC, 8}, {"BarrierGuard", l.BarrierGuard, 4},
	}
	for i, f := range fields {
		if f.offset < 0 || f.offset > abi.ThreadBytes-f.size || f.offset%f.size != 0 {
			return fmt.Errorf("the offset Layout.%s is %d; it must be a multiple of %d below %d", f.name, f.offset, f.size, abi.ThreadBytes)
		}
		for _, g := range fields[:i] {
			if f.offset < g.offset+g.size && g.offset < f.offset+f.size {
				return fmt.Errorf("the field Layout.%s overlaps Layout.%s at offset %d", f.name, g.name, f.offset)
			}
		}
	}
	return nil
}

// alignUp rounds n up to a multiple of the power of two unit.
func alignUp(n, unit int) int { return (n + unit - 1) &^ (unit - 1) }

// classOf returns a receiver's class field, and the class that it stands for.
func (c *Config) classOf(receiver guest.Ref) (field, class uint64) {
	address := uint64(receiver) + uint64(c.ClassOffset)
	if c.NarrowClassField {
		narrow := *sys.Pointer[uint32](address)
		return uint64(narrow), c.NarrowClasses.Widen(narrow)
	}
	field = *sys.Pointer[uint64](address)
	return field, field
}

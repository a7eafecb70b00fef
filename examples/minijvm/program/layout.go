package program

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/jitkit/jitkit/abi"
)

// Layout is vm.json: where the captured code expects to find things. Offsets are in bytes.
type Layout struct {
	Thread struct {
		abi.ThreadLayout
		TLABTop, TLABEnd int
	}
	Object struct {
		InitialMark       uint64
		KlassOffset       int
		ArrayLengthOffset int
	}
	Class       ClassLayout `json:"klass"`
	Compression struct {
		Oops, Klasses        bool
		OopBase, KlassBase   address
		OopShift, KlassShift uint8
	}
	CardTable    struct{ Shift uint8 }
	ForeignCalls map[string]ForeignCall
}

// ClassLayout has the offsets of the fields of HotSpot's Klass that Graal's code reads.
type ClassLayout struct {
	LayoutHelper, SuperCheckOffset                      int
	SecondarySuperCache, SecondarySupers, PrimarySupers int
	Mirror, Element                                     int
}

// ClassBytes is the room that a Klass needs.
const ClassBytes = 512

// jdk17Class stands in for the offsets that vm.json leaves out.
var jdk17Class = ClassLayout{
	LayoutHelper: 8, SuperCheckOffset: 20, SecondarySuperCache: 32, SecondarySupers: 40, PrimarySupers: 48, Mirror: 112, Element: 224,
}

// ForeignCall describes a routine that the captured code calls.
type ForeignCall struct {
	// Args names the arguments' registers.
	Args []string
}

// IsNative reports whether the arguments start where the C compiler's do, and not where Java's do.
func (c ForeignCall) IsNative() bool {
	return len(c.Args) > 0 && (c.Args[0] == "rdi" || c.Args[0] == "r0")
}

// Target returns the target of the captured code.
func (l *Layout) Target() abi.Target {
	// No file names it, but every unit calls this routine.
	if args := l.ForeignCalls[abi.ExceptionHandler].Args; len(args) > 0 && args[0] != "rax" {
		return abi.ARM64
	}
	return abi.AMD64
}

// Size returns the bytes that a field or an element of kind k takes.
func (l *Layout) Size(k abi.Kind) int {
	switch {
	case k == abi.Boolean || k == abi.Byte:
		return 1
	case k == abi.Char || k == abi.Short:
		return 2
	case k == abi.Object && l.Compression.Oops:
		return 4
	}
	return k.Size()
}

// ElementsOffset returns where the elements of any array start.
func (l *Layout) ElementsOffset() int { return (l.Object.ArrayLengthOffset + 4 + 7) &^ 7 }

func (l *Layout) check() error {
	l.Thread.BarrierGuard = abi.DefaultThreadLayout().BarrierGuard
	within := func(size int, offsets ...int) bool {
		for _, offset := range offsets {
			if offset < 8 || offset > size-8 {
				return false
			}
		}
		return true
	}
	c := l.Class
	switch {
	case l.Compression.OopBase != 0 || l.Compression.KlassBase != 0:
		return errors.New("compression with a base is not supported")
	case l.Object.InitialMark&1 == 0:
		return errors.New("object.initialMark must be odd")
	case l.CardTable.Shift < 3 || l.CardTable.Shift > 16,
		!within(abi.ThreadBytes, l.Thread.TLABTop, l.Thread.TLABEnd),
		!within(24, l.Object.KlassOffset, l.Object.ArrayLengthOffset),
		!within(ClassBytes/2, c.LayoutHelper, c.SuperCheckOffset, c.SecondarySuperCache, c.SecondarySupers, c.PrimarySupers, c.Mirror, c.Element):
		return errors.New("an offset is missing or out of range")
	}
	return nil
}

// address is a number that JSON has as a string in hexadecimal.
type address uint64

func (a *address) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 0, 64)
	*a = address(n)
	return err
}

// kind is an abi.Kind that JSON has by name.
type kind abi.Kind

func (k *kind) UnmarshalText(text []byte) error {
	parsed, err := ParseKind(string(text))
	*k = kind(parsed)
	return err
}

// ParseKind returns the kind of a field, given its name.
func ParseKind(name string) (abi.Kind, error) {
	for k := abi.Boolean; k <= abi.Object; k++ {
		if k.String() == name {
			return k, nil
		}
	}
	return abi.Void, fmt.Errorf("unknown kind %q", name)
}

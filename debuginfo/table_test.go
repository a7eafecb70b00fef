package debuginfo_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/property"
)

const frameSize = 64

func listOf[T any](most int, draw func(*rapid.T) T) *rapid.Generator[[]T] {
	return rapid.SliceOfN(rapid.Custom(draw), 0, most)
}

// small draws mostly a few values, so that records repeat.
func small(t *rapid.T, most int) int {
	return rapid.OneOf(rapid.IntRange(0, 1), rapid.IntRange(0, most)).Draw(t, "n")
}

func flag(t *rapid.T) bool { return rapid.Bool().Draw(t, "flag") }

func drawValue(t *rapid.T) debuginfo.Value {
	v := debuginfo.Value{
		Kind: abi.Kind(rapid.IntRange(int(abi.Boolean), int(abi.Object)).Draw(t, "kind")),
		Form: debuginfo.Form(rapid.IntRange(0, int(debuginfo.Handle)).Draw(t, "form")),
	}
	if v.Form != debuginfo.Dead && v.Form != debuginfo.Null {
		v.Bits = rapid.OneOf(rapid.Int64Range(-80, 600), rapid.Int64()).Draw(t, "bits")
	}
	if v.Form == debuginfo.InRegister || v.Form == debuginfo.OnStack {
		v.Shape, v.AddFrameSize = debuginfo.Shape(small(t, 2)), v.Form == debuginfo.OnStack && flag(t)
	}
	return v
}

func drawLocation(t *rapid.T) debuginfo.Location {
	if flag(t) {
		return debuginfo.AtSP(4 * small(t, 1<<20))
	}
	return debuginfo.Location{Register: abi.Register(small(t, 127)), Offset: 4 * int32(small(t, 15))}
}

func drawInfo(t *rapid.T) *debuginfo.Info {
	values := listOf(4, drawValue)
	return &debuginfo.Info{
		Oops: listOf(4, func(t *rapid.T) debuginfo.Oop {
			if flag(t) {
				return debuginfo.Oop{At: drawLocation(t), Size: 8, Derived: true, Base: drawLocation(t)}
			}
			return debuginfo.Oop{At: drawLocation(t), Size: 4 << small(t, 1)}
		}).Draw(t, "oops"),
		CalleeSave: listOf(2, func(t *rapid.T) debuginfo.SavedRegister {
			return debuginfo.SavedRegister{Register: abi.Register(small(t, 72)), Slot: int32(small(t, 65535))}
		}).Draw(t, "saved"),
		Objects: listOf(2, func(t *rapid.T) debuginfo.VirtualObject {
			return debuginfo.VirtualObject{Class: uint64(small(t, 300)), AutoBox: flag(t), Values: values.Draw(t, "fields")}
		}).Draw(t, "objects"),
		Frames: listOf(3, func(t *rapid.T) debuginfo.Frame {
			return debuginfo.Frame{
				Method: uint64(small(t, 1<<20)), BCI: int32(small(t, 1<<20) - 6), DuringCall: flag(t), Rethrow: flag(t),
				Locals: values.Draw(t, "locals"), Stack: values.Draw(t, "stack"),
				Locks: listOf(1, func(t *rapid.T) debuginfo.Lock {
					return debuginfo.Lock{Owner: drawValue(t), Slot: drawValue(t), Eliminated: flag(t)}
				}).Draw(t, "locks"),
			}
		}).Draw(t, "frames"),
	}
}

type place struct {
	PC   int
	Role debuginfo.Role
}

// site is all that an Entry tells.
type site struct {
	Info       debuginfo.Info
	Positions  []debuginfo.Position
	Handler    int
	HoldsLocks bool
}

func expectedSite(info *debuginfo.Info, role debuginfo.Role, handler int) site {
	s := site{Handler: debuginfo.NoHandler}
	for _, f := range info.Frames {
		s.Positions = slices.Insert(s.Positions, 0, debuginfo.Position{Method: int(f.Method), BCI: int(f.BCI)})
		s.Info.Frames = append(s.Info.Frames, debuginfo.Frame{Method: f.Method, BCI: f.BCI})
		s.HoldsLocks = s.HoldsLocks || role != debuginfo.AtPosition &&
			slices.ContainsFunc(f.Locks, func(l debuginfo.Lock) bool { return !l.Eliminated && l.Owner.Form != debuginfo.Null })
	}
	if role != debuginfo.AtPosition {
		s.Info, s.Handler = *info, handler
		s.Info.Oops = slices.Concat(
			slices.DeleteFunc(slices.Clone(info.Oops), func(o debuginfo.Oop) bool { return !o.Derived }),
			slices.DeleteFunc(slices.Clone(info.Oops), func(o debuginfo.Oop) bool { return o.Derived }))
	}
	return s
}

// sameValue compares what a Table gave with what went in.
func sameValue(a, b debuginfo.Value) bool {
	resolve := func(v debuginfo.Value) debuginfo.Value {
		if v.Form == debuginfo.Handle {
			v.Form = debuginfo.Pooled
		}
		v.Bits, v.AddFrameSize = int64(v.StackOffset(frameSize)), false
		return v
	}
	return resolve(a) == b || a == resolve(b)
}

func TestTableGivesBackWhatWasAdded(t *testing.T) {
	var b debuginfo.Builder
	var got site // reused, as the runtime does
	property.Check(t, 100, func(t *rapid.T) {
		b.Reset(frameSize, numbered{})
		infos := rapid.SliceOfN(rapid.Custom(drawInfo), 1, 4).Draw(t, "infos")
		want := make(map[place]site)
		for range rapid.IntRange(0, 12).Draw(t, "sites") {
			p := place{small(t, debuginfo.MaxPC), debuginfo.Role(rapid.IntRange(0, 3).Draw(t, "role"))}
			if _, taken := want[p]; !taken || p.Role == debuginfo.AtPosition {
				info, handler := rapid.SampledFrom(infos).Draw(t, "info"), small(t, 1<<24)-1
				b.Add(p.PC, p.Role, info, handler)
				want[p] = expectedSite(info, p.Role, handler)
			}
		}
		table, err := b.Table()
		if err != nil || table.Len() != len(want) {
			t.Fatalf("%d entries, want %d: %v", table.Len(), len(want), err)
		}
		b.Reset(0, numbered{})
		b.Add(0, debuginfo.AtCall, infos[0], 1) // must not touch the table

		places := slices.SortedFunc(maps.Keys(want), func(a, b place) int { return cmp.Or(a.PC-b.PC, int(a.Role)-int(b.Role)) })
		for i, p := range places {
			e, ok := table.Find(p.PC, p.Role)
			if !ok || e != table.At(i) || (place{e.PC(), e.Role()}) != p {
				t.Fatalf("%+v is not entry %d", p, i)
			}
			e.Scopes(&got.Info)
			got.Info.Oops, got.Info.CalleeSave = e.AppendOops(got.Info.Oops[:0]), e.AppendCalleeSave(got.Info.CalleeSave[:0])
			got.Positions, got.HoldsLocks = e.AppendPositions(got.Positions[:0]), e.HoldsLocks()
			if got.Handler, ok = e.Handler(); !ok {
				got.Handler = debuginfo.NoHandler
			}
			if diff := gocmp.Diff(want[p], got, cmpopts.EquateEmpty(), gocmp.Comparer(sameValue)); diff != "" {
				t.Fatalf("%+v (-want +got):\n%s", p, diff)
			}
		}

		probe := place{small(t, debuginfo.MaxPC+2) - 1, debuginfo.AtPoll}
		_, present := want[probe]
		if _, ok := table.Find(probe.PC, probe.Role); ok != present {
			t.Fatalf("Find(%+v) says %t", probe, ok)
		}
		places = slices.DeleteFunc(places, func(p place) bool { return p.PC > probe.PC || len(want[p].Positions) == 0 })
		if e, ok := table.Before(probe.PC); ok != (len(places) > 0) || ok && (place{e.PC(), e.Role()}) != places[len(places)-1] {
			t.Fatalf("Before(%d) is %v, %t; want the last of %v", probe.PC, e, ok, places)
		}
	})
}

func TestBuilderRefusals(t *testing.T) {
	oop := func(o debuginfo.Oop) *debuginfo.Info { return &debuginfo.Info{Oops: []debuginfo.Oop{o}} }
	for _, test := range []struct {
		pc   int
		info *debuginfo.Info
		want string
	}{
		{-1, &debuginfo.Info{}, "pc -1: pc, role or handler out of range"},
		{0, &debuginfo.Info{}, "pc 0: two entries"},
		{4, oop(debuginfo.Oop{Size: 12}), "pc 4: an oop's"},
		{4, oop(debuginfo.Oop{At: debuginfo.AtSP(-4), Size: 8}), "an oop's"},
		{4, oop(debuginfo.Oop{At: debuginfo.Location{Register: 128}, Size: 8}), "an oop's"},
		{4, oop(debuginfo.Oop{Size: 8, Derived: true, Base: debuginfo.AtSP(2)}), "a derived oop's"},
		{4, &debuginfo.Info{Frames: []debuginfo.Frame{{Locals: []debuginfo.Value{{Form: 12}}}}}, "there is no value"},
	} {
		var b debuginfo.Builder
		b.Reset(frameSize, numbered{})
		b.Add(0, debuginfo.AtCall, &debuginfo.Info{}, debuginfo.NoHandler)
		b.Add(test.pc, debuginfo.AtCall, test.info, debuginfo.NoHandler)
		if _, err := b.Table(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

// walk does for one frame all that stack walks do.
func walk(table *debuginfo.Table, pc int) (found int) {
	var oops [4]debuginfo.Oop
	var positions [4]debuginfo.Position
	e, _ := table.Find(pc, debuginfo.AtCall)
	if _, ok := e.Handler(); ok && !e.HoldsLocks() {
		found++
	}
	return found + len(e.AppendOops(oops[:0])) + len(e.AppendPositions(positions[:0]))
}

// callTable has a call every 16 bytes, for which walk finds 6 things.
func callTable(tb testing.TB, calls int) *debuginfo.Table {
	var b debuginfo.Builder
	b.Reset(frameSize, numbered{})
	for i := range calls {
		b.Add(16*i, debuginfo.AtCall, &debuginfo.Info{
			Oops:   []debuginfo.Oop{{At: debuginfo.AtSP(0), Size: 8}, {At: debuginfo.AtSP(8), Size: 8}, {At: debuginfo.AtSP(20), Size: 4}},
			Frames: []debuginfo.Frame{{BCI: 3}, {Method: 1, BCI: int32(i)}},
		}, 8)
	}
	table, err := b.Table()
	if err != nil {
		tb.Fatal(err)
	}
	return &table
}

func TestWalkingAllocatesNothing(t *testing.T) {
	table, found := callTable(t, 32), 0
	if n := testing.AllocsPerRun(10, func() { found = walk(table, 64) }); n != 0 || found != 6 {
		t.Errorf("%v allocations, %d things found", n, found)
	}
}

func BenchmarkFind(b *testing.B) {
	table := callTable(b, 32)
	for i := 0; b.Loop(); i++ {
		table.Find(i*7%32*16, debuginfo.AtCall)
	}
}

func BenchmarkWalk(b *testing.B) {
	table := callTable(b, 32)
	for i := 0; b.Loop(); i++ {
		walk(table, i*7%32*16)
	}
}

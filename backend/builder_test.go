package backend_test

import (
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/fixtures"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/verify"
)

func extensible(target abi.Target) bool { return target == abi.AMD64 || target == abi.ARM64 }

// everySequence builds a unit that has each sequence once, and means nothing.
func everySequence(f backend.Function) (*codestream.Unit, error) {
	var code []byte
	f.Name, f.Signature = "all", abi.Sig(abi.Long, abi.Object)
	b := backend.New(&code, f)
	general := backend.RegistersOf(f.Target).General
	low, high := general[0], general[len(general)-1]
	state := b.State(debuginfo.Frame{BCI: 3, Locals: []debuginfo.Value{debuginfo.Slot(abi.Object, b.Slot(1)), b.Object("origin")}})

	b.Entry()
	if f.Extension > 0 {
		b.Extend(f.Extension)
	}
	b.Frame()
	b.LoadObject(low, "origin")
	b.LoadNarrowObject(high, "origin")
	b.LoadClass(high, "Point")
	b.LoadNarrowClass(low, "Point")
	b.LoadDataAddress(high, [2]int8{1, 2})
	b.LoadSymbol(high, "table")
	b.Comment("a load through what may be null")
	fault := b.MayFault(state)
	b.Load(low, high, 8)
	b.Poll(b.Live(debuginfo.Reg(abi.Object, high)))
	direct := b.Call("direct", abi.Signature{}, state)
	virtual := b.CallVirtual("virtual", f.Signature, nil)
	b.CallRegister(high, abi.Signature{}, nil)
	b.CallForeign("foreign", state)
	b.CallLeaf("leaf")
	b.Return()
	b.Catch(direct)
	b.ReturnWithoutPoll()
	b.Catch(virtual)
	b.Throw()
	b.Recover(fault)
	b.Trap(guest.NullCheck, guest.Reinterpret, state)
	b.Assume(codestream.Assumption{Kind: codestream.LeafType, Class: b.Class("Point")})
	return b.Unit()
}

func TestListings(t *testing.T) {
	for target := abi.AMD64; target <= abi.Portable; target++ {
		f := backend.Function{Target: target, Slots: 2, EntryBarrier: true}
		if extensible(target) {
			f.Extension = 24
		}
		t.Run(target.String(), func(t *testing.T) { fixtures.Golden(t, must(everySequence(f))) })
	}
}

func TestEveryShapeVerifies(t *testing.T) {
	for target := abi.AMD64; target <= abi.Portable; target++ {
		for _, f := range []backend.Function{
			{Slots: 2},
			{Slots: 7000, Outgoing: 40, Dialect: codestream.JDK17},
			{Slots: 3, OSR: true, EntryBCI: 3, EntryBarrier: true},
			{Slots: 600, Extension: 5000},
		} {
			if f.Target = target; f.Extension > 0 && !extensible(target) {
				continue
			}
			unit, err := everySequence(f)
			if err == nil {
				_, err = new(verify.Verifier).Plan(unit)
			}
			if err != nil {
				t.Errorf("%+v: %v", f, err)
			}
		}
	}
}

func TestMistakesNameCauseAndPlace(t *testing.T) {
	const port = abi.Portable
	manyLongs := abi.Signature{Params: make([]abi.Kind, 7)}
	for i := range manyLongs.Params {
		manyLongs.Params[i] = abi.Long
	}
	for _, c := range []struct {
		want  string
		f     backend.Function
		build func(*backend.Builder)
	}{
		{"f: unknown target(0)", backend.Function{}, (*backend.Builder).Prologue},
		{"f, pc 0: the code has no prologue", backend.Function{Target: port}, func(*backend.Builder) {}},
		{"cannot have -1 slots", backend.Function{Target: port, Slots: -1}, (*backend.Builder).Prologue},
		{"cannot have 8000 slots", backend.Function{Target: port, Slots: 8000}, (*backend.Builder).Prologue},
		{"portable has no extended frames", backend.Function{Target: port, Extension: 8}, (*backend.Builder).Prologue},
		{"thread offset 4096", backend.Function{Target: port, Thread: abi.ThreadLayout{PollingPage: 4096}}, (*backend.Builder).Prologue},
		{"f, pc 16: the method has an entry already", backend.Function{Target: port}, func(b *backend.Builder) { b.Prologue(); b.Prologue() }},
		{"between Entry and Frame", backend.Function{Target: abi.AMD64, Extension: 8}, func(b *backend.Builder) { b.Prologue(); b.Extend(8) }},
		{"cannot extend by 16", backend.Function{Target: abi.AMD64, Extension: 8}, func(b *backend.Builder) { b.Entry(); b.Extend(16) }},
		{"no slot 1 among 1", backend.Function{Target: port, Slots: 1}, func(b *backend.Builder) { b.Slot(1) }},
		{"cannot use f0", backend.Function{Target: port}, func(b *backend.Builder) { b.LoadObject(port.Float(0), "o") }},
		{"offset 20000", backend.Function{Target: port}, func(b *backend.Builder) { b.Load(0, 1, 20000) }},
		{"cannot put a string", backend.Function{Target: port}, func(b *backend.Builder) { b.LoadDataAddress(0, "text") }},
		{"g takes 16 bytes of stack arguments", backend.Function{Target: port}, func(b *backend.Builder) { b.Call("g", manyLongs, nil) }},
		{"g has no receiver", backend.Function{Target: port}, func(b *backend.Builder) { b.CallVirtual("g", abi.Signature{}, nil) }},
		{"f is given the signature () int", backend.Function{Target: port}, func(b *backend.Builder) { b.Call("f", abi.Sig(abi.Int), nil) }},
		{"cannot request invalidated", backend.Function{Target: port}, func(b *backend.Builder) { b.Trap(guest.Invalidated, 0, nil) }},
		{"never appended", backend.Function{Target: port}, func(b *backend.Builder) { b.Catch(backend.Call{}) }},
		{"not this method's", backend.Function{Target: port}, func(b *backend.Builder) { b.Recover(backend.Fault{}) }},
	} {
		c.f.Name = "f"
		b := backend.New(new([]byte), c.f)
		c.build(b)
		if _, err := b.Unit(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

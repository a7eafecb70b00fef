package verify_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/corpus"
	"github.com/jitkit/jitkit/internal/verify"
)

func TestCorpusTablesAgreeWithHotSpot(t *testing.T) {
	c := corpus.Need(t)
	for _, file := range c.Files(corpus.InstalledTables...) {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			records, err := c.ReadInstalled(file)
			if err != nil {
				t.Fatal(err)
			}
			units := make(map[string]*corpus.Entry)
			for _, e := range c.Load(t, path.Join(path.Dir(file), "jdk-methods.jsonl*"), path.Join(path.Dir(file), "units-17.jsonl*")) {
				units[e.ID] = e
			}
			var v verify.Verifier
			ours, theirs := 0, 0
			for _, installed := range records {
				e := units[installed.ID]
				if e == nil {
					continue
				}
				plan, err := v.Plan(e.Unit)
				if err != nil {
					t.Fatalf("%s: %v", e.ID, err)
				}
				if diff := compareTables(plan, installed); diff != "" {
					t.Fatalf("%s (-HotSpot +ours): %s", e.ID, diff)
				}
				ours += plan.Table.Size()
				theirs += installed.Sizes.OopMaps + installed.Sizes.ScopesPcs + installed.Sizes.ScopesData
			}
			if t.Logf("%d bytes against HotSpot's %d", ours, theirs); ours > theirs {
				t.Error("the tables take more bytes than HotSpot's")
			}
		})
	}
}

// tables is what both sides know, by pc and in HotSpot's words.
type tables struct {
	OopMaps, Scopes    map[int][]string
	Handlers, Implicit map[int]int
}

func newTables() tables {
	return tables{map[int][]string{}, map[int][]string{}, map[int]int{}, map[int]int{}}
}

func compareTables(plan *verify.Plan, installed *corpus.Installed) string {
	got, want := newTables(), hotSpotTables(installed)
	var info debuginfo.Info
	for i := range plan.Table.Len() {
		e := plan.Table.At(i)
		pc := e.PC()
		if _, taken := got.OopMaps[pc]; e.Role() == debuginfo.AtPosition && (taken || want.Scopes[pc] == nil) {
			continue // HotSpot drops some infopoints
		}
		e.Scopes(&info)
		got.Scopes[pc] = describeScopes(&info, e.Role() == debuginfo.AtPosition)
		handler, ok := e.Handler()
		switch e.Role() {
		case debuginfo.AtPosition:
			continue
		case debuginfo.AtCall:
			if ok {
				got.Handlers[pc] = handler
			}
		case debuginfo.AtImplicit:
			if got.Implicit[pc] = pc; ok {
				got.Implicit[pc] = handler
			}
		}
		got.OopMaps[pc] = describeOops(e.AppendOops(nil))
	}
	if !plan.Code.OSR && plan.Entry != installed.VerifiedEntry {
		return fmt.Sprintf("entry -%d +%d", installed.VerifiedEntry, plan.Entry)
	}
	same := func(a, b map[int][]string) bool { return maps.EqualFunc(a, b, slices.Equal) }
	if same(want.OopMaps, got.OopMaps) && same(want.Scopes, got.Scopes) &&
		maps.Equal(want.Handlers, got.Handlers) && maps.Equal(want.Implicit, got.Implicit) {
		return "" // cmp is slow
	}
	return cmp.Diff(want, got, cmpopts.EquateEmpty())
}

func hotSpotTables(installed *corpus.Installed) tables {
	t := newTables()
	for _, m := range installed.OopMaps {
		t.OopMaps[m.PC] = slices.Sorted(slices.Values(m.Entries))
	}
	for _, h := range installed.Handlers {
		t.Handlers[h.PC] = h.HandlerPos
	}
	for _, x := range installed.ImplicitExceptions {
		t.Implicit[x.PC] = x.ContinueAt
	}
	for _, desc := range installed.PCDescs {
		objects := map[int]string{}
		var lines []string
		for _, f := range desc.Frames {
			lines = append(lines, fmt.Sprintf("method %d bci %d locals %q stack %q monitors %q",
				f.Method, f.BCI, flatten(f.Locals, objects), flatten(f.Stack, objects), flatten(f.Monitors, objects)))
		}
		flatten(desc.Objects, objects)
		for _, id := range slices.Sorted(maps.Keys(objects)) {
			lines = append(lines, objects[id])
		}
		t.Scopes[desc.PC] = append(lines, fmt.Sprint("reexecute ", desc.Reexecute, " rethrow ", desc.Rethrow))
	}
	return t
}

// flatten turns values into text, and moves definitions of virtual objects to objects.
func flatten(values []json.RawMessage, objects map[int]string) (texts []string) {
	for _, raw := range values {
		var compound struct {
			ID                  int
			AutoBox, Eliminated bool
			Fields              []json.RawMessage
			Owner, Slot         json.RawMessage
		}
		switch {
		case raw[0] == '"' || json.Unmarshal(raw, &compound) != nil:
			texts = append(texts, strings.Trim(string(raw), `"`))
		case compound.Owner != nil:
			texts = append(texts, fmt.Sprint(flatten([]json.RawMessage{compound.Owner, compound.Slot}, objects), compound.Eliminated))
		default:
			objects[compound.ID] = fmt.Sprintf("object %d %t %q", compound.ID, compound.AutoBox, flatten(compound.Fields, objects))
			texts = append(texts, fmt.Sprint("object ", compound.ID))
		}
	}
	return texts
}

func describeOops(oops []debuginfo.Oop) (texts []string) {
	place := func(l debuginfo.Location) string {
		if l.OnStack() {
			return fmt.Sprint("sp+", l.Offset)
		}
		return abi.AMD64.RegisterName(l.Register)
	}
	for _, oop := range oops {
		switch {
		case oop.Derived:
			texts = append(texts, place(oop.At)+" derived "+place(oop.Base))
		case oop.Size == 4:
			texts = append(texts, place(oop.At)+" narrowoop")
		default:
			texts = append(texts, place(oop.At)+" oop")
		}
	}
	slices.Sort(texts)
	return texts
}

var hotSpotBCIs = map[int32]int32{debuginfo.UnwindBCI: -3, debuginfo.BeforeBCI: -1, debuginfo.AfterBCI: -1}

func describeScopes(info *debuginfo.Info, positionsOnly bool) (lines []string) {
	for _, f := range info.Frames {
		var monitors []string
		for _, lock := range f.Locks {
			lock.Slot.Kind = abi.Long
			monitors = append(monitors, fmt.Sprint([]string{describeValue(lock.Owner), describeValue(lock.Slot)}, lock.Eliminated))
		}
		if renumbered, ok := hotSpotBCIs[f.BCI]; ok {
			f.BCI = renumbered
		}
		lines = append(lines, fmt.Sprintf("method %d bci %d locals %q stack %q monitors %q",
			f.Method, f.BCI, describeValues(f.Locals, true), describeValues(f.Stack, true), monitors))
	}
	for id, o := range info.Objects {
		lines = append(lines, fmt.Sprintf("object %d %t %q", id, o.AutoBox, describeValues(o.Values, false)))
	}
	top := info.Frames[len(info.Frames)-1]
	return append(lines, fmt.Sprint("reexecute ", !positionsOnly && top.BCI >= 0 && !top.DuringCall, " rethrow ", top.Rethrow))
}

// describeValues puts each long and double into the second of two slots.
func describeValues(values []debuginfo.Value, hasFillers bool) (texts []string) {
	for i := 0; i < len(values); i++ {
		text := describeValue(values[i])
		if v := values[i]; v.Kind.TwoSlots() {
			if v.Form == debuginfo.Constant {
				texts = append(texts, "int 1") // HotSpot's filler
			} else {
				texts = append(texts, text)
			}
			if hasFillers {
				i++
			}
		}
		texts = append(texts, text)
	}
	return texts
}

func describeValue(v debuginfo.Value) string {
	place := fmt.Sprint(" sp+", v.Bits)
	switch v.Form {
	case debuginfo.Dead:
		return "invalid"
	case debuginfo.Null:
		return "null"
	case debuginfo.Pooled:
		return "constant oop"
	case debuginfo.Virtual:
		return fmt.Sprint("object ", v.Bits)
	case debuginfo.Constant, debuginfo.Raw:
		if v.Kind.TwoSlots() || v.Form == debuginfo.Raw {
			return fmt.Sprint("long ", v.Bits)
		}
		return fmt.Sprint("int ", v.Bits)
	case debuginfo.InRegister:
		place = " " + abi.AMD64.RegisterName(abi.Register(v.Bits))
	}
	switch {
	case v.Shape == debuginfo.Narrow:
		return "narrowoop" + place
	case v.Kind == abi.Object:
		return "oop" + place
	case v.Kind == abi.Long:
		return "lng" + place
	case v.Kind == abi.Double:
		return "dbl" + place
	case v.Form == debuginfo.InRegister && abi.AMD64.IsGeneral(abi.Register(v.Bits)):
		return "int_in_long" + place
	}
	return "normal" + place
}

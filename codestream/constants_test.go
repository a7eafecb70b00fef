package codestream_test

import (
	"encoding/json"
	"io/fs"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/corpus"
)

// The constants were read from running VMs.
func TestMarksAndRegistersAreHotSpots(t *testing.T) {
	for file, format := range map[string]codestream.Format{
		"constants-17.json": amd64JDK17, "constants-21.json": amd64JDK17, "constants-25.json": amd64JDK25,
	} {
		var vm struct{ Marks, Registers map[string]int }
		content, err := fs.ReadFile(corpus.Builtin(), file)
		if err == nil {
			err = json.Unmarshal(content, &vm)
		}
		if err != nil {
			t.Fatal(err)
		}
		delete(vm.Marks, "INVOKE_INVALID")
		for id := range 256 {
			name, ok := format.MarkName(codestream.Mark(id))
			if ok != (id >= 1 && id <= len(vm.Marks)) || ok && vm.Marks[name] != id {
				t.Errorf("%s: mark %d is %q, %t", file, id, name, ok)
			}
		}
		for name, number := range vm.Registers {
			register, err := abi.AMD64.ParseRegister(name)
			if err != nil {
				t.Fatal(err)
			}
			written := fieldValues(t, stubWithLocals(debuginfo.Reg(abi.Int, register)), format, "register")
			if got := written[len(written)-1]; got != number {
				t.Errorf("%s: %s is written as %d, want %d", file, name, got, number)
			}
		}
	}
}

func TestStoredStreamsHaveEveryTag(t *testing.T) {
	seen := make(map[int]bool)
	for _, e := range corpus.Builtin().Load(t, "edge-25.jsonl.gz") {
		if e.Refused == "" && !strings.HasPrefix(e.ID, "chunk") {
			for _, tag := range fieldValues(t, e.Code, amd64JDK25, "tag") {
				seen[tag] = true
			}
		}
	}
	if len(seen) != 48 {
		t.Errorf("the round trips cover %d tags of 48: %v", len(seen), seen)
	}
}

func fieldValues(t *testing.T, c *codestream.Code, format codestream.Format, label string) (values []int) {
	t.Helper()
	err := codestream.Fields(mustEncode(t, c, format), format, func(f codestream.Field) {
		if f.Label == label {
			values = append(values, int(f.Value))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return values
}

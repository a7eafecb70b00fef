package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/nmethod"
)

// samples returns the captured batches in testdata.
func samples(t *testing.T) []string {
	dirs, _ := filepath.Glob("testdata/*-*")
	if len(dirs) == 0 {
		t.Fatal("testdata has no samples")
	}
	return dirs
}

// buildChecker skips the test where minijvm cannot be built, or cannot run the samples' code.
func buildChecker(t *testing.T, failures *strings.Builder) checker {
	if err := nmethod.Supported(abi.AMD64, "avx2"); err != nil {
		t.Skip(err)
	}
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	k, err := newChecker(t.TempDir(), failures)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func TestSamplesAgreeWithTheJVM(t *testing.T) {
	var failures strings.Builder
	k := buildChecker(t, &failures)
	for _, s := range settings() {
		t.Run(s.String(), func(t *testing.T) {
			failures.Reset()
			total, err := k.check(samples(t), s)
			if err != nil || total.failed > 0 || total.cases == 0 {
				t.Fatalf("%d of %d cases failed, error %v\n%s", total.failed, total.cases, err, &failures)
			}
			effects := map[string]int{"gc": total.Collections, "evict": total.Freezes, "snapshot": total.Snapshots}
			if s.tier != "interp" {
				effects["deopt"] = total.Deopts
			}
			for stress, count := range effects {
				if s.stress == stress && count == 0 {
					t.Errorf("the stress had no effect: %+v", total.counts)
				}
			}
		})
	}
}

func TestCheckGoesOnAfterEachFailure(t *testing.T) {
	var failures strings.Builder
	k := buildChecker(t, &failures)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(samples(t)[0])); err != nil {
		t.Fatal(err)
	}
	const cases = `[
		{"entry": "programs.Support.missing()V", "args": []},
		{"entry": "programs.Support.check(I)J", "args": ["int 3"], "expected": {"result": "long 2"}},
		{"entry": "programs.Support.check(I)J", "args": ["int 3"], "expected": {"result": "long 1"}}]`
	if err := os.WriteFile(filepath.Join(dir, "wide", "cases.json"), []byte(cases), 0o666); err != nil {
		t.Fatal(err)
	}
	total, err := k.check([]string{dir}, settings()[0])
	if err != nil || total.cases != 3 || total.failed != 2 || !strings.Contains(failures.String(), `it ends with "long 1", want "long 2"`) {
		t.Errorf("got %+v, error %v\n%s", total, err, &failures)
	}
}

func TestDifference(t *testing.T) {
	c := testCase{Expected: behaviour{Result: "long 1", Events: []string{"emit 1", "yield 2"}}}
	for want, got := range map[string]outcome{
		"":                                    {behaviour: c.Expected},
		`event 1 is "gc", want "yield 2"`:     {behaviour: behaviour{Result: "long 1", Events: []string{"emit 1", "gc"}}},
		"it has 1 events, want 2":             {behaviour: behaviour{Result: "long 1", Events: []string{"emit 1"}}},
		`it ends with "Fatal", want "long 1"`: {behaviour: behaviour{Throws: "Fatal", Events: c.Expected.Events}},
		"it interprets 7 bytecodes, where HotSpot did not trap": {c.Expected, counts{Bytecodes: 7}},
	} {
		if d := c.difference(setting{tier: "graal"}, got); d != want {
			t.Errorf("got %q, want %q", d, want)
		}
	}
}

// A seed must name the same program on every host, so that a failure can be reproduced.
func TestSamplesAreWhatTheirSeedsGive(t *testing.T) {
	for _, dir := range samples(t) {
		var b batch
		if _, err := fmt.Sscanf(filepath.Base(dir), "%d-%d", &b.first, &b.last); err != nil {
			t.Fatal(err)
		}
		paths, err := b.writeSources(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			got, _ := os.ReadFile(path)
			want, err := os.ReadFile(filepath.Join(dir, "src", filepath.Base(path)))
			if err != nil || string(got) != string(want) {
				t.Errorf("%s of %s is not what the generator writes (error %v): capture the samples again", filepath.Base(path), dir, err)
			}
		}
	}
}

func TestBatchesCoverTheSeeds(t *testing.T) {
	if got, want := batches(5, 7, 3), []batch{{5, 7}, {8, 10}, {11, 11}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/fixtures"
	"github.com/jitkit/jitkit/internal/source"
)

func useProcessors(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestParallelOutputIsInOrder(t *testing.T) {
	units, err := fixtures.Samples("graal-amd64")
	if err != nil {
		t.Fatal(err)
	}
	cut := *units[0]
	cut.Stream = cut.Stream[:len(cut.Stream)-10]
	batch := unitFile(t, slices.Concat(units, []*codestream.Unit{&cut})...)
	file := filepath.Join(t.TempDir(), "units.csu")
	if err := os.WriteFile(file, bytes.Repeat(batch, 2+3*smallInput/len(batch)), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"list", "hex", "json", "verify"} {
		var outputs [2]bytes.Buffer
		for i, processors := range []int{1, 4} {
			useProcessors(t, processors)
			if status := run([]string{command, file, "missing", file}, nil, &outputs[i], &outputs[i]); status != exitFound {
				t.Errorf("%s: status %d", command, status)
			}
		}
		if !bytes.Equal(outputs[0].Bytes(), outputs[1].Bytes()) {
			t.Errorf("%s: the output depends on the number of processors", command)
		}
	}
}

func TestQueueHoldsLittleAndNeverWaitsForInput(t *testing.T) {
	useProcessors(t, 4)
	var got, want bytes.Buffer
	q := queue{out: &got, sink: new(sink), added: smallInput}
	for _, letter := range "abc" {
		piece := strings.Repeat(string(letter), maxText/2)
		want.WriteString(strings.Repeat(piece, 8))
		q.add(unit{Item: &source.Item{Unit: new(codestream.Unit)}}, func(w io.Writer, _ unit) func() {
			for range 8 {
				_, _ = io.WriteString(w, piece)
				if task, ok := w.(*task); ok && task.text.Len() > maxText+len(piece) {
					t.Errorf("a task holds %d bytes", task.text.Len())
				}
			}
			return nil
		})
	}
	_, _ = promptReader{strings.NewReader(""), &q}.Read(nil)
	if !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("before the read, got %d bytes of %d, or in the wrong order", got.Len(), want.Len())
	}
}

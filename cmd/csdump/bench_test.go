package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/fixtures"
)

// csdump runs the command on stdin, and requires that it succeeds.
func csdump(tb testing.TB, stdin []byte, args ...string) []byte {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	if status := run(args, bytes.NewReader(stdin), &stdout, &stderr); status != exitFine {
		tb.Fatalf("csdump %s: status %d\n%s%.2000s", strings.Join(args, " "), status, &stderr, &stdout)
	}
	return stdout.Bytes()
}

func unitFile(tb testing.TB, units ...*codestream.Unit) []byte {
	tb.Helper()
	var file bytes.Buffer
	if err := codestream.WriteUnits(&file, units...); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

func sampleFile(tb testing.TB, set string) []byte {
	tb.Helper()
	units, err := fixtures.Samples(set)
	if err != nil {
		tb.Fatal(err)
	}
	return unitFile(tb, units...)
}

func BenchmarkCommands(b *testing.B) {
	units := bytes.Repeat(sampleFile(b, "graal-amd64"), 20)
	for _, input := range []struct {
		name string
		data []byte
	}{{"unit", units}, {"log", csdump(b, units, "convert", "--to", "log")}} {
		file := filepath.Join(b.TempDir(), input.name)
		if err := os.WriteFile(file, input.data, 0o666); err != nil {
			b.Fatal(err)
		}
		for _, args := range [][]string{
			{"list"}, {"hex"}, {"frame", "--pc=0x51"}, {"json"}, {"verify"}, {"diff", file}, {"stats"}, {"convert", "--to=log"}, {"convert", "--to=unit"},
		} {
			name := args[0]
			if name == "convert" {
				name += args[1]
			}
			b.Run(input.name+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(input.data)))
				for b.Loop() {
					if status := run(append(args, file), nil, io.Discard, os.Stderr); status != exitFine {
						b.Fatal("status ", status)
					}
				}
			})
		}
	}
}

package main

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed Support.java
var supportSource string

// A batch is the programs that one JVM compiles: those from first to last, as seeds.
type batch struct{ first, last uint64 }

func batches(first, count, size uint64) (all []batch) {
	for end := first + count; first < end; first += size {
		all = append(all, batch{first, min(first+size, end) - 1})
	}
	return all
}

func (b batch) String() string { return fmt.Sprintf("%06d-%06d", b.first, b.last) }

// writeSources writes the batch's Java files into dir, and returns their paths.
func (b batch) writeSources(dir string) (paths []string, err error) {
	write := func(class, source string) {
		path := filepath.Join(dir, class+".java")
		paths, err = append(paths, path), errors.Join(err, os.WriteFile(path, []byte(source), 0o666))
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	write("Support", supportSource)
	for seed := b.first; seed <= b.last; seed++ {
		write(className(seed), generate(seed))
	}
	return paths, err
}

// unfinished ends the name of a batch's folder until the capture has succeeded.
const unfinished = ".unfinished"

// capture has the HotSpot tool at script compile and run the batch, into a folder
// of dir. It skips a batch that is there already, so a run can be taken up again.
func (b batch) capture(script, dir string, log io.Writer) error {
	done := filepath.Join(dir, b.String())
	if _, err := os.Stat(done); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	work := done + unfinished
	sources, err := b.writeSources(filepath.Join(work, "src"))
	if err != nil {
		return err
	}
	tool := exec.Command("bash", append([]string{script, "capture", work}, sources...)...)
	tool.Stdout, tool.Stderr = log, log
	if err := tool.Run(); err != nil {
		return fmt.Errorf("capturing %s: %w", work, err)
	}
	tables, _ := fs.Glob(os.DirFS(work), "*/*.jsonl") // the patterns are well formed
	programs, _ := fs.Glob(os.DirFS(work), "*/program.json")
	for _, file := range append(tables, programs...) {
		if err := compress(filepath.Join(work, file)); err != nil {
			return err
		}
	}
	return os.Rename(work, done)
}

// compress replaces a file with FILE.gz, which minijvm reads as well.
func compress(file string) error {
	plain, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write(plain) // a Buffer takes everything
	w.Close()
	if err := os.WriteFile(file+".gz", packed.Bytes(), 0o666); err != nil {
		return err
	}
	return os.Remove(file)
}

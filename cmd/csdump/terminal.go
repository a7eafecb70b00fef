package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func wantsColor(onTerminal bool) bool {
	return onTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func isClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // Windows's
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}

// A sink is where the output goes. It creates its file, if it has a path, only
// when there is something to write, so that bad input destroys nothing.
type sink struct {
	w        io.Writer
	path     string
	file     *os.File
	progress *progress
	err      error // the first
}

func (s *sink) Write(p []byte) (n int, err error) {
	s.progress.clear()
	if s.create(); s.err == nil {
		n, s.err = s.w.Write(p)
	}
	return n, s.err
}

func (s *sink) create() {
	if s.path != "" && s.file == nil && s.err == nil {
		s.file, s.err = os.Create(s.path)
		s.w = s.file
	}
}

func (s *sink) close(evenIfEmpty bool) error {
	if evenIfEmpty {
		s.create()
	}
	if s.file != nil {
		return errors.Join(s.err, s.file.Close())
	}
	return s.err
}

// A progress shows on a terminal how much of a slow input has been read.
type progress struct {
	terminal io.Writer // nil if there is none
	interval time.Duration
	due      time.Time
	width    int // of the line on show
}

func newProgress(stderr io.Writer) *progress {
	if !isTerminal(stderr) {
		return &progress{}
	}
	const interval = 500 * time.Millisecond
	return &progress{terminal: stderr, interval: interval, due: time.Now().Add(interval)}
}

func (p *progress) show(text string) {
	p.clear()
	p.width, _ = fmt.Fprint(p.terminal, text)
	p.due = time.Now().Add(p.interval)
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprint(p.terminal, "\r", strings.Repeat(" ", p.width), "\r")
		p.width = 0
	}
}

func (p *progress) watch(r io.Reader) io.Reader {
	if p.terminal == nil {
		return r
	}
	size, _ := regularSize(r)
	return &watchedReader{r: r, progress: p, size: size}
}

// regularSize returns r's size, if it is a regular file.
func regularSize(r io.Reader) (size int64, regular bool) {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size(), true
		}
	}
	return 0, false
}

type watchedReader struct {
	r          io.Reader
	progress   *progress
	read, size int64 // size is 0 if unknown
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	if w.read += int64(n); !time.Now().Before(w.progress.due) {
		text := fmt.Sprintf("csdump: read %d MB", w.read/1e6)
		if w.size > 0 {
			text += fmt.Sprintf(" of %d (%d%%)", w.size/1e6, 100*w.read/w.size)
		}
		w.progress.show(text)
	}
	return n, err
}

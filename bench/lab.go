package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/corpus"
)

// A benchCase is one row of the table.
type benchCase struct {
	name   string
	ours   side
	peer   string // empty if there is none
	theirs side
	must   float64 // the least ratio of the peer's figure to ours, or 0
	bytes  bool    // the figures are sizes, not times
}

// A side sets up its work, measures it and checks the outcome. It gives up by
// panicking through [check] or [skip].
type side func(*lab) figure

// lab holds the settings of a run, and what its cases share.
type lab struct {
	corpusDir string
	// budget is the time for a side's samples. With none, it runs once, to be checked.
	budget       time.Duration
	oursOnly     bool
	beforeTiming func()

	scratchDir string
	entries    map[string][]*corpus.Entry
	jvm        *jvm
	cleanups   []func()
}

// result is the outcome of a case.
type result struct {
	benchCase
	our, their        figure
	oursErr, theirErr error
	compared          bool
}

func (r result) problems() []error {
	return slices.DeleteFunc([]error{r.oursErr, r.theirErr}, func(err error) bool { return err == nil })
}

func (r result) ratio() float64 { return r.their.value / r.our.value }

func (l *lab) compare(c benchCase) result {
	r := result{benchCase: c}
	if r.our, r.oursErr = l.try(c.ours); r.oursErr != nil || c.theirs == nil || l.oursOnly {
		return r
	}
	if r.their, r.theirErr = l.try(c.theirs); r.theirErr != nil {
		r.theirErr = fmt.Errorf("peer %s: %w", c.peer, r.theirErr)
	}
	r.compared = r.theirErr == nil
	return r
}

func (l *lab) try(s side) (f figure, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case failure:
			err = p.error
		default:
			panic(p)
		}
	}()
	defer func() {
		cleanups := l.cleanups
		l.cleanups = nil
		for _, cleanup := range slices.Backward(cleanups) {
			cleanup()
		}
	}()
	runtime.GC() // so that no side collects the garbage of the one before
	return s(l), nil
}

// closeLater closes a resource when the side is done.
func (l *lab) closeLater(close func() error) {
	l.cleanups = append(l.cleanups, func() { check(close()) })
}

// scratch returns a folder that lasts as long as the lab.
func (l *lab) scratch() string {
	if l.scratchDir == "" {
		l.scratchDir = must(os.MkdirTemp("", "jitkit-bench"))
	}
	return l.scratchDir
}

func (l *lab) close() {
	l.jvm.stop()
	if l.scratchDir != "" {
		os.RemoveAll(l.scratchDir)
	}
}

// failure is the panic that ends a side.
type failure struct{ error }

var errMissing = errors.New("missing")

// isMissing tells what this machine lacks from what went wrong.
func isMissing(err error) bool {
	return errors.Is(err, errMissing) || errors.Is(err, guest.ErrUnsupported)
}

func skip(format string, args ...any) {
	check(fmt.Errorf("%w: %s", errMissing, fmt.Sprintf(format, args...)))
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// expect checks a result. It is cheap enough for a timed loop.
func expect[T comparable](what string, got, want T) {
	if got != want {
		mismatch(what, got, want)
	}
}

func mismatch[T any](what string, got, want T) {
	check(fmt.Errorf("%s is %v, want %v", what, got, want))
}

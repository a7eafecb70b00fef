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
	// allocFree says that our side must not allocate.
	allocFree bool
	// selfCompared says that the peer is jitkit itself, in other conditions.
	selfCompared bool
	// batchTime lengthens the batches of both sides. Where one side's operation is
	// long, the other must not be alone in slipping between interruptions and collections.
	batchTime time.Duration
}

// A side sets up its work, measures it and checks the outcome. It gives up by
// panicking through [check] or [skip].
type side func(*lab) figure

// per is the side whose figure is that of one of an operation's n items.
func (s side) per(n int) side { return func(l *lab) figure { return s(l).per(n) } }

// lab holds the settings of a run, and what its cases share.
type lab struct {
	corpusDir string
	// budget is the time for a side's samples. With none, it runs once, to be checked.
	budget       time.Duration
	oursOnly     bool
	beforeTiming func()

	// These are for the current case, whose rounds share the budget.
	rounds    int
	batchTime time.Duration

	scratchDir string
	entries    map[string][]*corpus.Entry
	jvm        *javaProcess
	cleanups   []func() error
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

// met reports whether a case that was compared reached what it must.
func (r result) met() bool {
	return r.ratio() >= r.must && !(r.allocFree && r.our.roundedAllocs() > 0)
}

// compare runs the sides in turns, so that a slow spell of the machine does not
// fall on one alone, and keeps each side's best round.
func (l *lab) compare(c benchCase) result {
	r := result{benchCase: c, compared: c.theirs != nil && (c.selfCompared || !l.oursOnly)}
	l.rounds, l.batchTime = 1, c.batchTime
	if r.compared && !c.bytes && l.budget > 0 {
		l.rounds = rounds
	}
	for round := range l.rounds {
		keep := func(best *figure, s side) error {
			f, err := l.try(s)
			if round == 0 || f.value < best.value {
				*best = f
			}
			return err
		}
		if r.oursErr = keep(&r.our, c.ours); r.oursErr != nil {
			r.compared = false
			break
		}
		if !r.compared {
			continue
		}
		if err := keep(&r.their, c.theirs); err != nil {
			r.theirErr, r.compared = fmt.Errorf("peer %s: %w", c.peer, err), false
		}
	}
	return r
}

func (l *lab) try(s side) (f figure, err error) {
	runtime.GC() // so that no side collects the garbage of the one before
	err = catch(func() { f = s(l) })
	for _, cleanup := range slices.Backward(l.cleanups) {
		err = errors.Join(err, cleanup())
	}
	l.cleanups = nil
	return f, err
}

// closeLater closes a resource when the side is done.
func (l *lab) closeLater(close func() error) {
	l.cleanups = append(l.cleanups, close)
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

// catch returns the failure that ends f, if one does.
func catch(f func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case failure:
			err = p.error
		default:
			panic(p)
		}
	}()
	f()
	return nil
}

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

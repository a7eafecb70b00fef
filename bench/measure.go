package main

import (
	"math"
	"runtime"
	"slices"
	"time"
)

const (
	// usualBatch is long enough to hide the clock, and short enough that most
	// batches are not interrupted on a busy machine.
	usualBatch = time.Millisecond
	minSamples = 3
	// A shared machine changes speed every second or so. With fewer rounds, one side may never see it at its best.
	rounds = 8
)

// figure is the cost of one operation, in nanoseconds or bytes.
type figure struct {
	value float64
	// allocs counts Go's allocations, if hasAllocs is set.
	allocs    float64
	hasAllocs bool
	// of says what was measured, where that depends on the input.
	of string
}

// per turns the cost of an operation into that of one of its n items.
func (f figure) per(n int) figure {
	f.value /= float64(n)
	f.allocs /= float64(n)
	return f
}

// roundedAllocs leaves out the stray allocations of the harness and of Go's runtime.
func (f figure) roundedAllocs() float64 { return math.Round(f.allocs*10) / 10 }

func (f figure) minus(base figure) figure {
	f.value -= base.value
	f.allocs = max(f.allocs-base.allocs, 0)
	return f
}

// A batch does an operation n times, and appends the time taken to times. An
// operation with parts, such as a pass over many units, appends a time for each.
type batch func(n int, times []time.Duration) []time.Duration

// sample is the one statistic, for every side: the lower quartile of many warm
// batches, summed over the parts. Other load only ever adds time, so the quartile
// is steadier than the median, and unlike the minimum it is no lucky case.
func (l *lab) sample(b batch) figure {
	if l.beforeTiming != nil {
		l.beforeTiming()
	}
	budget := l.budget / time.Duration(max(l.rounds, 1))
	n := 1
	times := b(n, nil) // it may be slow for once, so the time to warm up starts after it
	parts, warm := len(times), time.Now().Add(budget/4)
	for budget > 0 {
		if parts == 1 && times[0] < max(l.batchTime, usualBatch) {
			n *= 2
		} else if time.Now().After(warm) {
			break
		}
		times = b(n, times[:0])
	}

	times = make([]time.Duration, 0, max(4096, 64*parts))
	before, samples := mallocs(), 0
	for end := time.Now().Add(budget); samples == 0 || budget > 0 && (samples < minSamples || time.Now().Before(end)); samples++ {
		times = b(n, times)
	}
	f := figure{allocs: float64(mallocs()-before) / float64(samples), hasAllocs: true}
	column := make([]time.Duration, samples)
	for part := range parts {
		for i := range column {
			column[i] = times[i*parts+part]
		}
		slices.Sort(column)
		f.value += float64(column[samples/4])
	}
	return f.per(n)
}

func mallocs() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

// time measures an operation, which loop does n times.
func (l *lab) time(loop func(n int)) figure {
	return l.sample(func(n int, times []time.Duration) []time.Duration {
		start := time.Now()
		loop(n)
		return append(times, time.Since(start))
	})
}

// timeEach measures an operation that is long beside a call through a closure.
func (l *lab) timeEach(operation func()) figure {
	return l.time(func(n int) {
		for range n {
			operation()
		}
	})
}

// timeWithin measures an operation that times itself, to leave out its preparation.
func (l *lab) timeWithin(operation func() time.Duration) figure {
	f := l.sample(func(n int, times []time.Duration) []time.Duration {
		var total time.Duration
		for range n {
			total += operation()
		}
		return append(times, total)
	})
	f.hasAllocs = false // the count would be of the preparation too
	return f
}

// timeParts measures a pass over some items. tidy, if not nil, follows each pass untimed.
func timeParts[T any](l *lab, items []T, do func(T), tidy func()) figure {
	return l.sample(func(n int, times []time.Duration) []time.Duration {
		times = append(times, make([]time.Duration, len(items))...)
		own := times[len(times)-len(items):]
		for range n {
			for i, item := range items {
				start := time.Now()
				do(item)
				own[i] += time.Since(start)
			}
			if tidy != nil {
				tidy()
			}
		}
		return times
	})
}

// scaled returns size, or a hundredth of it in a run that only checks results.
func (l *lab) scaled(size int) int {
	if l.budget == 0 {
		return max(size/100, 1)
	}
	return size
}

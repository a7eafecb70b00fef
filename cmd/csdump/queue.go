package main

import (
	"bytes"
	"io"
	"runtime"
	"sync"

	"github.com/jitkit/jitkit/codestream"
)

// A queue works on several units at once, and writes their texts in order. Only
// the job's goroutine calls it, and nothing is written outside those calls.
type queue struct {
	out     io.Writer
	sink    *sink   // under out
	running []*task // the oldest first
	idle    []*task
	added   int64 // bytes of units
	held    int   // of those, in running
	stopped bool  // the output has failed
}

const (
	maxTasks   = 16
	maxHeld    = 1 << 20   // bytes of the running tasks' units; a larger one runs alone
	maxText    = 256 << 10 // bytes that a task writes before it waits for its turn
	smallInput = 128 << 10 // bytes of units; for fewer, threads cost more than they save
)

// A task is the work on one unit, and the Writer of its text.
type task struct {
	size       int // of the unit
	text       bytes.Buffer
	out        io.Writer
	turn, done chan struct{}
	then       func()
}

func (t *task) Write(p []byte) (int, error) {
	if t.text.Len()+len(p) > maxText {
		<-t.turn
		if t.flush(); len(p) > maxText {
			return t.out.Write(p)
		}
	}
	return t.text.Write(p)
}

func (t *task) flush() {
	_, _ = t.out.Write(t.text.Bytes()) // the sink keeps the error
	t.text.Reset()
}

// A work runs beside others, so it must not change the job. It may return a
// function that does, to be called in order, when u.Code is no longer valid.
type work func(w io.Writer, u unit) (then func())

var decoders = sync.Pool{New: func() any { return new(codestream.Decoder) }}

// add starts the work on u.
func (q *queue) add(u unit, do work) {
	size := sizeOf(u.Unit)
	if q.added += int64(size); q.added < smallInput || size > maxHeld || runtime.GOMAXPROCS(0) == 1 {
		q.run(u, do)
		return
	}
	for len(q.running) == maxTasks || q.held+size > maxHeld {
		q.finishOldest()
	}
	t := &task{out: q.out}
	if last := len(q.idle) - 1; last >= 0 {
		t, q.idle = q.idle[last], q.idle[:last]
	}
	t.size, t.turn, t.done = size, make(chan struct{}), make(chan struct{})
	q.running, q.held = append(q.running, t), q.held+size
	u.Item = new(*u.Item)
	go func() {
		defer close(t.done)
		if u.Code != nil { // the reader reuses its memory for the next unit
			decoder := decoders.Get().(*codestream.Decoder)
			defer decoders.Put(decoder)
			u.Code, _ = decoder.Decode(u.Unit.Stream, u.Unit.Format)
		}
		t.then = do(t, u)
	}()
}

// run does the work on u at once, after all that came before.
func (q *queue) run(u unit, do work) {
	q.finish()
	q.conclude(do(q.out, u))
}

// sizeOf returns the bytes that u takes in a unit file, near enough.
func sizeOf(u *codestream.Unit) int {
	size := len(u.Name) + len(u.Stream) + len(u.Text) + len(u.Data)
	for _, m := range u.Methods {
		size += 8 + len(m.Name)
	}
	for _, symbols := range [...][]codestream.Symbol{u.Classes, u.Foreign, u.Handles} {
		for _, s := range symbols {
			size += 8 + len(s.Name)
		}
	}
	for _, names := range [...][]string{u.Objects, u.Features} {
		for _, name := range names {
			size += 1 + len(name)
		}
	}
	for _, r := range u.Relocations {
		size += 4 + len(r.Name)
	}
	return size
}

func (q *queue) finishOldest() {
	t := q.running[0]
	close(t.turn)
	<-t.done
	t.flush()
	q.conclude(t.then)
	q.running, q.idle, q.held = q.running[1:], append(q.idle, t), q.held-t.size
}

func (q *queue) conclude(then func()) {
	if then != nil && !q.stopped {
		then()
	}
	q.stopped = q.sink.err != nil
}

// finish completes all tasks, and reports whether the job should go on.
func (q *queue) finish() bool {
	for len(q.running) > 0 {
		q.finishOldest()
	}
	return !q.stopped
}

// A promptReader finishes a queue before each read, so that no task's text waits for input.
type promptReader struct {
	r     io.Reader
	queue *queue
}

func (r promptReader) Read(p []byte) (int, error) {
	if !r.queue.finish() {
		return 0, r.queue.sink.err
	}
	return r.r.Read(p)
}

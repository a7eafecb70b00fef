package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/jitkit/jitkit/internal/listing"
	"github.com/jitkit/jitkit/internal/source"
)

const stdinName = "-"

// A job is one run of a command.
type job struct {
	*options
	stdin    io.Reader
	stderr   io.Writer
	progress *progress

	sink  *sink
	out   *bufio.Writer // onto sink
	look  listing.Options
	queue queue // onto out

	shown, selected int // units
	status          int
}

func newJob(o *options, stdin io.Reader, stderr io.Writer) *job {
	if len(o.files) == 0 {
		o.files = []string{stdinName}
	}
	return &job{options: o, stdin: stdin, stderr: stderr, progress: newProgress(stderr)}
}

func (j *job) run(stdout io.Writer) int {
	j.sink = &sink{w: stdout, path: j.output, progress: j.progress}
	j.out = bufio.NewWriterSize(j.sink, 64<<10)
	j.queue = queue{out: j.out, sink: j.sink}
	j.look = listing.Options{Color: j.output == "" && wantsColor(isTerminal(stdout)), Bytes: j.bytes, Stable: j.stable}
	if j.color != nil {
		j.look.Color = *j.color
	}
	j.command.run(j)
	if j.selected == 0 && len(j.names) > 0 && j.sink.err == nil {
		j.complain("no unit's name contains %s", strings.Join(j.names, " or "))
	}
	_ = j.out.Flush() // the sink keeps the error
	j.progress.clear()
	if err := j.sink.close(j.status == exitFine); err != nil && !isClosedPipe(err) {
		j.complain("%v", err)
	}
	return j.status
}

// complain reports bad input, after all output so far.
func (j *job) complain(format string, args ...any) {
	_ = j.out.Flush()
	j.progress.clear()
	fmt.Fprintln(j.stderr, "csdump:", listing.Escape(fmt.Sprintf(format, args...)))
	j.status = exitFound
}

func (j *job) print(style listing.Style, format string, args ...any) {
	fmt.Fprintln(j.out, j.look.Paint(style, fmt.Sprintf(format, args...)))
}

// separator returns what goes before the next unit: a blank line, except at first.
func (j *job) separator() string {
	if j.shown++; j.shown > 1 {
		return "\n"
	}
	return ""
}

// A unit is an item with the name of its file.
type unit struct {
	*source.Item
	file string
}

// place returns text such as "jvm.log:12: Sum.sum(int[])".
func (u unit) place() string {
	place := u.file
	if u.Dump != nil {
		place += fmt.Sprint(":", u.Dump.Line)
	}
	if name := u.Name(); name != "" {
		place += ": " + name
	}
	return place
}

// refusal describes the error that HotSpot's installer gave for u, or returns "".
func (u unit) refusal() string {
	if u.Dump == nil || u.Dump.Refusal == nil {
		return ""
	}
	return listing.Refusal(u.Unit, u.Code, u.Dump.Refusal)
}

// units yields the selected units of the files, whole or not. It reports a
// unit's fault once the loop's body has shown what there is.
func (j *job) units(files ...string) iter.Seq[unit] {
	return func(yield func(unit) bool) {
		for _, file := range files {
			if !j.readFile(file, yield) {
				return
			}
		}
	}
}

func (j *job) readFile(name string, yield func(unit) bool) (more bool) {
	in := j.stdin
	if name == stdinName {
		name = "stdin"
	} else {
		file, err := os.Open(name)
		if err != nil {
			j.complain("%s: %v", name, withoutPath(err))
			return true
		}
		defer file.Close()
		in = file
	}
	defer j.queue.finish()
	watched := j.progress.watch(in)
	if _, regular := regularSize(in); !regular {
		watched = promptReader{watched, &j.queue}
	}
	for item := range source.Read(watched, j.input) {
		u := unit{item, name}
		wanted := u.Unit != nil && j.selects(u.Name())
		if wanted {
			if j.selected++; !yield(u) || j.sink.err != nil {
				return false
			}
		}
		// A fault that cost a unit its name may be in a wanted one.
		if u.Err != nil && (wanted || u.Name() == "") {
			if !j.queue.finish() {
				return false
			}
			j.complain("%s: %s", u.place(), listing.Fault(u.Unit, withoutPath(u.Err)))
		}
	}
	return j.queue.finish()
}

func (j *job) selects(name string) bool {
	return len(j.names) == 0 || slices.ContainsFunc(j.names, func(text string) bool { return strings.Contains(name, text) })
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Package source reads units from whatever people have them in: a unit file, a
// raw stream or a JVM's log, compressed with gzip or not.
package source

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/dumptext"
)

// Container is a kind of input.
type Container uint8

// The containers.
const (
	Log Container = iota + 1
	Raw
	UnitFile
)

// Options override what would be worked out from the bytes. A zero field overrides nothing.
type Options struct {
	Container Container
	Target    abi.Target
	Dialect   codestream.Dialect
	TypeInfo  *bool
}

// Item is one unit of the input, or a fault in its place.
type Item struct {
	// Unit is nil if nothing could be read. Its Dialect is never zero.
	Unit *codestream.Unit
	// Code is as much as could be decoded, and nil if Unit is or if the stream's
	// start is missing. It is valid until the next Item.
	Code *codestream.Code
	// GuessedTarget says that neither the input nor the options name the target.
	GuessedTarget bool
	// Dump is what a log had, or nil.
	Dump *dumptext.Dump
	Err  error
}

// Name returns the name by which the item is shown and selected.
func (it *Item) Name() string {
	switch {
	case it.Unit == nil:
		return ""
	case it.Unit.Name == "" && it.Code != nil:
		return it.Code.Name
	}
	return it.Unit.Name
}

var errNoUnits = errors.New("found no unit: this is neither a unit file nor a raw stream, and no line " +
	`has a dump's heading ("Dumping serialized HotSpotCompiledMethod data for ...", from -Djvmci.DumpSerializedCode=NAME)`)

// Read yields the items of r in order. It holds few at a time.
func Read(r io.Reader, options Options) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		in, container, err := open(r, options.Container)
		d := &detector{options: options}
		switch {
		case err != nil:
			yield(&Item{Err: err})
		case container == UnitFile:
			d.readUnitFile(in, yield)
		case container == Raw:
			yield(d.readRaw(in))
		default:
			d.readLog(in, yield)
		}
	}
}

func open(r io.Reader, container Container) (*bufio.Reader, Container, error) {
	const bufferSize, sample = 256 << 10, 128
	in := bufio.NewReaderSize(r, bufferSize)
	start, err := in.Peek(sample)
	if container != Raw && bytes.HasPrefix(start, []byte("\x1f\x8b\x08")) {
		unzipped, zipErr := gzip.NewReader(in)
		if zipErr != nil {
			return nil, 0, zipErr
		}
		in = bufio.NewReaderSize(unzipped, bufferSize)
		start, err = in.Peek(sample)
	}
	switch {
	case err != nil && err != io.EOF:
		return nil, 0, err
	case len(start) == 0:
		return nil, 0, errors.New("the input is empty")
	case container != 0:
	case bytes.HasPrefix(start, []byte(codestream.UnitFileMagic[:4])):
		container = UnitFile
	case start[0] < ' ' && bytes.IndexByte(start, 0) >= 0: // five flag bits, then lengths; text has no NUL
		container = Raw
	}
	return in, container, nil
}

func (d *detector) readUnitFile(in io.Reader, yield func(*Item) bool) {
	for u, err := range codestream.ReadUnits(in) {
		it := &Item{Unit: u, Err: err}
		if want := d.options.Target; err == nil && want != 0 && want != u.Format.Target {
			it = &Item{Err: fmt.Errorf("unit %q is for %v, not %v", u.Name, u.Format.Target, want)}
		} else if err == nil {
			u.Format = d.options.override(u.Format)
			it.Code, it.Err = d.decoder.Decode(u.Stream, u.Format)
		}
		if !yield(it) {
			return
		}
	}
}

func (d *detector) readRaw(in io.Reader) *Item {
	stream, err := io.ReadAll(io.LimitReader(in, codestream.MaxStreamSize+1))
	switch {
	case err != nil:
		return &Item{Err: err}
	case len(stream) > codestream.MaxStreamSize:
		return &Item{Err: fmt.Errorf("the stream is longer than the limit of %d bytes", codestream.MaxStreamSize)}
	}
	d.learn(stream)
	return d.item("", stream)
}

func (d *detector) readLog(in io.Reader, yield func(*Item) bool) {
	// A stream that fits several formats waits, within reason, for one that shows the VM's.
	const maxWaiting, maxWaitingBytes = 256, 1 << 20
	var waiting []*dumptext.Dump
	waitingBytes, found := 0, false
	flush := func() bool {
		for _, dump := range waiting {
			if !yield(d.dumpItem(dump)) {
				return false
			}
		}
		clear(waiting)
		waiting, waitingBytes = waiting[:0], 0
		return true
	}
	for dump, err := range dumptext.Read(in) {
		if err != nil {
			_ = flush() && yield(&Item{Err: err})
			return
		}
		waiting, waitingBytes, found = append(waiting, dump), waitingBytes+len(dump.Stream), true
		d.learn(dump.Stream)
		if (d.settled() || len(waiting) == maxWaiting || waitingBytes > maxWaitingBytes) && !flush() {
			return
		}
	}
	if flush() && !found {
		yield(&Item{Err: errNoUnits})
	}
}

// ErrOnlyTail is the fault of an Item whose log has only the bytes before an installer's error.
var ErrOnlyTail = errors.New("the log has only the last bytes that HotSpot read; " +
	"run again with -Djvmci.DumpSerializedCode=NAME to get the whole stream")

func (d *detector) dumpItem(dump *dumptext.Dump) *Item {
	it := d.item(dump.Name, dump.Stream)
	it.Dump = dump
	// A short tail is the stream's start, and then it decodes up to its end.
	var fault *codestream.DecodeError
	const longestField = 32
	isStart := errors.As(it.Err, &fault) && fault.Offset > max(len(dump.Stream)-longestField, longestField/2)
	if len(dump.Stream) == 0 || dump.Tail && it.Err != nil && !isStart {
		it.Code = nil
	}
	switch {
	case dump.Tail && it.Err != nil:
		it.Err = ErrOnlyTail
	case dump.Err != nil:
		it.Err = dump.Err
	}
	return it
}

// Package dumptext reads and writes the hex text in which HotSpot prints a
// stream. There are three forms:
//
//	Dumping serialized HotSpotCompiledMethod data for NAME (head: A, chunks: N, total data size:T):
//	[CHUNK i: address=A, data=A:A, data size=n]            -Djvmci.DumpSerializedCode
//	rows
//
//	HotSpotCompiledCode stream for NAME:                   the installer, before it aborts the VM
//	# chunk i, n bytes
//	rows
//	#  fatal error: MESSAGE at A
//
//	MESSAGE                                                the installer, in a JVMCIError
//	at A in HotSpotCompiledCode stream
//	Last n bytes up to current read position A in HotSpotCompiledCode stream for NAME:
//	rows
//
// A row is an address, a colon and up to 16 bytes. Rows are matched to dumps by
// address, so other output between them does no harm and a lost row is noticed.
package dumptext

import "fmt"

// Dump is one stream as a log shows it.
type Dump struct {
	Name string // in the heading
	Line int    // of the heading, from 1
	// Stream holds the bytes up to the first that is missing, and Chunks says
	// how they were split.
	Stream []byte
	Chunks []Chunk
	// Tail marks the last few bytes that the installer read, of a stream that
	// is not in the log.
	Tail bool
	// Refusal is what the installer said of the stream, or nil.
	Refusal *Refusal
	// Err says why bytes are missing.
	Err error

	head   uint64 // the first chunk's header, if the heading gave it
	chunks int    // as the heading declares; 0 if it does not
	total  int    // likewise
	left   int    // bytes that the last chunk lacks
}

// Chunk is a run of a stream's bytes, as it lay in the VM's memory.
type Chunk struct {
	Address uint64 // of the first byte
	Size    int
}

// Refusal is an error of HotSpot's installer.
type Refusal struct {
	Message string
	Address uint64 // as printed
	// Offset is that of a byte of the field at which the installer stopped. It
	// is the stream's length if the installer ran off the end.
	Offset int
}

// offsetOf turns an address in a chunk, or at its end, into an offset in d.Stream.
func (d *Dump) offsetOf(address uint64) (offset int, ok bool) {
	for _, c := range d.Chunks {
		if into := address - c.Address; into <= uint64(c.Size) {
			offset += int(into)
			return offset, offset <= len(d.Stream)
		}
		offset += c.Size
	}
	return 0, false
}

// fail ends d at the bytes that it has.
func (d *Dump) fail(line int, format string, args ...any) {
	if d.Err == nil {
		d.Err = fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
	}
	d.left = 0
}

// nextAddress returns the address of the row that d waits for.
func (d *Dump) nextAddress() uint64 {
	last := d.Chunks[len(d.Chunks)-1]
	return last.Address + uint64(last.Size-d.left)
}

// close records why d is incomplete, if it is, now that nothing more can come.
func (d *Dump) close(line int) {
	switch {
	case d.left > 0 && d.Chunks[len(d.Chunks)-1].Address == 0:
		d.fail(line, "chunk %d has no rows", len(d.Chunks)-1)
	case d.left > 0:
		d.fail(line, "the dump is cut off before the row at 0x%016x", d.nextAddress())
	case len(d.Chunks) < max(d.chunks, 1):
		d.fail(line, "the dump is cut off before chunk %d, or that chunk's heading is garbled", len(d.Chunks))
	case d.chunks > 0 && len(d.Stream) != d.total:
		d.fail(line, "the chunks have %d bytes, but the heading says %d", len(d.Stream), d.total)
	}
}

package main

import (
	"bytes"
	"fmt"
	"io"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/dumptext"
	"github.com/jitkit/jitkit/internal/listing"
)

func (j *job) list() {
	for u := range j.units(j.files...) {
		if u.Code == nil {
			j.hexOf(u)
			continue
		}
		j.show(u, func(w io.Writer, u unit) { listing.List(w, u.Unit, u.Code, j.look) })
	}
}

// show queues the text that write gives for u, followed by HotSpot's refusal.
func (j *job) show(u unit, write func(io.Writer, unit)) {
	separator := j.separator()
	j.queue.add(u, func(w io.Writer, u unit) func() {
		fmt.Fprint(w, separator)
		write(w, u)
		if refusal := u.refusal(); refusal != "" {
			fmt.Fprintf(w, "\n%s\n", j.look.Paint(listing.Bad, "  "+refusal))
		}
		return nil
	})
}

func (j *job) hex() {
	for u := range j.units(j.files...) {
		j.hexOf(u)
	}
}

func (j *job) hexOf(u unit) {
	if len(u.Unit.Stream) == 0 && u.refusal() == "" {
		return
	}
	j.show(u, func(w io.Writer, u unit) {
		if u.Dump != nil {
			listing.Hex(w, u.Unit, u.Code, u.Dump.Chunks, u.Dump.Refusal, j.look)
		} else {
			listing.Hex(w, u.Unit, u.Code, chunksOf(u), nil, j.look)
		}
	})
}

// chunksOf returns the chunks into which HotSpot would split u's stream, if it could have written it.
func chunksOf(u unit) (chunks []dumptext.Chunk) {
	var w codestream.Writer
	defer w.Release()
	if u.Err != nil || w.Write(u.Code, u.Unit.Format) != nil || !bytes.Equal(w.AppendTo(nil), u.Unit.Stream) {
		return nil
	}
	for _, chunk := range w.Chunks() {
		chunks = append(chunks, dumptext.Chunk{Size: len(chunk)})
	}
	return chunks
}

// frame passes over the units that have nothing at the pc, unless all are such.
func (j *job) frame() {
	var picture bytes.Buffer
	var lastPlace string
	var lastErr error
	for u := range j.units(j.files...) {
		if u.Code == nil {
			continue
		}
		picture.Reset()
		if lastPlace, lastErr = u.place(), listing.Frame(&picture, u.Unit, u.Code, j.pc, j.look); lastErr == nil {
			fmt.Fprint(j.out, j.separator(), &picture)
		}
	}
	if j.shown == 0 && j.selected > 1 {
		j.complain("none of the %d units has an oop map at pc %#x", j.selected, j.pc)
	} else if j.shown == 0 && lastErr != nil {
		j.complain("%s: %v", lastPlace, lastErr)
	}
}

func (j *job) json() {
	for u := range j.units(j.files...) {
		if u.Code != nil {
			j.queue.add(u, writeJSON)
		}
	}
}

func writeJSON(w io.Writer, u unit) func() {
	line := listing.JSON(u.Unit, u.Code)
	if u.Dump != nil {
		for _, chunk := range u.Dump.Chunks {
			line.ChunkSizes = append(line.ChunkSizes, chunk.Size)
		}
	}
	if line.Refusal = u.refusal(); u.Err != nil {
		line.Error = listing.Fault(u.Unit, u.Err)
	}
	line.Write(w)
	return nil
}

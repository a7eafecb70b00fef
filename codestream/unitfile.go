package codestream

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"sync"

	"github.com/jitkit/jitkit/internal/envelope"
)

// UnitFileMagic starts every unit in a unit file.
const UnitFileMagic = "\x89CSU\r\n\x1a\n"

// MaxUnitFileRecord is the most bytes that one unit may take in a unit file.
const MaxUnitFileRecord = 256 << 20

var unitRecord = envelope.Format{Magic: UnitFileMagic, Version: 1, MaxBody: MaxUnitFileRecord}

// The reasons for which a unit file is refused, for [errors.Is].
var (
	ErrNotUnitFile = errors.New("not a unit file")
	ErrNewerFile   = envelope.ErrNewer
	ErrDamagedFile = envelope.ErrDamaged
)

// unitRecordBuffers spare a caller who writes one unit at a time from growing a buffer for each.
var unitRecordBuffers = sync.Pool{New: func() any { return new([]byte) }}

// WriteUnits writes units as a unit file (.csu). Equal units give equal bytes.
// A file is one record for each unit and nothing more, so further calls add to it.
func WriteUnits(w io.Writer, units ...*Unit) error {
	record := unitRecordBuffers.Get().(*[]byte)
	defer unitRecordBuffers.Put(record)
	for _, u := range units {
		err := checkUnitFileFormat(u)
		if err == nil {
			*record, err = unitRecord.Append((*record)[:0], func(w *envelope.Writer) { writeUnitBody(w, u) })
		}
		if err == nil {
			_, err = w.Write(*record)
		}
		if err != nil {
			return fmt.Errorf("writing unit %q: %w", u.Name, err)
		}
	}
	return nil
}

// ReadUnits yields the units of a unit file in order, holding one at a time.
// It does not decode their streams. In place of a unit that is damaged or too
// new it yields an error, and goes on if it can find the next.
func ReadUnits(r io.Reader) iter.Seq2[*Unit, error] {
	return func(yield func(*Unit, error) bool) {
		in := &countingReader{r: r}
		var last error
		for number := 1; ; number++ {
			start := in.count
			u, err := readUnit(in)
			lost := errors.Is(err, envelope.ErrMagic)
			switch {
			case err == io.EOF && number == 1:
				yield(nil, fmt.Errorf("%w: it is empty", ErrNotUnitFile))
				return
			case err == io.EOF, lost && last != nil:
				return
			case lost && number == 1:
				err = fmt.Errorf("%w: %v", ErrNotUnitFile, err)
			case lost:
				err = fmt.Errorf("unit %d at byte %d: %w: %v", number, start, ErrDamagedFile, err)
			case err != nil:
				err = fmt.Errorf("unit %d at byte %d: %w", number, start, err)
			}
			resumable := err == nil || !lost && (errors.Is(err, ErrDamagedFile) || errors.Is(err, ErrNewerFile))
			if !yield(u, err) || !resumable {
				return
			}
			last = err
		}
	}
}

// ReadUnitFile returns all the units of the named file, or the first error.
func ReadUnitFile(name string) ([]*Unit, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var units []*Unit
	for u, err := range ReadUnits(file) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		units = append(units, u)
	}
	return units, nil
}

func readUnit(r io.Reader) (*Unit, error) {
	record, err := unitRecord.Read(r)
	if err != nil {
		return nil, err
	}
	body := envelope.NewReader(record.Body)
	u := readUnitBody(body)
	if err := body.End(); err != nil {
		return nil, err
	}
	if err := checkUnitFileFormat(u); err != nil {
		return nil, fmt.Errorf("%w: %v", ErrDamagedFile, err)
	}
	return u, nil
}

// checkUnitFileFormat refuses what would leave a reader unable to interpret the stream.
func checkUnitFileFormat(u *Unit) error {
	if !u.Format.Target.Valid() {
		return fmt.Errorf("unknown %v", u.Format.Target)
	}
	for _, d := range []Dialect{u.Format.Dialect, u.Conventions.Reasons} {
		if d != 0 && d != JDK17 && d != JDK25 {
			return fmt.Errorf("unknown dialect %d", uint8(d))
		}
	}
	return nil
}

type countingReader struct {
	r     io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.count += int64(n)
	return n, err
}

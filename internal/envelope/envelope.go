// Package envelope frames the records of jitkit's file formats, and reads and
// writes their msgpack bodies without trusting a declared length.
//
// A record is a 20-byte header and a body. Numbers are big-endian.
//
//	offset  size
//	0       8     magic
//	8       4     version
//	12      4     length of the body
//	16      4     CRC-32 (IEEE) of bytes 0..15 and the body
//
// The header is the same in every version, so that a reader can tell a newer
// record from a damaged one.
package envelope

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// HeaderSize is the number of bytes before a record's body.
const HeaderSize = 20

const (
	versionAt  = 8
	lengthAt   = 12
	checksumAt = 16
)

// The reasons for which a record is refused. Errors wrap them.
var (
	ErrMagic    = errors.New("wrong magic number")
	ErrNewer    = errors.New("written by a newer version of jitkit")
	ErrDamaged  = errors.New("damaged")
	ErrTooLarge = errors.New("too large")
)

// Format is one kind of record.
type Format struct {
	Magic   string // 8 bytes
	Version uint32 // the one that is written, and the newest that is read; from 1
	MaxBody int    // bytes; below 2 GiB
}

// Append appends a record to dst, with the body that write produces.
func (f Format) Append(dst []byte, write func(*Writer)) ([]byte, error) {
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(append(dst, f.Magic...), f.Version)
	dst = binary.BigEndian.AppendUint64(dst, 0) // length and checksum
	w := newWriter(dst)
	write(w)
	dst = w.buffer.Bytes()
	header, body := dst[start:start+HeaderSize], dst[start+HeaderSize:]
	if len(body) > f.MaxBody {
		return dst[:start], f.tooLarge(int64(len(body)))
	}
	binary.BigEndian.PutUint32(header[lengthAt:], uint32(len(body)))
	binary.BigEndian.PutUint32(header[checksumAt:], checksum(header, body))
	return dst, nil
}

// Record is a record whose checksum was right.
type Record struct {
	Version uint32
	Body    []byte
}

// Read reads one record from r, and no byte more. It returns io.EOF if r is at
// its end. After a wrong checksum or a newer version, r is at the record's end.
func (f Format) Read(r io.Reader) (Record, error) {
	var header [HeaderSize]byte
	n, err := io.ReadFull(r, header[:])
	magic := min(n, len(f.Magic))
	switch {
	case string(header[:magic]) != f.Magic[:magic]:
		return Record{}, fmt.Errorf("%w % x", ErrMagic, header[:magic])
	case err == io.ErrUnexpectedEOF:
		return Record{}, fmt.Errorf("%w: cut off after %d of the header's %d bytes", ErrDamaged, n, HeaderSize)
	case err != nil:
		return Record{}, err
	}
	length := int64(binary.BigEndian.Uint32(header[lengthAt:]))
	if length > int64(f.MaxBody) {
		return Record{}, f.tooLarge(length)
	}
	body, err := readBody(r, int(length))
	if err != nil {
		return Record{}, err
	}
	if stored, sum := binary.BigEndian.Uint32(header[checksumAt:]), checksum(header[:], body); stored != sum {
		return Record{}, fmt.Errorf("%w: the checksum is %08x, but the bytes give %08x", ErrDamaged, stored, sum)
	}
	version := binary.BigEndian.Uint32(header[versionAt:])
	switch {
	case version > f.Version:
		return Record{}, fmt.Errorf("%w: format version %d, and this one reads up to %d", ErrNewer, version, f.Version)
	case version == 0:
		return Record{}, fmt.Errorf("%w: there is no format version 0", ErrDamaged)
	}
	return Record{version, body}, nil
}

// readBody grows its buffer only as bytes arrive, so a false length costs little.
func readBody(r io.Reader, length int) ([]byte, error) {
	const firstStep = 64 << 10
	var body []byte
	for len(body) < length {
		step := min(length-len(body), max(firstStep, len(body)))
		body = slices.Grow(body, step)
		n, err := io.ReadFull(r, body[len(body):len(body)+step])
		body = body[:len(body)+n]
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			return nil, fmt.Errorf("%w: cut off after %d of the body's %d bytes", ErrDamaged, len(body), length)
		}
		if err != nil {
			return nil, err
		}
	}
	return body, nil
}

func (f Format) tooLarge(length int64) error {
	return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, length, f.MaxBody)
}

func checksum(header, body []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(header[:checksumAt]), crc32.IEEETable, body)
}

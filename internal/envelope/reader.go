package envelope

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Reader reads a body's msgpack values. It keeps the first error and returns
// zeros from then on, so that callers read like the grammar. Every length is
// checked against the bytes that are left.
type Reader struct {
	body    []byte
	rest    bytes.Reader
	decoder *msgpack.Decoder
	start   int // of the value being read
	err     error
}

// NewReader returns a Reader of body.
func NewReader(body []byte) *Reader {
	r := &Reader{body: body}
	r.rest.Reset(body)
	r.decoder = msgpack.NewDecoder(&r.rest)
	return r
}

// Err returns the first error, which wraps ErrDamaged.
func (r *Reader) Err() error { return r.err }

// End is Err, after checking that no byte is left.
func (r *Reader) End() error {
	if left := r.rest.Len(); left > 0 {
		r.start = r.offset()
		r.Fail("%d bytes are left over", left)
	}
	return r.err
}

// Fail records what is wrong with the last value read, unless there is an error already.
func (r *Reader) Fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: at byte %d of the body: %s", ErrDamaged, r.start, fmt.Sprintf(format, args...))
		r.rest.Reset(nil)
	}
}

func (r *Reader) offset() int { return len(r.body) - r.rest.Len() }

// next reads one value, or the head of one, with decode.
func next[T any](r *Reader, want string, decode func(*msgpack.Decoder) (T, error)) (zero T) {
	if r.err != nil {
		return zero
	}
	r.start = r.offset()
	v, err := decode(r.decoder)
	switch {
	case err == nil:
		return v
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		r.Fail("want %s, but the body ends", want)
	default:
		r.Fail("want %s, found msgpack type 0x%02x", want, r.body[r.start])
	}
	return zero
}

// Bool reads a boolean.
func (r *Reader) Bool() bool { return next(r, "a boolean", (*msgpack.Decoder).DecodeBool) }

// Uint reads an integer as 64 bits; a negative one gives its two's complement.
func (r *Reader) Uint() uint64 { return next(r, "an integer", (*msgpack.Decoder).DecodeUint64) }

// Int reads a signed integer.
func (r *Reader) Int() int64 {
	v := next(r, "an integer", (*msgpack.Decoder).DecodeInt64)
	if v < 0 && r.body[r.start] == msgpcode.Uint64 {
		r.Fail("%d is above %d", uint64(v), int64(math.MaxInt64))
		return 0
	}
	return v
}

// IntIn reads an integer that must lie in low..high.
func (r *Reader) IntIn(low, high int64) int64 {
	v := r.Int()
	if v < low || v > high {
		r.Fail("%d is outside %d..%d", v, low, high)
		return 0
	}
	return v
}

// length reads a count of things that take at least size bytes each. Nil counts as empty.
func (r *Reader) length(want string, size int, decode func(*msgpack.Decoder) (int, error)) int {
	n := max(next(r, want, decode), 0)
	if left := r.rest.Len(); n > left/size {
		r.Fail("%s of length %d cannot fit in the %d bytes left", want, n, left)
		return 0
	}
	return n
}

// Bytes reads a byte string or a string. The result is part of the body, and nil if empty.
func (r *Reader) Bytes() []byte {
	return r.take(r.length("a string", 1, (*msgpack.Decoder).DecodeBytesLen))
}

func (r *Reader) take(n int) []byte {
	if n == 0 {
		return nil
	}
	at := r.offset()
	_, _ = r.rest.Seek(int64(n), io.SeekCurrent) // n was checked
	return r.body[at : at+n : at+n]
}

// Text reads a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Array reads the length of an array, which is at most the number of bytes left.
func (r *Reader) Array() int { return r.length("an array", 1, (*msgpack.Decoder).DecodeArrayLen) }

// Tuple reads the head of an array that must have n values.
func (r *Reader) Tuple(n int) {
	if found := r.Array(); found != n {
		r.Fail("want an array of %d values, found one of %d", n, found)
	}
}

// Keys reads a map with string keys. The loop's body must read each key's value.
func (r *Reader) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for range r.length("a map", 2, (*msgpack.Decoder).DecodeMapLen) {
			if key := r.Text(); r.err != nil || !yield(key) {
				return
			}
		}
	}
}

// ReadList reads an array with one value for each item; an empty one gives nil.
// The slice grows with the items read, not with the count declared.
func ReadList[T any](r *Reader, read func(*Reader) T) []T {
	const mostAhead = 256
	n := r.Array()
	if n == 0 {
		return nil
	}
	items := make([]T, 0, min(n, mostAhead))
	for len(items) < n && r.err == nil {
		items = append(items, read(r))
	}
	return items
}

package envelope

import (
	"bytes"

	"github.com/vmihailenco/msgpack/v5"
)

// Writer writes a body's msgpack values, each in its shortest form, so that
// equal values give equal bytes. It writes to memory and cannot fail.
type Writer struct {
	buffer  *bytes.Buffer
	encoder *msgpack.Encoder
}

func newWriter(dst []byte) *Writer {
	buffer := bytes.NewBuffer(dst)
	return &Writer{buffer, msgpack.NewEncoder(buffer)}
}

// Bool writes a boolean.
func (w *Writer) Bool(v bool) { _ = w.encoder.EncodeBool(v) }

// Int writes a signed integer.
func (w *Writer) Int(v int64) { _ = w.encoder.EncodeInt(v) }

// Uint writes an unsigned integer.
func (w *Writer) Uint(v uint64) { _ = w.encoder.EncodeUint(v) }

// Text writes a string.
func (w *Writer) Text(s string) { _ = w.encoder.EncodeString(s) }

// Bytes writes a byte string.
func (w *Writer) Bytes(b []byte) {
	_ = w.encoder.EncodeBytesLen(len(b))
	w.buffer.Write(b)
}

// Array starts an array; n values must follow.
func (w *Writer) Array(n int) { _ = w.encoder.EncodeArrayLen(n) }

// Map starts a map; n pairs of key and value must follow.
func (w *Writer) Map(n int) { _ = w.encoder.EncodeMapLen(n) }

// WriteList writes an array with one value for each item.
func WriteList[T any](w *Writer, items []T, write func(*Writer, T)) {
	w.Array(len(items))
	for _, item := range items {
		write(w, item)
	}
}

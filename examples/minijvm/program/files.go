package program

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
)

// read gives parse the folder's file of the given name, or else NAME.gz.
func (p *Program) read(name string, parse func(io.Reader) error) error {
	data, err := fs.ReadFile(p.files, path.Join(p.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		if compressed, missing := fs.ReadFile(p.files, path.Join(p.dir, name+".gz")); missing == nil {
			data, err = compressed, nil
		}
	}
	if err != nil {
		return err
	}
	if err := parse(bytes.NewReader(data)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (p *Program) readJSON(name string, v any) error {
	return p.read(name, func(r io.Reader) error { return decodeJSON(r, v) })
}

func decodeJSON(r io.Reader, v any) error {
	decoder, err := newDecoder(r)
	if err != nil {
		return err
	}
	if err = decoder.Decode(v); err == io.EOF {
		return errors.New("it is empty")
	}
	return err
}

// newDecoder reads JSON that may be compressed.
func newDecoder(r io.Reader) (*json.Decoder, error) {
	buffered := bufio.NewReader(r)
	if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" {
		return json.NewDecoder(buffered), nil
	}
	plain, err := gzip.NewReader(buffered)
	return json.NewDecoder(plain), err
}

package codestream

import "slices"

// reframe turns a plain stream into one of the given format.
func reframe(plain []byte, format Format) ([]byte, error) {
	stream := make([]byte, 0, len(plain))
	err := new(Decoder).walkPlain(plain, format, visitorFunc(func(f Field) {
		if format.TypeInfo {
			stream = appendTypeRecord(stream, f)
		}
		stream = appendField(stream, plain, f, format)
	}))
	if err == nil {
		err = checkSize(len(stream))
	}
	if err != nil {
		return nil, err
	}
	return stream, nil
}

// walkPlain visits the fields of the encoder's output for the given format.
func (d *Decoder) walkPlain(plain []byte, format Format, visitor fieldVisitor) error {
	if format.TypeInfo = false; format.Target.BigEndian() {
		format.Target = 0
	}
	return d.walk(plain, format, visitor)
}

func appendTypeRecord(b []byte, f Field) []byte {
	return append(append(b, byte(f.width()), byte(len(f.Label))), f.Label...)
}

// appendField copies a field of a plain stream, in the format's byte order.
func appendField(b, plain []byte, f Field, format Format) []byte {
	start := len(b)
	b = append(b, plain[f.Offset:f.Offset+f.Size]...)
	if format.Target.BigEndian() {
		slices.Reverse(b[start : start+f.width()])
	}
	return b
}

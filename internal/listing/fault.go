package listing

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/dumptext"
)

// Fault describes err. For a fault in u's stream it adds the bytes there.
func Fault(u *codestream.Unit, err error) string {
	var fault *codestream.DecodeError
	if !errors.As(err, &fault) || fault.Offset >= len(u.Stream) {
		return err.Error()
	}
	there := u.Stream[fault.Offset:]
	return fmt.Sprintf("%v; the bytes there are % x", err, there[:min(len(there), bytesPerRow)])
}

// Refusal gives the installer's message, with the field and the site at its
// address. code is nil if the stream's start is missing.
func Refusal(u *codestream.Unit, code *codestream.Code, r *dumptext.Refusal) string {
	text := fmt.Sprintf("HotSpot refused the stream: %s; 0x%016x is ", cmp.Or(r.Message, "no message"), r.Address)
	if code == nil {
		return text + afterLastField(u.Stream)
	}
	var last codestream.Field
	found := false
	err := codestream.Fields(u.Stream, u.Format, func(f codestream.Field) {
		if f.Offset-f.TypeRecord <= r.Offset {
			last, found = f, r.Offset < f.Offset+f.Size
		}
	})
	n := newNames(u, code)
	var fault *codestream.DecodeError
	switch {
	case found:
		text += fmt.Sprintf("at the field %s, stream offset %d", n.field(nil, last), last.Offset)
	case errors.As(err, &fault) && fault.Label != "" && r.Offset-fault.Offset <= len(fault.Label)+2:
		text += fmt.Sprintf("at the field %s, stream offset %d", fault.Label, fault.Offset)
	default:
		return text + fmt.Sprintf("at stream offset %d, beyond what can be decoded", r.Offset)
	}
	if last.Site >= 0 {
		text += ", in " + string(n.numberedSite(nil, last.Site))
	}
	return text
}

// afterLastField names the field that ends tail, which only its type record can tell.
func afterLastField(tail []byte) string {
	const longestLabel = 32
	for _, width := range []int{1, 2, 4, 8} {
		for length := 2; length <= longestLabel && length+width+2 <= len(tail); length++ {
			record := tail[len(tail)-width-length-2:]
			label := record[2 : 2+length]
			if int(record[0]) == width && int(record[1]) == length && !bytes.ContainsFunc(label, func(r rune) bool { return r < '0' || r > 'z' }) {
				var value [8]byte
				copy(value[:], record[2+length:])
				return fmt.Sprintf("at the field %s = %d", label, binary.LittleEndian.Uint64(value[:]))
			}
		}
	}
	return "at a field that the log does not identify"
}

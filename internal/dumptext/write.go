package dumptext

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// firstAddress is where a written dump's chunks claim to start.
const firstAddress = 0x00007f0000000000

// Append appends the text that -Djvmci.DumpSerializedCode prints for a stream
// with the given chunks. The addresses are made up, and the same every time.
func Append(text []byte, name string, chunks [][]byte) []byte {
	total := 0
	for _, chunk := range chunks {
		total += len(chunk)
	}
	header := uint64(firstAddress)
	text = fmt.Appendf(text, "Dumping serialized HotSpotCompiledMethod data for %s (head: 0x%016x, chunks: %d, total data size:%d):\n",
		name, header, len(chunks), total)
	for i, chunk := range chunks {
		start := header + chunkHeader
		end := start + uint64(len(chunk))
		text = fmt.Appendf(text, "[CHUNK %d: address=0x%016x, data=0x%016x:0x%016x, data size=%d]\n", i, header, start, end, len(chunk))
		for at := 0; at < len(chunk); at += rowBytes {
			text = appendRow(text, start+uint64(at), chunk[at:min(at+rowBytes, len(chunk))])
		}
		text = append(text, '\n')
		header = end&^15 + 16
	}
	return text
}

// appendRow ends only a full row with its characters and a newline, as HotSpot does.
func appendRow(text []byte, address uint64, row []byte) []byte {
	var word [8]byte
	binary.BigEndian.PutUint64(word[:], address)
	text = append(hex.AppendEncode(append(text, "0x"...), word[:]), ':')
	for i, b := range row {
		if i%2 == 0 {
			text = append(text, ' ')
		}
		text = append(text, upperDigits[b>>4], upperDigits[b&15])
	}
	if len(row) < rowBytes {
		return text
	}
	return append(appendCharacters(append(text, columnGap...), row), '\n')
}

func appendCharacters(text, row []byte) []byte {
	for _, b := range row {
		if b < ' ' || b > '~' {
			b = '.'
		}
		text = append(text, b)
	}
	return text
}

package codestream_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
)

// Short lists are written into one block, and an odd element ends the run.
func TestListsOfEveryLengthAroundABlock(t *testing.T) {
	for length := 1; length < 100; length++ {
		for _, odd := range []int{-1, 0, length / 2, length - 1} {
			info := &debuginfo.Info{Frames: []debuginfo.Frame{{}}}
			for i := range length {
				oop, value := debuginfo.Oop{At: debuginfo.AtSP(8 * i), Size: 8}, debuginfo.Const(abi.Int, int64(-1-i)<<20)
				if i == odd {
					oop.Derived, oop.Base, value = true, debuginfo.AtSP(4), debuginfo.Value{Kind: abi.Long, Form: debuginfo.Raw, Bits: 1 << 60}
				}
				info.Oops, info.Frames[0].Locals = append(info.Oops, oop), append(info.Frames[0].Locals, value)
			}
			code := &codestream.Code{Sites: []codestream.Site{{Kind: codestream.SiteSafepoint, Debug: info}}}
			stream, err := codestream.Encode(code, codestream.Format{})
			if err != nil {
				t.Fatal(err)
			}
			got, err := codestream.Decode(stream, codestream.Format{})
			if diff := cmp.Diff(code, got); diff != "" || err != nil {
				t.Fatalf("%d elements, odd at %d: %v (-want +got):\n%s", length, odd, err, diff)
			}
		}
	}
}

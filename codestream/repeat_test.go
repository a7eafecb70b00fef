package codestream_test

import (
	"reflect"
	"testing"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/fixtures"
)

// checkShared requires DecodeShared to give what Decode does, and returns how many parts it shared.
func checkShared(t *testing.T, d *codestream.Decoder, stream []byte, format codestream.Format) (shared int) {
	want, wantErr := codestream.Decode(stream, format)
	got, repeats, err := d.DecodeShared(stream, format)
	if !reflect.DeepEqual(err, wantErr) || err == nil && (!reflect.DeepEqual(got, want) || len(repeats) != len(want.Sites)) {
		t.Fatalf("DecodeShared gave another Code, or the error %v in place of %v", err, wantErr)
	}
	for i := 0; err == nil && i < len(repeats); i++ {
		r, own := repeats[i], int32(i)
		if r == (codestream.Repeat{OopMap: own, Scopes: own}) {
			continue
		}
		oops, scopes := want.Sites[r.OopMap].Debug, want.Sites[r.Scopes].Debug
		both := &debuginfo.Info{MaxRegisterSize: oops.MaxRegisterSize, Oops: oops.Oops, CalleeSave: oops.CalleeSave, Objects: scopes.Objects, Frames: scopes.Frames}
		firsts := repeats[r.OopMap].OopMap == r.OopMap && repeats[r.Scopes].Scopes == r.Scopes
		if shared++; max(r.OopMap, r.Scopes) > own || !firsts || !reflect.DeepEqual(both, want.Sites[i].Debug) {
			t.Fatalf("site %d does not repeat %+v", i, r)
		}
	}
	return shared
}

func TestDecodeSharedIsDecode(t *testing.T) {
	units, err := fixtures.Samples("graal-amd64")
	if err != nil {
		t.Fatal(err)
	}
	var d codestream.Decoder
	shared := 0
	for _, u := range units {
		shared += checkShared(t, &d, u.Stream, u.Format)
		for at := 7; at < len(u.Stream); at += 211 {
			u.Stream[at]++
			checkShared(t, &d, u.Stream, u.Format)
			u.Stream[at]--
		}
	}
	if shared < len(units) {
		t.Errorf("only %d sites of %d units shared anything", shared, len(units))
	}
}

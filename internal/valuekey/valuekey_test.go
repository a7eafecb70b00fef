package valuekey_test

import (
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/valuekey"
)

func streamHolds(v debuginfo.Value) bool {
	info := &debuginfo.Info{Objects: []debuginfo.VirtualObject{{Values: []debuginfo.Value{v}}}}
	stream, err := codestream.Encode(&codestream.Code{Sites: []codestream.Site{{Kind: codestream.SiteSafepoint, Debug: info}}}, codestream.Format{})
	if err != nil {
		return false
	}
	code, err := codestream.Decode(stream, codestream.Format{})
	return err == nil && code.Sites[0].Debug.Objects[0].Values[0] == v
}

func TestKeysAndIndexesDiffer(t *testing.T) {
	byKey, byIndex := map[valuekey.Key]debuginfo.Value{}, map[uint8]debuginfo.Value{}
	var v debuginfo.Value
	for v.Kind = range abi.Object + 1 {
		for v.Form = range debuginfo.Handle + 1 {
			for v.Shape = range debuginfo.Vector + 1 {
				for _, v.AddFrameSize = range []bool{false, true} {
					key, otherBits := valuekey.Of(v), v
					if otherBits.Bits = -1; valuekey.View([]debuginfo.Value{v, otherBits})[1] != (valuekey.Keyed{Key: key, Bits: -1}) {
						t.Fatalf("%q is not laid out as a Keyed", otherBits)
					}
					if other, taken := byKey[key]; taken {
						t.Errorf("%#v has the key of %#v", v, other)
					}
					if byKey[key] = v; !streamHolds(v) {
						continue
					}
					if other, taken := byIndex[key.Index()]; taken {
						t.Errorf("%q has the index of %q", v, other)
					}
					byIndex[key.Index()] = v
				}
			}
		}
	}
	if len(byIndex) < 60 {
		t.Errorf("a stream holds only %d keys", len(byIndex))
	}
}

package cont_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/envelope"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

func (w *world) save(conts ...*cont.Continuation) []byte {
	var b bytes.Buffer
	w.Check(cont.Save(&b, w.Thread, w.Codec(w.Thread), conts...))
	return b.Bytes()
}

func (w *world) tryRestore(data []byte) ([]*cont.Continuation, error) {
	return cont.Restore(bytes.NewReader(data), w.Thread, w.Codec(w.Thread), w.outer, w.inner)
}

func (w *world) restore(data []byte) []*cont.Continuation {
	conts, err := w.tryRestore(data)
	w.Check(err)
	return conts
}

func TestSnapshotRestoresAnywhereAnyNumberOfTimes(t *testing.T) {
	eachMix(t, climb, cont.Options{}, func(t *testing.T, w *world) {
		c := w.start(w.outer, "main", 2)
		w.step(c, 0, 0, cont.Yielded)
		data := w.save(c, w.start(nil, "main", 0))
		toy.Equal(t, "a second snapshot is the same", bytes.Equal(data, w.save(c, w.start(nil, "main", 0))), true)
		finish := func(w *world, c *cont.Continuation) {
			w.Collect(w.Thread)
			w.step(c, 0, 1010, cont.Yielded)
			w.step(c, 0, 1011, cont.Yielded)
			w.step(c, 0, 1009, cont.Done)
		}
		finish(w, c)
		for _, target := range toy.Targets() {
			other := newWorld(t, toy.New(t, nmethod.Config{Target: target}, climb).Define().Compile(), cont.Options{})
			for range 2 {
				conts := other.restore(data)
				toy.Equal(t, "objects, with sharing kept", other.Collect(other.Thread), 4)
				finish(other, conts[0])
				other.step(conts[1], 0, 0, cont.Yielded)
				other.Check(conts[1].Close(other.Thread))
			}
		}
	})
}

func sampleWorld(t *testing.T) (*world, *[]*cont.Continuation) {
	w := newWorld(t, toy.New(t, nmethod.Config{Target: abi.Portable}, nested).Define(), cont.Options{LocksTravel: true})
	return w, w.bindChildren("child")
}

// sampleV1 has a parent that holds a lock, an unstarted continuation, and the parent's child.
const sampleV1 = "testdata/v1.snapshot"

func TestSnapshotOfVersion1Opens(t *testing.T) {
	w, children := sampleWorld(t)
	data, err := os.ReadFile(sampleV1)
	w.Check(err)
	conts := w.restore(data)
	*children = conts[2:]
	toy.Equal(t, "statuses", fmt.Sprint(conts[0].Status(), conts[1].Status(), conts[2].Status()), "yielded unstarted nested")
	w.step(conts[0], 10, 12, cont.Yielded)
	toy.Equal(t, "locks", w.Locks(), "+1000 -1000")
	w.step(conts[0], 400, 1430, cont.Done)
}

func TestBadSnapshotIsRefusedWithItsCause(t *testing.T) {
	w, _ := sampleWorld(t)
	data, err := os.ReadFile(sampleV1)
	w.Check(err)
	for n := range data {
		if _, err := w.tryRestore(data[:n]); !errors.Is(err, cont.ErrDamaged) {
			t.Fatalf("cut to %d bytes: %v", n, err)
		}
		changed := slices.Clone(data)
		changed[n] ^= 0x10
		if _, err := w.tryRestore(changed); err == nil {
			t.Fatalf("a change to byte %d went unnoticed", n)
		}
	}
	_, err = w.tryRestore(seal(2, nil))
	toy.WantError(t, err, cont.ErrNewer)
	_, err = w.tryRestore([]byte("some other file, of a good length"))
	toy.WantError(t, err, cont.ErrNotSnapshot)
	_, err = w.tryRestore(seal(1, []byte{0x94, 0xDD, 0x7F, 0xFF, 0xFF, 0xFF})) // two thousand million methods
	toy.WantError(t, err, cont.ErrDamaged)
	if _, err = cont.Restore(bytes.NewReader(data), w.Thread, w.Codec(w.Thread)); err == nil || !strings.Contains(err.Error(), `"outer"`) {
		t.Errorf("without its scopes: %v", err)
	}

	changed := newWorld(t, toy.New(t, nmethod.Config{Target: abi.Portable}, nested+"; return 0").Define(), cont.Options{})
	_, err = changed.tryRestore(data)
	toy.WantError(t, err, cont.ErrMethodChanged)
	toy.Equal(t, "interpreted", changed.Interpreted.Load()+w.Interpreted.Load(), 0)
}

func TestSaveNeedsScopesAndInterpreters(t *testing.T) {
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		w := newWorld(t, toy.New(t, config, climb).Compile(), cont.Options{})
		c := w.start(nil, "main", 0)
		w.step(c, 0, 0, cont.Yielded)
		var out bytes.Buffer
		toy.WantError(t, cont.Save(&out, w.Thread, w.Codec(w.Thread), c), guest.ErrNoCode)
		toy.Equal(t, "bytes written", out.Len(), 0)
		w.step(c, 0, 1009, cont.Done)
		toy.WantError(t, cont.Save(&out, w.Thread, w.Codec(w.Thread), c), guest.ErrFinished)
	})
}

// seal frames a body as a snapshot of the given version.
func seal(version uint32, body []byte) []byte {
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("JITKSNAP"), version), uint32(len(body)))
	return append(binary.BigEndian.AppendUint32(header, crc32.ChecksumIEEE(slices.Concat(header, body))), body...)
}

// Whatever restores must be safe to walk and to close, and must save to the same meaning.
func FuzzRestore(f *testing.F) {
	data, err := os.ReadFile(sampleV1)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(data[envelope.HeaderSize:])
	f.Fuzz(func(t *testing.T, body []byte) {
		if len(body) > 64<<10 {
			t.Skip("the toy heap is small")
		}
		w, _ := sampleWorld(t)
		conts, err := w.tryRestore(seal(1, body))
		if err != nil {
			return
		}
		w.Collect(w.Thread)
		first := w.save(conts...)
		if second := w.save(w.restore(first)...); !bytes.Equal(first, second) {
			t.Errorf("saved as\n%x\nand then as\n%x", first, second)
		}
		for _, c := range conts {
			if c.Status() < cont.Nested {
				w.Check(c.Close(w.Thread))
			}
		}
	})
}

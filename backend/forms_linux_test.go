//go:build amd64 || arm64 || s390x

package backend_test

import (
	"encoding/binary"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/arch/ports"
	"github.com/jitkit/jitkit/internal/sys"
	"github.com/jitkit/jitkit/nmethod"
)

// mapFar returns a free page that lies at least the given distance from address.
func mapFar(m *machine, address uint64, distance int64) []byte {
	size := os.Getpagesize()
	for ; distance < 64<<30; distance += 1 << 30 {
		for _, at := range []uint64{address - uint64(distance), address + uint64(distance+int64(size))} {
			at &^= uint64(size - 1)
			page := must(sys.MapAt(at, size))
			if sys.Address(page) == at {
				m.Cleanup(func() { must(0, sys.Unmap(page)) })
				return page
			}
			must(0, sys.Unmap(page))
		}
	}
	m.Skip("the system maps nothing where it is asked to")
	return nil
}

// 3 GiB is beyond a direct call on all targets but s390x, and 5 GiB on that too.
func TestFarCalls(t *testing.T) {
	onEachTarget(t, nmethod.Config{}, func(m *machine) {
		near, _ := m.define("near", abi.Signature{}, (*method).Return).Range()
		for _, distance := range []int64{3 << 30, 5 << 30} {
			page := mapFar(m, near, distance)
			a := ports.For(m.target).NewAssembler(nil, sys.Address(page))
			a.Const(m.IntResult, uint64(distance))
			a.Return()
			copy(page, a.Bytes())
			must(0, unix.Mprotect(page, unix.PROT_READ|unix.PROT_EXEC))
			m.symbols["far"] = sys.Address(page)
			m.expect(guest.Long(distance), m.define("f", abi.Sig(abi.Long), func(b *method) {
				b.CallLeaf("far")
				b.Return()
			}))
		}
	})
}

// The builder only takes the address of data. Other compilers load from it at
// once, and keep references there.
func TestDataSectionForms(t *testing.T) {
	const number, object = 0x0123_4567_89ab_cdef, 0x7_1234_5670
	arm64 := func(first, second uint32) []byte {
		return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, first), second)
	}
	loads := map[abi.Target]map[string][]byte{
		abi.AMD64: {"mov": {0x48, 0x8B, 0x05, 0, 0, 0, 0}},
		abi.ARM64: {"adrp and ldr": arm64(0x90000000, 0xF9400000), "ldr literal": arm64(0x58000000, 0xD503201F)},
		abi.S390X: {"lgrl": {0xC4, 0x28, 0, 0, 0, 0}},
	}
	onEachTarget(t, nmethod.Config{}, func(m *machine) {
		for name, load := range loads[m.target] {
			m.symbols["object"] = object
			define := func(name string, finish func(code *codestream.Code)) *nmethod.Code {
				return m.define(name, abi.Sig(abi.Long), func(b *method) {
					b.LoadObject(b.r, "object")
					b.LoadDataAddress(b.r, [1000]int64{}) // so that the word is on another page than the section's start
					start := len(b.code)
					b.LoadDataAddress(m.IntResult, int64(number))
					copy(b.code[start:], load)
					b.Return()
					b.finish = func(u *codestream.Unit) {
						code := must(u.Decode())
						finish(code)
						must(0, u.SetCode(code))
					}
				})
			}
			m.expect(guest.Long(number), define(name, func(*codestream.Code) {}))

			reference := define(name+" of a reference", func(code *codestream.Code) {
				for _, site := range code.Sites {
					if site.Ref.Kind == codestream.RefObject {
						code.DataPatches = []codestream.DataPatch{{Offset: code.DataSize - 8, Ref: site.Ref}}
					}
				}
			})
			m.expect(guest.Long(object), reference)
			collect(m.thread)
			m.expect(guest.Long(object+16), reference)
		}
	})
}

package toy

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/examples/minijvm/baseline/emit"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
)

// Build installs a method whose body a test writes with the builder itself.
func (vm *VM) Build(f backend.Function, symbols installer.Symbols, body func(*backend.Builder, emit.Emitter)) *nmethod.Code {
	vm.tb.Helper()
	var text []byte
	f.Target = vm.Runtime.Target()
	b := backend.New(&text, f)
	e, _ := emit.New(f.Target, &text)
	b.Prologue()
	body(b, e)
	u, err := b.Unit()
	vm.Check(err)
	code, err := installer.Install(vm.Thread, u, symbols)
	vm.Check(err)
	return code
}

// CheckRegisters has run call a method that fills every register, the frame
// pointer too, and then does what stop writes, which must keep them. One general
// register after another holds a reference, and the next a pointer derived from it.
func (vm *VM) CheckRegisters(t *testing.T, stop func(*backend.Builder, *debuginfo.Info), run func(*nmethod.Method)) {
	t.Helper()
	target := vm.Runtime.Target()
	registers, thread := backend.RegistersOf(target), target.Convention().Thread
	all := slices.Concat(registers.General, registers.Float)
	const first = 2048 // where the thread's fields have room
	fields := vm.Thread.Fields()[first:]
	for i, holder := range registers.General {
		next := (i + 1) % len(registers.General)
		code := vm.Build(backend.Function{Name: "registers"}, nil, func(b *backend.Builder, e emit.Emitter) {
			move := func(op func(abi.Kind, abi.Register, abi.Register, int)) {
				for i, r := range all {
					op(map[bool]abi.Kind{true: abi.Double, false: abi.Long}[target.IsFloat(r)], r, thread, first+8*i)
				}
			}
			move(e.Load)
			base := debuginfo.Location{Register: holder}
			stop(b, &debuginfo.Info{MaxRegisterSize: 8, Oops: []debuginfo.Oop{
				{At: base, Size: 8}, {At: debuginfo.Location{Register: all[next]}, Size: 8, Derived: true, Base: base},
			}})
			move(e.Store)
			b.Return()
		})
		want := make([]uint64, len(all))
		for i := range want {
			want[i] = 0x0101010101010101 * uint64(i+1)
		}
		old := vm.New(vm.Thread, 1, 77)
		want[i], want[next] = uint64(old), uint64(old)+5
		_, err := binary.Encode(fields, binary.NativeEndian, want)
		vm.Check(err)

		run(code.Method())

		got := make([]uint64, len(all))
		_, err = binary.Decode(fields, binary.NativeEndian, got)
		vm.Check(err)
		if want[i], want[next] = got[i], got[i]+5; !slices.Equal(got, want) || guest.Ref(got[i]) == old || vm.Value(guest.Ref(got[i])) != 77 {
			t.Fatalf("with the object from %#x in %s, the registers are\n%#x, want\n%#x", old, target.RegisterName(holder), got, want)
		}
	}
}

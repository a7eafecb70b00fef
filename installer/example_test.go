package installer_test

import (
	"fmt"
	"log"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
	"github.com/jitkit/jitkit/portable"
)

func ExampleInstall() {
	var code []byte
	b := backend.New(&code, backend.Function{Target: abi.Portable, Name: "greeting", Signature: abi.Sig(abi.Object)})
	b.Prologue()
	b.LoadObject(portable.R0, "hello")
	b.Return()
	unit, err := b.Unit()
	if err != nil {
		log.Fatal(err)
	}
	rt, err := nmethod.NewRuntime(nmethod.Config{Target: abi.Portable})
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Close()
	t, err := rt.NewThread()
	if err != nil {
		log.Fatal(err)
	}

	_, err = installer.Install(t, unit, nil)
	fmt.Println(err)

	objects := map[string]uint64{"hello": 0x1000}
	installed, err := installer.Install(t, unit, func(kind installer.SymbolKind, name string) (uint64, bool) {
		address, ok := objects[name]
		return address, ok && kind == installer.Object
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Call(installed.Method()))
	// Output:
	// installing "greeting": unresolved symbols: object "hello"
	// object 0x1000 <nil>
}

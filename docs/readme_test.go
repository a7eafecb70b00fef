package docs_test

import (
	"fmt"
	"log"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/backend"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func Example() {
	rt := must(nmethod.NewRuntime(nmethod.Config{}))
	defer rt.Close()
	thread := must(rt.NewThread())
	sig := abi.Sig(abi.Long, abi.Long)
	must(cont.BindYield(rt, "yield", sig, nil))

	// Compile func ask() long { return yield(6) }. Your own instructions go into code too.
	var code []byte
	b := backend.New(&code, backend.Function{Target: rt.Target(), Name: "ask", Signature: abi.Sig(abi.Long)})
	b.Prologue()
	b.Const(rt.Target().Convention().IntArgs[0], 6)
	b.Call("yield", sig, nil)
	b.Return()
	ask := must(installer.Install(thread, must(b.Unit()), nil)).Method()

	c := must(cont.New(thread, nil, ask))
	fmt.Println(c.Resume(thread, guest.Value{}))
	fmt.Println(c.Resume(thread, guest.Long(42)))
	// Output:
	// long 6 yielded <nil>
	// long 42 done <nil>
}

package main

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/jitkit/jitkit/abi"
)

// Two runtimes and wazero each run generated code, and are signalled by Go's collector, at once.
func TestLivesBesideWazero(t *testing.T) {
	engine := wasmEngine(wazero.NewRuntimeConfig)
	sides := []side{recursion.on(abi.Host()), hostCalls.on(abi.Host()), engine.timeJob(recursion), engine.timeJob(hostCalls)}
	errs := make([]error, len(sides))
	var group sync.WaitGroup
	for i, s := range sides {
		group.Go(func() {
			for range 50 {
				_, err := new(lab).try(s)
				errs[i] = errors.Join(errs[i], err)
				runtime.GC()
			}
		})
	}
	group.Wait()
	if err := errors.Join(errs...); isMissing(err) {
		t.Skip(err)
	} else if err != nil {
		t.Error(err)
	}
}

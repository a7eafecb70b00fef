package nmethod_test

import (
	"testing"
	"time"

	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

// A method with stack arguments returns through the record at the bottom of the
// stack, which must outlive the pages that an idle thread gives back.
func TestCallAfterIdling(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for seconds")
	}
	toy.EachTarget(t, func(t *testing.T, config nmethod.Config) {
		t.Parallel()
		vm := toy.New(t, config, "func last(a b c d e f g h i j) int; return j").Compile()
		vm.Expect(10, "last", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
		time.Sleep(2500 * time.Millisecond)
		vm.Expect(10, "last", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
	})
}

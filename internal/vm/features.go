package vm

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/guest"
)

// hostFeatures has this CPU's features under x/sys/cpu's names, in lower case.
var hostFeatures = sync.OnceValue(func() map[string]bool {
	features := map[string]bool{}
	if flags, ok := map[abi.Target]any{abi.AMD64: cpu.X86, abi.ARM64: cpu.ARM64, abi.S390X: cpu.S390X}[abi.Host()]; ok {
		for field, value := range reflect.ValueOf(flags).Fields() {
			if name, ok := strings.CutPrefix(field.Name, "Has"); ok {
				features[strings.ToLower(name)] = value.Bool()
			}
		}
	}
	return features
})

// CheckTarget says why the runtime cannot run code for target that needs the given CPU features, or returns nil.
func (rt *Runtime) CheckTarget(target abi.Target, features []string) error {
	if target != rt.config.Target {
		return fmt.Errorf("%w: it is for %v, and the runtime's Config.Target is %v", guest.ErrUnsupported, target, rt.config.Target)
	}
	missing := slices.DeleteFunc(slices.Clone(features), func(name string) bool {
		return rt.native && hostFeatures()[strings.ToLower(name)]
	})
	if len(missing) > 0 {
		return fmt.Errorf("%w: it needs the CPU features %q", guest.ErrUnsupported, missing)
	}
	return nil
}

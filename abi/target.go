// Package abi names what a backend and the runtime must agree on: targets,
// registers, value kinds, signatures, calling conventions and the thread's
// fields. It describes every target on every host.
package abi

import (
	"fmt"
	"runtime"
	"strings"
)

// Target is an instruction set together with its frame layout.
type Target uint8

// The targets. The numbers are stored in unit files.
const (
	AMD64 Target = iota + 1
	ARM64
	S390X
	// Portable is jitkit's own instruction set, which a Go loop runs on any host.
	Portable
)

var targetNames = [...]string{AMD64: "amd64", ARM64: "arm64", S390X: "s390x", Portable: "portable"}

// Valid reports whether t is one of the targets.
func (t Target) Valid() bool { return t >= AMD64 && t <= Portable }

func (t Target) String() string {
	if !t.Valid() {
		return fmt.Sprintf("target(%d)", uint8(t))
	}
	return targetNames[t]
}

// BigEndian reports the byte order of the target's code streams.
func (t Target) BigEndian() bool { return t == S390X }

// ParseTarget is the inverse of [Target.String]. It ignores letter case.
func ParseTarget(name string) (Target, error) {
	for t := AMD64; t <= Portable; t++ {
		if strings.EqualFold(name, targetNames[t]) {
			return t, nil
		}
	}
	return 0, fmt.Errorf("unknown target %q: want one of %s", name, strings.Join(targetNames[AMD64:], ", "))
}

// Host returns the target that is native to this build, or Portable if there
// is none. Whether the system lets it run is for nmethod.Supported to say.
func Host() Target {
	if t, err := ParseTarget(runtime.GOARCH); err == nil && runtime.GOOS == "linux" {
		return t
	}
	return Portable
}

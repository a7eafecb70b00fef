// Package ports lists the targets' ports.
package ports

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/amd64"
	"github.com/jitkit/jitkit/internal/arch/arm64"
	"github.com/jitkit/jitkit/internal/arch/portable"
	"github.com/jitkit/jitkit/internal/arch/s390x"
)

var ports = [...]*arch.Port{
	abi.AMD64:    &amd64.Port,
	abi.ARM64:    &arm64.Port,
	abi.S390X:    &s390x.Port,
	abi.Portable: &portable.Port,
}

// For returns the port to a target, or nil if there is none.
func For(target abi.Target) *arch.Port {
	if int(target) >= len(ports) {
		return nil
	}
	return ports[target]
}

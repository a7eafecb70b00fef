// Package ports lists the targets' ports.
package ports

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/amd64"
	"github.com/jitkit/jitkit/internal/arch/portable"
)

var ports = [...]*arch.Port{
	abi.AMD64:    &amd64.Port,
	abi.Portable: &portable.Port,
}

// For returns the port to a target, or nil if there is none.
func For(target abi.Target) *arch.Port {
	if int(target) >= len(ports) {
		return nil
	}
	return ports[target]
}

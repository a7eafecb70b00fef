// Package captured embeds Graal's code for the programs in tools/hotspot/programs.
package captured

import (
	"embed"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/program"
)

//go:embed wide narrow arm64 arm64-narrow
var files embed.FS

// Load returns the programs with Graal's code for arm64 if that is the target,
// and otherwise for amd64. narrow chooses 4-byte references.
func Load(target abi.Target, narrow bool) (*program.Program, error) {
	wideDir, narrowDir := "wide", "narrow"
	if target == abi.ARM64 {
		wideDir, narrowDir = "arm64", "arm64-narrow"
	}
	if narrow {
		return program.Load(files, narrowDir)
	}
	return program.Load(files, wideDir)
}

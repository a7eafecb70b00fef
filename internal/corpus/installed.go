package corpus

import "encoding/json"

// InstalledTables are patterns for the files of [Installed] records. The units
// that a file describes are in its folder.
var InstalledTables = []string{"installed.jsonl*", "run/*/installed.jsonl*"}

// Installed is what HotSpot's installer made of the [Entry] with the same ID.
// Calls are filed under their return addresses.
type Installed struct {
	ID            string
	FrameWords    int
	VerifiedEntry int
	Sizes         struct{ OopMaps, ScopesPcs, ScopesData int } // in bytes
	OopMaps       []struct {
		PC      int
		Entries []string // "LOC oop", "LOC narrowoop" or "LOC derived BASE"
	}
	PCDescs            []PCDesc
	Handlers           []struct{ PC, HandlerPos int }
	ImplicitExceptions []struct{ PC, ContinueAt int }
}

// PCDesc has the scopes at a pc, outermost first. A value is a string, or the
// definition of a virtual object where that first appears.
type PCDesc struct {
	PC                 int
	Reexecute, Rethrow bool
	Objects            []json.RawMessage
	Frames             []struct {
		Method, BCI   int
		Locals, Stack []json.RawMessage
		Monitors      []json.RawMessage
	}
}

// ReadInstalled returns the records of a file.
func (c Corpus) ReadInstalled(file string) ([]*Installed, error) {
	return readLines[Installed](c, file)
}

package guest

import "fmt"

// Status is a continuation's stage of life. Package cont repeats these names.
type Status uint32

// The statuses. The first three can be resumed.
const (
	Unstarted Status = iota
	Yielded
	Preempted
	// Nested is suspended inside another continuation, and goes on when that does.
	Nested
	Running
	// Done has returned, failed or been closed.
	Done
)

func (s Status) String() string {
	if s > Done {
		return fmt.Sprintf("status(%d)", uint32(s))
	}
	return [...]string{"unstarted", "yielded", "preempted", "nested", "running", "done"}[s]
}

package main

import (
	"encoding/binary"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/nmethod"
)

// The methods of programs/Switches.java, and the one that it calls.
const (
	runName     = "programs.Switches.run_(Lprograms/Switches$Task;)V"
	descendName = "programs.Switches.descend_(Lprograms/Switches$Task;IJJ)J"
	yieldName   = "programs.Host.yield(J)V"
)

var yieldSig = abi.Sig(abi.Void, abi.Long)

// switches is Graal's code for programs/Switches.java, with one task.
type switches struct {
	t    *nmethod.Thread
	run  *nmethod.Method
	task task
}

// yielding returns switches whose Host.yield is a yield to scope.
func (l *lab) yielding(scope *cont.Scope, depth int) *switches {
	t := l.newThread(abi.AMD64)
	must(cont.BindYield(t.Runtime(), yieldName, yieldSig, scope))
	return l.newSwitches(t, depth)
}

func (l *lab) newSwitches(t *nmethod.Thread, depth int) *switches {
	l.installSwitches(t)
	return &switches{t, t.Runtime().Lookup(runName), l.newTask(depth)}
}

func (l *lab) installSwitches(t *nmethod.Thread) {
	for _, e := range ownUnits.read25(l) {
		if name := e.Unit.Name; name == runName || name == descendName {
			must(installer.Install(t, e.Unit, nil))
		}
	}
}

// task is a Switches.Task.
type task struct {
	memory *nmethod.Memory
	ref    guest.Value
	want   int64 // its result
}

// The offsets of a Task's fields, as in captured/program.json.
const (
	saltAt, resultAt, depthAt    = 16, 24, 32
	stayAtLeafAt, descendAgainAt = 36, 37
	taskSize                     = 40
)

const salt = 3

func (l *lab) newTask(depth int) task {
	memory := must(nmethod.MapMemory(taskSize, 0))
	l.closeLater(memory.Close)
	binary.LittleEndian.PutUint64(memory.Bytes[saltAt:], salt)
	binary.LittleEndian.PutUint32(memory.Bytes[depthAt:], uint32(depth))
	return task{memory, guest.Object(guest.Ref(memory.Address)), descend(depth, salt, 7, func(int64) {})}
}

func (k task) steer(p pattern) {
	k.memory.Bytes[stayAtLeafAt], k.memory.Bytes[descendAgainAt] = bit(p.stayAtLeaf), bit(p.descendAgain)
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// checkResult checks the result of a run that has just ended, and clears it.
func (k task) checkResult() {
	result := k.memory.Bytes[resultAt : resultAt+8]
	expect("the task's result", int64(binary.LittleEndian.Uint64(result)), k.want)
	clear(result)
}

// descend is Switches.descend_ in Go.
func descend(depth int, a, b int64, leaf func(int64)) int64 {
	var result int64
	if depth > 1 {
		result = descend(depth-1, a+1, b+a, leaf)
	} else {
		leaf(b)
	}
	return ((result + a) ^ b) + salt
}

package main

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/installer"
	"github.com/jitkit/jitkit/internal/corpus"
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

// calling returns switches whose Host.yield is a call to leaf.
func (l *lab) calling(t *nmethod.Thread, depth int, leaf func(*nmethod.Thread)) *switches {
	must(t.Runtime().Bind(yieldName, yieldSig, nmethod.Java, func(t *nmethod.Thread, _ []guest.Value) nmethod.Outcome {
		leaf(t)
		return nmethod.Outcome{}
	}))
	return l.newSwitches(t, depth)
}

func (l *lab) newSwitches(t *nmethod.Thread, depth int) *switches {
	l.installOwn(t, descendName)
	return &switches{t, l.installOwn(t, runName).Method(), l.newTask(depth)}
}

// call runs the task with no continuation.
func (s *switches) call() {
	must(s.t.Call(s.run, s.task.ref))
	s.task.checkResult()
}

// installOwn installs a method of programs/ that names no class or object.
func (l *lab) installOwn(t *nmethod.Thread, name string) *nmethod.Code {
	entries := ownUnits.read25(l)
	i := slices.IndexFunc(entries, func(e *corpus.Entry) bool { return e.Unit.Name == name })
	if i < 0 {
		check(fmt.Errorf("%s has no %s", capturedDir, name))
	}
	return must(installer.Install(t, entries[i].Unit, nil))
}

// newObject returns zeroed memory for an object that no collector will see.
func (l *lab) newObject(size int) ([]byte, guest.Value) {
	memory := must(nmethod.MapMemory(size, 0))
	l.closeLater(memory.Close)
	return memory.Bytes, guest.Object(guest.Ref(memory.Address))
}

// task is a Switches.Task.
type task struct {
	fields []byte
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
	fields, ref := l.newObject(taskSize)
	binary.LittleEndian.PutUint64(fields[saltAt:], salt)
	binary.LittleEndian.PutUint32(fields[depthAt:], uint32(depth))
	return task{fields, ref, descend(depth, salt, 7, func(int64) {})}
}

func (k *task) steer(p pattern) {
	k.fields[stayAtLeafAt], k.fields[descendAgainAt] = bit(p.stayAtLeaf), bit(p.descendAgain)
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// checkResult checks the result of a run that has just ended, and clears it.
func (k *task) checkResult() {
	result := k.fields[resultAt : resultAt+8]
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
	return ascend(result, a, b)
}

func ascend(result, a, b int64) int64 { return ((result + a) ^ b) + salt }

// defineInterpreters gives both methods what is left of them after a call, for a
// task that yields once. A frame that is deoptimized or restored needs no more.
func (s *switches) defineInterpreters() {
	define := func(name string, locals int, rest func(*guest.Frame) guest.Value) {
		rt := s.t.Runtime()
		must(rt.Define(name, rt.Lookup(name).Signature(), nmethod.Interpreter{
			Locals: locals,
			Run: func(_ *nmethod.Thread, f *guest.Frame) nmethod.Outcome {
				expect("the frame's step", f.Step, guest.AfterCall)
				expect("the frame's task", f.Locals[0], s.task.ref)
				return nmethod.Return(rest(f))
			},
		}))
	}
	define(runName, 1, func(f *guest.Frame) guest.Value {
		binary.LittleEndian.PutUint64(s.task.fields[resultAt:], f.Result.Bits)
		return guest.Value{}
	})
	define(descendName, 8, func(f *guest.Frame) guest.Value {
		const a, b = 2, 4 // the slots of the locals; Host.yield leaves a zero Result
		return guest.Long(ascend(f.Result.Long(), f.Locals[a].Long(), f.Locals[b].Long()))
	})
}

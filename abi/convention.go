package abi

// Convention is a calling convention. Callers must not change its slices.
type Convention struct {
	IntArgs, FloatArgs     []Register // references count as integers
	IntResult, FloatResult Register

	SP     Register
	Thread Register // points at the fields of a ThreadLayout
	// FP is the one register that a callee preserves, or NoRegister. It is an
	// ordinary register to the runtime: frames are not chained through it.
	FP Register
	// Link receives a call's return address. It is NoRegister where a call pushes it.
	Link Register
	// Scratch registers hold nothing on entry to a method.
	Scratch [2]Register

	// StackArgsAt is the offset of the first stack argument from the caller's sp.
	StackArgsAt int
	// PackedStackArgs is set where 4-byte arguments take 4 bytes of stack, not 8.
	PackedStackArgs bool
}

// Arg says where an argument is passed.
type Arg struct {
	Register Register // NoRegister for the stack
	Offset   int      // bytes from the caller's sp, if on the stack
}

func floats(t Target, numbers ...int) []Register {
	registers := make([]Register, len(numbers))
	for i, n := range numbers {
		registers[i] = t.Float(n)
	}
	return registers
}

var conventions = [...]Convention{
	AMD64: {
		IntArgs: []Register{6, 2, 1, 8, 9, 7}, FloatArgs: floats(AMD64, 0, 1, 2, 3, 4, 5, 6, 7),
		IntResult: 0, FloatResult: AMD64.Float(0),
		SP: 4, Thread: 15, FP: 5, Link: NoRegister, Scratch: [2]Register{0, 10},
	},
	ARM64: {
		IntArgs: []Register{1, 2, 3, 4, 5, 6, 7, 0}, FloatArgs: floats(ARM64, 0, 1, 2, 3, 4, 5, 6, 7),
		IntResult: 0, FloatResult: ARM64.Float(0),
		SP: 33, Thread: 28, FP: 29, Link: 30, Scratch: [2]Register{8, 9},
	},
	S390X: {
		IntArgs: []Register{2, 3, 4, 5, 6}, FloatArgs: floats(S390X, 0, 2, 4, 6),
		IntResult: 2, FloatResult: S390X.Float(0),
		SP: 15, Thread: 8, FP: NoRegister, Link: 14, Scratch: [2]Register{1, 0},
		StackArgsAt: 16, PackedStackArgs: true,
	},
	Portable: {
		IntArgs: []Register{1, 2, 3, 4, 5, 6}, FloatArgs: floats(Portable, 0, 1, 2, 3, 4, 5, 6, 7),
		IntResult: 0, FloatResult: Portable.Float(0),
		SP: 15, Thread: 14, FP: 13, Link: NoRegister, Scratch: [2]Register{11, 12},
	},
}

// Convention returns the convention of calls between compiled methods on t:
// HotSpot's Java convention.
func (t Target) Convention() *Convention { return &conventions[t] }

// Locate returns where each parameter of s is passed, and how many bytes of
// stack they take beyond StackArgsAt, rounded up to 16.
func (c *Convention) Locate(s Signature) (args []Arg, stackBytes int) {
	args = make([]Arg, 0, len(s.Params))
	stackBytes = c.locate(s, func(a Arg) { args = append(args, a) })
	return args, stackBytes
}

// StackBytes is the second result of [Convention.Locate].
func (c *Convention) StackBytes(s Signature) int { return c.locate(s, func(Arg) {}) }

func (c *Convention) locate(s Signature, place func(Arg)) (stackBytes int) {
	ints, floats := c.IntArgs, c.FloatArgs
	for _, k := range s.Params {
		free := &ints
		if k.Floating() {
			free = &floats
		}
		if len(*free) > 0 {
			place(Arg{Register: (*free)[0]})
			*free = (*free)[1:]
			continue
		}
		size := 8
		if c.PackedStackArgs && k.Size() == 4 {
			size = 4
		}
		stackBytes = (stackBytes + size - 1) &^ (size - 1)
		place(Arg{NoRegister, c.StackArgsAt + stackBytes})
		stackBytes += size
	}
	return (stackBytes + 15) &^ 15
}

// ResultRegister returns the register that holds a result of kind k.
func (c *Convention) ResultRegister(k Kind) Register {
	if k.Floating() {
		return c.FloatResult
	}
	return c.IntResult
}

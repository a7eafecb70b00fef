package cont_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jitkit/jitkit/cont"
	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/property"
	"github.com/jitkit/jitkit/internal/toy"
	"github.com/jitkit/jitkit/nmethod"
)

// randomProgram returns functions f0, f1, ..., of which each calls only later ones.
func randomProgram(t *rapid.T) string {
	count := rapid.IntRange(1, 5).Draw(t, "functions")
	var b strings.Builder
	for f := range count {
		fmt.Fprintf(&b, "func f%d(x b c d e f g @a i) int\n@own = call new 1 x\n", f)
		for n := range rapid.IntRange(0, 6).Draw(t, "statements") {
			statement := rapid.SampledFrom([]string{
				"y = call yield x", "y = call yieldOuter x", "y = load @a", "y = load @own", "call gc", "trap",
				"ifzero y L; throw @own; L:", "y = call F y b c d e f g @own x", "y = call nestF y b c d e f g @a x",
				"y = call F x b c d e f g @a y catch L @own; L:", "y = call nestF x b c d e f g @own y catch L @own; L:",
				"y = call yield x catch L @own; L:",
			}).Draw(t, "statement")
			if !strings.Contains(statement, "F") || f+1 < count {
				callee := rapid.IntRange(min(f+1, count-1), count-1).Draw(t, "callee")
				b.WriteString(strings.NewReplacer("L", fmt.Sprint("l", n), "F", fmt.Sprint("f", callee)).Replace(statement))
				b.WriteString("; x = mul x 3; x = add x y; x = add x i\n")
			}
		}
		b.WriteString("return x\n")
	}
	return b.String()
}

// model is a continuation as a plain list of frames, in which an object is just its int.
type model struct {
	funcs  map[string]*toy.Func
	frames []modelFrame
}

type modelFrame struct {
	fn     *toy.Func
	pc     int
	locals map[string]int32
	bottom bool // of a continuation
}

func (m *model) clone() *model {
	c := &model{m.funcs, slices.Clone(m.frames)}
	for i := range c.frames {
		c.frames[i].locals = maps.Clone(c.frames[i].locals)
	}
	return c
}

func (m *model) push(name string, args []int32, bottom bool) {
	f := modelFrame{m.funcs[name], 0, map[string]int32{}, bottom}
	for i, a := range args {
		f.locals[f.fn.Locals[i]] = a
	}
	m.frames = append(m.frames, f)
}

// finishCall gives the top frame the result of its call, or throws v. It reports whether any frame is left.
func (m *model) finishCall(v int32, thrown bool) bool {
	for ; len(m.frames) > 0; m.frames = m.frames[:len(m.frames)-1] {
		f := &m.frames[len(m.frames)-1]
		switch in := f.fn.Code[f.pc]; {
		case !thrown:
			f.locals[in.Dst], f.pc = v, f.pc+1
			return true
		case in.Catch != "":
			f.locals[in.Caught], f.pc = v, f.fn.Labels[in.Catch]
			return true
		}
	}
	return false
}

// run goes on until the outermost continuation stops, and says how.
func (m *model) run() string {
	for {
		f := &m.frames[len(m.frames)-1]
		in, args := f.fn.Code[f.pc], make([]int32, 0, 9)
		for _, operand := range in.Args {
			n, _ := toy.Number(operand)
			args = append(args, n+f.locals[operand])
		}
		switch callee, nests := strings.CutPrefix(in.Name, "nest"); {
		case in.Op == "add":
			m.finishCall(args[0]+args[1], false)
		case in.Op == "mul":
			m.finishCall(args[0]*args[1], false)
		case in.Op == "load" || in.Name == "new":
			m.finishCall(args[len(args)-1], false)
		case in.Op == "ifzero" && args[0] == 0:
			f.pc = f.fn.Labels[in.Name]
		case in.Op == "return" || in.Op == "throw":
			if m.frames = m.frames[:len(m.frames)-1]; !m.finishCall(args[0], in.Op == "throw") {
				return fmt.Sprint(in.Op, args[0])
			}
		case strings.HasPrefix(in.Name, "yield"):
			innermost := len(m.frames) - 1
			for !m.frames[innermost].bottom {
				innermost--
			}
			if innermost == 0 || in.Name == "yieldOuter" {
				return fmt.Sprint("yield", args[0])
			}
			m.frames = m.frames[:innermost] // nobody resumes a child that has yielded
			m.finishCall(args[0], false)
		case m.funcs[callee] != nil:
			m.push(callee, args, nests)
		default:
			f.pc++
		}
	}
}

// pair is a continuation and its model.
type pair struct {
	real  *cont.Continuation
	model *model
}

func (p pair) resume(t *rapid.T, w *world, throw bool) {
	in, want := rapid.Int32Range(0, 2).Draw(t, "value"), ""
	if started := p.real.Status() != cont.Unstarted; (started || throw) && !p.model.finishCall(in, throw) {
		want = fmt.Sprint("throw", in)
	} else {
		want = p.model.run()
	}
	var v guest.Value
	var status cont.Status
	var err error
	if throw {
		v, status, err = p.real.Throw(w.Thread, w.New(w.Thread, 1, in))
	} else {
		v, status, err = p.real.Resume(w.Thread, guest.Int(in))
	}
	got := fmt.Sprint(map[cont.Status]string{cont.Yielded: "yield", cont.Done: "return"}[status], v.Int())
	if e, ok := err.(*guest.Exception); ok {
		got, err = fmt.Sprint("throw", w.Value(e.Ref)), nil
	}
	if got != want || err != nil {
		t.Fatalf("got %s, %v; the model says %s", got, err, want)
	}
}

func TestRandomProgramsAgreeWithAModel(outer *testing.T) {
	toy.EachTarget(outer, func(outer *testing.T, config nmethod.Config) {
		property.Check(outer, 1000, func(t *rapid.T) {
			w := newWorld(outer, toy.New(outer, config, randomProgram(t)).Define(), cont.Options{FullThaw: rapid.Bool().Draw(t, "full thaw")})
			defer w.Close()
			names := slices.Sorted(maps.Keys(w.Funcs))
			for _, name := range names {
				w.Bind("nest"+name, w.Funcs[name].Signature, func(t *nmethod.Thread, args []guest.Value) nmethod.Outcome {
					c, err := cont.New(t, w.inner, w.Method(name), args...)
					w.Check(err)
					return c.Enter(t, guest.Value{})
				})
			}
			w.Compile()
			threads := []*nmethod.Thread{w.Thread, w.NewThread()}

			var pairs []pair
			pick := func(t *rapid.T) pair {
				pairs = slices.DeleteFunc(pairs, func(p pair) bool { return p.real.Status() == cont.Done })
				if len(pairs) == 0 || len(pairs) < 4 && rapid.Bool().Draw(t, "new") {
					args := toy.Ints(1, 2, 3, 4, 5, 6, 7, 8, 9)
					args[7] = guest.Object(w.New(w.Thread, 1, 8))
					c, err := cont.New(w.Thread, w.outer, w.Method("f0"), args...)
					w.Check(err)
					pairs = append(pairs, pair{c, &model{funcs: w.Funcs}})
					pairs[len(pairs)-1].model.push("f0", []int32{1, 2, 3, 4, 5, 6, 7, 8, 9}, true)
				}
				return pairs[rapid.IntRange(0, len(pairs)-1).Draw(t, "continuation")]
			}
			resume := func(t *rapid.T) { pick(t).resume(t, w, false) }
			t.Repeat(map[string]func(*rapid.T){
				"resume": resume, "resume again": resume, "resume once more": resume,
				"throw":   func(t *rapid.T) { pick(t).resume(t, w, true) },
				"close":   func(t *rapid.T) { w.Check(pick(t).real.Close(w.Thread)) },
				"freeze":  func(t *rapid.T) { w.Check(pick(t).real.Freeze(w.Thread)) },
				"collect": func(*rapid.T) { w.Collect(w.Thread) },
				"sweep":   func(*rapid.T) { w.Check(w.Thread.Sweep()) },
				"move":    func(t *rapid.T) { w.Thread = threads[rapid.IntRange(0, 1).Draw(t, "thread")] },
				"compile": func(t *rapid.T) { w.Compile(rapid.SampledFrom(names).Draw(t, "method")) },
				"invalidate": func(t *rapid.T) {
					if code := w.Method(rapid.SampledFrom(names).Draw(t, "method")).Code(); code != nil {
						w.Check(w.Thread.Invalidate(code))
					}
				},
				"snapshot": func(t *rapid.T) {
					p := pick(t)
					pairs = append(pairs, pair{w.restore(w.save(p.real))[0], p.model.clone()})
				},
			})
		})
	})
}

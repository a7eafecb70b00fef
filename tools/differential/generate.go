package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// maxCost bounds the calls of one method, so that a case stays short under stress.
const maxCost = 400

// generator writes one program.
type generator struct {
	*rand.Rand
	out     strings.Builder
	indent  int
	methods []method
	// traps lets the program leave compiled code by itself. Half do not, so
	// that their compiled frames last to the end.
	traps bool
	body
}

// body is the state of the method being written. Each has a long named acc, into
// which it folds its variables: that keeps them alive, and makes a wrong one show.
type body struct {
	result    javaType
	variables []variable
	named     int
	nesting   int
	inLoop    bool
	repeats   int // how often the current statement may run in one activation
	cost      int
}

func className(seed uint64) string { return fmt.Sprintf("P%d", seed) }

// generate returns the source of the program with the given seed.
func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), traps: seed%2 == 1}
	g.line("package programs;\n")
	g.line("import org.graalvm.compiler.api.directives.GraalDirectives;")
	g.line("import programs.Support.*;\n")
	g.braces("public final class "+className(seed), func() {
		g.line("static long total;")
		g.line("static Node root;")
		g.staticMethod()
		g.hierarchy()
		for range 2 + g.IntN(3) {
			g.staticMethod()
		}
		g.entry()
	})
	return g.out.String()
}

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(&g.out, strings.Repeat("    ", g.indent)+format+"\n", args...)
}

func (g *generator) braces(head string, inside func()) {
	g.line("%s {", head)
	g.indent++
	inside()
	g.indent--
	g.line("}")
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// risk says whether to write code that may trap.
func (g *generator) risk(oneIn int) bool { return g.traps && g.oneIn(oneIn) }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

// signature returns a method whose parameters, one time in three, outnumber the registers.
func (g *generator) signature(name string, receiver javaType) method {
	m := method{name: name, result: pick(g, scalars...), receiver: receiver}
	for range 1 + g.IntN(3) {
		m.params = append(m.params, pick(g, anyType...))
	}
	if g.oneIn(3) {
		for range 6 {
			m.params = append(m.params, pick(g, tInt, tLong, tNode, tNode, tByte, tBoolean, tChar, tShort, "int[]"))
		}
		for range pick(g, 0, 10) {
			m.params = append(m.params, pick(g, tFloat, tDouble))
		}
		g.Shuffle(len(m.params), func(i, j int) { m.params[i], m.params[j] = m.params[j], m.params[i] })
	}
	return m
}

// begin starts a body for m, and returns m's heading.
func (g *generator) begin(m method) string {
	g.body = body{result: m.result, repeats: 1}
	if m.recursive {
		g.variables = append(g.variables, variable{name: "depth", typ: tInt, fixed: true})
	}
	for _, t := range m.params {
		g.variables = append(g.variables, g.fresh(t))
	}
	var params []string
	for _, v := range g.variables {
		params = append(params, string(v.typ)+" "+v.name)
	}
	return fmt.Sprintf("%s %s(%s)", m.result, m.name, strings.Join(params, ", "))
}

func (g *generator) fresh(t javaType) variable {
	g.named++
	return variable{name: fmt.Sprint("v", g.named), typ: t}
}

// define writes a method around the given statements, and returns its cost.
func (g *generator) define(modifiers string, m method, statements func()) int {
	g.braces(modifiers+g.begin(m), func() {
		g.line("long acc = %d;", g.IntN(100))
		statements()
		g.fold(g.variables)
		g.line("return %s;", g.fromAcc(g.result))
	})
	return g.cost + 1
}

// staticMethod writes a method that Graal may inline, may not inline, or that recurses.
func (g *generator) staticMethod() {
	m := g.signature(fmt.Sprint("m", len(g.methods)), "")
	size := 1 + g.IntN(2)
	if m.recursive = g.oneIn(3); m.recursive || g.oneIn(2) {
		m.name += "_"
		size += 2
	}
	m.cost = g.define("static ", m, func() {
		g.statements(size / 2)
		if m.recursive {
			g.line("if (depth == 0) Host.yield(acc);")
			g.line("else acc += %s;", g.digest(g.invocation(m, "depth - 1", 0), m.result))
		}
		g.statements(size - size/2)
	})
	g.methods = append(g.methods, m)
}

// shapes are the concrete classes. All implement Op, and Cube inherits its apply.
var shapes = []string{"Square", "Disc", "Cube"}

func (g *generator) hierarchy() {
	area, apply := g.signature("area", tShape), g.signature("apply", tOp)
	override := func(m *method) {
		modifiers := pick(g, "public ", "public ", "public synchronized ")
		m.cost = max(m.cost, g.define(modifiers, *m, func() {
			g.line("acc += state++;")
			g.statements(1)
		}))
	}
	g.line("interface Op { %s; }", g.begin(apply))
	g.line("abstract static class Shape implements Op { int state; abstract %s; }", g.begin(area))
	g.braces("static class Square extends Shape", func() { override(&area); override(&apply) })
	g.braces("static final class Disc extends Shape", func() { override(&area); override(&apply) })
	g.braces("static final class Cube extends Square", func() { override(&area) })
	g.line("static Shape shape_(int i) { return (i & 3) == 0 ? new Cube() : (i & 1) == 0 ? new Disc() : new Square(); }")
	g.methods = append(g.methods, area, apply)
}

// entry writes the method of the cases. It calls each of the others, and goes on if that throws.
func (g *generator) entry() {
	var cases []string
	for range 3 {
		cases = append(cases, fmt.Sprintf(`"%d %d %g"`, g.IntN(200)-50, g.Int64()>>g.IntN(64), float64(g.IntN(4000)-1000)/8))
	}
	g.line("@Cases({%s})", strings.Join(cases, ", "))
	g.define("static ", method{name: "run", result: tLong, params: []javaType{tInt, tLong, tDouble}}, func() {
		g.line("total = 0;") // the JVM runs all cases with one set of statics
		g.line("root = Support.node_(v2);")
		g.declare()
		for _, m := range g.methods {
			g.cost = 0
			g.line("try { acc = acc * 31 + %s; }", g.digest(g.call(m, 1), m.result))
			g.line("catch (RuntimeException e) { Host.emit(Support.kind_(e)); }")
		}
		g.line("Host.emit(acc);") // shows even if the rest throws
		g.statements(2)
		g.line("acc += total + root.j;")
	})
}

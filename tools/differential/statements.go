package main

import (
	"fmt"
	"strings"
)

const maxNesting = 3

func (g *generator) statements(count int) {
	for range count {
		g.cost += g.repeats
		if g.nesting < maxNesting && g.IntN(5+2*g.nesting) < 3 {
			pick(g, g.branch, g.loop, g.lock, g.lock, g.try, g.try, g.choice, g.confinedScope, g.confinedScope)()
		} else {
			pick(g, g.declare, g.declare, g.assign, g.assign, g.callStatement, g.callStatement, g.hostCall, g.hostCall, g.trap, g.leave)()
		}
	}
}

// scope writes a block, at whose end its variables are used.
func (g *generator) scope(head string, inside func()) {
	outer := len(g.variables)
	g.nesting++
	g.braces(head, func() {
		inside()
		g.fold(g.variables[outer:])
	})
	g.nesting--
	g.variables = g.variables[:outer]
}

func (g *generator) someStatements()   { g.statements(1 + g.IntN(2)) }
func (g *generator) block(head string) { g.scope(head, g.someStatements) }

func (g *generator) fold(variables []variable) {
	for _, v := range variables {
		g.line("acc = acc * 31 + %s;", g.digest(v.name, v.typ))
	}
}

func (g *generator) introduce(v variable, value string) {
	g.line("%s %s = %s;", v.typ, v.name, value)
	g.variables = append(g.variables, v)
}

func (g *generator) declare() {
	t := pick(g, anyType...)
	g.introduce(g.fresh(t), g.expression(t, 2))
}

func (g *generator) assign() {
	t := pick(g, scalars...)
	if t == tNode && g.oneIn(2) {
		g.line("%s.other = %s;", g.holder(), g.expression(t, 1))
		return
	}
	g.line("%s = %s;", g.place(t, true), g.expression(t, 2))
}

func (g *generator) callStatement() {
	if m, ok := g.callee(func(method) bool { return true }); ok {
		g.line("acc += %s;", g.digest(g.call(m, 1), m.result))
	} else {
		g.hostCall()
	}
}

func (g *generator) hostCall() {
	if g.oneIn(40) { // rare, since each is a full collection of the JVM that runs Graal
		g.line("Host.gc();")
		return
	}
	g.line("Host.%s(acc + %s);", pick(g, "yield", "yield", "emit"), g.expression(tLong, 1))
}

// sometimes returns a condition that holds about one time in four.
func (g *generator) sometimes() string {
	return fmt.Sprintf("((acc >> %d) + %s & 3) == %d", g.IntN(4), g.expression(tInt, 0), g.IntN(4))
}

func (g *generator) trap() {
	if !g.traps {
		g.callStatement()
		return
	}
	g.line("if (%s) GraalDirectives.deoptimizeAndInvalidate();", g.sometimes())
}

func (g *generator) throw() string {
	return fmt.Sprintf("throw new %s(%s)", pick(g, "Failure", "Fatal"), g.expression(tNode, 0))
}

// leave is always conditional, since Java refuses unreachable code.
func (g *generator) leave() {
	ways := []string{g.throw(), "return " + g.fromAcc(g.result)}
	if g.inLoop {
		ways = append(ways, "break", "continue")
	}
	g.line("if (%s) %s;", g.sometimes(), pick(g, ways...))
}

func (g *generator) branch() {
	g.block("if (" + g.expression(tBoolean, 2) + ")")
	if g.oneIn(2) {
		g.block("else")
	}
}

// choice writes a switch: a jump table, or with sparse keys a search.
func (g *generator) choice() {
	stride := pick(g, 1, 1000)
	g.braces(fmt.Sprintf("switch (((int) acc & 7) * %d)", stride), func() {
		for key := range 5 {
			g.line("case %d: acc += %s;%s", key*stride, g.expression(tLong, 0), pick(g, "", " break;", " break;"))
		}
		g.block("default:")
	})
}

// loop writes a counted loop, or one that is not counted and so polls.
func (g *generator) loop() {
	const maxTurns = 4
	counter := g.fresh(pick(g, tInt, tLong))
	counter.fixed = true
	head := "for (int %[1]s = %[2]s & 3; %[1]s >= 0; %[1]s--)"
	if counter.typ == tLong {
		head = "for (long %[1]s = %[2]s & 15; %[1]s != 0; %[1]s >>= 1)"
	}
	repeats, inLoop := g.repeats, g.inLoop
	g.scope(fmt.Sprintf(head, counter.name, g.expression(counter.typ, 1)), func() {
		g.repeats, g.inLoop = repeats*maxTurns, true
		g.variables = append(g.variables, counter)
		g.someStatements()
	})
	g.repeats, g.inLoop = repeats, inLoop
}

// lock writes a synchronized block. Graal eliminates it if the object is confined.
func (g *generator) lock() { g.block("synchronized (" + g.holder() + ")") }

func (g *generator) try() {
	g.scope("try", func() {
		pick(g, g.callStatement, g.hostCall)()
		g.statements(1)
		if g.oneIn(2) {
			g.line("if (%s) %s;", g.sometimes(), g.throw())
		}
	})
	caught := pick(g, "", "Fatal", "Failure", "Fatal Failure", "RuntimeException", "RuntimeException", "Failure RuntimeException")
	for class := range strings.FieldsSeq(caught) {
		e := g.fresh(javaType(class)).name
		g.scope(fmt.Sprintf("catch (%s %s)", class, e), func() {
			if class == "RuntimeException" {
				g.line("acc += Support.kind_(%s);", e)
			} else {
				g.introduce(g.fresh(tNode), e+".payload")
			}
			g.statements(g.IntN(2))
			if g.oneIn(4) {
				g.line("if (%s) throw %s;", g.sometimes(), e)
			}
		})
	}
	if caught == "" || g.oneIn(4) {
		g.scope("finally", func() { pick(g, g.hostCall, g.assign, g.callStatement)() })
	}
}

// confinedScope makes objects that exist only in debug info: a ring of nodes and
// an array. It keeps them alive across a call or a trap, perhaps locked.
func (g *generator) confinedScope() {
	confine := func(t javaType, value string) string {
		v := g.fresh(t)
		v.confined, v.fixed = true, true
		g.introduce(v, value)
		return v.name
	}
	g.scope("/* confined */", func() {
		a, b := confine(tNode, "new Node(acc)"), confine(tNode, "new Node("+g.simple(tLong)+")")
		g.line("%[1]s.next = %[2]s; %[2]s.next = %[1]s;", a, b)
		g.line("%s.other = root;", a)
		t := pick(g, scalars...)
		g.line("%s.%s = %s;", b, nodeFields[t], g.expression(t, 1))
		if array := pick(g, arrays...); array == "Node[]" {
			confine(array, fmt.Sprintf("{%[1]s, %[2]s, root, %[1]s}", a, b))
		} else {
			confine(array, g.allocation(array, 0))
		}
		across := func() {
			pick(g, g.hostCall, g.callStatement, g.trap)()
			g.statements(1)
		}
		if g.oneIn(2) {
			g.scope("synchronized ("+a+")", across)
		} else {
			across()
		}
		if g.oneIn(4) {
			g.line("if (%s) root = %s;", g.sometimes(), b) // escapes on one path only
		}
	})
}

package main

import (
	"fmt"
	"slices"
	"strings"
)

// expression returns one of type t, with at most size levels of operators. Any
// operator can be applied to it as it is, and a reference is never null.
func (g *generator) expression(t javaType, size int) string {
	if size > 0 && g.oneIn(8) {
		if m, ok := g.callee(func(m method) bool { return m.result == t }); ok {
			return g.call(m, size-1)
		}
	}
	switch t {
	case tInt, tLong, tFloat, tDouble:
		if size > 0 && !g.oneIn(4) {
			return g.arithmetic(t, size-1)
		}
		if g.oneIn(5) {
			return "(" + pick(g, literals[t]...) + ")"
		}
		return g.place(t, false)
	case tByte, tChar, tShort:
		return fmt.Sprintf("((%s) %s)", t, g.expression(tInt, size))
	case tBoolean:
		return g.condition(size)
	}
	if v, ok := g.variable(func(v variable) bool { return v.typ == t && !v.confined }); ok && !g.oneIn(4) {
		return v.name
	}
	if t == tNode && g.oneIn(3) {
		return g.place(t, false)
	}
	return g.allocation(t, max(size-1, 0))
}

func (g *generator) arithmetic(t javaType, size int) string {
	x := g.expression(t, size)
	switch choice := g.IntN(10); {
	case choice < 2:
		return fmt.Sprintf("((%s) %s)", t, g.expression(pick(g, tByte, tChar, tShort, tInt, tLong, tFloat, tDouble), size))
	case choice == 2:
		return fmt.Sprintf("(%s ? %s : -%s)", g.condition(size), x, g.expression(t, size))
	case choice == 3 && t == tDouble:
		return "Math.sqrt(Math.abs(" + x + "))"
	case choice == 3 && t == tLong:
		return fmt.Sprintf("%s.%s(%s)", g.holder(), pick(g, "add", "report_"), x)
	case t.isFloating():
		return fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "-", "*", "/"), g.expression(t, size))
	case choice == 4:
		divisor := "& 0xFFFF | 1"
		if g.risk(2) {
			divisor = pick(g, "| 1", "& 3") // -1 faults too, with the least number
		}
		return fmt.Sprintf("(%s %s (%s %s))", x, pick(g, "/", "%"), g.expression(t, size), divisor)
	}
	return fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "-", "*", "^", "&", "|", "<<", ">>", ">>>"), g.expression(t, size))
}

func (g *generator) condition(size int) string {
	switch g.IntN(8) {
	case 0:
		return g.place(tBoolean, false)
	case 1:
		return fmt.Sprintf("(%s.%s == %s)", g.holder(), pick(g, "next", "other"), g.holder())
	case 2:
		return fmt.Sprintf("(%s instanceof %s)", g.expression(tShape, 0), pick(g, shapes...))
	}
	t, size := pick(g, numbers...), max(size-1, 0)
	return fmt.Sprintf("(%s %s %s)", g.expression(t, size), pick(g, "<", "<=", ">", ">=", "!="), g.expression(t, size))
}

// allocation returns a new object, which Graal can see being made or, from a method, cannot.
func (g *generator) allocation(t javaType, size int) string {
	element, isArray := t.element()
	switch {
	case isArray:
		elements := make([]string, arrayLength)
		for i := range elements {
			elements[i] = g.simple(element)
		}
		return fmt.Sprintf("(new %s {%s})", t, strings.Join(elements, ", "))
	case t == tNode:
		return pick(g, "new Node(", "Support.node_(") + g.simpleOr(tLong, size) + ")"
	case g.oneIn(4):
		return fmt.Sprintf("((%s) new %s())", t, pick(g, shapes...))
	}
	return fmt.Sprintf("((%s) shape_(%s))", t, g.simpleOr(tInt, size))
}

// simple returns an expression that has no other inside it.
func (g *generator) simple(t javaType) string {
	if v, ok := g.variable(func(v variable) bool { return v.typ == t && !v.confined }); ok && !g.oneIn(4) {
		return v.name
	}
	return g.fromAcc(t)
}

func (g *generator) simpleOr(t javaType, size int) string {
	if size == 0 {
		return g.simple(t)
	}
	return g.expression(t, size)
}

// fromAcc returns a value of a scalar type that depends on acc.
func (g *generator) fromAcc(t javaType) string {
	switch {
	case t == tBoolean:
		return "((acc & 2) == 0)"
	case t == tNode:
		return pick(g, "new Node(acc)", "Support.node_(acc)")
	case t.isFloating():
		return fmt.Sprintf("((%s) (short) acc / 8)", t)
	}
	return fmt.Sprintf("((%s) acc)", t)
}

// digest returns a long that depends on the value of an expression.
func (g *generator) digest(value string, t javaType) string {
	if element, ok := t.element(); ok {
		return g.digest(fmt.Sprintf("%s[%d]", value, g.IntN(arrayLength)), element)
	}
	switch {
	case t == tBoolean:
		return "(" + value + " ? 1 : 2)"
	case t == tNode:
		field := pick(g, tInt, tLong, tLong, pick(g, scalars...))
		return g.digest(value+pick(g, ".", ".next.")+nodeFields[field], field)
	case t == tShape:
		return value + ".state"
	case t == tOp:
		return "(" + value + " instanceof Disc ? 1 : 2)"
	case t.isFloating():
		return "(long) (" + value + " * 8)" // not its bits, which Java leaves open for NaN
	}
	return value
}

func (g *generator) variable(suits func(variable) bool) (v variable, ok bool) {
	return pickSuitable(g, g.variables, suits)
}

func pickSuitable[T any](g *generator, all []T, suits func(T) bool) (choice T, ok bool) {
	suitable := slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !suits(item) })
	if len(suitable) == 0 {
		return choice, false
	}
	return pick(g, suitable...), true
}

// holder returns a node to access or lock. A few are null, to trap.
func (g *generator) holder() string {
	node := "root"
	if v, ok := g.variable(func(v variable) bool { return v.typ == tNode }); ok && !g.oneIn(6) {
		node = v.name
	}
	switch {
	case g.risk(60):
		return node + ".other"
	case g.oneIn(4):
		return node + ".next"
	}
	return node
}

// place returns a variable, element or field of a scalar type. A few are out of
// bounds or behind a cast that may fail, to trap.
func (g *generator) place(t javaType, assigned bool) string {
	if v, ok := g.variable(func(v variable) bool { return v.typ == t && !v.confined && !(assigned && v.fixed) }); ok && !g.oneIn(3) {
		return v.name
	}
	if v, ok := g.variable(func(v variable) bool { return v.typ == t+"[]" }); ok && !g.oneIn(3) {
		if v.confined { // any other index would make Graal allocate it
			return fmt.Sprintf("%s[%d]", v.name, g.IntN(arrayLength))
		}
		mask := arrayLength - 1
		if g.risk(5) {
			mask = arrayLength + 1
		}
		return fmt.Sprintf("%s[%s & %d]", v.name, g.simple(tInt), mask)
	}
	switch {
	case t == tInt && g.risk(15):
		return fmt.Sprintf("((Square) %s).state", g.expression(tShape, 0))
	case t == tLong && g.oneIn(3):
		return "total"
	case t.isNumber() && !assigned && g.oneIn(2):
		return g.fromAcc(t)
	}
	return g.holder() + "." + nodeFields[t]
}

// callee chooses a method that the current one can still afford to call.
func (g *generator) callee(suits func(method) bool) (method, bool) {
	return pickSuitable(g, g.methods, func(m method) bool { return suits(m) && g.affordable(m) > 0 })
}

func (g *generator) affordable(m method) int { return (maxCost - g.cost) / (m.cost * g.repeats) }

func (g *generator) call(m method, size int) string {
	depth := 0
	if m.recursive {
		depth = max(min(pick(g, 1, 3, 8, 40), g.affordable(m)-1), 0)
	}
	g.cost += (depth + 1) * m.cost * g.repeats
	return g.invocation(m, fmt.Sprint(depth), size)
}

func (g *generator) invocation(m method, depth string, size int) string {
	var args []string
	if m.recursive {
		args = append(args, depth)
	}
	if len(m.params) > 3 {
		size = 0
	}
	for _, t := range m.params {
		args = append(args, g.expression(t, size))
	}
	call := m.name + "(" + strings.Join(args, ", ") + ")"
	if m.receiver != "" {
		return g.expression(m.receiver, 0) + "." + call
	}
	return call
}

package main

import (
	"slices"
	"strings"
)

// A javaType is spelled as in Java.
type javaType string

const (
	tBoolean javaType = "boolean"
	tByte    javaType = "byte"
	tChar    javaType = "char"
	tShort   javaType = "short"
	tInt     javaType = "int"
	tLong    javaType = "long"
	tFloat   javaType = "float"
	tDouble  javaType = "double"
	tNode    javaType = "Node"
	tShape   javaType = "Shape" // an abstract class
	tOp      javaType = "Op"    // an interface
)

var (
	numbers = []javaType{tInt, tLong, tFloat, tDouble}
	// scalars are the types of results, and of most variables. The commoner ones are listed twice.
	scalars = slices.Concat(numbers, numbers, []javaType{tBoolean, tByte, tChar, tShort, tNode, tNode, tNode})
	arrays  = []javaType{"int[]", "long[]", "float[]", "double[]", "byte[]", "char[]", "Node[]"}
	// anyType adds what only variables and parameters have.
	anyType = slices.Concat(scalars, scalars, arrays, []javaType{tShape, tOp})

	// nodeFields names Node's field of each type.
	nodeFields = map[javaType]string{
		tBoolean: "z", tByte: "b", tChar: "c", tShort: "s", tInt: "i", tLong: "j", tFloat: "f", tDouble: "d", tNode: "next",
	}
	literals = map[javaType][]string{
		tInt:    {"0", "1", "-1", "3", "17", "-130", "70000", "0x7fffffff", "0x80000000"},
		tLong:   {"0L", "1L", "-1L", "41L", "-5000000000L", "0x100000001L", "0x8000000000000000L"},
		tFloat:  {"0.5f", "-0.0f", "3.25f", "-1e10f"},
		tDouble: {"0.25", "-0.0", "7.5", "-1e19", "1e300"},
	}
)

// arrayLength is that of every array, so that a mask keeps an index within it.
const arrayLength = 4

func (t javaType) element() (javaType, bool) {
	element, ok := strings.CutSuffix(string(t), "[]")
	return javaType(element), ok
}

func (t javaType) isNumber() bool   { return slices.Contains(numbers, t) }
func (t javaType) isFloating() bool { return t == tFloat || t == tDouble }

type variable struct {
	name string
	typ  javaType
	// confined keeps its object from being passed on, so that Graal need not allocate it.
	confined bool
	// fixed keeps it from being assigned, since a loop or a recursion ends by it.
	fixed bool
}

// A method is one that later code may call. None calls a later one, so only the
// counted recursions have cycles.
type method struct {
	name   string
	result javaType
	params []javaType
	// receiver is empty for a static method.
	receiver javaType
	// recursive methods take the depth to descend before their params.
	recursive bool
	// cost bounds the statements that one activation runs, with its callees.
	cost int
}

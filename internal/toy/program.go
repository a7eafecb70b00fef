// Package toy is a tiny language for the runtime's tests, with a compiler for
// every target, an interpreter and a moving heap. It uses public packages only.
//
//	func name(x @r) int     the result is int, ref or void
//	label:
//	    x = add y 1         also mul and move; an operand may be a number
//	    x = load @r         an object's int; a null reference traps
//	    x = call f y @r     "catch label @e" may follow; vcall goes by the class of @r
//	    ifzero x label      also jump; a backward one polls
//	    lock @r             until unlock, in the order of the text
//	    trap                deoptimize
//	    crash               fault at no site
//	    throw @r
//	    return x
//
// A name that starts with @ is a reference and any other an int. Locals start as zero.
package toy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/jitkit/jitkit/abi"
)

// Fib is a program that many tests use.
const Fib = `
func fib(n) int
	ifzero n small; a = add n -1; ifzero a small
	b = add n -2; a = call fib a; b = call fib b; a = add a b; return a
small:
	return n`

// Func is one function. Its bcis index Code.
type Func struct {
	Name      string
	Signature abi.Signature
	Locals    []string // the parameters first
	Code      []Instruction
	Labels    map[string]int
}

// Instruction is one line.
type Instruction struct {
	Op, Dst       string
	Name          string // a callee or a label
	Args          []string
	Catch, Caught string
	Locks         []string // held before it
}

// KindOf returns the kind of an operand, or Void for none.
func KindOf(operand string) abi.Kind {
	switch {
	case operand == "":
		return abi.Void
	case operand[0] == '@':
		return abi.Object
	}
	return abi.Int
}

// Signature returns that of a call.
func (in *Instruction) Signature() abi.Signature {
	sig := abi.Sig(KindOf(in.Dst))
	for _, a := range in.Args {
		sig.Params = append(sig.Params, KindOf(a))
	}
	return sig
}

// Number returns an operand's value if it is a number.
func Number(operand string) (int32, bool) {
	n, err := strconv.ParseInt(operand, 10, 32)
	return int32(n), err == nil
}

// Local returns the index of a local.
func (f *Func) Local(name string) int { return slices.Index(f.Locals, name) }

// Parse reads a program. It panics on a mistake, since tests write the programs.
func Parse(source string) map[string]*Func {
	funcs := map[string]*Func{}
	var f *Func
	var locks []string
	for line := range strings.Lines(strings.NewReplacer("(", " ", ")", " ", ";", "\n").Replace(source)) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0:
		case words[0] == "func":
			params, result := words[2:len(words)-1], words[len(words)-1]
			f = &Func{Name: words[1], Locals: slices.Clone(params), Labels: map[string]int{}}
			f.Signature = (&Instruction{Dst: map[string]string{"int": "x", "ref": "@x"}[result], Args: params}).Signature()
			funcs[f.Name], locks = f, nil
		case strings.HasSuffix(words[0], ":"):
			f.Labels[strings.TrimSuffix(words[0], ":")] = len(f.Code)
		default:
			in := parseInstruction(words)
			switch in.Locks = locks; in.Op {
			case "lock":
				locks = append(slices.Clone(locks), in.Args[0])
			case "unlock":
				locks = locks[:len(locks)-1]
			}
			f.add(in)
		}
	}
	return funcs
}

func parseInstruction(words []string) (in Instruction) {
	if len(words) > 1 && words[1] == "=" {
		in.Dst, words = words[0], words[2:]
	}
	if i := slices.Index(words, "catch"); i >= 0 {
		in.Catch, in.Caught, words = words[i+1], words[i+2], words[:i]
	}
	switch in.Op, in.Args = words[0], words[1:]; in.Op {
	case "call", "vcall", "jump":
		in.Name, in.Args = in.Args[0], in.Args[1:]
	case "ifzero":
		in.Name, in.Args = in.Args[1], in.Args[:1]
	}
	return in
}

func (f *Func) add(in Instruction) {
	for _, name := range append([]string{in.Dst, in.Caught}, in.Args...) {
		if _, isNumber := Number(name); name != "" && !isNumber && f.Local(name) < 0 {
			f.Locals = append(f.Locals, name)
		}
	}
	f.Code = append(f.Code, in)
}

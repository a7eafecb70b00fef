package program

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/jitkit/jitkit/abi"
)

// Method is a Java method.
type Method struct {
	// Key is holder.name(descriptor).
	Key    string
	Holder *Class
	// Index numbers a program's methods from 0.
	Index int
	// Signature has ints for the kinds below Int.
	Signature            abi.Signature
	Static, Synchronized bool
	MaxLocals, MaxStack  int
	// Code has each instruction at its bci. It is nil for a method that is abstract, the host's or the JDK's.
	Code     []Inst
	Handlers []Handler
	// Fingerprint stands for the bytecode, whatever the layout of objects.
	Fingerprint string
}

// Handler is an entry of an exception table.
type Handler struct {
	Start, End, Target int
	// Catches is nil for a handler of every exception.
	Catches *Class
}

// HandlersAt returns the handlers that an exception at bci can reach, in the order to try them.
func (m *Method) HandlersAt(bci int) (handlers []Handler) {
	for _, h := range m.Handlers {
		if h.Start <= bci && bci < h.End {
			if handlers = append(handlers, h); h.Catches == nil {
				break
			}
		}
	}
	return handlers
}

// IsConstructor reports whether m is one.
func (m *Method) IsConstructor() bool { return strings.Contains(m.Key, ".<init>(") }

type methodJSON struct {
	Holder, Descriptor   string
	Static, Synchronized bool
	MaxLocals, MaxStack  uint16
	Bytecode             []byte
	Refs                 map[int]refJSON
	Handlers             []struct {
		Start, End, Handler int
		Catches             string
	}
}

// refJSON is what an instruction's constant-pool operand stands for.
type refJSON struct {
	fieldJSON
	Constant              Scalar
	Klass, Method, Holder string
}

func (p *Program) addMethod(key string, j *methodJSON) error {
	if j == nil || p.classes[j.Holder] == nil {
		return errors.New("its class is missing")
	}
	signature, err := signatureOf(j.Descriptor, j.Static)
	p.Methods[key] = &Method{
		Key: key, Index: len(p.Methods), Holder: p.classes[j.Holder], Signature: signature, Static: j.Static, Synchronized: j.Synchronized,
		MaxLocals: int(j.MaxLocals), MaxStack: int(j.MaxStack), Fingerprint: j.fingerprint(),
	}
	return err
}

func signatureOf(descriptor string, static bool) (abi.Signature, error) {
	s, err := abi.ParseDescriptor(descriptor, !static)
	for i, k := range s.Params {
		s.Params[i] = k.Widened()
	}
	s.Result = s.Result.Widened()
	return s, err
}

func (j *methodJSON) fingerprint() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%x %v %v", j.Bytecode, j.Synchronized, j.Handlers)
	for bci := range j.Bytecode {
		if r, ok := j.Refs[bci]; ok {
			fmt.Fprintln(hash, r.Constant, r.Klass, r.Method, r.Holder, r.Field, r.Kind)
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

func (p *Program) addCode(m *Method, j *methodJSON) error {
	if len(j.Bytecode) == 0 {
		return nil
	}
	for _, h := range j.Handlers {
		if h.Catches != "" && p.classes[h.Catches] == nil {
			return fmt.Errorf("class %q is missing", h.Catches)
		}
		m.Handlers = append(m.Handlers, Handler{h.Start, h.End, h.Handler, p.classes[h.Catches]})
	}
	m.Code = make([]Inst, len(j.Bytecode))
	for bci := 0; bci < len(m.Code); bci = m.Code[bci].Next {
		d := decoder{p: p, code: j.Bytecode, bci: bci, next: bci, ref: j.Refs[bci]}
		if m.Code[bci] = d.instruction(); d.err != nil {
			return fmt.Errorf("bci %d: %w", bci, d.err)
		}
	}
	return m.analyze()
}

package guest

import "fmt"

// Claim says what an [Assumption] claims.
type Claim uint8

// The claims.
const (
	NoFinalizableSubclass Claim = iota + 1 // of the class Subject
	ConcreteSubtype                        // the class Detail is the only one of Subject
	LeafType                               // the class Subject has no subtype
	ConcreteMethod                         // no subtype of Subject overrides the method Detail
	CallSiteTarget                         // the object Subject has the object Detail as its target
	MethodUnchanged                        // the method Subject keeps its bytecode
)

// Assumption is a fact on which installed code relies. It uses the names that
// the code's unit gives to classes, methods and objects.
type Assumption struct {
	Claim           Claim
	Subject, Detail string
}

func (a Assumption) String() string {
	names := [...]string{"Claim", "NoFinalizableSubclass", "ConcreteSubtype", "LeafType", "ConcreteMethod", "CallSiteTarget", "MethodUnchanged"}
	name := names[0]
	if int(a.Claim) < len(names) {
		name = names[a.Claim]
	}
	if a.Detail == "" {
		return fmt.Sprintf("%s(%s)", name, printable(a.Subject))
	}
	return fmt.Sprintf("%s(%s, %s)", name, printable(a.Subject), printable(a.Detail))
}

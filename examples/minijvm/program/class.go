package program

import (
	"fmt"
	"maps"
	"slices"

	"github.com/jitkit/jitkit/abi"
)

// Class is a class, an interface or an array type.
type Class struct {
	Name       string
	Index      int
	Super      *Class
	Interfaces []*Class

	// Size is the bytes of an instance, or of an array before its elements.
	Size int
	// Fields include the inherited ones, in the order of a virtual object's values.
	Fields []Field
	// ElementKind is abi.Void unless this is an array type, and Element is nil unless that holds references.
	ElementKind abi.Kind
	Element     *Class

	// Mirror is the class of the one object that has this class's static fields.
	// That object goes by the same name. A mirror's class has no Mirror.
	Mirror *Class

	// These are as in HotSpot's Klass.
	LayoutHelper, SuperCheckOffset int32
	PrimarySupers                  [8]*Class

	dispatch map[string]string
}

// Field is a field of an object.
type Field struct {
	// Name starts with that of the class which declares the field.
	Name   string
	Kind   abi.Kind
	Offset int
}

// The classes that a VM needs whether or not a program mentions them.
const (
	Object                = "java.lang.Object"
	NullPointer           = "java.lang.NullPointerException"
	IndexOutOfBounds      = "java.lang.ArrayIndexOutOfBoundsException"
	Arithmetic            = "java.lang.ArithmeticException"
	ClassCast             = "java.lang.ClassCastException"
	ArrayStore            = "java.lang.ArrayStoreException"
	NegativeArraySize     = "java.lang.NegativeArraySizeException"
	StackOverflow         = "java.lang.StackOverflowError"
	OutOfMemory           = "java.lang.OutOfMemoryError"
	runtimeException      = "java.lang.RuntimeException"
	virtualMachineError   = "java.lang.VirtualMachineError"
	javaError, throwable  = "java.lang.Error", "java.lang.Throwable"
	indexOutOfBoundsSuper = "java.lang.IndexOutOfBoundsException"
)

// essentials gives their superclasses, and those of the superclasses.
var essentials = map[string]string{
	NullPointer: runtimeException, Arithmetic: runtimeException, ClassCast: runtimeException,
	ArrayStore: runtimeException, NegativeArraySize: runtimeException,
	IndexOutOfBounds: indexOutOfBoundsSuper, indexOutOfBoundsSuper: runtimeException,
	StackOverflow: virtualMachineError, OutOfMemory: virtualMachineError, virtualMachineError: javaError, javaError: throwable,
}

// IsArray reports whether c is an array type.
func (c *Class) IsArray() bool { return c.ElementKind != abi.Void }

// IsAbstract reports whether c can have no instance of its own, as an interface cannot.
func (c *Class) IsAbstract() bool { return !c.IsArray() && c.LayoutHelper&1 != 0 }

// IsThrowable reports whether c is a class of exceptions.
func (c *Class) IsThrowable() bool { return c != nil && (c.Name == throwable || c.Super.IsThrowable()) }

// IsA reports whether c is other or one of its subtypes.
func (c *Class) IsA(other *Class) bool {
	switch {
	case c == other || other.Name == Object:
		return true
	case c.Element != nil && other.Element != nil:
		return c.Element.IsA(other.Element)
	}
	return c.Super != nil && c.Super.IsA(other) || slices.ContainsFunc(c.Interfaces, func(i *Class) bool { return i.IsA(other) })
}

// Dispatch returns the method that a virtual call of selector reaches in an instance of c, or nil.
func (p *Program) Dispatch(c *Class, selector *Method) *Method {
	if key, ok := c.dispatch[selector.Key]; ok {
		return p.Methods[key]
	}
	if c.IsA(selector.Holder) {
		return selector // the JDK's classes have no table
	}
	return nil
}

type classJSON struct {
	Super, Element                 string
	Interfaces                     []string
	PrimarySupers                  [8]string
	LayoutHelper, SuperCheckOffset int32
	InstanceSize, BaseOffset       uint16
	ElementKind                    kind
	Fields, StaticFields           []fieldJSON
	Dispatch                       map[string]string

	started bool
}

type fieldJSON struct {
	Field  string
	Kind   kind
	Offset uint16
}

func (p *Program) addClasses(described map[string]*classJSON) error {
	names := slices.Concat([]string{Object}, slices.Sorted(maps.Keys(described)), slices.Sorted(maps.Keys(essentials)))
	for _, name := range names {
		if _, err := p.addClass(name, described); err != nil {
			return err
		}
	}
	for _, c := range slices.Clone(p.Classes) {
		var statics []fieldJSON
		if j := described[c.Name]; j != nil {
			statics = j.StaticFields
			for depth, name := range j.PrimarySupers {
				c.PrimarySupers[depth] = p.classes[name]
			}
		} else if c.PrimarySupers = c.Super.PrimarySupers; c.PrimarySupers[7] == nil {
			c.PrimarySupers[slices.Index(c.PrimarySupers[:], nil)] = c
		}
		p.addMirror(c, statics)
	}
	return nil
}

// addClass adds a class after all that it is made of.
func (p *Program) addClass(name string, described map[string]*classJSON) (_ *Class, err error) {
	if c := p.classes[name]; c != nil || name == "" {
		return c, nil
	}
	need := func(name string) (c *Class) {
		if err == nil {
			c, err = p.addClass(name, described)
		}
		return c
	}
	j := described[name]
	switch {
	case j == nil && essentials[name] != "":
		super := need(essentials[name])
		if err != nil {
			return nil, err
		}
		return p.register(&Class{Name: name, Super: super, Size: super.Size, Fields: super.Fields}), nil
	case j == nil:
		return nil, fmt.Errorf("class %q is missing", name)
	case j.started:
		return nil, fmt.Errorf("class %q is its own supertype", name)
	}
	j.started = true
	c := &Class{
		Name: name, Super: need(j.Super), Element: need(j.Element), ElementKind: abi.Kind(j.ElementKind),
		Size: int(max(j.InstanceSize, j.BaseOffset, 16)), LayoutHelper: j.LayoutHelper, SuperCheckOffset: j.SuperCheckOffset, dispatch: j.Dispatch,
	}
	for _, name := range j.Interfaces {
		c.Interfaces = append(c.Interfaces, need(name))
	}
	for _, f := range j.Fields {
		if int(f.Offset)+p.Layout.Size(abi.Kind(f.Kind)) > c.Size {
			return nil, fmt.Errorf("field %q lies outside class %q", f.Field, name)
		}
		c.Fields = append(c.Fields, c.field(f))
	}
	return p.register(c), err
}

// field returns f under a name that tells it from a field which it hides.
func (c *Class) field(f fieldJSON) Field {
	if c.Super != nil {
		if i := slices.IndexFunc(c.Super.Fields, func(s Field) bool { return s.Offset == int(f.Offset) }); i >= 0 {
			return c.Super.Fields[i]
		}
	}
	return Field{c.Name + "." + f.Field, abi.Kind(f.Kind), int(f.Offset)}
}

func (p *Program) addMirror(c *Class, statics []fieldJSON) {
	object := p.classes[Object]
	c.Mirror = p.register(&Class{Name: mirrorName(c.Name), Super: object, Size: object.Size, PrimarySupers: object.PrimarySupers})
	for _, f := range statics {
		c.Mirror.Fields = append(c.Mirror.Fields, c.Mirror.field(f))
		c.Mirror.Size = max(c.Mirror.Size, int(f.Offset)&^7+8)
	}
}

func mirrorName(class string) string { return "mirror of " + class }

func (p *Program) register(c *Class) *Class {
	c.Index, p.Classes, p.classes[c.Name] = len(p.Classes), append(p.Classes, c), c
	return c
}

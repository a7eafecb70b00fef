package codestream

import (
	"strings"

	"github.com/jitkit/jitkit/abi"
)

// tagNames has HotSpot's name for each tag.
var tagNames = strings.Fields(`
	ILLEGAL REGISTER_PRIMITIVE REGISTER_OOP REGISTER_NARROW_OOP REGISTER_VECTOR
	STACK_SLOT_PRIMITIVE STACK_SLOT_OOP STACK_SLOT_NARROW_OOP STACK_SLOT_VECTOR
	STACK_SLOT4_PRIMITIVE STACK_SLOT4_OOP STACK_SLOT4_NARROW_OOP STACK_SLOT4_VECTOR
	VIRTUAL_OBJECT_ID VIRTUAL_OBJECT_ID2 NULL_CONSTANT RAW_CONSTANT PRIMITIVE_0 PRIMITIVE4 PRIMITIVE8
	JOBJECT OBJECT_ID OBJECT_ID2
	NO_FINALIZABLE_SUBCLASS CONCRETE_SUBTYPE LEAF_TYPE CONCRETE_METHOD CALLSITE_TARGET_VALUE
	PATCH_OBJECT_ID PATCH_OBJECT_ID2 PATCH_NARROW_OBJECT_ID PATCH_NARROW_OBJECT_ID2
	PATCH_JOBJECT PATCH_NARROW_JOBJECT PATCH_KLASS PATCH_NARROW_KLASS PATCH_METHOD PATCH_DATA_SECTION_REFERENCE
	SITE_CALL SITE_FOREIGN_CALL SITE_FOREIGN_CALL_NO_DEBUG_INFO SITE_SAFEPOINT SITE_INFOPOINT
	SITE_IMPLICIT_EXCEPTION SITE_IMPLICIT_EXCEPTION_DISPATCH SITE_MARK SITE_DATA_PATCH SITE_EXCEPTION_HANDLER`)

// flagNames has the names of each flag byte's bits, from the lowest.
var flagNames = map[string][]string{
	"code:flags":      {"IS_NMETHOD", "HAS_ASSUMPTIONS", "HAS_METHODS", "HAS_DEOPT_RESCUE_SLOT", "HAS_COMMENTS"},
	"debugInfo:flags": {"HAS_REFERENCE_MAP", "HAS_CALLEE_SAVE_INFO", "HAS_FRAMES"},
	"flags":           {"HAS_LOCALS", "HAS_STACK", "HAS_LOCKS", "DURING_CALL", "RETHROW_EXCEPTION"},
}

// ValueName returns what the value of a tag, flags, mark, register or basicType
// field stands for in this format, such as "SITE_MARK" or "rax". Otherwise it returns "".
func (f Format) ValueName(field Field) string {
	g, err := f.grammar()
	if err != nil {
		return ""
	}
	switch number := byte(field.Value); field.Label {
	case "tag":
		if t := g.tag[number]; t != noTag {
			return tagNames[t]
		}
	case "mark:id":
		if name, ok := f.MarkName(Mark(number)); ok {
			return name
		}
	case "register":
		if abi.Register(field.Value) == abi.NoRegister {
			return "NO_REGISTER"
		}
		return f.Target.RegisterName(abi.Register(g.gap.open(field.Value)))
	case "basicType":
		if number == illegalType {
			return "illegal"
		}
		if kind := kindOfType(number); kind.Valid() {
			return kind.String()
		}
	}
	var set []string
	for bit, name := range flagNames[field.Label] {
		if field.Value>>bit&1 != 0 {
			set = append(set, name)
		}
	}
	return strings.Join(set, "|")
}

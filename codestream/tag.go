package codestream

import (
	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/debuginfo"
)

// A tag selects a payload. The numbers are JDK 25's; a grammar has a dialect's.
type tag uint8

const (
	tagIllegal tag = iota
	tagRegisterPrimitive
	tagRegisterOop
	tagRegisterNarrowOop
	tagRegisterVector
	tagStackSlotPrimitive
	tagStackSlotOop
	tagStackSlotNarrowOop
	tagStackSlotVector
	tagStackSlot4Primitive
	tagStackSlot4Oop
	tagStackSlot4NarrowOop
	tagStackSlot4Vector
	tagVirtualObjectID
	tagVirtualObjectID2
	tagNullConstant
	tagRawConstant
	tagPrimitive0
	tagPrimitive4
	tagPrimitive8
	tagJobject
	tagObjectID
	tagObjectID2

	tagNoFinalizableSubclass
	tagConcreteSubtype
	tagLeafType
	tagConcreteMethod
	tagCallSiteTargetValue

	tagPatchObjectID
	tagPatchObjectID2
	tagPatchNarrowObjectID
	tagPatchNarrowObjectID2
	tagPatchJobject
	tagPatchNarrowJobject
	tagPatchKlass
	tagPatchNarrowKlass
	tagPatchMethod
	tagPatchDataSectionReference

	tagSiteCall
	tagSiteForeignCall
	tagSiteForeignCallNoDebugInfo
	tagSiteSafepoint
	tagSiteInfopoint
	tagSiteImplicitException
	tagSiteImplicitExceptionDispatch
	tagSiteMark
	tagSiteDataPatch
	tagSiteExceptionHandler

	numTags
	noTag tag = 0xFF
)

// The payloads of values and references.
var (
	recRegister   = newRecord("register:u2")
	recStackSlot  = newRecord("offset:s2 addRawFrameSize:bool")
	recStackSlot4 = newRecord("offset4:s4 addRawFrameSize:bool")
	recID         = newRecord("id:u1")
	recID2        = newRecord("id:2:u2")
	recJobject    = newRecord("jobject:u8")
	recKlass      = newRecord("patch:klass:u8")
)

// A kindSet has bit k set for each abi.Kind k in it.
type kindSet uint16

const (
	objectKinds    kindSet = 1 << abi.Object
	primitiveKinds kindSet = 1<<abi.Void | (1<<abi.Object - 1<<abi.Boolean)
	allKinds               = objectKinds | primitiveKinds
	twoSlotKinds   kindSet = 1<<abi.Long | 1<<abi.Double
)

func (s kindSet) has(k abi.Kind) bool { return s>>k&1 != 0 }

// valueTags says what each value tag stands for. Of the tags that can stand for
// a value, the writer picks the first whose payload holds its Bits.
var valueTags = [...]struct {
	form    debuginfo.Form
	shape   debuginfo.Shape
	kinds   kindSet
	payload *record
}{
	tagIllegal:             {debuginfo.Dead, debuginfo.Word, allKinds, recNothing},
	tagRegisterPrimitive:   {debuginfo.InRegister, debuginfo.Word, primitiveKinds, recRegister},
	tagRegisterOop:         {debuginfo.InRegister, debuginfo.Word, objectKinds, recRegister},
	tagRegisterNarrowOop:   {debuginfo.InRegister, debuginfo.Narrow, objectKinds, recRegister},
	tagRegisterVector:      {debuginfo.InRegister, debuginfo.Vector, objectKinds, recRegister},
	tagStackSlotPrimitive:  {debuginfo.OnStack, debuginfo.Word, primitiveKinds, recStackSlot},
	tagStackSlotOop:        {debuginfo.OnStack, debuginfo.Word, objectKinds, recStackSlot},
	tagStackSlotNarrowOop:  {debuginfo.OnStack, debuginfo.Narrow, objectKinds, recStackSlot},
	tagStackSlotVector:     {debuginfo.OnStack, debuginfo.Vector, objectKinds, recStackSlot},
	tagStackSlot4Primitive: {debuginfo.OnStack, debuginfo.Word, primitiveKinds, recStackSlot4},
	tagStackSlot4Oop:       {debuginfo.OnStack, debuginfo.Word, objectKinds, recStackSlot4},
	tagStackSlot4NarrowOop: {debuginfo.OnStack, debuginfo.Narrow, objectKinds, recStackSlot4},
	tagStackSlot4Vector:    {debuginfo.OnStack, debuginfo.Vector, objectKinds, recStackSlot4},
	tagVirtualObjectID:     {debuginfo.Virtual, debuginfo.Word, objectKinds, recID},
	tagVirtualObjectID2:    {debuginfo.Virtual, debuginfo.Word, objectKinds, recID2},
	tagNullConstant:        {debuginfo.Null, debuginfo.Word, objectKinds, recNothing},
	tagRawConstant:         {debuginfo.Raw, debuginfo.Word, allKinds, newRecord("primitive:u8")},
	tagPrimitive0:          {debuginfo.Constant, debuginfo.Word, primitiveKinds, recNothing},
	tagPrimitive4:          {debuginfo.Constant, debuginfo.Word, primitiveKinds, newRecord("primitive4:s4")},
	tagPrimitive8:          {debuginfo.Constant, debuginfo.Word, primitiveKinds, newRecord("primitive8:u8")},
	tagJobject:             {debuginfo.Handle, debuginfo.Word, objectKinds, recJobject},
	tagObjectID:            {debuginfo.Pooled, debuginfo.Word, objectKinds, recID},
	tagObjectID2:           {debuginfo.Pooled, debuginfo.Word, objectKinds, recID2},
}

// refTags does the same for the tags from tagPatchObjectID on.
var refTags = [...]struct {
	kind    RefKind
	narrow  bool
	payload *record
}{
	{RefObject, false, recID},
	{RefObject, false, recID2},
	{RefObject, true, recID},
	{RefObject, true, recID2},
	{RefHandle, false, recJobject},
	{RefHandle, true, recJobject},
	{RefClass, false, recKlass},
	{RefClass, true, recKlass},
	{RefMethod, false, newRecord("patch:method:u8")},
	{RefData, false, newRecord("data:offset:s4")},
}

// lowBytes returns a mask of n bytes.
func lowBytes(n int) uint64 { return 1<<uint(8*n) - 1 }

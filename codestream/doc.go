// Package codestream writes and reads the stream in which a JVMCI compiler
// hands its output to HotSpot, byte for byte as HotSpot has it.
//
// [Code] is a stream's content as plain structs. [Encode] and [Decode] convert
// between the two; a [Writer] and a [Decoder] do so without allocating. A
// [Unit] is a stream with the machine code and names that it takes to install it.
//
// # Grammar
//
// A field is written label:type. The types are u1, u2, s2, s4 and u8 (unsigned
// or signed, and a width in bytes), bool (one byte), and str (an s4 length, that
// many bytes and a 0; or a length of -1 alone, for null). [c] makes what follows
// conditional, and {x} repeats x as often as the count before it says. There is
// no padding, and the byte order is the target's.
//
//	Code       = code:flags:u1 name:str
//	             [nmethod]     method:u8 entryBCI:s4 compileState:u8 hasUnsafeAccess:bool
//	                           [25] hasScopedAccess:bool
//	                           id:s4
//	             [assumptions] assumptions:length:u2 {Assumption}
//	             [methods]     methods:length:u2 {method:u8}
//	             sites:length:s4 targetCodeSize:s4 totalFrameSize:s4
//	             [rescue slot] offset:(s4 in 25, s2 in 17) addRawFrameSize:bool
//	             dataSectionSize:s4 dataSectionAlignment:u1
//	             numStaticCallStubs:u2 numTrampolineStubs:u2
//	             dataSectionPatches:length:u2 {patch:pcOffset:s4 Ref}
//	             {Site}
//	             [comments]    comments:length:u2 {comment:pcOffset:s4 comment:text:str}
//	Assumption = tag:u1 ( receiverType:u8 | context:u8 [subtype:u8 | impl:u8] | Value Value )
//	Site       = site:pcOffset:s4 tag:u1
//	             ( mark:id:u1 | target:u8 direct:bool Info | target:u8 [Info]
//	             | Info [dispatchOffset:s4] | Positions | Ref | site:handlerPos:s4 )
//	Ref        = tag:u1 ( id:u1 | id:2:u2 | jobject:u8 | patch:klass:u8
//	                    | patch:method:u8 | data:offset:s4 )
//	Positions  = debugInfo:flags:u1 [frames] depth:u2 {method:u8 bci:s4}
//	Info       = debugInfo:flags:u1 maxRegisterSize:u2 referenceMap:length:u2 {Oop}
//	             [callee save] calleeSaveInfo:length:u2 {register:u2 slot:u2}
//	             virtualObjects:length:u2 {type:u8 isAutoBox:bool} {values:length:u2 {Slot}}
//	             [frames]      depth:u2 {Frame}
//	Oop        = hasDerived:bool sizeInBytes:u2 Location [hasDerived] Location
//	Location   = register:u2 offset:u2
//	Frame      = method:u8 bci:s4 flags:u1
//	             [locals] numLocals:u2 {Slot}
//	             [stack]  numStack:u2 {Slot}
//	             [locks]  numLocks:u2 {isEliminated:bool Value Value}
//	Slot       = basicType:u1 Value
//	Value      = tag:u1 [ register:u2 | (offset:s2 | offset4:s4) addRawFrameSize:bool
//	                    | id:u1 | id:2:u2 | primitive:u8 | primitive4:s4 | primitive8:u8
//	                    | jobject:u8 ]
//
// A tag selects among the alternatives that follow it. With type info, a record
// comes before every field: its width (4 for a str), the length of its label,
// and the label.
//
// # Limits
//
// A stream is at most [MaxStreamSize] bytes. Every list but the sites has at
// most [MaxCount] elements, and that is also the deepest inlining. Nothing else
// nests. Decoding is safe for any bytes, and takes memory in proportion to their
// number, whatever lengths they declare.
package codestream

// The limits on a stream.
const (
	MaxStreamSize = 64 << 20
	MaxCount      = 1<<16 - 1
)

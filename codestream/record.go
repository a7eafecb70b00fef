package codestream

import (
	"encoding/binary"
	"strings"
)

// A stream is plain if it is little-endian and has no type info. Encoder and
// decoder are written for plain streams. Other formats differ only field by
// field, so they are translated on the way in (cursor.gather) and on the way
// out (reframe.go), both times by the records below.

var le = binary.LittleEndian

// A record is a run of fixed-width fields that the decoder reads at once.
type record struct {
	size   int // in a plain stream; at most that of a window
	fields []fieldType
}

type fieldType struct {
	label  string
	width  int
	signed bool
}

// extend returns the field's number, which the low bytes of word hold.
func (t fieldType) extend(word uint64) int64 {
	unused := 64 - 8*t.width
	if t.signed {
		return int64(word) << unused >> unused
	}
	return int64(word << unused >> unused)
}

// newRecord parses fields in the notation of the package comment.
func newRecord(production string) *record {
	r := new(record)
	for field := range strings.FieldsSeq(strings.ReplaceAll(production, ":bool", ":u1")) {
		label, kind := field[:len(field)-3], field[len(field)-2:]
		width := int(kind[1] - '0')
		r.fields = append(r.fields, fieldType{label, width, kind[0] == 's'})
		r.size += width
	}
	return r
}

// A window starts with a record's plain bytes. What follows them is arbitrary.
type window [windowSize]byte

const windowSize = 16

func (w *window) flag(at int) bool { return w[at] != 0 }
func (w *window) u2(at int) int    { return int(le.Uint16(w[at:])) }
func (w *window) s4(at int) int32  { return int32(le.Uint32(w[at:])) }
func (w *window) u8(at int) uint64 { return le.Uint64(w[at:]) }

func (w *window) setU2(at int, v uint16) { le.PutUint16(w[at:], v) }
func (w *window) setS4(at int, v int32)  { le.PutUint32(w[at:], uint32(v)) }
func (w *window) setU8(at int, v uint64) { le.PutUint64(w[at:], v) }

var (
	recNothing = newRecord("")
	recTag     = newRecord("tag:u1")

	recCodeFlags      = newRecord("code:flags:u1")
	recName           = newRecord("name:s4")
	recEntry          = newRecord("method:u8 entryBCI:s4")
	recCompileState   = newRecord("compileState:u8 hasUnsafeAccess:bool")
	recScopedAccess   = newRecord("hasScopedAccess:bool")
	recCompileID      = newRecord("id:s4")
	recNumAssumptions = newRecord("assumptions:length:u2")
	recNumMethods     = newRecord("methods:length:u2")
	recMethod         = newRecord("method:u8")
	recSizes          = newRecord("sites:length:s4 targetCodeSize:s4 totalFrameSize:s4")
	recData           = newRecord("dataSectionSize:s4 dataSectionAlignment:u1 numStaticCallStubs:u2 numTrampolineStubs:u2")
	recNumDataPatches = newRecord("dataSectionPatches:length:u2")
	recDataPatch      = newRecord("patch:pcOffset:s4")
	recNumComments    = newRecord("comments:length:u2")
	recCommentPC      = newRecord("comment:pcOffset:s4")
	recCommentText    = newRecord("comment:text:s4")

	recReceiverType = newRecord("receiverType:u8")
	recContext      = newRecord("context:u8")
	recSubtype      = newRecord("context:u8 subtype:u8")
	recImpl         = newRecord("context:u8 impl:u8")

	recSite     = newRecord("site:pcOffset:s4 tag:u1")
	recMark     = newRecord("mark:id:u1")
	recCall     = newRecord("target:u8 direct:bool")
	recTarget   = newRecord("target:u8")
	recDispatch = newRecord("dispatchOffset:s4")
	recHandler  = newRecord("site:handlerPos:s4")

	recInfoFlags  = newRecord("debugInfo:flags:u1")
	recInfo       = newRecord("debugInfo:flags:u1 maxRegisterSize:u2 referenceMap:length:u2")
	recOop        = newRecord("hasDerived:bool sizeInBytes:u2 register:u2 offset:u2")
	recLocation   = newRecord("register:u2 offset:u2")
	recNumSaved   = newRecord("calleeSaveInfo:length:u2")
	recSaved      = newRecord("register:u2 slot:u2")
	recNumObjects = newRecord("virtualObjects:length:u2")
	recObject     = newRecord("type:u8 isAutoBox:bool")
	recNumValues  = newRecord("values:length:u2")
	recDepth      = newRecord("depth:u2")
	recPosition   = newRecord("method:u8 bci:s4")
	recFrame      = newRecord("method:u8 bci:s4 flags:u1")
	recNumLocals  = newRecord("numLocals:u2")
	recNumStack   = newRecord("numStack:u2")
	recNumLocks   = newRecord("numLocks:u2")
	recLock       = newRecord("isEliminated:bool")
	recBasicType  = newRecord("basicType:u1")
)

// The bits of code:flags.
const (
	isNmethod = 1 << iota
	hasAssumptions
	hasMethods
	hasRescueSlot
	hasComments
	allCodeFlags = 1<<iota - 1
)

// The bits of debugInfo:flags.
const (
	hasOopMap = 1 << iota
	hasCalleeSave
	hasFrames
)

// The bits of a frame's flags.
const (
	hasLocals = 1 << iota
	hasStack
	hasLocks
	duringCall
	rethrow
	allFrameFlags = 1<<iota - 1
)

package portable

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/jitkit/jitkit/internal/arch"
	isa "github.com/jitkit/jitkit/portable"
)

// The values of arch.Operand.Form.
const (
	formNone     = iota
	formRelative // 4 bytes that count from the instruction's end
	formWord     // 8 bytes
	formNarrow   // 4 bytes
	formGuard    // 4 bytes in the host's order, as they are compared with the thread's
)

// uses lists the operations that may stand at each kind of site.
var uses = [...]struct {
	ops  []isa.Op
	form uint8
}{
	arch.UseLinkedCall:   {[]isa.Op{isa.Call}, formRelative},
	arch.UseRegisterCall: {[]isa.Op{isa.CallRegister, isa.CallVia}, formNone},
	arch.UseForeignCall:  {[]isa.Op{isa.Call, isa.Jump, isa.JumpFar}, formRelative},
	arch.UseWord:         {[]isa.Op{isa.Const64}, formWord},
	arch.UseNarrow:       {[]isa.Op{isa.Const32, isa.StoreConst}, formNarrow},
	arch.UseData:         {[]isa.Op{isa.Address}, formRelative},
	arch.UseRelocation:   {[]isa.Op{isa.Const64}, formWord},
	arch.UsePoll:         {[]isa.Op{isa.Poll}, formNone},
	arch.UseBarrier:      {[]isa.Op{isa.Barrier}, formGuard},
}

type patcher struct{}

func (patcher) Find(text []byte, pc int, use arch.Use) (arch.Operand, error) {
	if use == arch.UseRelocation {
		pc -= 8 // a relocation names the constant's own bytes
	}
	if pc < 0 || pc > len(text) || pc%4 != 0 {
		return arch.Operand{}, fmt.Errorf("no instruction starts at offset %d of %d", pc, len(text))
	}
	inst, err := isa.Decode(text[pc:])
	if err != nil {
		return arch.Operand{}, err
	}
	if !slices.Contains(uses[use].ops, inst.Op) {
		return arch.Operand{}, fmt.Errorf("found %v, want one of %v", inst.Op, uses[use].ops)
	}
	if inst.Len() == 16 {
		return arch.Operand{At: int32(pc + 8), End: int32(pc + 16), Form: formWord}, nil
	}
	return arch.Operand{At: int32(pc + 4), End: int32(pc + 8), Form: uses[use].form}, nil
}

func (patcher) Patch(text []byte, address uint64, op arch.Operand, value uint64) bool {
	operand := text[op.At:op.End]
	switch op.Form {
	case formRelative:
		distance := int64(value - address - uint64(op.End))
		if distance != int64(int32(distance)) {
			return false
		}
		binary.LittleEndian.PutUint32(operand, uint32(distance))
	case formWord:
		binary.LittleEndian.PutUint64(operand, value)
	case formNarrow:
		if value>>32 != 0 {
			return false
		}
		binary.LittleEndian.PutUint32(operand, uint32(value))
	case formGuard:
		binary.NativeEndian.PutUint32(operand, uint32(value))
	}
	return true
}

func (patcher) Relink(_ [4]byte, end, target uint64) (relinked [4]byte) {
	binary.LittleEndian.PutUint32(relinked[:], uint32(target-end))
	return relinked
}

func (patcher) CallToJump(text []byte, end int) { text[end-8] = byte(isa.Jump) }

package listing

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/debuginfo"
	"github.com/jitkit/jitkit/internal/arch"
	"github.com/jitkit/jitkit/internal/arch/ports"
)

// Frame draws the frame at the site with the given pc or, if u has its machine
// code, the given return address. It fails if no such site has an oop map.
func Frame(w io.Writer, u *codestream.Unit, code *codestream.Code, pc int, options Options) error {
	site, err := findState(u, code, pc)
	if err != nil {
		return err
	}
	f := framePicture{newPage(w, options), newNames(u, code), map[int][]string{}, map[abi.Register][]string{}}
	f.line(Title, "%s at %#x: %s", cmp.Or(u.Name, code.Name), site.PC, f.site(nil, site))
	f.addFixedSlots()
	f.addState(site.Debug)
	f.draw()
	return nil
}

func findState(u *codestream.Unit, code *codestream.Code, pc int) (*codestream.Site, error) {
	var pcs []string
	var returnsHere *codestream.Site
	for i := range code.Sites {
		s := &code.Sites[i]
		if s.Debug == nil || s.Kind == codestream.SiteInfopoint {
			continue
		}
		if int(s.PC) == pc {
			return s, nil
		}
		if returnsTo(u, s, pc) {
			returnsHere = s
		}
		pcs = append(pcs, fmt.Sprintf("%#x", s.PC))
	}
	if returnsHere != nil {
		return returnsHere, nil
	}
	return nil, fmt.Errorf("no oop map at pc %#x; those that have one: %s", pc, cmp.Or(strings.Join(pcs, " "), "none"))
}

func returnsTo(u *codestream.Unit, s *codestream.Site, pc int) bool {
	return (s.Kind == codestream.SiteCall || s.Kind == codestream.SiteForeignCall) &&
		slices.ContainsFunc([]arch.Use{arch.UseForeignCall, arch.UseRegisterCall}, func(use arch.Use) bool {
			operand, err := ports.For(u.Format.Target).Find(u.Text, int(s.PC), use)
			return err == nil && int(operand.End) == pc
		})
}

// A framePicture collects what is said of each place.
type framePicture struct {
	*page
	*names
	slots     map[int][]string // by offset from sp
	registers map[abi.Register][]string
}

func (f framePicture) addSlot(offset int, role string) {
	f.slots[offset] = append(f.slots[offset], role)
}

func (f framePicture) addFixedSlots() {
	size, target := int(f.code.FrameSize), f.unit.Format.Target
	switch conventions := f.unit.Conventions; {
	case ports.For(target).BackChain:
		f.addSlot(0, "back chain")
		f.addSlot(8, "pc, during a call")
		f.addSlot(size, "caller's back chain")
		f.addSlot(size+8, "return address")
	case conventions.Extension != 0:
		f.addSlot(size-24, "real frame size")
		f.addSlot(size-16, "saved "+f.register(target.Convention().FP))
		f.addSlot(size-8, "return address, a stale copy if the frame is extended")
	default:
		f.addSlot(size-16, "saved "+f.register(target.Convention().FP))
		f.addSlot(size-8, "return address")
	}
	if f.code.RescueSlot != nil {
		f.addSlot(rescueOffset(f.code), "rescue slot")
	}
}

func (f framePicture) addState(info *debuginfo.Info) {
	for _, oop := range info.Oops {
		if role := string(f.oopKind([]byte("oop"), oop)); oop.At.OnStack() {
			f.addSlot(int(oop.At.Offset), role)
		} else {
			f.registers[oop.At.Register] = append(f.registers[oop.At.Register], role)
		}
	}
	for _, saved := range info.CalleeSave {
		f.addSlot(8*int(saved.Slot), "caller's "+f.register(saved.Register))
	}
	for depth := range info.Frames {
		scope := &info.Frames[depth]
		f.line(Plain, "  scope %d: %s", depth, f.position(nil, scope))
		f.addValues(scope.Locals, fmt.Sprintf("scope %d local", depth))
		f.addValues(scope.Stack, fmt.Sprintf("scope %d stack", depth))
		for i, lock := range scope.Locks {
			f.addValue(lock.Owner, fmt.Sprintf("scope %d owner of lock %d", depth, i))
			f.addValue(lock.Slot, fmt.Sprintf("scope %d slot of lock %d", depth, i))
		}
	}
	for i, object := range info.Objects {
		f.addValues(object.Values, fmt.Sprintf("virtual#%d field", i))
	}
}

func (f framePicture) addValues(values []debuginfo.Value, list string) {
	for i, v := range values {
		f.addValue(v, fmt.Sprintf("%s %d (%v)", list, i, v.Kind))
	}
}

func (f framePicture) addValue(v debuginfo.Value, role string) {
	switch r := abi.Register(v.Bits); v.Form {
	case debuginfo.OnStack:
		f.addSlot(v.StackOffset(int(f.code.FrameSize)), role)
	case debuginfo.InRegister:
		f.registers[r] = append(f.registers[r], role)
	}
}

// draw writes the slots from high addresses to low, then the registers.
func (f framePicture) draw() {
	const rule = "+--------"
	size := int(f.code.FrameSize)
	above := size // the lowest offset drawn
	gapDownTo := func(offset int) {
		if above > offset {
			f.row(fmt.Sprintf("  %10s | ", ""), Faint, "%d bytes not described", above-offset)
		}
	}
	f.line(Plain, "")
	inside := false
	for _, offset := range slices.Backward(slices.Sorted(maps.Keys(f.slots))) {
		if offset < size && !inside {
			inside = true
			f.line(Faint, "  %10s %s caller's sp", "", rule)
		}
		if inside {
			gapDownTo(offset&^7 + 8)
			above = offset &^ 7
		}
		f.row(fmt.Sprintf("  %10s | ", stackSlot(nil, offset)), Plain, "%s", strings.Join(f.slots[offset], "; "))
	}
	gapDownTo(0)
	f.line(Faint, "  %10s %s sp", "", rule)
	for _, r := range slices.Sorted(maps.Keys(f.registers)) {
		f.row(fmt.Sprintf("  %10s : ", f.register(r)), Plain, "%s", strings.Join(f.registers[r], "; "))
	}
}

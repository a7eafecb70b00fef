package abi_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/jitkit/jitkit/abi"
)

var targets = []abi.Target{abi.AMD64, abi.ARM64, abi.S390X, abi.Portable}

func TestTargetNames(t *testing.T) {
	for _, target := range targets {
		if got, err := abi.ParseTarget(strings.ToUpper(target.String())); got != target || err != nil {
			t.Errorf("%v parses as %v, %v", target, got, err)
		}
	}
	if _, err := abi.ParseTarget("mips"); err == nil || !strings.Contains(err.Error(), "amd64, arm64, s390x, portable") {
		t.Errorf("got %v, want the list of targets", err)
	}
	if abi.Target(0).Valid() || (abi.Portable + 1).Valid() || !abi.Host().Valid() {
		t.Error("Valid is wrong at the ends of the range, or for the host")
	}
}

func TestRegisters(t *testing.T) {
	for _, test := range []struct {
		target         abi.Target
		name           string
		number         abi.Register
		general, float bool
	}{
		{abi.AMD64, "rsi", 6, true, false}, {abi.AMD64, "r31", 31, true, false},
		{abi.AMD64, "xmm0", 32, false, true}, {abi.AMD64, "xmm31", 63, false, true},
		{abi.AMD64, "k0", 64, false, false}, {abi.AMD64, "rip", 72, false, false},
		{abi.ARM64, "r30", 30, true, false}, {abi.ARM64, "zr", 32, false, false}, {abi.ARM64, "sp", 33, false, false},
		{abi.ARM64, "v0", 34, false, true}, {abi.ARM64, "v31", 65, false, true},
		{abi.S390X, "r15", 15, true, false}, {abi.S390X, "f0", 16, false, true}, {abi.Portable, "f15", 31, false, true},
	} {
		r, err := test.target.ParseRegister(test.name)
		if err != nil || r != test.number || test.target.IsGeneral(r) != test.general || test.target.IsFloat(r) != test.float {
			t.Errorf("%+v: got %d, %v", test, r, err)
		}
	}
	if _, err := abi.S390X.ParseRegister("r16"); err == nil {
		t.Error("s390x has an r16")
	}
}

func TestConventionsGiveNoRegisterTwoJobs(t *testing.T) {
	for _, target := range targets {
		c := target.Convention()
		all := slices.Concat(c.IntArgs, c.FloatArgs, c.Scratch[:], []abi.Register{c.SP, c.Thread, c.FP, c.Link})
		all = slices.DeleteFunc(all, func(r abi.Register) bool { return r == abi.NoRegister })
		if slices.Sort(all); len(slices.Compact(slices.Clone(all))) != len(all) {
			t.Errorf("%v: %v", target, all)
		}
	}
}

func TestLocate(t *testing.T) {
	for _, test := range []struct {
		target     abi.Target
		descriptor string
		registers  string
		offsets    []int
		stackBytes int
	}{
		{abi.AMD64, "()V", "", nil, 0},
		{abi.AMD64, "(IDJF)V", "rsi xmm0 rdx xmm1", nil, 0},
		{abi.AMD64, "(IIIIIIIDIJ)V", "rsi rdx rcx r8 r9 rdi xmm0", []int{0, 8, 16}, 32},
		{abi.ARM64, "(JJJJJJJJJ)V", "r1 r2 r3 r4 r5 r6 r7 r0", []int{0}, 16},
		{abi.S390X, "(IIIIIIJZI)V", "r2 r3 r4 r5 r6", []int{16, 24, 32, 36}, 32},
	} {
		signature, err := abi.ParseDescriptor(test.descriptor, false)
		if err != nil {
			t.Fatal(err)
		}
		args, stackBytes := test.target.Convention().Locate(signature)
		var registers []string
		var offsets []int
		for _, arg := range args {
			if arg.Register == abi.NoRegister {
				offsets = append(offsets, arg.Offset)
			} else {
				registers = append(registers, test.target.RegisterName(arg.Register))
			}
		}
		if strings.Join(registers, " ") != test.registers || !slices.Equal(offsets, test.offsets) ||
			stackBytes != test.stackBytes || stackBytes != test.target.Convention().StackBytes(signature) {
			t.Errorf("%+v: got %v, %v, %d", test, registers, offsets, stackBytes)
		}
	}
}

func TestParseDescriptor(t *testing.T) {
	got, err := abi.ParseDescriptor("(Z[[JLjava/lang/String;[La;D)[I", true)
	if want := "(object, boolean, object, object, object, double) object"; err != nil || got.String() != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
	tooMany := "(" + strings.Repeat("I", abi.MaxParams+1) + ")V"
	for _, bad := range []string{"", "(", "()", "I", "(I", "(V)V", "(Q)V", "(La)V", "([)V", "()VV", "()[", tooMany} {
		if got, err := abi.ParseDescriptor(bad, false); err == nil {
			t.Errorf("%.20q parses as %v", bad, got)
		}
	}
}

func TestKinds(t *testing.T) {
	for _, test := range []struct {
		kind, widened abi.Kind
		size          int
		twoSlots      bool
	}{
		{abi.Void, abi.Void, 0, false}, {abi.Boolean, abi.Int, 4, false}, {abi.Short, abi.Int, 4, false},
		{abi.Float, abi.Float, 4, false}, {abi.Double, abi.Double, 8, true}, {abi.Long, abi.Long, 8, true},
		{abi.Object, abi.Object, 8, false},
	} {
		if k := test.kind; k.Widened() != test.widened || k.Size() != test.size || k.TwoSlots() != test.twoSlots {
			t.Errorf("%+v: got %v, %d, %t", test, k.Widened(), k.Size(), k.TwoSlots())
		}
	}
	if err := abi.Sig(3).Check(); err == nil || !strings.Contains(err.Error(), "kind(3)") {
		t.Errorf("a result of kind 3: %v", err)
	}
}

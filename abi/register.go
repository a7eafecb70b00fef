package abi

import (
	"fmt"
	"strconv"
)

// Register is a register's number on some target. For amd64 and arm64 the
// numbers are those of JVMCI in JDK 25, whatever a stream's dialect.
//
//	target    general                      floating        others
//	amd64     rax..rdi 0-7, r8..r31 8-31   xmm0.. 32-63    k0..k7 64-71, rip 72
//	arm64     r0..r31 0-31                 v0.. 34-65      zr 32, sp 33
//	s390x     r0..r15 0-15                 f0.. 16-31
//	portable  r0..r15 0-15                 f0.. 16-31
type Register uint16

// NoRegister stands where there is no register.
const NoRegister Register = 0xFFFF

// registerFile says how a target numbers and spells its registers.
type registerFile struct {
	general     Register // count, from 0
	firstFloat  Register
	floats      Register // count
	floatPrefix string
	special     map[Register]string
}

var registerFiles = [...]registerFile{
	AMD64: {32, 32, 32, "xmm", map[Register]string{
		0: "rax", 1: "rcx", 2: "rdx", 3: "rbx", 4: "rsp", 5: "rbp", 6: "rsi", 7: "rdi",
		64: "k0", 65: "k1", 66: "k2", 67: "k3", 68: "k4", 69: "k5", 70: "k6", 71: "k7", 72: "rip",
	}},
	ARM64:    {32, 34, 32, "v", map[Register]string{32: "zr", 33: "sp"}},
	S390X:    {16, 16, 16, "f", nil},
	Portable: {16, 16, 16, "f", nil},
}

// IsGeneral reports whether r is one of t's general registers.
func (t Target) IsGeneral(r Register) bool { return r < registerFiles[t].general }

// IsFloat reports whether r is one of t's floating-point or vector registers.
func (t Target) IsFloat(r Register) bool {
	return r-registerFiles[t].firstFloat < registerFiles[t].floats
}

// Float returns t's floating-point register n.
func (t Target) Float(n int) Register { return registerFiles[t].firstFloat + Register(n) }

// RegisterName returns JVMCI's name for r, or "reg" and the number if t has no such register.
func (t Target) RegisterName(r Register) string {
	file := &registerFiles[t]
	switch name, ok := file.special[r]; {
	case ok:
		return name
	case t.IsGeneral(r):
		return "r" + strconv.Itoa(int(r))
	case t.IsFloat(r):
		return file.floatPrefix + strconv.Itoa(int(r-file.firstFloat))
	}
	return "reg" + strconv.Itoa(int(r))
}

// ParseRegister is the inverse of [Target.RegisterName].
func (t Target) ParseRegister(name string) (Register, error) {
	const highest = 72
	for r := range Register(highest + 1) {
		if t.RegisterName(r) == name {
			return r, nil
		}
	}
	return NoRegister, fmt.Errorf("%v has no register %q", t, name)
}

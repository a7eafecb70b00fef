//go:build !linux || !(amd64 || arm64 || s390x)

package sys

import "errors"

// Run is never called where MapCode fails.
func Run(*State, Handler) { panic("sys: no native target in this build") }

// CallbackAddress returns the value for State.Callback.
func CallbackAddress() uint64 { return 0 }

// MapCode fails: this build has no native target.
func MapCode(int, bool) (CodeMemory, error) { return CodeMemory{}, errors.ErrUnsupported }

// RenewSignals has nothing to do.
func RenewSignals() {}

func unmapCode(CodeMemory) error { return errors.ErrUnsupported }

func (*CodeMemory) flush(int, int) {}

func syncCores() {}

//go:build amd64 || arm64 || s390x

package sys

// Chains reports whether our handler is the first for a signal.
func Chains(signal int) bool {
	var action sigaction
	_, onSignal := addresses()
	return setAction(signal, nil, &action) == nil && action.handler == onSignal
}

// Package branchless has a choice that compiles to no branch, for conditions that no predictor could learn.
package branchless

// BitIf returns bit if the condition holds, and otherwise 0.
func BitIf(condition bool, bit byte) byte {
	var one byte
	if condition {
		one = 1
	}
	return one * bit
}

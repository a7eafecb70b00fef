package main

import "testing"

func TestEveryGreenThreadFinishes(t *testing.T) {
	for _, count := range []int{0, 1, 5000} {
		if sum, err := run(count, 4); err != nil || sum != int64(count*(count-1)/2) {
			t.Errorf("%d green threads gave %d, %v", count, sum, err)
		}
	}
}

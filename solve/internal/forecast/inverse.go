package forecast

import (
	"slices"
	"sort"
)

// Crossing is where a curve falls to a loss, and where the ends of its interval do. A size is 0 if there is none.
type Crossing struct{ Samples, Low, High int }

// Invert returns the size from which a curve stays at or below a loss. It brackets that among the sizes of scan, which ascend.
func Invert(curve func(size int) Estimate, scan []int, loss float64) Crossing {
	// first returns the first size above one of the scan's, and up to the next, that reaches the loss.
	first := func(at int, reaches func(size int) bool) int {
		if at < 0 {
			return 0
		}
		from := 1
		if at > 0 {
			from = scan[at-1] + 1
		}
		return from + sort.Search(scan[at]-from, func(i int) bool { return reaches(from + i) })
	}
	value := func(size int) bool { return curve(size).Value <= loss }
	low := func(size int) bool { return curve(size).Low <= loss }
	high := func(size int) bool { return curve(size).High <= loss }

	// The interval widens as it is extrapolated, so its ends are read only near the curve's own crossing.
	at := lastRun(scan, value)
	if at < 0 {
		return Crossing{Low: first(lastRun(scan, low), low)}
	}
	c := Crossing{Samples: first(at, value), Low: first(lastRun(scan[:at+1], low), low)}
	if after := slices.IndexFunc(scan[at:], high); after >= 0 {
		c.High = first(at+after, high)
	}
	return c
}

// lastRun returns the start of the last run of sizes that reach the loss, so that no peak lies inside it, or −1.
func lastRun(sizes []int, reaches func(int) bool) int {
	start := -1
	for i, size := range slices.Backward(sizes) {
		if reaches(size) {
			start = i
		} else if start >= 0 {
			break
		}
	}
	return start
}

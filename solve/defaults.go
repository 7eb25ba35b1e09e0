package solve

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/schemas"
)

// defaultRidge is a thousandth of the kernel's mean diagonal, so that it follows the kernel's scale.
func defaultRidge(meanDiagonal float64) float64 { return tidy(meanDiagonal / 1000) }

// ridgeFor returns the given ridge, or the default.
func ridgeFor(gram schemas.Gram, ridge *float64) float64 {
	if ridge == nil {
		return defaultRidge(gram.MeanDiagonal())
	}
	return *ridge
}

// tidy rounds to 12 digits. Arithmetic misses round numbers by a few ulp, and users filter on them.
func tidy(v float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 11, 64), 64)
	return rounded
}

// defaultSizeCount is the number of sizes on a curve.
const defaultSizeCount = 20

// LogSpaced returns count numbers from first to last, both positive, evenly spaced in the logarithm.
func LogSpaced(first, last float64, count int) []float64 {
	if count < 1 {
		return nil
	} else if count == 1 {
		return []float64{last}
	}
	values := floats.LogSpan(make([]float64, count), first, last)
	for i, v := range values {
		values[i] = tidy(v)
	}
	values[0], values[count-1] = first, last
	return values
}

// LogSizes is [LogSpaced] rounded to whole numbers, less the repeats that rounding makes.
func LogSizes(first, last, count int) []int {
	sizes := make([]int, max(count, 0))
	for i, v := range LogSpaced(float64(first), float64(last), count) {
		sizes[i] = int(math.Round(v))
	}
	return slices.Compact(sizes)
}

func defaultSizes(top int) []int { return spreadSizes(top, defaultSizeCount) }

// spreadSizes returns so many different sizes up to top, or every size when there are fewer.
// They start at 10, or lower when that leaves less than a decade.
func spreadSizes(top, count int) []int {
	top = max(top, 1)
	sizes := make([]int, min(count, top))
	sizes[0] = min(max(top/10, 1), 10, top-len(sizes)+1)
	for i := 1; i < len(sizes); i++ {
		before := float64(sizes[i-1])
		ratio := math.Pow(float64(top)/before, 1/float64(len(sizes)-i))
		sizes[i] = max(sizes[i-1]+1, int(math.Round(before*ratio)))
	}
	return sizes
}

// ascending returns a sorted copy of a list, without repeats.
func ascending[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// distinct returns a list in its own order, without repeats.
func distinct[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(v T) bool {
		repeat := seen[v]
		seen[v] = true
		return repeat
	})
}

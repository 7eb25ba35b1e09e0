package solve

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
)

// defaultRidge is a thousandth of the kernel's mean diagonal, so that it follows the kernel's scale.
func defaultRidge(meanDiagonal float64) float64 { return tidy(meanDiagonal / 1000) }

// tidy rounds to 12 digits. Arithmetic misses round numbers by a few ulp, and users filter on them.
func tidy(v float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 11, 64), 64)
	return rounded
}

// defaultSizeCount is the number of sizes on a curve.
const defaultSizeCount = 20

// LogSpaced returns count numbers from first to last, both positive, evenly spaced in the logarithm.
func LogSpaced(first, last float64, count int) []float64 {
	if count == 1 {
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
	sizes := make([]int, count)
	for i, v := range LogSpaced(float64(first), float64(last), count) {
		sizes[i] = int(math.Round(v))
	}
	return slices.Compact(sizes)
}

// defaultSizes returns 20 different sizes up to top, or every size when there are fewer.
// They start at 10, or lower when that leaves less than a decade.
func defaultSizes(top int) []int {
	top = max(top, 1)
	sizes := make([]int, min(defaultSizeCount, top))
	sizes[0] = min(max(top/10, 1), 10, top-len(sizes)+1)
	for i := 1; i < len(sizes); i++ {
		before := float64(sizes[i-1])
		ratio := math.Pow(float64(top)/before, 1/float64(len(sizes)-i))
		sizes[i] = max(sizes[i-1]+1, int(math.Round(before*ratio)))
	}
	return sizes
}

func checkSamples(sizes ...int) error {
	for _, size := range sizes {
		if size < 1 {
			return fmt.Errorf("--samples holds %d; a training set has at least one sample", size)
		}
	}
	return nil
}

// checkNonNegative refuses an option's values unless they are finite and at least zero.
func checkNonNegative(flag string, values ...float64) error {
	for _, v := range values {
		if !(v >= 0 && v <= math.MaxFloat64) {
			return fmt.Errorf("--%s is %g; it must be a finite number, zero or more", flag, v)
		}
	}
	return nil
}

var errNoTargets = errors.New(`the table has no targets, so there is no error to find; name them with --target or --label in "krr ingest"`)

// span describes a list of sizes or ridges in a summary: "ridge 0.001", "20 sizes from 10 to 1000".
func span[T int | float64](noun string, values []T) string {
	format := func(v T) string {
		if size, whole := any(v).(int); whole {
			return strconv.Itoa(size)
		}
		return fmt.Sprintf("%.4g", float64(v))
	}
	if len(values) == 1 {
		return noun + " " + format(values[0])
	}
	return fmt.Sprintf("%d %ss from %s to %s", len(values), noun, format(slices.Min(values)), format(slices.Max(values)))
}

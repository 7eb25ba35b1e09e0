package factor

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// ErrNotFinite reports NaN or Inf in a matrix.
var ErrNotFinite = errors.New("the matrix holds NaN or Inf")

const (
	epsilon = 0x1p-52
	// negligible is dropped from a matrix whose largest entry is near 1. That is
	// far below rounding, and keeps products clear of the slow subnormal numbers.
	negligible = 0x1p-150
)

// normalise divides count rows by a power of two, which it returns, so that the
// largest entry is near 1.
func normalise(ctx context.Context, count, length int, row func(i int) []float64) (scale float64, err error) {
	// Without their signs, bit patterns sort as magnitudes do, with NaN last.
	largest := make([]uint64, count+1)
	err = parallel.TryRows(ctx, count, length, func(i int) {
		var top uint64
		for _, v := range row(i) {
			top = max(top, math.Float64bits(v)<<1)
		}
		largest[i] = top >> 1
	})
	if err != nil {
		return 0, err
	}
	top := math.Float64frombits(slices.Max(largest))
	if !(top <= math.MaxFloat64) {
		return 0, ErrNotFinite
	}
	_, exponent := math.Frexp(top)
	inverse := math.Ldexp(1, -max(-1022, min(exponent, 1022)))
	return 1 / inverse, parallel.TryRows(ctx, count, length, func(i int) {
		entries := row(i)
		for j, v := range entries {
			if v *= inverse; math.Abs(v) < negligible {
				v = 0
			}
			entries[j] = v
		}
	})
}

func normaliseLower(ctx context.Context, a dense.Matrix) (scale float64, err error) {
	return normalise(ctx, a.Rows, a.Rows/2, func(i int) []float64 { return a.Row(i)[:i+1] })
}

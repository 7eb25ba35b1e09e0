package solve

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
)

// The search scans a grid, since the error may dip more than once, and then closes in on the lowest point.
const (
	ridgeGrid     = 32
	ridgeHalvings = 13
	leastRidge    = 1e-10 // of the kernel's mean diagonal
	greatestRidge = 1e3   // of P times that: the predictor is then all but zero
	ridgeTie      = 1e-7  // a ridge must gain more than this share over none
)

// bestCases returns each size with the ridge of lowest error. A size past the
// pool keeps the best ridge of the whole pool: choosing among extrapolations
// would pick the most hopeful, not the best.
func (f *forecaster) bestCases(ctx context.Context, sizes []int) ([]fresh.Case, error) {
	searched := func(size int) int {
		if f.fresh == nil {
			return size
		}
		return min(size, f.fresh.Rows())
	}
	within := make([]int, len(sizes))
	for i, size := range sizes {
		within[i] = searched(size)
	}
	within = ascending(within)
	ridgeOf := map[int]float64{}
	for part := range slices.Chunk(within, 256) {
		if err := job.Progress(ctx, "best ridge", float64(len(ridgeOf))/float64(len(within))); err != nil {
			return nil, err
		}
		best, err := f.searchRidges(job.Silent(ctx), part)
		if err != nil {
			return nil, err
		}
		for i, size := range part {
			ridgeOf[size] = best[i].ridge
		}
	}
	cases := make([]fresh.Case, len(sizes))
	for i, size := range sizes {
		cases[i] = fresh.Case{Samples: float64(size), Ridge: ridgeOf[searched(size)], Noise: f.noise}
	}
	return cases, nil
}

// triedRidge is a ridge and its error.
type triedRidge struct{ ridge, error float64 }

// searchRidges searches at all the sizes in step, so that each round is one batch.
func (f *forecaster) searchRidges(ctx context.Context, sizes []int) ([]triedRidge, error) {
	best := slices.Repeat([]triedRidge{{error: math.Inf(1)}}, len(sizes))
	// try moves each size to the best of its candidates, if that beats its error times the allowance.
	try := func(allowance float64, candidates func(i int) []float64) error {
		var cases []fresh.Case
		for i, size := range sizes {
			for _, ridge := range candidates(i) {
				cases = append(cases, fresh.Case{Samples: float64(size), Ridge: ridge, Noise: f.noise})
			}
		}
		values, err := f.errors(ctx, cases)
		if err != nil {
			return err
		}
		each := len(cases) / len(sizes)
		for i := range sizes {
			if at := i*each + floats.MinIdx(values[i*each:(i+1)*each]); values[at] <= best[i].error*allowance {
				best[i] = triedRidge{cases[at].Ridge, values[at]}
			}
		}
		return nil
	}
	scale := modesOf(f.spectrum).Trace()
	width := func(i int) float64 { return greatestRidge * float64(sizes[i]) / leastRidge }
	err := try(1, func(i int) []float64 {
		grid := floats.LogSpan(make([]float64, ridgeGrid), leastRidge, leastRidge*width(i))
		floats.Scale(scale, grid)
		return grid
	})
	for round := 1; round <= ridgeHalvings && err == nil; round++ {
		err = try(1, func(i int) []float64 {
			factor := math.Pow(width(i), math.Ldexp(1.0/(ridgeGrid-1), -round))
			return []float64{best[i].ridge * factor, best[i].ridge / factor}
		})
	}
	if err != nil {
		return nil, err
	}
	return best, try(1+ridgeTie, func(int) []float64 { return []float64{0} })
}

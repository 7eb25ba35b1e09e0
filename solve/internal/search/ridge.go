// Package search finds the ridge of lowest error at each size, and the kernel of lowest held-out loss.
package search

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// Errors returns the error at each setting.
type Errors func(context.Context, []schemas.Setting) ([]float64, error)

// The search scans a grid, since the error may dip more than once, and then closes in on the lowest point.
const (
	ridgeGrid     = 32
	ridgeHalvings = 13
	leastRidge    = 1e-10 // of the kernel's mean diagonal
	greatestRidge = 1e3   // of P times that: the predictor is then all but zero
	ridgeTie      = 1e-7  // a ridge must gain more than this share over none
)

// Ridges gives each setting its ridge of lowest error, for errors that a formula gives. Scale is the kernel's mean diagonal.
func Ridges(ctx context.Context, errors Errors, settings []schemas.Setting, scale float64) error {
	done := 0
	for part := range slices.Chunk(settings, 256) {
		if err := job.Progress(ctx, "best ridge", float64(done)/float64(len(settings))); err != nil {
			return err
		}
		if err := closeIn(job.Silent(ctx), errors, part, scale); err != nil {
			return err
		}
		done += len(part)
	}
	return nil
}

// closeIn searches at all the sizes in step, so that each round is one batch.
func closeIn(ctx context.Context, errors Errors, best []schemas.Setting, scale float64) error {
	lowest := slices.Repeat([]float64{math.Inf(1)}, len(best))
	// try moves each size to the best of its candidates, if that beats its error times the allowance.
	try := func(allowance float64, candidates func(i int) []float64) error {
		var tried []schemas.Setting
		for i, setting := range best {
			for _, setting.Ridge = range candidates(i) {
				tried = append(tried, setting)
			}
		}
		values, err := errors(ctx, tried)
		if err != nil {
			return err
		}
		each := len(tried) / len(best)
		for i := range best {
			if at := i*each + floats.MinIdx(values[i*each:(i+1)*each]); values[at] <= lowest[i]*allowance {
				best[i], lowest[i] = tried[at], values[at]
			}
		}
		return nil
	}
	width := func(i int) float64 { return greatestRidge * float64(best[i].Samples) / leastRidge }
	err := try(1, func(i int) []float64 {
		grid := floats.LogSpan(make([]float64, ridgeGrid), leastRidge, leastRidge*width(i))
		floats.Scale(scale, grid)
		return grid
	})
	for round := 1; round <= ridgeHalvings && err == nil; round++ {
		err = try(1, func(i int) []float64 {
			factor := math.Pow(width(i), math.Ldexp(1.0/(ridgeGrid-1), -round))
			return []float64{best[i].Ridge * factor, best[i].Ridge / factor}
		})
	}
	if err != nil {
		return err
	}
	return try(1+ridgeTie, func(int) []float64 { return []float64{0} })
}

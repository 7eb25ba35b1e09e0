package search

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// MeasuredRidges is Ridges for errors from real fits, where a ridge costs a factorisation that serves every size.
// From a ridge of scale it goes down and up by decades, for as long as some size still gains. The vertex
// of a parabola in log ridge then places each size's best, to a quarter of a decade so that sizes still share ridges.
func MeasuredRidges(ctx context.Context, errors Errors, settings []schemas.Setting, scale float64) error {
	const first, last, usual = -9, 6, 8
	byDecade := make([][]float64, len(settings))
	for i := range byDecade {
		byDecade[i] = slices.Repeat([]float64{math.Inf(1)}, last-first+1)
	}
	tried := 0
	// try reports whether the decade is, at some size, clearly better than those tried before.
	try := func(decade int) (gains bool, err error) {
		if tried++; job.Progress(ctx, "best ridge", min(1, float64(tried)/usual)) != nil {
			return false, ctx.Err()
		}
		for i := range settings {
			settings[i].Ridge = scale * math.Pow10(decade)
		}
		values, err := errors(job.Silent(ctx), settings)
		for i, value := range values {
			gains = gains || value < (1-leastGain)*floats.Min(byDecade[i])
			byDecade[i][decade-first] = value
		}
		return gains, err
	}
	// The error may level off and fall again, so the usual ridges are all tried.
	for decade, gains := 0, true; decade >= first && (gains || decade >= -4); decade-- {
		var err error
		if gains, err = try(decade); err != nil {
			return err
		}
	}
	for decade, gains := 1, true; decade <= last && gains; decade++ {
		var err error
		if gains, err = try(decade); err != nil {
			return err
		}
	}
	for i, values := range byDecade {
		settings[i].Ridge = scale * math.Pow(10, first+math.Round(4*vertex(values))/4)
	}
	return nil
}

// leastGain is the share of the error that makes another decade worth trying.
const leastGain = 1e-3

// vertex returns the place of the lowest value, moved to the vertex of the parabola through its neighbours if it has both.
func vertex(values []float64) float64 {
	at := floats.MinIdx(values)
	if at == 0 || at == len(values)-1 {
		return float64(at)
	}
	left, right := values[at-1]-values[at], values[at+1]-values[at]
	if shift := (left - right) / (2 * (left + right)); math.Abs(shift) <= 0.5 {
		return float64(at) + shift
	}
	return float64(at)
}

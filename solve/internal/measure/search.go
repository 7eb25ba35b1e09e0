package measure

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
)

const (
	checkEvery = 5
	// The search ends when patience steps have not bettered its best measured error by the share progress.
	patience, progress = 15, 1e-3
	// otherDraws, put into the seed, gives draws that the search has not seen.
	otherDraws = 0x9e3779b97f4a7c15
)

// Search runs Adam on an objective, and checks it with real fits.
type Search struct {
	Objective Objective
	Start     []float64
	Rate      float64 // negative to maximise
	Power     float64 // the scale of the objective
	// Fit runs real fits under a measure. One seed gives similar measures
	// similar draws, so that errors compare in pairs. It is nil for no checks.
	Fit  func(ctx context.Context, weights []float64, seed uint64) (fits.Summary, error)
	Seed uint64
}

// Outcome is the measure that a search ended with.
type Outcome struct {
	Weights []float64
	Trace   []schemas.TraceRow
	// First and Chosen describe the start and Weights.
	First, Chosen schemas.TraceRow
}

// Fixed makes exactly so many steps. Real fits check the first and the last, and up to 19 between.
func (s Search) Fixed(ctx context.Context, steps int) (Outcome, error) {
	every := checkEvery * (1 + (steps-1)/(20*checkEvery))
	var out Outcome
	err := s.walk(ctx, steps, func(step int) bool { return step%every == 0 },
		func(row schemas.TraceRow, weights []float64) bool {
			out.Trace, out.Weights = append(out.Trace, row), weights
			return true
		})
	if err != nil {
		return Outcome{}, err
	}
	out.Trace[steps].Chosen = true
	out.First, out.Chosen = out.Trace[0], out.Trace[steps]
	return out, nil
}

// Stopped returns the measure, within limit steps, that did best in real fits.
// It must then beat the start by two standard errors on fresh draws, or the
// start is returned. First and Chosen hold the errors on those draws, which
// the choice has not flattered.
func (s Search) Stopped(ctx context.Context, limit int) (Outcome, error) {
	var out Outcome
	best := 0
	err := s.walk(ctx, limit, func(step int) bool { return step < checkEvery || step%checkEvery == 0 },
		func(row schemas.TraceRow, weights []float64) bool {
			out.Trace = append(out.Trace, row)
			if record := out.Trace[best].Measured; row.Step == 0 || s.sign()*(record-row.Measured) > progress*record {
				best, out.Weights = row.Step, weights
			}
			return math.IsNaN(row.Measured) || row.Step < best+patience
		})
	// Where rounding bars the way on, the steps so far still stand.
	if _, barred := errors.AsType[*RoundingError](err); err != nil && (!barred || len(out.Trace) == 0) {
		return Outcome{}, err
	}
	before, err := s.Fit(ctx, s.Start, s.Seed^otherDraws)
	if err != nil {
		return Outcome{}, err
	}
	after, err := s.Fit(ctx, out.Weights, s.Seed^otherDraws)
	if err != nil {
		return Outcome{}, err
	}
	if !s.beats(after, before) {
		best, out.Weights, after = 0, s.Start, before
	}
	out.Trace[best].Chosen = true
	out.First, out.Chosen = measured(out.Trace[0], before), measured(out.Trace[best], after)
	return out, nil
}

func (s Search) sign() float64 { return math.Copysign(1, s.Rate) }

// beats reports a gain in the mean error that holds trial by trial. At small
// ridges one wild fit can swamp the gains' standard error, so a clear gain in
// proportion to each trial's error also counts.
func (s Search) beats(after, before fits.Summary) bool {
	gains, shares := make([]float64, len(before.Errors)), make([]float64, len(before.Errors))
	rounding := epsilon * s.Power
	for i, was := range before.Errors {
		gains[i] = s.sign() * (was - after.Errors[i])
		shares[i] = gains[i] / (was + after.Errors[i] + rounding)
	}
	return stat.Mean(gains, nil) > rounding && (clearlyPositive(gains) || clearlyPositive(shares))
}

func clearlyPositive(values []float64) bool {
	mean, sd := stat.MeanStdDev(values, nil)
	return mean > 2*stat.StdErr(sd, float64(len(values)))
}

// walk hands visit the start and each step after it, until visit returns false.
// Real fits check the steps that are due, and the last.
func (s Search) walk(ctx context.Context, steps int, due func(step int) bool, visit func(schemas.TraceRow, []float64) bool) error {
	adam, inner := NewAdam(s.Start, s.Rate, s.Power), job.Silent(ctx)
	for step := 0; ; step++ {
		weights := adam.Weights()
		eg, gradient, err := s.Objective.Evaluate(inner, weights)
		if err != nil && step > 0 {
			return fmt.Errorf("at step %d: %w", step, err)
		} else if err != nil {
			return err
		}
		row := schemas.TraceRow{Step: step, Eg: eg, ParticipationRatio: schemas.Weights(weights).ParticipationRatio(),
			Measured: math.NaN(), MeasuredSE: math.NaN()}
		if s.Fit != nil && (due(step) || step == steps) {
			summary, err := s.Fit(inner, weights, s.Seed)
			if err != nil {
				return err
			}
			row = measured(row, summary)
		}
		if !visit(row, weights) || step == steps {
			return job.Progress(ctx, "optimising", 1)
		}
		if err := job.Progress(ctx, "optimising", float64(step)/float64(steps)); err != nil {
			return err
		}
		adam.Step(gradient)
	}
}

func measured(row schemas.TraceRow, summary fits.Summary) schemas.TraceRow {
	row.Measured, row.MeasuredSE = summary.Error, summary.SE
	return row
}

package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/holdout"
	"github.com/krr-toolkit/krr/solve/internal/matching"
)

// simulateHoldout gives the real fits of Run with no theory, and with the same number of trials at every size.
func (p Problem) simulateHoldout(ctx context.Context, o SimulateOptions) (trials schemas.Trials, err error) {
	s, err := p.study(ctx, o.Pilot, o.Seed)
	if err != nil {
		return trials, err
	}
	if matching.Blind(s.data.Points) {
		return trials, errors.New("many test rows are unlike any labelled row, so no real fit here can stand for them; label some of them first")
	}
	rows := len(s.split.Fits.Train)
	if len(o.Samples) == 0 {
		o.Samples = defaultSizes(min(rows/2, largestDefaultFit))
	}
	largest := slices.Max(o.Samples)
	if largest > rows {
		return trials, fmt.Errorf("`Samples` holds %d, but held-out draws can train on at most %d of these rows; use smaller sizes%s",
			largest, rows, map[bool]string{true: ", or `Draw` pool", false: ", or a larger `Pilot`"}[s.pilotRows == nil])
	}
	if o.Trials == nil && largest > largestDefaultFit { // 20 fits of 2,000 rows, or as long
		o.Trials = new(max(1, int(20*math.Pow(largestDefaultFit/float64(largest), 3))))
	}
	heldOut := holdoutOptions{Metric: o.Metric, Seed: o.Seed, Trials: o.Trials}
	if err := heldOut.check(s.data.Points); err != nil {
		return trials, err
	}
	need := s.fitsNeed(ctx, heldOut, ascending(o.Samples), max(1, len(o.Ridges)))
	need.Task, need.Remedy = "real fits on "+phrase.Count(largest, "sample"), "try smaller `Samples`, or fewer ridges"
	if err := s.admit(ctx, need); err != nil {
		return trials, err
	}
	scale, err := s.checkKernel(ctx)
	if err != nil {
		return trials, err
	}
	if len(o.Ridges) == 0 {
		o.Ridges = []float64{defaultRidge(scale)}
	}
	step := schemas.Step{Command: "simulate"}
	_, design, err := o.resolve(s.data.Points, &step)
	if err != nil {
		return trials, err
	}
	heldOut.Trials = &design.Trials
	r, err := s.realFits(ctx, heldOut, o.Noise, false)
	if err != nil {
		return trials, err
	}
	if trials.Rows, err = r.trials(ctx, distinct(o.Samples), distinct(o.Ridges), o.Noise); err != nil {
		return trials, err
	}
	r.record(&step, heldOut, largest)
	trials.History = s.history.Then(step)
	return trials, nil
}

// checkKernel returns the mean diagonal of a kernel that shows no negative eigenvalue. It settles the groups, if they were not known.
func (s *study) checkKernel(ctx context.Context) (meanDiagonal float64, err error) {
	if s.gram != nil {
		return math.Abs(s.gram.MeanDiagonal()), kernelOf(*s.gram).CheckDefinite(job.Silent(ctx), checkedRows)
	}
	if s.data.Group == nil {
		if _, err := s.pilotGram(ctx); err != nil {
			return 0, err
		}
	}
	diagonal, err := s.operator(s.pilotRows).Diagonal(ctx)
	if err != nil {
		return 0, err
	}
	return floats.Dot(s.pilot.OriginalMeasure(), diagonal), nil
}

// trials returns a row for each ridge and, within it, each size.
func (r realFits) trials(ctx context.Context, sizes []int, ridges []float64, noise float64) (rows []schemas.TrialsRow, err error) {
	at := func(curve, size int) schemas.Setting {
		return schemas.Setting{Samples: size, Ridge: ridges[curve], Noise: noise}
	}
	found := map[schemas.Setting]schemas.TrialsRow{}
	r.Misclassified = r.Task.Classes
	scorers := r.Scorers()
	curves, err := r.source(nil, func(at schemas.Setting, o holdout.Outcome) {
		row := schemas.TrialsRow{Samples: at.Samples, Ridge: at.Ridge, Noise: noise, Misclassified: math.NaN(), Trials: len(o.Errors)}
		if row.Error, row.ErrorSD, row.ErrorSE = o.Spread(); r.Misclassified && o.Errors != nil {
			row.Misclassified = r.Mean(scorers[2], o.Terms[2], nil)
		}
		found[at] = row
	}).Curves(ctx, len(ridges), sizes, at)
	if err != nil {
		return nil, err
	}
	baseline := r.baseline()
	for c, curve := range curves {
		for _, size := range sizes {
			row, f := found[at(c, size)], r.forecast(curve.At(size), baseline)
			row.Metric, row.Score, row.ScoreLow, row.ScoreHigh, row.Baseline = &f.Metric, f.Score, f.ScoreLow, f.ScoreHigh, baseline
			rows = append(rows, row)
		}
	}
	return rows, nil
}

package solve

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/holdout"
	"github.com/krr-toolkit/krr/solve/internal/matching"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// holdoutOptions are the options of the real fits that measure the error on new data.
type holdoutOptions struct {
	Metric string
	Trials *int
	Seed   uint64
	// history tells whether a search on these rows chose the kernel.
	history schemas.History
}

var metrics = []metric.Metric{metric.Accuracy, metric.BalancedAccuracy, metric.AUC, metric.RMSE, metric.MAE, metric.R2}

func (o holdoutOptions) validate(leastTrials int) error {
	if o.Metric != "" && !slices.Contains(metrics, metric.Metric(o.Metric)) {
		return fmt.Errorf("`Metric` %q is not known; choose accuracy, balanced-accuracy, auc, rmse, mae or r2", o.Metric)
	}
	return checkTrials(o.Trials, leastTrials)
}

// metricFor returns the metric, if it fits the points' targets.
func (o holdoutOptions) metricFor(points schemas.Points) (metric.Metric, error) {
	m, classes := metric.Metric(o.Metric), points.HasClasses()
	switch {
	case m == "" && classes:
		return metric.Accuracy, nil
	case m == "":
		return metric.RMSE, nil
	case m.OfClasses() && !classes:
		return m, fmt.Errorf("`Metric` %s is for classes, and the targets are numbers; choose rmse, mae or r2, or name the column with `Label`", m)
	case !m.OfClasses() && classes && (schemas.Table{Columns: points.Carried}).Has("label"):
		return m, fmt.Errorf("`Metric` %s is for numbers, and the targets are classes; choose accuracy, balanced-accuracy or auc, or name the column with `Target`", m)
	}
	return m, nil
}

// check refuses, before the work, what real fits on these points would refuse.
func (o holdoutOptions) check(points schemas.Points) error {
	_, err := o.metricFor(points)
	return cmp.Or(checkTargets(points), err, checkGroups(fits.NewTask(points)))
}

// checkGroups refuses groups too few to hold out.
func checkGroups(task fits.Task) error {
	const fewest = 5
	groups := task.Members(task.Train)
	if len(groups) < fewest && len(groups) < len(task.Train.Support()) {
		return fmt.Errorf("the training rows fall into only %s, and holding groups out takes at least %d; "+
			"name a finer `Group` when ingesting, or `Group` none if the rows are independent", phrase.Count(len(groups), "group"), fewest)
	}
	return nil
}

func (o holdoutOptions) fits(task fits.Task, noise float64) holdout.Fits {
	h := holdout.Fits{Task: task, Seed: o.Seed}
	if h.Noise = noise; o.Trials != nil {
		h.Trials = *o.Trials
	}
	return h
}

// realFits measures the error on new data.
type realFits struct {
	holdout.Meter
	// anchors are the sizes that the curve is extrapolated from. Under unequal training weights there
	// are none: a training set that takes most of the rows no longer follows the weights.
	anchors  []int
	large    *holdout.Large // or nil
	points   schemas.Points
	optimism optimism
	// observe, unless it is nil, is shown the metric's loss at each size that is fitted.
	observe func(size int, loss forecast.Loss)
}

func newRealFits(points schemas.Points, k kernels.Operator, single bool, o holdoutOptions, noise float64) (realFits, error) {
	h := o.fits(fits.NewTask(points), noise)
	h.K, h.Single = k, single
	r := realFits{Meter: holdout.Meter{Runner: h, Task: h.Task}, points: points, optimism: optimismOf(o.history, h.Rows())}
	if h.Train.Uniform() {
		r.anchors = forecast.Anchors(h.Rows())
	}
	r.Metric, _ = o.metricFor(points)
	return r, o.check(points)
}

func largeFits(kernel kernels.Kernel, data schemas.Dataset, subset holdout.Subset, o holdoutOptions, noise float64) (realFits, error) {
	large := holdout.NewLarge(kernel, data, subset, o.fits(fits.Task{}, noise))
	r := realFits{Meter: holdout.Meter{Runner: large, Task: large.Small.Task, Untrained: true}, large: large, points: data.Points,
		optimism: optimismOf(o.history, large.Rows())}
	if data.TrainMeasure().Uniform() {
		r.anchors = forecast.FewAnchors(large.Rows())
	}
	r.Metric, _ = o.metricFor(data.Points)
	return r, o.check(data.Points)
}

// realFitsOf returns the fits on a spectrum's points, under the kernel that its modes give back.
func realFitsOf(ctx context.Context, spectrum schemas.Spectrum, o holdoutOptions, noise float64) (realFits, error) {
	if err := needPoints(spectrum, "the error on new data"); err != nil {
		return realFits{}, err
	}
	k, err := holdout.KernelOf(ctx, spectrum.Eigenvalue, spectrum.Vector)
	if err != nil {
		return realFits{}, err
	}
	o.history = spectrum.History
	return newRealFits(grouped(*spectrum.Points, k), kernels.Dense(k), false, o, noise)
}

// realFitsNeed returns the cost of so many curves at sizes that ascend, K left out.
func realFitsNeed(points schemas.Points, o holdoutOptions, sizes []int, curves int) Need {
	h := o.fits(fits.NewTask(points), 0)
	settings := min(curves*(len(sizes)+len(forecast.Anchors(h.Rows()))), holdout.Meter{Task: h.Task}.SettingsAtOnce())
	return Need{Bytes: h.Bytes(min(sizes[len(sizes)-1], h.Rows()), settings), Flops: float64(curves) * h.Flops(sizes)}
}

// withKernelOf adds the cost of getting K back from a spectrum.
func withKernelOf(spectrum schemas.Spectrum, need Need) Need {
	n := spectrum.Vector.Cols
	need.Bytes += job.Doubles(n, n+480)
	need.Flops += float64(n) * float64(n) * float64(spectrum.Len())
	return need
}

// source returns the curves of the fits, and hands seen each outcome, unless that is nil.
func (r realFits) source(anchors []int, seen func(schemas.Setting, holdout.Outcome)) forecast.Source {
	source := r.optimism.correct(r.Source(anchors, seen), r.Metric)
	if r.observe != nil {
		source = through(source, func(at schemas.Setting, _, loss *forecast.Loss) { r.observe(at.Samples, *loss) })
	}
	return matching.Source(source, r.points)
}

// baseline returns the score of always predicting the training mean, or the commonest class.
func (r realFits) baseline() float64 {
	if matching.Blind(r.points) {
		return math.NaN()
	}
	scorer := r.Scorers()[1]
	return r.Metric.Score(r.Mean(scorer, r.Baseline(scorer), nil))
}

// forecast returns a point of a curve in the metric's own terms.
func (r realFits) forecast(p forecast.Point, baseline float64) schemas.Forecast {
	low, high := r.Metric.Score(p.Metric.Low), r.Metric.Score(p.Metric.High)
	return schemas.Forecast{Metric: string(r.Metric), Score: r.Metric.Score(p.Metric.Value), ScoreLow: min(low, high), ScoreHigh: max(low, high),
		Baseline: baseline, Estimate: p.Squared.Value, EstimateLow: p.Squared.Low, EstimateHigh: p.Squared.High}
}

// record sets the options, and warns of what has no number.
func (r realFits) record(step *schemas.Step, o holdoutOptions, largest int) {
	step.Set("metric", r.Metric)
	step.Set("seed", o.Seed)
	if o.Trials != nil {
		step.Set("trials", *o.Trials)
	}
	if r.anchors == nil && largest > r.Rows() {
		step.Warnf("there is no forecast past %s: a training set of nearly all the rows no longer follows their unequal weights", phrase.Count(r.Rows(), "sample"))
	}
	if r.large != nil && r.large.Failed != nil {
		step.Warnf("some sizes have no score: %v", r.large.Failed[0])
	}
	if math.IsNaN(r.baseline()) && !matching.Blind(r.points) {
		step.Warnf("%s is not defined, as the test rows all have the same answer; choose another `Metric`", r.Metric)
	}
}

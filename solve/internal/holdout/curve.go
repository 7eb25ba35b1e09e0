package holdout

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// ErrOverflow reports errors too large for double precision.
var ErrOverflow = errors.New("the squared errors overflow double precision; rescale the targets or the kernel")

// Runner fits settings, and scores each on the points of its task. [Fits] is one.
type Runner interface {
	Rows() int
	Run(ctx context.Context, settings []schemas.Setting, scorers []metric.Scorer) ([]Outcome, error)
}

// Meter turns a runner's fits into losses on unseen data.
type Meter struct {
	Runner
	Task   fits.Task
	Metric metric.Metric
	// Untrained says that the runner predicts no training row, so the tested rows stand for them in the sampling error.
	Untrained bool
	// Misclassified adds a third scorer, that of accuracy.
	Misclassified bool
}

// Scorers returns those of the squared error and of the metric, which ranks each part apart.
func (m Meter) Scorers(parts ...[]int) []metric.Scorer {
	if parts == nil {
		parts = [][]int{dense.Sequence(m.Task.Y.Rows)}
	}
	scorers := []metric.Scorer{metric.Squared.Scorer(m.Task.Y, nil, nil), m.Metric.Scorer(m.Task.Y, m.Task.Test, parts)}
	if m.Misclassified {
		scorers = append(scorers, metric.Accuracy.Scorer(m.Task.Y, nil, nil))
	}
	return scorers
}

// outcomeDoubles bounds the outcomes held at once.
const outcomeDoubles = 1 << 23

// SettingsAtOnce returns the most settings that Each runs at once.
func (m Meter) SettingsAtOnce() int { return max(64, outcomeDoubles/(m.Task.Y.Rows*(2+m.Task.Y.Cols))) }

// Each hands visit the outcome of each setting, in order.
func (m Meter) Each(ctx context.Context, settings []schemas.Setting, scorers []metric.Scorer, visit func(i int, o Outcome)) error {
	done, inner := 0, ctx
	if len(settings) > m.SettingsAtOnce() {
		inner = job.Silent(ctx)
	}
	for part := range slices.Chunk(settings, m.SettingsAtOnce()) {
		outcomes, err := m.Run(inner, part, scorers)
		if err != nil {
			return err
		}
		for _, o := range outcomes {
			if o.Errors != nil && !(floats.Sum(o.Errors) <= math.MaxFloat64) {
				return ErrOverflow
			}
			visit(done, o)
			done++
		}
		if err := job.Progress(ctx, "real fits", float64(done)/float64(len(settings))); err != nil {
			return err
		}
	}
	return nil
}

// Spread returns the mean squared error over the trials, their standard deviation, and the mean's standard error.
func (o Outcome) Spread() (mean, sd, se float64) {
	mean, sd = stat.MeanStdDev(o.Errors, nil)
	return mean, sd, sd / math.Sqrt(float64(len(o.Errors)))
}

// Errors returns the squared error at each setting.
func (m Meter) Errors(ctx context.Context, settings []schemas.Setting) ([]float64, error) {
	means := make([]float64, len(settings))
	return means, m.Each(ctx, settings, m.Scorers()[:1], func(i int, o Outcome) { means[i], _, _ = o.Spread() })
}

// Source returns the source of learning curves that the fits are. It also hands seen each outcome, unless that is nil.
func (m Meter) Source(anchors []int, seen func(schemas.Setting, Outcome)) forecast.Source {
	sampling, rows := forecast.NewSampling(m.Task.Group, m.Task.Test), m.Rows()
	return forecast.Source{Sampling: sampling, Rows: rows, Anchors: anchors, Share: m.Metric.OfClasses(), Power: usualPower(m.Metric),
		Losses: func(ctx context.Context, settings []schemas.Setting, visit func(int, forecast.Loss, forecast.Loss)) error {
			scorers := m.Scorers()
			return m.Each(ctx, settings, scorers, func(i int, o Outcome) {
				if seen != nil {
					seen(settings[i], o)
				}
				squared, scored := m.loss(scorers, o, 0), m.loss(scorers, o, 1)
				squared.Variance, squared.Common = o.trialVariance(float64(settings[i].Samples)/float64(rows), sampling.TrainingVariance(squared))
				power := min(1, usualPower(m.Metric))
				scored.Variance, scored.Common = power*power*squared.Variance, power*power*squared.Common
				visit(i, squared, scored)
			})
		}}
}

// usualPower returns the power of the squared error that a metric's loss goes as, exactly or on most data.
func usualPower(m metric.Metric) float64 {
	switch {
	case m.OfClasses():
		return 1.3
	case m == metric.MAE:
		return 0.55
	case m == metric.RMSE:
		return 0.5
	}
	return 1
}

// trialVariance returns what the training sets add to the variance of the log of their mean error: by being few, and by sharing
// the same M rows. They take this share of the rows, and sets of M new rows would have the variance ofAll.
func (o Outcome) trialVariance(share, ofAll float64) (few, shared float64) {
	if o.Errors == nil {
		return 0, 0
	}
	// A few trials say little of their own spread, so what ofAll implies counts as two more.
	trials, spread := float64(len(o.Errors)), ofAll*(1/share-1)
	if mean, sd, _ := o.Spread(); sd > 0 {
		spread = (2*spread + (trials-1)*sd*sd/(mean*mean)) / (trials + 1)
	}
	return spread / trials, spread * share * (1 - share) / 2
}

// loss returns the loss of one of the scorers.
func (m Meter) loss(scorers []metric.Scorer, o Outcome, k int) forecast.Loss {
	if o.Errors == nil {
		return forecast.Loss{Value: math.NaN()}
	}
	points := dense.Sequence(m.Task.Y.Rows)
	under := func(weights schemas.Weights) (value float64, influence []float64) {
		influence = make([]float64, len(points))
		if value = scorers[k].Loss(o.Terms[k], points, weights, influence); !(value > 1e-300) {
			return value, make([]float64, len(points))
		}
		floats.Scale(1/value, influence)
		return value, influence
	}
	var l forecast.Loss
	l.Value, l.Tested = under(m.Task.Test)
	if m.Untrained {
		l.Trained = floats.ScaleTo(make([]float64, len(points)), math.Sqrt(m.Task.Test.ParticipationRatio()/float64(m.Rows())), l.Tested)
	} else {
		_, l.Trained = under(m.Task.Train)
		l.Shift(m.Task.Train, m.Task.Test)
	}
	return l
}

// Baseline returns a scorer's terms for always predicting the training mean, which for classes is the commonest.
func (m Meter) Baseline(scorer metric.Scorer) dense.Matrix {
	y := m.Task.Y.Transposed()
	for c := range y.Rows {
		mean := floats.Dot(m.Task.Train, y.Row(c))
		clear(y.Row(c))
		floats.AddConst(mean, y.Row(c))
	}
	terms := dense.New(scorer.Terms(), y.Cols)
	scorer.Fill(terms, y)
	return terms
}

// Mean returns a scorer's loss on some points under the test measure, or on one point whatever its weight. Nil stands for all.
func (m Meter) Mean(scorer metric.Scorer, terms dense.Matrix, points []int) float64 {
	if points == nil {
		points = dense.Sequence(m.Task.Y.Rows)
	}
	weights := []float64{1}
	if len(points) > 1 {
		weights = make([]float64, len(points))
		for k, i := range points {
			weights[k] = m.Task.Test[i]
		}
		floats.Scale(1/floats.Sum(weights), weights)
	}
	return scorer.Loss(terms, points, weights, nil)
}

package solve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/iterative"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// FitOptions are the options of [Fit].
type FitOptions struct {
	// Ridge is λ, which scikit-learn calls alpha. The default is a thousandth
	// of the kernel's mean diagonal, times the mean training weight.
	Ridge *float64
	// BestRidge chooses the ridge by held-out error, in place of Ridge.
	BestRidge bool
	// Metric is that of [RunOptions], for the test rows and for choosing a kernel.
	Metric string
	// Seed draws the rows on which the best ridge and kernel are found.
	Seed uint64
}

// Validate returns the first thing wrong with the options, whatever the data.
func (o FitOptions) Validate() error {
	switch {
	case o.Ridge != nil && o.BestRidge:
		return errors.New("give either `Ridge` or `BestRidge`")
	case o.Ridge != nil && !(*o.Ridge >= 0 && *o.Ridge <= math.MaxFloat64):
		return fmt.Errorf("`Ridge` is %g; it must be a finite number, zero or more", *o.Ridge)
	}
	return holdoutOptions{Metric: o.Metric}.validate(0)
}

// Fit returns the kernel ridge regression on all of a dataset's training rows, for [Predict].
// With training weights w it solves (K + λ/w)α = y, as scikit-learn does with sample weights.
// The summary gives its score on the rows that are only tested, if there are any.
func Fit(ctx context.Context, data schemas.Dataset, kernel kernels.Options, options FitOptions) (schemas.Model, error) {
	ctx = job.OrBackground(ctx)
	if err := cmp.Or(kernel.ValidateSearch(), options.Validate(), data.Validate()); err != nil {
		return schemas.Model{}, err
	}
	if data.Y.Empty() {
		return schemas.Model{}, errors.New("there is nothing to predict; name a column with `Target` or `Label`")
	}
	scored, err := holdoutOptions{Metric: options.Metric}.metricFor(data.Points)
	if err != nil {
		return schemas.Model{}, err
	}
	rows := data.TrainMeasure().Support()
	need, err := fitNeed(ctx, len(rows), data)
	if err != nil {
		return schemas.Model{}, err
	}
	choice, err := settleKernel(ctx, data, kernel, options.search(), need)
	if err != nil {
		return schemas.Model{}, err
	}
	data, kernel, options.BestRidge = choice.Data, choice.Kernel, choice.BestRidge
	resolved, err := kernels.Resolve(ctx, data, kernel)
	if err != nil {
		return schemas.Model{}, err
	}
	training := data.Take(rows)
	problem := iterative.Problem{Kernel: resolved, X: rowsOf(data.X, rows), Y: training.Y, Weights: sampleWeights(training)}
	step := schemas.Step{Command: "fit"}
	resolved.Record(&step)
	ridge, err := options.ridge(ctx, problem, FromData(data, kernel), &step)
	if err != nil {
		return schemas.Model{}, err
	}
	fits, err := iterative.Solve(ctx, problem, []iterative.Setting{{Size: len(rows), Ridge: ridge}})
	if err != nil {
		return schemas.Model{}, err
	}
	fit := fits[0]
	if fit.Err != nil {
		return schemas.Model{}, fit.Err
	}
	if step.Sayf("fitted to %s", phrase.Count(len(rows), "row")); fit.Steps > 0 {
		step.Summary += fmt.Sprintf(" in %s of conjugate gradients", phrase.Count(fit.Steps, "step"))
	}
	model := schemas.Model{ID: training.ID, X: problem.X, DualCoef: fit.Alpha.Transposed(), Ridge: ridge, Preparation: data.Prepared()}
	if err := sayTestScore(ctx, &step, scored, data, problem, fit.Alpha); err != nil {
		return schemas.Model{}, err
	}
	model.History = data.History.Then(step)
	if model.Kernel, err = json.Marshal(resolved); err != nil {
		return schemas.Model{}, err
	}
	return model, model.Validate()
}

func (o FitOptions) search() SearchOptions {
	search := SearchOptions{Metric: o.Metric, BestRidge: o.BestRidge, Seed: o.Seed}
	if o.Ridge != nil {
		search.Ridges = []float64{*o.Ridge}
	}
	return search
}

// fitNeed returns the cost of a fit, and refuses one that would take more than a day.
func fitNeed(ctx context.Context, rows int, data schemas.Dataset) (Need, error) {
	const flopsOfThread, day = 6e10, 86400
	need, threads := iterative.NeedOn(ctx, rows, data.X.Cols, data.Y.Cols, data.Len()-rows), runtime.GOMAXPROCS(0)
	flops := iterative.Flops(rows, data.X.Cols, data.Y.Cols, job.Budget(ctx))
	if days := flops / flopsOfThread / float64(threads) / day; days > 1 {
		return need, fmt.Errorf("%s would take about %s days on %s (%.1e operations); %s",
			need.Task, humanize.CommafWithDigits(days, 1), phrase.Count(threads, "thread"), flops, need.Remedy)
	}
	return need, nil
}

// rowsOf returns some rows of a matrix, which ascend. It copies them only if they are not simply the first.
func rowsOf(m dense.Matrix, rows []int) dense.Matrix {
	if rows[len(rows)-1] == len(rows)-1 {
		return m.View(0, 0, len(rows), m.Cols)
	}
	return m.Take(rows, nil)
}

// sampleWeights returns the training weights as they were given. Those of a measure have no scale, and get the mean 1.
func sampleWeights(training schemas.Points) []float64 {
	if training.TrainWeight != nil && training.Original == nil {
		return training.TrainWeight
	}
	weights := training.TrainMeasure()
	floats.Scale(1/floats.Max(weights), weights)
	floats.Scale(float64(len(weights))/floats.Sum(weights), weights)
	return weights
}

// ridge settles the ridge, and records it.
func (o FitOptions) ridge(ctx context.Context, p iterative.Problem, whole Problem, step *schemas.Step) (float64, error) {
	diagonal, err := p.Kernel.On(p.X).Diagonal(ctx)
	if err != nil {
		return 0, err
	}
	scale := floats.Dot(diagonal, p.Weights) / float64(len(diagonal))
	if !(scale > 0) {
		return 0, fmt.Errorf("the %s kernel is zero on every training row; check the features and the kernel's options", p.Kernel.Name())
	}
	ridge, why := defaultRidge(scale), ""
	switch {
	case o.Ridge != nil:
		ridge = *o.Ridge
	case o.BestRidge:
		if ridge, err = whole.bestRidge(ctx, o.Seed); err != nil {
			return 0, err
		}
		ridge, why = ridge*stat.Mean(p.Weights, nil), " (the best on held-out rows)"
	}
	step.Set("ridge", ridge)
	step.Sayf("ridge %.3g%s", ridge, why)
	return ridge, nil
}

// sayTestScore adds to the summary how well a fit does on the rows that have test weight and no training weight.
func sayTestScore(ctx context.Context, step *schemas.Step, m metric.Metric, data schemas.Dataset, p iterative.Problem, alpha dense.Matrix) error {
	weights := data.TestMeasure()
	for _, row := range data.TrainMeasure().Support() {
		weights[row] = 0
	}
	rows := weights.Support()
	if len(rows) == 0 {
		return nil
	}
	outputs, err := p.Kernel.Product(ctx, alpha, p.X, rowsOf(data.X, rows))
	if err != nil {
		return err
	}
	y, all := data.Y.Take(rows, nil), make([]int, len(rows))
	for i, row := range rows {
		all[i], weights[i] = i, weights[row]
	}
	weights = weights[:len(rows)]
	floats.Scale(1/floats.Sum(weights), weights)
	score := func(m metric.Metric) float64 {
		scorer := m.Scorer(y, weights, [][]int{all})
		terms := dense.New(scorer.Terms(), len(rows))
		scorer.Fill(terms, outputs)
		return m.Score(scorer.Loss(terms, all, weights, nil))
	}
	step.Sayf("on %s, %s %.5g and squared error %.3g", phrase.Count(len(rows), "test row"), m, score(m), score(metric.Squared))
	return nil
}

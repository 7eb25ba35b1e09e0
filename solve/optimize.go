package solve

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/measure"
)

// OptimizeOptions are the options of [Optimize]. Only Samples has no default.
type OptimizeOptions struct {
	Samples int
	// Ridge defaults to a thousandth of the kernel's mean diagonal.
	Ridge *float64
	// Noise is the variance of the noise on each training label.
	Noise float64
	// Test moves the test measure in place of the training measure.
	Test bool
	// Maximize seeks the highest error.
	Maximize bool
	// Rate is Adam's: by default 0.15 for the training measure and 0.05 for the test measure.
	Rate float64
	// Steps is the exact number of updates. By default real fits choose it, or with none it is 30.
	Steps *int
	// Trials is the number of real fits in a check, or 0 for no checks.
	// The default is 30,000/Samples, kept between 40 and 1,000.
	Trials *int
	Seed   uint64
}

// The most steps that real fits may choose. A test measure left to run ends on
// a single point, so it stops where the paper's does; and so does a search with no real fits.
const trainingSteps, paperSteps = 200, 30

// Validate returns the first thing wrong with the options.
func (o OptimizeOptions) Validate() error {
	switch {
	case o.Steps != nil && *o.Steps < 0:
		return fmt.Errorf("`Steps` is %d; it must be zero or more", *o.Steps)
	case o.Trials != nil && (*o.Trials < 0 || *o.Trials == 1):
		return fmt.Errorf("`Trials` is %d; a check needs at least 2 fits, and 0 asks for no checks", *o.Trials)
	case o.Rate > 100:
		return fmt.Errorf("`Rate` is %g; a step multiplies weights by up to exp(rate), so keep it under 100, and better under 1", o.Rate)
	}
	return cmp.Or(checkBudget(o.Samples, o.Ridge), checkNonNegative("Noise", o.Noise), checkNonNegative("Rate", o.Rate))
}

// withDefaults fills in every option but Steps, which stays nil when real fits are to choose it.
func (o OptimizeOptions) withDefaults(gram schemas.Gram) OptimizeOptions {
	o.Ridge = new(ridgeFor(gram, o.Ridge))
	o.Trials = cmp.Or(o.Trials, new(min(max(30000/o.Samples, 40), 1000)))
	if o.Test {
		o.Rate = cmp.Or(o.Rate, 0.05)
	}
	if *o.Trials == 0 {
		o.Steps = cmp.Or(o.Steps, new(paperSteps))
	}
	o.Rate = cmp.Or(o.Rate, 0.15)
	return o
}

// limit returns the most steps that will be made.
func (o OptimizeOptions) limit() int {
	switch {
	case o.Steps != nil:
		return *o.Steps
	case o.Test:
		return paperSteps
	}
	return trainingSteps
}

func (o OptimizeOptions) design(seed uint64) fits.Design {
	return fits.Design{Samples: []int{o.Samples}, Ridges: []float64{*o.Ridge}, Trials: *o.Trials, Seed: seed}
}

// OptimizeResult is the result of [Optimize]: the measure, with a weight for every point, and the way to it.
type OptimizeResult struct {
	schemas.Measure
	Trace schemas.Result[schemas.TraceRow]
}

// Optimize runs Adam on the logits of the training measure (Canatar et al. 2021,
// Algorithm 1) or of the test measure, to lower the predicted error at one size.
// The other measure stays as it was, and a point without weight gains none.
//
// The prediction fails once the training weight has gathered on few points. So
// by default the step that did best in real fits is returned, or the start when
// fresh draws do not confirm the gain.
func Optimize(ctx context.Context, gram schemas.Gram, options OptimizeOptions) (OptimizeResult, error) {
	ctx = job.OrBackground(ctx)
	if err := cmp.Or(options.Validate(), gram.Validate()); err != nil {
		return OptimizeResult{}, err
	}
	if gram.Y.Empty() {
		return OptimizeResult{}, errNoTargets
	}
	options = options.withDefaults(gram)
	if err := job.Admit(ctx, optimizeNeed(gram.Points, options)); err != nil {
		return OptimizeResult{}, err
	}
	search, spread, err := newSearch(ctx, gram, options)
	if err != nil {
		return OptimizeResult{}, err
	}
	run := search.Fixed
	if options.Steps == nil {
		run = search.Stopped
	}
	outcome, err := run(ctx, options.limit())
	if err != nil {
		return OptimizeResult{}, err
	}
	history := gram.History.Then(optimizeStep(options, outcome, search.Power))
	return OptimizeResult{
		Measure: schemas.Measure{ID: gram.ID, Weight: spread(outcome.Weights), Carried: gram.Carried, History: history},
		Trace:   schemas.Result[schemas.TraceRow]{Rows: outcome.Trace, History: history},
	}, nil
}

func optimizeNeed(points schemas.Points, o OptimizeOptions) Need {
	n := float64(len(points.TrainMeasure().Support()))
	need := Need{Bytes: measure.Bytes(points), Flops: (2*n + 4*(float64(points.Len())-n)) * n * n * (float64(o.limit()) + 3)}
	if o.Test {
		need = EigenNeed(points, EigenOptions{})
	}
	need.Task = "optimising a measure on " + phrase.Count(points.Len(), "row")
	need.Remedy = "try `Subsample` when ingesting, or fewer `Samples`, `Trials` or `Steps`"
	need.Bytes += job.Doubles(o.limit(), 24) // the trace, as rows and as columns
	if *o.Trials > 0 {
		need.Bytes += o.design(0).Bytes(points.Len(), points.Y.Cols)
	}
	return need
}

// newSearch sets up the search over the support of the measure that moves.
// Spread turns weights on that support into weights on every point.
func newSearch(ctx context.Context, gram schemas.Gram, o OptimizeOptions) (search measure.Search, spread func([]float64) []float64, err error) {
	moving, objective := gram.TrainMeasure(), trainingObjective
	if o.Test {
		moving, objective = gram.TestMeasure(), testObjective
	}
	search = measure.Search{Rate: o.Rate, Power: measure.Power(gram.Points, o.Noise), Seed: o.Seed}
	if o.Maximize {
		search.Rate = -o.Rate
	}
	support := moving.Support()
	for _, row := range support {
		search.Start = append(search.Start, moving[row])
	}
	spread = func(weights []float64) []float64 {
		all := make([]float64, gram.Len())
		for i, row := range support {
			all[row] = weights[i]
		}
		return all
	}
	if *o.Trials > 0 {
		search.Fit = func(ctx context.Context, weights []float64, seed uint64) (fits.Summary, error) {
			return measureError(ctx, gram, o, spread(weights), seed)
		}
	}
	search.Objective, err = objective(ctx, gram, o)
	return search, spread, err
}

func trainingObjective(ctx context.Context, gram schemas.Gram, o OptimizeOptions) (measure.Objective, error) {
	if err := checkChoosable(ctx, gram); err != nil {
		return nil, err
	}
	return measure.NewTraining(gram, float64(o.Samples), *o.Ridge, o.Noise), nil
}

// testObjective finds the error at each tested point, once: it does not depend on the test measure.
func testObjective(ctx context.Context, gram schemas.Gram, o OptimizeOptions) (measure.Objective, error) {
	spectrum, err := eigen(ctx, gram, EigenOptions{})
	if err != nil {
		return nil, err
	}
	pool, err := poolOf(spectrum, "the error at each point")
	if err != nil {
		return nil, err
	}
	at := schemas.Setting{Samples: o.Samples, Ridge: *o.Ridge, Noise: o.Noise}
	points, err := pool.ByPoint(ctx, []schemas.Setting{at})
	if err != nil {
		return nil, err
	}
	var byPoint measure.Testing
	for _, row := range gram.TestMeasure().Support() {
		e := points[0].Bias[row] + points[0].Variance[row]
		if !(e <= math.MaxFloat64) {
			return nil, fmt.Errorf("the predicted error is infinite when `Samples` %d is the rank of the kernel and the ridge is 0; change either", o.Samples)
		}
		byPoint = append(byPoint, e)
	}
	return byPoint, nil
}

// measureError runs real fits on independent draws, with these weights as the measure that moves.
func measureError(ctx context.Context, gram schemas.Gram, o OptimizeOptions, weights []float64, seed uint64) (fits.Summary, error) {
	task := fits.NewTask(gram.Points)
	task.Noise = o.Noise
	if o.Test {
		task.Test = weights
	} else {
		task.Train = weights
	}
	summaries, err := kernelOf(gram).Simulate(ctx, task, o.design(seed))
	if err != nil {
		return fits.Summary{}, err
	}
	return summaries[0], nil
}

package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
)

// Draw is a way to draw training sets.
type Draw string

const (
	// DrawPool takes independent draws from the training measure, and tests on the whole pool, as eg assumes.
	DrawPool Draw = "pool"
	// DrawHoldout takes distinct points, and tests each point on a fit that lacks its group, as [Run] does.
	DrawHoldout Draw = "holdout"
)

// SimulateOptions are the options of [Simulate].
type SimulateOptions struct {
	// Samples lists the training-set sizes. The default is 20 sizes up to half the training rows, or 2,000.
	Samples []int
	// Ridges lists the λ of K + λI. The default is a thousandth of the kernel's mean diagonal.
	Ridges []float64
	// Noise is the variance of the noise added to each output of a training label.
	Noise float64
	// Trials is the number of training sets of each size. The default is from 20 to 1,000, more when they are cheap.
	Trials *int
	// Metric and Pilot are those of [RunOptions]. Both are for held-out draws.
	Metric string
	Pilot  int
	Draw   Draw // default DrawPool
	Seed   uint64
}

const (
	// largestDefaultFit keeps the default sizes quick on any pool.
	largestDefaultFit = 2000
	// checkedRows is the size of the block of K whose eigenvalues are checked before any fit.
	checkedRows = 768
)

// Simulate is [Problem.Simulate] on all of a gram table.
func Simulate(ctx context.Context, gram schemas.Gram, options SimulateOptions) (schemas.Trials, error) {
	ctx = job.OrBackground(ctx)
	options.Pilot = AllRows
	return FromGram(gram).Simulate(ctx, options)
}

// Simulate measures the test error of real kernel ridge regression at each size and ridge.
func (p Problem) Simulate(ctx context.Context, o SimulateOptions) (trials schemas.Trials, err error) {
	ctx = job.OrBackground(ctx)
	if err := o.Validate(); err != nil {
		return trials, err
	}
	if o.Draw == DrawHoldout {
		return p.simulateHoldout(ctx, o)
	}
	gram, err := p.Gram(ctx, o.Seed)
	if err != nil {
		return trials, err
	}
	step := schemas.Step{Command: "simulate"}
	if len(o.Ridges) == 0 {
		o.Ridges = []float64{defaultRidge(math.Abs(gram.MeanDiagonal()))}
	}
	task, design, err := o.resolve(gram.Points, &step)
	if err != nil {
		return trials, err
	}
	if err := job.Admit(ctx, simulateNeed(gram.Points, design)); err != nil {
		return trials, err
	}
	if err := kernelOf(gram).CheckDefinite(job.Silent(ctx), checkedRows); err != nil {
		return trials, err
	}
	summaries, err := kernelOf(gram).Simulate(ctx, task, design)
	if err != nil {
		return trials, err
	}
	rows, err := trialsRows(summaries, task.Noise)
	return schemas.Trials{Rows: o.arrange(rows), History: gram.History.Then(step)}, err
}

// Validate returns the first thing wrong with the options, whatever the data.
func (o SimulateOptions) Validate() error {
	if o.Draw != "" && o.Draw != DrawPool && o.Draw != DrawHoldout {
		return fmt.Errorf("`Draw` %q is not known; choose pool or holdout", string(o.Draw))
	}
	if o.Metric != "" && o.Draw != DrawHoldout {
		return errors.New("`Metric` is for new data; add `Draw` holdout")
	}
	return cmp.Or(checkSamples(o.Samples...), checkNonNegative("Ridges", o.Ridges...), checkNonNegative("Noise", o.Noise),
		checkNonNegative("Pilot", o.Pilot), holdoutOptions{Metric: o.Metric, Trials: o.Trials}.validate(1))
}

// resolve checks options that have their ridges, fills in the other defaults, and records them.
func (o SimulateOptions) resolve(points schemas.Points, step *schemas.Step) (fits.Task, fits.Design, error) {
	task := fits.NewTask(points)
	task.Noise, task.Holdout = o.Noise, o.Draw == DrawHoldout
	if err := o.Validate(); err != nil {
		return task, fits.Design{}, err
	}
	if points.Y.Empty() {
		return task, fits.Design{}, errNoTargets
	}
	if len(o.Samples) == 0 {
		o.Samples = defaultSizes(min(len(task.Train.Support())/2, largestDefaultFit))
	}
	design := fits.Design{Samples: ascending(o.Samples), Ridges: ascending(o.Ridges), Seed: o.Seed}
	design.Trials = *cmp.Or(o.Trials, new(affordableTrials(design.TrialFlops(points.Len(), points.Y.Cols), 20, 1000)))
	draw := cmp.Or(o.Draw, DrawPool)
	step.Set("samples", distinct(o.Samples))
	step.Set("ridge", distinct(o.Ridges))
	step.Set("noise", o.Noise)
	step.Set("trials", design.Trials)
	step.Set("draw", draw)
	step.Set("seed", o.Seed)
	step.Sayf("%s, %s, %s of %s draws", span("size", design.Samples), span("ridge", design.Ridges), phrase.Count(design.Trials, "trial"), draw)
	return task, design, nil
}

// affordableTrials returns a round number of trials that cost about 10¹¹ flops in all, within bounds.
func affordableTrials(flops float64, least, most int) int {
	return max(least, int(min(1e11/flops, float64(most)))/10*10)
}

func simulateNeed(points schemas.Points, design fits.Design) Need {
	return Need{
		Task:   "real fits on " + phrase.Count(slices.Max(design.Samples), "sample"),
		Bytes:  job.Doubles(points.Len(), points.Len()) + design.Bytes(points.Len(), points.Y.Cols),
		Flops:  float64(design.Trials) * design.TrialFlops(points.Len(), points.Y.Cols),
		Remedy: "try smaller `Samples`, or fewer ridges or `Trials`",
	}
}

func trialsRows(summaries []fits.Summary, noise float64) ([]schemas.TrialsRow, error) {
	rows := make([]schemas.TrialsRow, len(summaries))
	for i, s := range summaries {
		if math.IsInf(s.Error, 0) {
			return nil, errOverflow
		}
		rows[i] = schemas.TrialsRow{Samples: s.Samples, Ridge: s.Ridge, Noise: noise,
			Error: s.Error, ErrorSD: s.SD, ErrorSE: s.SE, Misclassified: s.Misclassified, Trials: s.Trials,
			Score: math.NaN(), ScoreLow: math.NaN(), ScoreHigh: math.NaN(), Baseline: math.NaN()}
	}
	return rows, nil
}

// arrange puts rows in the order of a curve's: by ridge and, within it, size, each in the order asked for.
func (o SimulateOptions) arrange(rows []schemas.TrialsRow) []schemas.TrialsRow {
	slices.SortStableFunc(rows, func(a, b schemas.TrialsRow) int {
		return cmp.Or(slices.Index(o.Ridges, a.Ridge)-slices.Index(o.Ridges, b.Ridge), slices.Index(o.Samples, a.Samples)-slices.Index(o.Samples, b.Samples))
	})
	return rows
}

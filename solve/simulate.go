package solve

import (
	"cmp"
	"context"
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
	// DrawHoldout takes distinct points, and tests on the others, as eg_fresh assumes.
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
	Trials int
	Draw   Draw // default DrawPool
	Seed   uint64
}

const (
	// largestDefaultFit keeps the default sizes quick on any pool.
	largestDefaultFit = 2000
	// checkedRows is the size of the block of K whose eigenvalues are checked before any fit.
	checkedRows = 768
)

// Simulate measures the test error of real kernel ridge regression at each size and ridge.
func Simulate(ctx context.Context, gram schemas.Gram, options SimulateOptions) (schemas.Trials, error) {
	if err := gram.Validate(); err != nil {
		return schemas.Trials{}, err
	}
	if len(options.Ridges) == 0 {
		options.Ridges = []float64{defaultRidge(math.Abs(gram.MeanDiagonal()))}
	}
	step := schemas.Step{Command: "simulate"}
	task, design, err := options.resolve(gram.Points, &step)
	if err != nil {
		return schemas.Trials{}, err
	}
	kernel := kernelOf(gram)
	if err := job.Admit(ctx, simulateNeed(gram.Points, design)); err != nil {
		return schemas.Trials{}, err
	}
	if err := kernel.CheckDefinite(job.Silent(ctx), checkedRows); err != nil {
		return schemas.Trials{}, err
	}
	summaries, err := kernel.Simulate(ctx, task, design)
	if err != nil {
		return schemas.Trials{}, err
	}
	if task.Holdout {
		warnOfRepeats(kernel, &step)
	}
	rows, err := trialsRows(summaries, task.Noise)
	return schemas.Trials{Rows: options.arrange(rows), History: gram.History.Then(step)}, err
}

// Validate returns the first thing wrong with the options, whatever the data.
func (o SimulateOptions) Validate() error {
	if o.Draw != "" && o.Draw != DrawPool && o.Draw != DrawHoldout {
		return fmt.Errorf("`Draw` %q is not known; choose pool or holdout", string(o.Draw))
	}
	return cmp.Or(checkSamples(o.Samples...), checkNonNegative("Ridges", o.Ridges...),
		checkNonNegative("Noise", o.Noise), checkNonNegative("Trials", o.Trials))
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
	design := fits.Design{Samples: ascending(o.Samples), Ridges: ascending(o.Ridges), Trials: o.Trials, Seed: o.Seed}
	if top, limit := slices.Max(o.Samples), task.MaxHoldout(); task.Holdout && top > limit {
		return task, design, fmt.Errorf("`Samples` holds %d, but held-out draws from this pool can train on at most %d points "+
			"and still have one to test; use smaller sizes, or `Draw` pool", top, limit)
	}
	if design.Trials == 0 {
		design.Trials = affordableTrials(design.TrialFlops(points.Len(), points.Y.Cols), 20, 1000)
	}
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

func warnOfRepeats(kernel fits.Kernel, step *schemas.Step) {
	if repeats := kernel.Repeats(); repeats*100 > kernel.K.Rows {
		step.Warnf("%s of the %s rows repeat the features of another, which can flatter the held-out error; see `Unique` in \"krr ingest\"",
			whole(repeats), whole(kernel.K.Rows))
	}
}

func trialsRows(summaries []fits.Summary, noise float64) ([]schemas.TrialsRow, error) {
	rows := make([]schemas.TrialsRow, len(summaries))
	for i, s := range summaries {
		if math.IsInf(s.Error, 0) {
			return nil, errOverflow
		}
		rows[i] = schemas.TrialsRow{Samples: s.Samples, Ridge: s.Ridge, Noise: noise,
			Error: s.Error, ErrorSD: s.SD, ErrorSE: s.SE, Misclassified: s.Misclassified, Trials: s.Trials}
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

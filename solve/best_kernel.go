package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/search"
)

// SearchOptions are the options of a search for the best kernel or bandwidth.
type SearchOptions struct {
	// Metric is that of [RunOptions].
	Metric string
	// Each candidate is scored at the best of the Ridges, or under BestRidge at its best of all.
	// With neither, that is the default ridge if only the bandwidth is searched, and otherwise the best.
	Ridges    []float64
	BestRidge bool
	// Noise is the variance of the noise added to each output of a training label.
	Noise float64
	// Pilot is the most training rows that the search takes, and it never takes more than 2,000. Seed draws them.
	Pilot int
	Seed  uint64

	ridgeLater bool // the stage itself takes no ridge
}

// searchRows is the most training rows of a search. Its time grows as their cube, and the order of kernels changes slowly.
const searchRows = 2000

// Validate returns the first thing wrong with the options, whatever the data.
func (o SearchOptions) Validate() error {
	return cmp.Or(CurveOptions{Ridges: o.Ridges, BestRidge: o.BestRidge, Noise: o.Noise}.Validate(),
		checkNonNegative("Pilot", o.Pilot), holdoutOptions{Metric: o.Metric}.validate(0))
}

// wantsBestRidge reports whether the ridge is the best: when asked for, and by default under the best kernel.
func wantsBestRidge(kernel kernels.Options, ridges []float64, asked bool) bool {
	return asked || kernel.Kernel == kernels.Best && len(ridges) == 0
}

// Choice is a dataset under a kernel that needs no more search.
type Choice struct {
	// Data is as the kernel takes it. If there was a search, the last step of its history tells of it.
	Data   schemas.Dataset
	Kernel kernels.Options
	// BestRidge says that the kernel is meant for its best ridge.
	BestRidge bool
}

// BestKernel settles kernel options that may say best, by the error on held-out groups of the dataset's rows.
// [Run], [Fit] and [Gram] do so by themselves.
func BestKernel(ctx context.Context, data schemas.Dataset, kernel kernels.Options, options SearchOptions) (Choice, error) {
	return settleKernel(job.OrBackground(ctx), data, kernel, options, Need{})
}

// Gram is [kernels.Gram] under options that may say best.
func Gram(ctx context.Context, data schemas.Dataset, kernel kernels.Options, options SearchOptions) (schemas.Gram, error) {
	ctx, options.ridgeLater = job.OrBackground(ctx), true
	choice, err := settleKernel(ctx, data, kernel, options, kernels.Need(data.X.Rows, data.X.Cols, kernel))
	if err != nil {
		return schemas.Gram{}, err
	}
	return kernels.Gram(ctx, choice.Data, choice.Kernel)
}

var errNothingToSearchBy = errors.New("the best kernel and bandwidth are those of lowest held-out error, and the rows have no answers to measure it by; " +
	"name a column with `Target` or `Label`, or name the `Kernel` and the `Bandwidth`")

// settleKernel admits a stage's need together with that of its search, and then makes the search, if the options ask for one.
func settleKernel(ctx context.Context, data schemas.Dataset, kernel kernels.Options, o SearchOptions, need Need) (Choice, error) {
	if err := cmp.Or(kernel.ValidateSearch(), o.Validate()); err != nil {
		return Choice{}, err
	}
	c := Choice{Data: data, Kernel: kernel, BestRidge: wantsBestRidge(kernel, o.Ridges, o.BestRidge)}
	if !kernel.Searches() {
		err := job.Admit(ctx, need)
		if err == nil {
			c.Data = kernel.Input(data)
		}
		return c, err
	}
	k, err := o.search(ctx, c)
	if err != nil {
		return Choice{}, err
	}
	if err := job.Admit(ctx, withSearch(need, data, k)); err != nil {
		return Choice{}, err
	}
	if k.Sample.Group == nil {
		gram, err := kernels.Gram(job.Silent(ctx), k.Sample, kernels.Options{})
		if err != nil {
			return Choice{}, err
		}
		k.Sample.Points = grouped(k.Sample.Points, gram.K)
	}
	found, err := k.Run(ctx)
	if err != nil {
		return Choice{}, err
	}
	runtime.GC() // the search's matrices make room
	c.Kernel, c.Data = found.Best.Kernel, found.Best.Kernel.Input(data)
	c.Data.History = data.History.Then(o.step(k, found, c.BestRidge))
	return c, nil
}

// search sets up the search for a choice that is still open.
func (o SearchOptions) search(ctx context.Context, c Choice) (k search.Kernels, err error) {
	data, holdout := c.Data, holdoutOptions{Metric: o.Metric}
	if err := data.Validate(); err != nil {
		return k, err
	}
	if data.Y.Empty() {
		return k, errNothingToSearchBy
	}
	if err := holdout.check(data.Points); err != nil {
		return k, err
	}
	k = search.Kernels{Asked: c.Kernel, Ridges: ascending(o.Ridges), DefaultRidge: defaultRidge(1), Noise: o.Noise, Seed: o.Seed,
		Median: func(kernel kernels.Options) (float64, error) { return kernel.Median(ctx, data) }}
	if c.BestRidge {
		k.Ridges = search.AllRidges()
	} else if len(o.Ridges) == 0 {
		k.Ridges = []float64{k.DefaultRidge}
	}
	points, rows := search.Sample(data.Points, min(cmp.Or(o.Pilot, searchRows), searchRows), o.Seed)
	k.Sample = schemas.Dataset{Points: points, X: data.X.Take(rows, nil), Preparation: data.Preparation}
	k.Metric, err = holdout.metricFor(data.Points)
	return k, err
}

// withSearch returns the need of a stage that searches first.
func withSearch(need Need, data schemas.Dataset, k search.Kernels) Need {
	trained := len(k.Sample.TrainMeasure().Support())
	own := search.KernelsNeed(k.Asked, trained, k.Sample.Len(), data.X.Cols, data.Y.Cols, len(k.Ridges))
	if own.Bytes += job.Doubles(data.Len(), data.X.Cols+data.Y.Cols); own.Bytes > need.Bytes {
		need.Task, need.Bytes = "the search for a kernel on "+phrase.Count(trained, "row"), own.Bytes
		need.Remedy = "name the `Kernel` and the `Bandwidth`, or give fewer rows"
	}
	need.Flops += own.Flops
	return need
}

// step tells of a search: its choice, as options that repeat it, and its gain over the default.
func (o SearchOptions) step(k search.Kernels, found search.Result, bestRidge bool) schemas.Step {
	step, trained := schemas.Step{Command: searchCommand}, len(k.Sample.TrainMeasure().Support())
	step.Set("kernel", cmp.Or(k.Asked.Kernel, kernels.Names()[0]))
	step.Set("bandwidth", cmp.Or(k.Asked.Bandwidth, kernels.Bandwidth{Best: true}))
	step.Set("seed", o.Seed)
	choice := asOptions(found.Best.Kernel)
	if bestRidge {
		if step.Set("ridge", "best"); o.ridgeLater {
			choice += " (for `BestRidge` in later stages)"
		} else {
			choice += " `BestRidge`"
		}
	}
	allowed := optimism{found.Metric, found.Optimism, trained}
	allowed.record(&step)
	loss, usual, gain := found.Best.Metric.Value*allowed.of(found.Metric), found.Default.Metric.Value, "no gain"
	if percent := math.Round(100 * (1 - loss/usual)); percent >= 1 {
		gain = fmt.Sprintf("%g%% less error", percent)
	}
	m := found.Metric
	step.Sayf("chose %s among %s on %s: %s %s against the default's %s, %s", choice, phrase.Count(len(found.Tried), "candidate"), phrase.Count(trained, "row"),
		cmp.Or(metricName(m), "squared error"), number(m, m.Score(loss)), number(m, m.Score(usual)), gain)
	return step
}

// asOptions names a kernel and its bandwidth, if it was given one.
func asOptions(kernel kernels.Options) string {
	text := "`Kernel` " + cmp.Or(kernel.Kernel, kernels.Names()[0])
	if kernel.Bandwidth != (kernels.Bandwidth{}) {
		text += " `Bandwidth` " + kernel.Bandwidth.String()
	}
	return text
}

package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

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

// Gram is [kernels.Gram] under options that may say best, and under the test measure that matches any unlabelled test rows.
func Gram(ctx context.Context, data schemas.Dataset, kernel kernels.Options, options SearchOptions) (schemas.Gram, error) {
	ctx, options.ridgeLater = job.OrBackground(ctx), true
	if err := cmp.Or(data.Validate(), kernel.ValidateSearch()); err != nil {
		return schemas.Gram{}, err
	}
	data, err := match(ctx, data, options.Seed)
	if err != nil {
		return schemas.Gram{}, err
	}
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
	if kernel.Searches() {
		if err := o.check(data); err != nil {
			return Choice{}, err
		}
	}
	if err := job.Admit(ctx, o.add(need, data, kernel)); err != nil {
		return Choice{}, err
	}
	bestRidge := wantsBestRidge(kernel, o.Ridges, o.BestRidge)
	if kernel.Searches() {
		k, err := o.search(ctx, data, kernel)
		if err != nil {
			return Choice{}, err
		}
		found, err := k.Run(ctx)
		if err != nil {
			return Choice{}, err
		}
		runtime.GC() // the search's matrices make room
		kernel, data.History = found.Best.Kernel, data.History.Then(o.step(k, found, bestRidge))
	}
	return Choice{Data: kernel.Input(data), Kernel: kernel, BestRidge: bestRidge}, nil
}

// check refuses a dataset on which there can be no search.
func (o SearchOptions) check(data schemas.Dataset) error {
	if err := data.Validate(); err != nil {
		return err
	}
	if data.Y.Empty() {
		return errNothingToSearchBy
	}
	return holdoutOptions{Metric: o.Metric}.check(data.Points)
}

func (o SearchOptions) rows() int { return min(cmp.Or(o.Pilot, searchRows), searchRows) }

// ridges returns those at which each candidate is scored.
func (o SearchOptions) ridges(kernel kernels.Options) []float64 {
	switch {
	case wantsBestRidge(kernel, o.Ridges, o.BestRidge):
		return search.AllRidges()
	case len(o.Ridges) == 0:
		return []float64{defaultRidge(1)}
	}
	return ascending(o.Ridges)
}

// add returns the need of a stage with that of the search before it, if there is one.
func (o SearchOptions) add(need Need, data schemas.Dataset, kernel kernels.Options) Need {
	if !kernel.Searches() {
		return need
	}
	trained := min(len(data.TrainMeasure().Support()), o.rows())
	points := trained
	if !data.Unlabelled.Empty() || !slices.Equal(data.TrainMeasure(), data.TestMeasure()) {
		points = min(data.Len(), trained+o.rows())
	}
	own := search.KernelsNeed(kernel, trained, points, data.X.Cols, data.Y.Cols, len(o.ridges(kernel)))
	if own.Bytes += job.Doubles(data.Len(), data.X.Cols+data.Y.Cols); own.Bytes > need.Bytes {
		need.Task, need.Bytes = "the search for a kernel on "+phrase.Count(trained, "row"), own.Bytes
		need.Remedy = "name the `Kernel` and the `Bandwidth`, or give fewer rows"
	}
	need.Flops += own.Flops
	return need
}

// search draws the rows of a search, and sets it up.
func (o SearchOptions) search(ctx context.Context, data schemas.Dataset, kernel kernels.Options) (k search.Kernels, err error) {
	if data, err = match(ctx, data, o.Seed); err != nil {
		return k, err
	}
	points, rows := search.Sample(data.Points, o.rows(), o.Seed)
	k = search.Kernels{Asked: kernel, Ridges: o.ridges(kernel), DefaultRidge: defaultRidge(1), Noise: o.Noise, Seed: o.Seed,
		Sample: schemas.Dataset{Points: points, X: data.X.Take(rows, nil), Preparation: data.Preparation},
		Median: func(kernel kernels.Options) (float64, error) { return kernel.Median(ctx, data) }}
	if points.Group == nil {
		gram, err := kernels.Gram(job.Silent(ctx), k.Sample, kernels.Options{})
		if err != nil {
			return k, err
		}
		k.Sample.Points = grouped(points, gram.K)
	}
	k.Metric, err = holdoutOptions{Metric: o.Metric}.metricFor(data.Points)
	return k, err
}

// step tells of a search: its choice, as options that repeat it, and its gain over the default.
func (o SearchOptions) step(k search.Kernels, found search.Result, bestRidge bool) schemas.Step {
	step, trained := schemas.Step{Command: schemas.SearchStep}, len(k.Sample.TrainMeasure().Support())
	step.Set("kernel", cmp.Or(k.Asked.Kernel, kernels.Names()[0]))
	step.Set("bandwidth", cmp.Or(k.Asked.Bandwidth, kernels.Bandwidth{Best: true}))
	step.Set("seed", o.Seed)
	var tried []string
	for _, c := range found.Tried {
		tried = append(tried, label(c.Kernel))
	}
	step.Set("candidates", tried)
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

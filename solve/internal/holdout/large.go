package holdout

import (
	"context"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/iterative"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// Large runs fits on more rows than one factor can take. All sizes are tested on the same rows, which none trains on.
type Large struct {
	// Small has the first training rows and then the test rows. It fits the sizes up to those, and its task scores all.
	Small Fits
	// Failed lists the fits that did not converge. Their outcomes are empty.
	Failed []error

	kernel   kernels.Kernel
	x, tests dense.Matrix
	all      fits.Task
}

// NewLarge returns the fits on a subset whose training and test rows are apart.
func NewLarge(kernel kernels.Kernel, data schemas.Dataset, subset Subset, like Fits) *Large {
	points, rows := subset.Of(data.Points)
	l := &Large{Small: like, kernel: kernel, x: data.X.Take(rows, nil), all: fits.NewTask(points)}
	l.all.Holdout, l.all.Noise = true, like.Noise
	first, tested := l.all.Draw(factoredRows, like.Seed, 0).Rows, l.all.Test.Support()
	rows = slices.Concat(first, tested)
	points = points.Take(rows)
	// The first rows have been drawn by their weights, so among them the draws are even.
	points.TrainWeight = append(slices.Repeat([]float64{1}, len(first)), make([]float64, len(tested))...)
	x := l.x.Take(rows, nil)
	l.tests = x.View(len(first), 0, len(tested), x.Cols)
	l.Small.Task, l.Small.K = fits.NewTask(points), onTests{kernel.On(x), kernel, x, l.tests}
	l.Small.Noise = like.Noise
	return l
}

// onTests is an operator whose products are 0 except at the test rows, which come last and alone are scored.
type onTests struct {
	kernels.Operator
	kernel   kernels.Kernel
	x, tests dense.Matrix
}

func (o onTests) Product(ctx context.Context, weights dense.Matrix, rows []int) (dense.Matrix, error) {
	tested, err := o.kernel.Product(ctx, weights, o.x.Take(rows, nil), o.tests)
	all := dense.New(weights.Rows, o.x.Rows)
	dense.Copy(all.View(0, o.x.Rows-o.tests.Rows, tested.Rows, tested.Cols), tested)
	return all, err
}

// Rows returns the number of points that can be trained on.
func (l *Large) Rows() int { return len(l.all.Train.Support()) }

// Run is that of [Fits].
func (l *Large) Run(ctx context.Context, settings []schemas.Setting, scorers []metric.Scorer) ([]Outcome, error) {
	var small, large []int
	for i, s := range settings {
		if s.Samples <= factoredRows {
			small = append(small, i)
		} else {
			large = append(large, i)
		}
	}
	slices.SortStableFunc(large, func(i, j int) int { return settings[i].Samples - settings[j].Samples })
	outcomes := make([]Outcome, len(settings))
	found, err := l.Small.Run(ctx, take(settings, small), scorers)
	for k, outcome := range found {
		outcomes[small[k]] = outcome
	}
	if err == nil && large != nil {
		found, err = l.iterate(ctx, take(settings, large), scorers)
		for k, outcome := range found {
			outcomes[large[k]] = outcome
		}
	}
	return outcomes, err
}

func take(settings []schemas.Setting, indices []int) []schemas.Setting {
	taken := make([]schemas.Setting, len(indices))
	for k, i := range indices {
		taken[k] = settings[i]
	}
	return taken
}

// iterate fits sizes that ascend by conjugate gradients.
func (l *Large) iterate(ctx context.Context, settings []schemas.Setting, scorers []metric.Scorer) ([]Outcome, error) {
	outcomes, failed := make([]Outcome, len(settings)), make([]bool, len(settings))
	wanted := make([]iterative.Setting, len(settings))
	for i, s := range settings {
		wanted[i] = iterative.Setting{Size: s.Samples, Ridge: s.Ridge}
	}
	f := dense.New(l.Small.Y.Cols, l.Small.Y.Rows)
	for trial := range max(1, l.Small.Trials) {
		sample := l.all.Draw(settings[len(settings)-1].Samples, l.Small.Seed, trial)
		results, err := iterative.Predict(ctx, iterative.Problem{Kernel: l.kernel, X: l.x.Take(sample.Rows, nil), Y: sample.Y}, wanted, l.tests)
		if err != nil {
			return nil, err
		}
		for i, fit := range results {
			if fit.Err != nil {
				l.Failed, failed[i] = append(l.Failed, fit.Err), true
				continue
			}
			dense.Copy(f.View(0, factoredRows, f.Rows, l.tests.Rows), fit.Predictions)
			outcomes[i].add(Score(f, scorers, l.Small.Test))
		}
	}
	for i, outcome := range outcomes {
		if outcome.average(); failed[i] {
			outcomes[i] = Outcome{}
		}
	}
	return outcomes, nil
}

// LargeNeed returns the least memory, and roughly the work, of large fits up to a size, their features included.
func LargeNeed(ctx context.Context, subset Subset, largest, features, outputs int) job.Need {
	tests, small := len(subset.Test), min(largest, factoredRows)
	need := job.Need{Bytes: job.Doubles(small, small+features+2048) + job.Doubles(small+tests, 400), Flops: math.Pow(float64(small), 3)}
	if largest > factoredRows {
		solver := iterative.NeedOn(ctx, min(largest, len(subset.Train)), features, outputs, tests)
		need.Bytes, need.Flops = max(need.Bytes, solver.Bytes), need.Flops+4.0/3*solver.Flops
	}
	need.Bytes += job.Doubles(len(subset.Train)+2*tests+small, features+outputs)
	return need
}

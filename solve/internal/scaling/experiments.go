package scaling

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/solve/internal/boundary"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/papers"
)

// poolGroups is the number of sets that a pool's groups are dealt into, for the bootstrap.
const poolGroups = 32

// Pool fits pairs of training sets that share no group, and tests them on groups that neither holds.
// Its Scale is 1 until the caller sets it.
func Pool(kernel fits.Kernel, task fits.Task, sizes []int, seed uint64) Experiment {
	top, points, outputs := slices.Max(sizes), task.Y.Rows, task.Y.Cols
	task.Holdout = true
	dealt, groupOf := rand.New(rand.NewPCG(seed, math.MaxUint64-1)).Perm(points), make([]int, points)
	for i := range groupOf {
		groupOf[i] = dealt[task.GroupOf(i)] % poolGroups
	}
	pair := func(ctx context.Context, trial int, ridges []float64) (tallies []Tally, err error) {
		drawn, judge := drawPair(task, top, seed, trial), newJudge(task, poolGroups, groupOf)
		if len(drawn[0]) < top || len(drawn[1]) < top {
			return nil, fmt.Errorf("the groups are too few for two training sets of %d that share none; use smaller `Samples`", top)
		}
		var predictors fits.Predictors
		var f [2]dense.Matrix
		for side := range f {
			if predictors, err = kernel.Fit(ctx, task.Sample(drawn[side][:top]), sizes, ridges); err != nil {
				return nil, err
			}
			var release func()
			f[side], release = predictors.Predict(kernel.K)
			defer release()
			predictors.Release()
		}
		tallies = make([]Tally, 0, len(sizes)*len(ridges)*poolGroups)
		for s, size := range sizes {
			q := task.TestWeights(slices.Concat(drawn[0][:size], drawn[1][:size]))
			if q == nil {
				return nil, fmt.Errorf("two training sets of %d took every point that has test weight; use smaller `Samples`, or test on more points", size)
			}
			for r := range ridges {
				tallies = judge.compare(tallies, q, predictors.Of(f[0], s, r), predictors.Of(f[1], s, r))
			}
		}
		return tallies, nil
	}
	return Experiment{sizes, 1, pairFlops(sizes, points, outputs), poolGroups, pair, func(ridges int) float64 {
		return 3*job.Doubles(top, top) + 2*job.Doubles(len(sizes)*ridges*outputs, points+2*top)
	}}
}

// drawPair deals the groups of one shuffle, each to the smaller of two training sets.
func drawPair(task fits.Task, size int, seed uint64, trial int) (pair [2][]int) {
	drawn := 2 * size
	if task.Group != nil {
		drawn = len(task.Train.Support())
	}
	side, group := 0, -1
	for _, row := range task.Draw(drawn, seed, trial).Rows {
		if task.GroupOf(row) != group {
			side, group = 0, task.GroupOf(row)
			if len(pair[1]) < len(pair[0]) {
				side = 1
			}
		}
		pair[side] = append(pair[side], row)
	}
	return pair
}

func pairFlops(sizes []int, tested, outputs int) float64 {
	return 2 * fits.Design{Samples: sizes, Ridges: make([]float64, usualRidges)}.TrialFlops(max(tested, slices.Max(sizes)), outputs)
}

// stream returns the generator of one of a trial's two training sets, or of its test points.
func stream(seed uint64, trial, part int) *rand.Rand {
	return rand.New(rand.NewPCG(seed, uint64(3*trial+part)))
}

// Line fits pairs of draws from the one-dimensional boundary model at O(P) each, and tests them by quadrature.
func Line(model papers.Boundary, bandwidth float64, sizes []int, seed uint64) Experiment {
	const cells = 500
	top := slices.Max(sizes)
	test := model.Cells(cells, 1e-3/float64(top))
	pair := func(ctx context.Context, trial int, ridges []float64) (tallies []Tally, err error) {
		judge := newJudge(fits.Task{Y: dense.Wrap(2*cells, 1, test.Y), Classes: true}, 1, make([]int, 2*cells))
		for _, size := range sizes {
			var f [2]dense.Matrix
			for side := range f {
				x, y := boundary.Draw(model, size, stream(seed, trial, side)), make([]float64, size)
				for i := range x {
					y[i] = model.Target(x[i])
				}
				f[side] = boundary.Fit(x, y, test.X, ridges, bandwidth)
			}
			for r := range ridges {
				tallies = judge.compare(tallies, test.Weight, f[0].View(r, 0, 1, 2*cells), f[1].View(r, 0, 1, 2*cells))
			}
		}
		return tallies, ctx.Err()
	}
	flops := 0.0
	for _, size := range sizes {
		flops += 2000 * usualRidges * float64(size+2*cells)
	}
	return Experiment{sizes, 1, flops, 1, pair, func(ridges int) float64 { return job.Doubles(top, 4) + job.Doubles(5*ridges, 2*cells) }}
}

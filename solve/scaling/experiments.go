package scaling

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/ingest/synth"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/solve/boundary"
	"github.com/krr-toolkit/krr/solve/fits"
)

// Pool fits pairs of training sets that share no point, and tests them on points that neither holds.
// Its Scale is 1 until the caller sets it.
func Pool(kernel fits.Kernel, task fits.Task, sizes []int, seed uint64) Experiment {
	top, points, outputs := slices.Max(sizes), task.Y.Rows, task.Y.Cols
	task.Holdout = true
	pair := func(ctx context.Context, trial int, ridges []float64) (tallies []Tally, err error) {
		drawn := task.Draw(2*top, seed, trial).Rows
		var both [2]predictions
		for side := range both {
			rows := make([]int, top)
			for i := range rows {
				rows[i] = drawn[2*i+side]
			}
			if both[side].Predictors, err = kernel.Fit(ctx, task.Sample(rows), sizes, ridges); err != nil {
				return nil, err
			}
			both[side].f = both[side].Predict(kernel.K)
		}
		for s, size := range sizes {
			tallies = append(tallies, compareRidges(task, task.TestWeights(drawn[:2*size]), both, s, len(ridges))...)
		}
		return tallies, nil
	}
	return Experiment{sizes, 1, pairFlops(sizes, points, outputs), pair, func(ridges int) float64 {
		return 3*job.Doubles(top, top) + 2*job.Doubles(len(sizes)*ridges*outputs, points+2*top)
	}}
}

func pairFlops(sizes []int, tested, outputs int) float64 {
	return 2 * fits.Design{Samples: sizes, Ridges: make([]float64, usualRidges)}.TrialFlops(max(tested, slices.Max(sizes)), outputs)
}

// predictions is what a sample's predictors say at the test points.
type predictions struct {
	fits.Predictors
	f dense.Matrix
}

func compareRidges(task fits.Task, q []float64, both [2]predictions, size, ridges int) []Tally {
	tallies := make([]Tally, ridges)
	for r := range tallies {
		tallies[r] = compare(task, q, both[0].Of(both[0].f, size, r), both[1].Of(both[1].f, size, r), task.Classes)
	}
	return tallies
}

// stream returns the generator of one of a trial's two training sets, or of its test points.
func stream(seed uint64, trial, part int) *rand.Rand {
	return rand.New(rand.NewPCG(seed, uint64(3*trial+part)))
}

// Line fits pairs of draws from the one-dimensional boundary model at O(P) each, and tests them by quadrature.
func Line(model synth.Boundary, bandwidth float64, sizes []int, seed uint64) Experiment {
	const cells = 500
	top := slices.Max(sizes)
	test := model.Cells(cells, 1e-3/float64(top))
	task := fits.Task{Y: dense.Wrap(2*cells, 1, test.Y)}
	pair := func(ctx context.Context, trial int, ridges []float64) (tallies []Tally, err error) {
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
				tallies = append(tallies, compare(task, test.Weight, f[0].View(r, 0, 1, 2*cells), f[1].View(r, 0, 1, 2*cells), true))
			}
		}
		return tallies, ctx.Err()
	}
	flops := 0.0
	for _, size := range sizes {
		flops += 2000 * usualRidges * float64(size+2*cells)
	}
	return Experiment{sizes, 1, flops, pair, func(ridges int) float64 { return job.Doubles(top, 4) + job.Doubles(5*ridges, 2*cells) }}
}

// NearBoundary returns 2n first coordinates that crowd towards the boundary, where the errors are,
// with weights that stand for the model.
func NearBoundary(model synth.Boundary, n int) (first, weight []float64) {
	for i := range n {
		v := (float64(i) + 0.5) / float64(n) // the share v³ of the points lie nearer
		x := model.Distance(math.Pow(v, 3))
		first, weight = append(first, x, -x), append(weight, v*v, v*v)
	}
	return first, weight
}

// Cylinder fits pairs of draws from the boundary model above one dimension.
func Cylinder(model synth.Boundary, kernel kernels.Kernel, sizes []int, seed uint64) Experiment {
	const tested = 3000
	top := slices.Max(sizes)
	near, weight := NearBoundary(model, tested/2)
	predict := func(ctx context.Context, rng *rand.Rand, test dense.Matrix, ridges []float64) (p predictions, err error) {
		first, rows := make([]float64, top), make([]int, top)
		for i := range first {
			first[i], rows[i] = model.First(rng), i
		}
		train := model.At(rng, first)
		k, err := kernel.Matrix(ctx, train.X)
		if err != nil {
			return p, err
		}
		if p.Predictors, err = (fits.Kernel{K: k}).Fit(ctx, fits.Sample{Rows: rows, Y: train.Y}, sizes, ridges); err != nil {
			return p, err
		}
		if k, err = kernel.Between(ctx, train.X, test); err == nil {
			p.f = p.Predict(k)
		}
		return p, err
	}
	pair := func(ctx context.Context, trial int, ridges []float64) (tallies []Tally, err error) {
		test := model.At(stream(seed, trial, 2), near)
		test.TestWeight = weight
		var both [2]predictions
		for side := range both {
			if both[side], err = predict(ctx, stream(seed, trial, side), test.X, ridges); err != nil {
				return nil, err
			}
		}
		task := fits.NewTask(test.Points)
		for s := range sizes {
			tallies = append(tallies, compareRidges(task, task.Test, both, s, len(ridges))...)
		}
		return tallies, nil
	}
	return Experiment{sizes, 1, pairFlops(sizes, tested, 1), pair, func(ridges int) float64 {
		return job.Doubles(top, 4*top+tested) + 2*job.Doubles(len(sizes)*ridges+model.Features(), tested+2*top)
	}}
}

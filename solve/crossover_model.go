package solve

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/scaling"
	"github.com/krr-toolkit/krr/solve/papers"
)

// CrossoverOfModel is [Crossover] on fresh draws from the boundary model, under the Laplace kernel of the
// given bandwidth, by default 100. The theory comes from the exact spectrum in one dimension, and above it
// from eg_fresh on a pool three times the largest size.
func CrossoverOfModel(ctx context.Context, model papers.Boundary, bandwidth float64, options CrossoverOptions) (schemas.Crossover, error) {
	ctx = job.OrBackground(ctx)
	model, err := model.Settled()
	if err := cmp.Or(err, options.Validate(), checkNonNegative("Bandwidth", bandwidth)); err != nil {
		return schemas.Crossover{}, err
	}
	bandwidth = cmp.Or(bandwidth, papers.DefaultBandwidth)
	s := &sweeper{classes: true, xi: model.Xi, intrinsic: math.NaN(), step: schemas.Step{Command: "crossover"}}
	s.step.Set("model", "boundary")
	s.step.Set("bandwidth", bandwidth)
	model.Record(&s.step)
	if 4*model.Xi >= model.Chi+1 {
		s.step.Warnf("with xi at (chi + 1)/4 or above, the error's variance over trials is infinite, so its mean settles slowly and the standard errors run low")
	}
	setUp := s.onCylinder
	if model.Dim == 1 {
		setUp = s.onLine
	}
	if err := setUp(model, bandwidth, ascending(options.Samples), options.Seed); err != nil {
		return schemas.Crossover{}, err
	}
	return s.run(ctx, options)
}

func (s *sweeper) onLine(model papers.Boundary, bandwidth float64, sizes []int, seed uint64) error {
	if len(sizes) == 0 {
		sizes = LogSizes(100, 10_000, 5)
	}
	spectrum, err := model.Spectrum(bandwidth)
	s.experiment, s.leastTrials, s.mostTrials = scaling.Line(model, bandwidth, sizes, seed), 20, 200
	s.predict = func(_ context.Context, cases []schemas.Setting) ([]float64, error) {
		predicted := make([]float64, len(cases))
		for i, c := range cases {
			predicted[i] = modesOf(spectrum).Predict(c).Error()
		}
		return predicted, nil
	}
	return err
}

func (s *sweeper) onCylinder(model papers.Boundary, bandwidth float64, sizes []int, seed uint64) error {
	if len(sizes) == 0 {
		sizes = LogSizes(125, 1000, 4)
	}
	kernel, err := kernels.New(kernels.Options{Bandwidth: kernels.Bandwidth{Value: bandwidth}}, model.Features(), 0)
	trained := 3 * max(slices.Max(sizes), 500)
	s.experiment, s.leastTrials, s.mostTrials = scaling.Cylinder(model, kernel, sizes, seed), 30, 100
	s.theory = Need{Bytes: 3*job.Doubles(trained+scaling.PoolTested, trained+scaling.PoolTested) + job.Doubles(trained+scaling.PoolTested, 2*model.Features()),
		Flops: 16.0 / 3 * math.Pow(float64(trained), 3)}
	s.predict = func(ctx context.Context, cases []schemas.Setting) ([]float64, error) {
		pool := scaling.ModelPool(model, trained, rand.New(rand.NewPCG(seed, math.MaxUint64-1)))
		k, err := kernel.Matrix(ctx, pool.X)
		if err != nil {
			return nil, err
		}
		return freshErrors(ctx, schemas.Gram{Points: pool.Points, K: k}, EigenOptions{Overwrite: true}, cases)
	}
	return err
}

// Package papers holds the data models of the two papers. Each draws a dataset,
// and gives its exact spectrum or a weighted grid that stands for its measures.
package papers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// Sample says how much to draw from a model.
type Sample struct {
	Rows int // training rows; default 2,000
	// TestRows are drawn from the test measure and never trained on. The default
	// is as many as Rows when that measure differs from training, and otherwise none.
	TestRows *int
	Seed     uint64
}

// sampler fills in the features and targets of some points.
type sampler func(rng *rand.Rand, x dense.Matrix, y []float64)

// source is a model that is ready to be drawn from.
type source struct {
	features    int
	train, test sampler
	shifted     bool
	step        schemas.Step
}

// draw gives each batch of rows its own random stream, so that more rows of either kind leave the others as they were.
func (s source) draw(ctx context.Context, sample Sample) (schemas.Dataset, error) {
	const batch = 256
	train, test := cmp.Or(sample.Rows, 2000), 0
	if sample.TestRows != nil {
		test = *sample.TestRows
	} else if s.shifted {
		test = train
	}
	if train < 0 || test < 0 {
		return schemas.Dataset{}, errors.New("`Rows` and `TestRows` cannot be negative")
	}
	if err := job.Admit(ctx, job.Need{Task: "the drawn dataset", Remedy: "try fewer `Rows`",
		Bytes: job.Doubles(train, s.features+4) + job.Doubles(test, s.features+4)}); err != nil {
		return schemas.Dataset{}, err
	}
	data := schemas.NewDataset(dense.New(train+test, s.features), dense.New(train+test, 1))
	for side, part := range []struct {
		fill        sampler
		first, rows int
	}{{s.train, 0, train}, {s.test, train, test}} {
		if err := parallel.Try(ctx, (part.rows+batch-1)/batch, func(b int) error {
			first, rows := part.first+b*batch, min(batch, part.rows-b*batch)
			part.fill(rand.New(rand.NewPCG(sample.Seed, uint64(2*b+side))), data.X.View(first, 0, rows, s.features), data.Y.Data[first:][:rows])
			return nil
		}); err != nil {
			return schemas.Dataset{}, err
		}
	}
	s.step.Set("rows", train)
	s.step.Set("test-rows", test)
	s.step.Set("seed", sample.Seed)
	s.step.Sayf("drew %s", phrase.Count(train, "training row"))
	if test > 0 {
		data.TrainWeight, data.TestWeight = apart(slices.Repeat([]float64{1}, train), slices.Repeat([]float64{1}, test))
		s.step.Sayf("%s", phrase.Count(test, "test row"))
	}
	data.History = schemas.History{s.step}
	return data, overflowed(data.Validate())
}

// apart returns the weights of training points followed by test points.
func apart(train, test []float64) (trainWeight, testWeight []float64) {
	return slices.Concat(train, make([]float64, len(test))), slices.Concat(make([]float64, len(train)), test)
}

// overflowed explains why a table made from valid parameters is not valid.
func overflowed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the model's parameters are too extreme to compute with: %w", err)
}

// Inputs is the distribution of a model's independent coordinates. The zero value is Gaussian.
type Inputs string

// The distributions.
const (
	Gaussian    Inputs = "gaussian"
	Rectangular Inputs = "rectangular"
)

func (in Inputs) check(option string) error {
	if in != Gaussian && in != Rectangular {
		return fmt.Errorf("`%s` %q is not known; choose gaussian or rectangular", option, string(in))
	}
	return nil
}

// draw returns a standard normal number, or one that is uniform on [−1, 1].
func (in Inputs) draw(rng *rand.Rand) float64 {
	if in == Rectangular {
		return 2*rng.Float64() - 1
	}
	return rng.NormFloat64()
}

// drawStandard fills z with numbers of variance 1.
func (in Inputs) drawStandard(rng *rand.Rand, z []float64) {
	if in == Rectangular {
		for i := range z {
			z[i] = math.Sqrt(3) * in.draw(rng)
		}
		return
	}
	for i := range z {
		z[i] = rng.NormFloat64()
	}
}

func checkPositive(option string, value float64) error {
	if !(value > 0) || math.IsInf(value, 0) {
		return fmt.Errorf("`%s` is %g; it must be a positive number", option, value)
	}
	return nil
}

// checkAll refuses a value that is not finite, or is below the least allowed.
func checkAll(option string, least float64, values ...float64) error {
	for _, v := range values {
		if !(v >= least) || math.IsInf(v, 0) {
			return fmt.Errorf("`%s` cannot hold %g", option, v)
		}
	}
	return nil
}

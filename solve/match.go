package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/matching"
)

// match returns a valid dataset with, in place of its unlabelled test rows, the test measure on its points that
// resembles them. That goes by the default kernel, so that all kernels are compared under one measure.
func match(ctx context.Context, data schemas.Dataset, seed uint64) (schemas.Dataset, error) {
	tests := data.Unlabelled
	if tests.Empty() {
		return data, nil
	}
	if !floats.EqualApprox(data.TestMeasure(), data.OriginalMeasure(), 1e-12) {
		return data, errors.New("both the test rows without answers and the test weights say what to test on; leave one out")
	}
	if err := job.Admit(ctx, Need{Task: "matching the test rows", Remedy: "try `Subsample` for fewer rows",
		Bytes: job.Doubles(data.Len()+tests.Rows, data.X.Cols) + matching.Bytes(data.Len(), tests.Rows, data.X.Cols)}); err != nil {
		return data, err
	}
	kernel, err := kernels.Resolve(ctx, data, kernels.Options{})
	if err != nil {
		return data, err
	}
	rng := rand.New(rand.NewPCG(seed, math.MaxUint64-2))
	if data.TestWeight, err = matching.Weights(ctx, kernel, data.X, tests, rng); err != nil {
		return data, err
	}
	uncovered, err := matching.Uncovered(job.Silent(ctx), kernel, data.X, data.Group, data.TestWeight, tests, rng)
	if err != nil {
		return data, err
	}
	data.Unlabelled, data.Uncovered = schemas.Matrix{}, &uncovered
	step := schemas.Step{Command: "gram"}
	step.Set("seed", seed)
	step.Sayf("%s without answers matched by about %s labelled ones, %.0f%% uncovered",
		phrase.Count(tests.Rows, "test row"), whole(int(data.TestMeasure().ParticipationRatio())), 100*uncovered)
	if matching.Blind(data.Points) {
		step.Warnf("there is no forecast, since %s; have some of them labelled, which \"krr select\" chooses", unlike(uncovered))
	}
	data.History = data.History.Then(step)
	return data, nil
}

// uncoveredOf returns the share of unlabelled test rows that are unlike the points, or NaN if there were none.
func uncoveredOf(points *schemas.Points) float64 {
	if points == nil || points.Uncovered == nil {
		return math.NaN()
	}
	return *points.Uncovered
}

func unlike(uncovered float64) string {
	return fmt.Sprintf("%.0f%% of the test rows are unlike any labelled row", 100*uncovered)
}

func noForecast(uncovered float64) string {
	return "There is no forecast, since " + unlike(uncovered) + "."
}

// Unknowable reports whether so many test rows were uncovered that there is no forecast.
func Unknowable(uncovered float64) bool { return matching.Blind(schemas.Points{Uncovered: &uncovered}) }

// Gram returns the problem's gram table. It is [Gram] for a kernel that needs no search.
func (p Problem) Gram(ctx context.Context, seed uint64) (schemas.Gram, error) {
	ctx = job.OrBackground(ctx)
	if err := p.validate(); err != nil {
		return schemas.Gram{}, err
	}
	if p.gram != nil {
		return *p.gram, nil
	}
	return Gram(ctx, p.data, p.kernel, SearchOptions{Seed: seed})
}

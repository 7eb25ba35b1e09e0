package measure

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
)

// RandomSets is the number of random subsets that a choice is compared with.
const RandomSets = 20

// Subset is some rows to train on. Only Rows is set when there are no targets.
type Subset struct {
	Rows []int
	// Error is the test error of one fit on them, and RandomError its mean over the random subsets.
	Error, RandomError float64
	// Random says that they are the best random subset, which the search did not better.
	Random bool
}

// BestSubset returns the rows of [Select], but with targets never worse ones than the best random subset.
func BestSubset(ctx context.Context, g schemas.Gram, samples int, ridge float64, seed uint64) (Subset, error) {
	if g.Y.Empty() {
		rows, err := Select(ctx, g, samples, ridge, nil)
		return Subset{Rows: rows}, err
	}
	errorOf := func(ctx context.Context, rows []int) (float64, error) {
		score, err := fits.Kernel{K: g.K, Single: g.Single}.FitRows(ctx, fits.NewTask(g.Points), rows, ridge)
		return score.Error, err
	}
	distinct := fits.NewTask(g.Points)
	distinct.Holdout = true
	sets, errors := make([][]int, RandomSets), make([]float64, RandomSets)
	if err := fits.Each(ctx, RandomSets, randomBytes(g.Points, samples), func(ctx context.Context, i int) (err error) {
		sets[i] = slices.Sorted(slices.Values(distinct.Draw(samples, seed, i).Rows))
		errors[i], err = errorOf(ctx, sets[i])
		return err
	}); err != nil {
		return Subset{}, err
	}
	best := floats.MinIdx(errors)
	random := Subset{Rows: sets[best], Error: errors[best], RandomError: stat.Mean(errors, nil), Random: true}
	// Exchanges can stall, as between repeated rows whose labels disagree. From the best random subset they can only gain.
	for _, start := range [][]int{nil, random.Rows} {
		rows, err := Select(ctx, g, samples, ridge, start)
		if err != nil {
			return Subset{}, err
		}
		if score, err := errorOf(ctx, rows); err != nil || score <= random.Error {
			return Subset{Rows: rows, Error: score, RandomError: random.RandomError}, err
		}
	}
	return random, nil
}

func randomBytes(p schemas.Points, samples int) float64 {
	return fits.Design{Samples: []int{samples}, Ridges: []float64{0}, Trials: RandomSets}.Bytes(p.Len(), p.Y.Cols)
}

// SubsetNeed returns the cost of BestSubset, K included.
func SubsetNeed(p schemas.Points, samples int) job.Need {
	trainable := float64(len(p.TrainMeasure().Support()))
	return job.Need{
		Bytes: Bytes(p) + randomBytes(p, samples),
		Flops: trainable * float64(p.Len()) * (trainable/3 + 5*float64(samples)*float64(6+2*p.Y.Cols)),
	}
}

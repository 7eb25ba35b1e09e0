package holdout_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/holdout"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

func gaussian(rng *rand.Rand, rows, cols int) dense.Matrix {
	return densetest.Fill(dense.New(rows, cols), func(int, int) float64 { return rng.NormFloat64() })
}

func laplace(x dense.Matrix) dense.Matrix {
	return densetest.Fill(dense.New(x.Rows, x.Rows), func(i, j int) float64 { return math.Exp(-floats.Distance(x.Row(i), x.Row(j), 2) / 3) })
}

// refit returns the prediction at a point of the fit of least norm to some rows of a sample, by gonum's SVD.
func refit(k dense.Matrix, sample fits.Sample, kept []int, ridge float64, point int) []float64 {
	if len(kept) == 0 {
		return make([]float64, sample.Y.Cols)
	}
	rows := make([]int, len(kept))
	for i, at := range kept {
		rows[i] = sample.Rows[at]
	}
	a := k.Take(rows, rows)
	for i := range rows {
		a.Row(i)[i] += ridge
	}
	var svd mat.SVD
	var alpha, f mat.Dense
	svd.Factorize(densetest.Gonum(a), mat.SVDThin)
	svd.SolveTo(&alpha, densetest.Gonum(sample.Y.Take(kept, nil)), svd.Rank(1e-12))
	f.Mul(densetest.Gonum(k.Take([]int{point}, rows)), &alpha)
	return f.RawRowView(0)
}

func TestPredictionsEqualRefits(t *testing.T) {
	const n = 40
	rng := rand.New(rand.NewPCG(1, 0))
	x, linear := gaussian(rng, n, 6), dense.New(n, n)
	dense.Mul(linear, 1.0/6, x, x.T(), 0)
	copies := make([]int, n)
	for i := range copies {
		copies[i] = i - i%2*(i/20) // the later rows come in pairs
	}
	groupings := map[string]func(i int) int{"rows": func(i int) int { return i }, "pairs": func(i int) int { return i / 2 },
		"uneven": func(i int) int { return int(math.Sqrt(float64(max(0, i-14)))) }}
	for kernel, k := range map[string]dense.Matrix{"laplace": laplace(x), "rank 6": linear, "copies": laplace(x.Take(copies, nil))} {
		for grouping, groupOf := range groupings {
			points := schemas.Points{ID: schemas.Sequence(n), Y: gaussian(rng, n, 2)}
			for i := range n { // every seventh row is only tested, though its group may be trained on
				points.Group, points.TrainWeight = append(points.Group, int64(groupOf(i))), append(points.TrainWeight, float64(min(i%7, 2)))
			}
			h := holdout.Fits{Task: fits.NewTask(points), K: kernels.Dense(k), Seed: 3}
			h.Noise, h.Holdout = 0.1, true
			var nested, manyRidges []schemas.Setting
			for _, size := range []int{1, 5, 9, 21, h.Rows()} {
				nested = append(nested, schemas.Setting{Samples: size}, schemas.Setting{Samples: size, Ridge: 0.01})
			}
			for i := range 14 {
				manyRidges = append(manyRidges, schemas.Setting{Samples: 17, Ridge: 0.001 * float64(i*i*i)})
			}
			for _, settings := range [][]schemas.Setting{nested, manyRidges} {
				sample := h.Draw(settings[len(settings)-1].Samples, h.Seed, 2)
				seen := make([]bool, len(settings))
				err := h.Predict(t.Context(), 2, settings, func(i int, f dense.Matrix) {
					seen[i] = true
					for point := range n {
						var kept []int
						for at, row := range sample.Rows[:settings[i].Samples] {
							if groupOf(row) != groupOf(point) {
								kept = append(kept, at)
							}
						}
						want, got := refit(k, sample, kept, settings[i].Ridge, point), []float64{f.At(0, point), f.At(1, point)}
						if !floats.EqualApprox(got, want, 1e-8) {
							t.Errorf("%s in %s, %+v, point %d: got %g, want %g", kernel, grouping, settings[i], point, got, want)
						}
					}
				})
				if err != nil || slices.Contains(seen, false) {
					t.Fatal(kernel, grouping, err, seen)
				}
			}
		}
	}
}

func TestASizeHasOneResultInAnyListAndOnAnyThreads(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	points := schemas.NewDataset(gaussian(rng, 300, 1), gaussian(rng, 300, 3)).Points
	h := holdout.Fits{Task: fits.NewTask(points), K: kernels.Dense(laplace(gaussian(rng, 300, 4)))}
	errors := func(sizes ...int) dense.Matrix {
		var settings []schemas.Setting
		for _, size := range sizes {
			settings = append(settings, schemas.Setting{Samples: size, Ridge: 0.1})
		}
		values, err := holdout.Meter{Runner: h, Task: h.Task, Metric: metric.MAE}.Errors(t.Context(), settings)
		if err != nil {
			t.Fatal(err)
		}
		return dense.Wrap(1, len(sizes), values)
	}
	densetest.Near(t, "alone", errors(120), errors(120, 300, 7, 200).View(0, 0, 1, 1), 1e-12)
	densetest.SameOnAnyThreads(t, "errors", func() dense.Matrix { return errors(10, 100, 300) })
}

func TestSplitKeepsGroupsWholeAndTestRowsApart(t *testing.T) {
	for _, c := range []struct {
		rows, pilot, fitted, tested int
		large                       bool
	}{{900, 8000, 900, 900, false}, {9000, 8000, 9000, 9000, false}, {9000, 500, 3999, 5499, false},
		{30_000, 8000, 24_000, 6000, true}, {120_000, 8000, 63_999, 19_998, true}} {
		points := schemas.Points{ID: schemas.Sequence(c.rows)}
		for i := range c.rows {
			points.Group = append(points.Group, int64(i/3))
		}
		s := holdout.NewSplit(fits.NewTask(points), c.pilot, false, 0)
		if got, want := fmt.Sprint(len(s.Pilot.Train), len(s.Fits.Train), len(s.Fits.Test), s.Large), fmt.Sprint(min(c.rows, c.pilot)/3*3, c.fitted, c.tested, c.large); got != want {
			t.Errorf("%+v: got %s, want %s", c, got, want)
		}
		uses := make([][2]int, c.rows/3)
		for k, rows := range [][]int{s.Fits.Train, s.Fits.Test} {
			for _, row := range rows {
				uses[row/3][k]++
			}
		}
		if g := slices.IndexFunc(uses, func(u [2]int) bool { return u[0]%3+u[1]%3 > 0 || c.large && u[0]*u[1] > 0 }); g >= 0 {
			t.Errorf("%+v: group %d is trained and tested on %v rows", c, g, uses[g])
		}
	}
}

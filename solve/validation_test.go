package solve_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// population is a made-up source of rows, on which forecasts are checked as in bench/forecast.
type population struct {
	metric    string
	groupRows int
	tilt      float64 // the test measure goes as exp(tilt·x₁)
}

const populationBandwidth, populationRidge = 3, 0.05

func (p population) draw(rng *rand.Rand, rows int) schemas.Dataset {
	data := schemas.NewDataset(dense.New(rows, 4), dense.New(rows, 1))
	data.Group, data.TestWeight = make([]int64, rows), make([]float64, rows)
	centre := make([]float64, 5)
	for i := range rows {
		for j := 0; j < len(centre) && i%p.groupRows == 0; j++ {
			centre[j] = rng.NormFloat64()
		}
		x := data.X.Row(i)
		for j := range x {
			x[j] = centre[j] + 0.1*rng.NormFloat64()
		}
		y := math.Sin(x[0]+x[1]) + 0.3*centre[4]
		if p.metric == "accuracy" {
			y = math.Copysign(1, y)
		}
		data.Y.Data[i], data.Group[i], data.TestWeight[i] = y, int64(i/p.groupRows), math.Exp(p.tilt*x[0])
	}
	return data
}

// truth returns the squared error and the score of fits by gonum, on new rows.
func (p population) truth(t *testing.T, rng *rand.Rand, size int) (squared, score float64) {
	kernel := func(a, b dense.Matrix) []float64 {
		k := make([]float64, a.Rows*b.Rows)
		for i := range k {
			k[i] = math.Exp(-floats.Distance(a.Row(i/b.Rows), b.Row(i%b.Rows), 2) / populationBandwidth)
		}
		return k
	}
	const tested = 500
	draws := 4 + 2000/size
	for range draws {
		train, test := p.draw(rng, size), p.draw(rng, tested)
		k := kernel(train.X, train.X)
		for i := range size {
			k[i*size+i] += populationRidge
		}
		var factor mat.Cholesky
		var alpha, f mat.VecDense
		if !factor.Factorize(mat.NewSymDense(size, k)) || factor.SolveVecTo(&alpha, mat.NewVecDense(size, train.Y.Data)) != nil {
			t.Fatal("the kernel matrix is singular")
		}
		f.MulVec(mat.NewDense(tested, size, kernel(test.X, train.X)), &alpha)
		total := floats.Sum(test.TestWeight) * float64(draws)
		for i, y := range test.Y.Data {
			weight, gap := test.TestWeight[i]/total, math.Abs(f.AtVec(i)-y)
			if squared += weight * gap * gap; p.metric == "mae" {
				score += weight * gap
			} else if f.AtVec(i)*y > 0 {
				score += weight
			}
		}
	}
	return squared, score
}

func TestForecastsHoldOnNewRows(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes some thousands of fits")
	}
	const pilots, rows = 20, 100
	sizes := []int{rows / 4, rows, 4 * rows}
	kernel := kernels.Options{Bandwidth: kernels.Bandwidth{Value: populationBandwidth}}
	for _, p := range []population{{"mae", 1, 0}, {"accuracy", 1, 0}, {"mae", 4, 0}, {"mae", 1, 0.7}} {
		rng := rand.New(rand.NewPCG(1, 0))
		squared, score := make([]float64, len(sizes)), make([]float64, len(sizes))
		for i, size := range sizes {
			squared[i], score[i] = p.truth(t, rng, size)
		}
		var covered float64
		var misses, widths []float64
		options := solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: sizes, Ridges: []float64{populationRidge}}, Metric: p.metric, Trials: new(8)}
		for range pilots {
			for i, row := range orFail(solve.Run(t.Context(), p.draw(rng, rows), kernel, options))(t).Rows {
				for _, e := range [][4]float64{{row.EstimateLow, row.Estimate, row.EstimateHigh, squared[i]}, {row.ScoreLow, row.Score, row.ScoreHigh, score[i]}} {
					if e[0] <= e[3] && e[3] <= e[2] {
						covered++
					}
					misses, widths = append(misses, math.Abs(math.Log(e[1]/e[3]))), append(widths, math.Log(e[2]/e[0])/2)
				}
			}
		}
		slices.Sort(misses)
		slices.Sort(widths)
		// A normal error's median is 0.41 of its 90% half-width, so a ratio of 4 is an interval far wider than it need be.
		n := len(misses)
		if share, miss, width := covered/float64(n), misses[n/2], widths[n/2]; share < 0.8 || !(miss < 0.2 && width < 4*miss) {
			t.Errorf("%+v: %.2f of the intervals cover, with median error %.3f and half-width %.3f", p, share, miss, width)
		}
	}
}

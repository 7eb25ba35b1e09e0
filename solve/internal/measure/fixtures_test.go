package measure

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/schemas"
)

func normal(rng *rand.Rand, rows, cols int) dense.Matrix {
	return densetest.Fill(dense.New(rows, cols), func(int, int) float64 { return rng.NormFloat64() })
}

type kernel func(a, b []float64) float64

func laplace(a, b []float64) float64 { return math.Exp(-floats.Distance(a, b, 2) / 3) }

// identity is 1 on equal points and 0 on others.
func identity(a, b []float64) float64 { return math.Floor(math.Exp(-floats.Distance(a, b, 2))) }

func gramOf(k kernel, x, y dense.Matrix) schemas.Gram {
	return schemas.Gram{
		Points: schemas.Points{ID: schemas.Sequence(x.Rows), Y: y},
		K:      densetest.Fill(dense.New(x.Rows, x.Rows), func(i, j int) float64 { return k(x.Row(i), x.Row(j)) }),
	}
}

// shift keeps every third point from training, and tests unevenly on most points.
func shift(rng *rand.Rand, g *schemas.Gram) {
	g.TrainWeight, g.TestWeight = make([]float64, g.Len()), make([]float64, g.Len())
	for i := range g.Len() {
		g.TrainWeight[i] = float64(min(i%3, 1))
		g.TestWeight[i] = float64(min(i%5, 1)) * rng.Float64()
	}
}

func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.12g, want %.12g within %.1g", what, got, want, tolerance)
	}
}

// refit returns the loss of one fit on the given rows, from gonum's solver:
// the test error or, without targets, the mean posterior variance.
func refit(t testing.TB, g schemas.Gram, rows []int, ridge float64) float64 {
	t.Helper()
	system, cross := g.K.Take(rows, rows), densetest.Gonum(g.K.Take(rows, nil))
	for i := range rows {
		system.Set(i, i, system.At(i, i)+ridge)
	}
	var weights mat.Dense
	if err := weights.Solve(densetest.Gonum(system), cross); err != nil {
		t.Fatal(err)
	}
	loss := 0.0
	for i, q := range g.TestMeasure() {
		if g.Y.Empty() {
			loss += q * (g.K.At(i, i) - mat.Dot(weights.ColView(i), cross.ColView(i)))
			continue
		}
		var r mat.VecDense
		r.MulVec(densetest.Gonum(g.Y.Take(rows, nil)).T(), weights.ColView(i))
		loss += q * math.Pow(floats.Distance(r.RawVector().Data, g.Y.Row(i), 2), 2)
	}
	return loss
}

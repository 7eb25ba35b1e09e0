package boundary_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/solve/internal/boundary"
	"github.com/krr-toolkit/krr/solve/papers"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, tolerance)
	}
}

func laplace(a, b []float64, bandwidth float64) dense.Matrix {
	return densetest.Fill(dense.New(len(a), len(b)), func(i, j int) float64 { return math.Exp(-math.Abs(a[i]-b[j]) / bandwidth) })
}

func targets(model papers.Boundary, x []float64) []float64 {
	y := make([]float64, len(x))
	for i := range x {
		y[i] = model.Target(x[i])
	}
	return y
}

func TestFitMatchesADenseSolve(t *testing.T) {
	model, ridges := papers.Boundary{Chi: 1, Xi: 0.3}, []float64{0, 1e-4, 0.5, 1e3}
	for _, size := range []int{1, 2, 60} {
		x := boundary.Draw(model, size, rand.New(rand.NewPCG(1, 0)))
		y, at := targets(model, x), append(floats.Span(make([]float64, 41), -4, 4), x[0])
		slices.Sort(at)
		for _, bandwidth := range []float64{1e-3, 1, 100} {
			got := boundary.Fit(x, y, at, ridges, bandwidth)
			for r, ridge := range ridges {
				k, want := laplace(x, x, bandwidth), dense.New(1, len(at))
				for i := range x {
					k.Row(i)[i] += ridge
				}
				var alpha mat.Dense
				if err := alpha.Solve(densetest.Gonum(k), mat.NewVecDense(size, y)); err != nil {
					t.Fatal(err)
				}
				densetest.Gonum(want).Mul(alpha.T(), densetest.Gonum(laplace(x, at, bandwidth)))
				densetest.Near(t, "predictions", got.View(r, 0, 1, len(at)), want, 1e-9)
			}
		}
	}
}

func TestFitAveragesPointsThatCoincide(t *testing.T) {
	got := boundary.Fit([]float64{2, 2, 2}, []float64{1, 2, 6}, []float64{2, 3}, []float64{0}, 1)
	densetest.Near(t, "predictions", got, dense.Wrap(1, 2, []float64{3, 3 / math.E}), 1e-14)
}

// The share of the model nearer than the kth nearest of P independent points has the mean k/(P + 1).
func TestDrawsAreIndependentPoints(t *testing.T) {
	const size, trials = 200, 400
	mean, positive := make([]float64, size), 0.0
	for trial := range uint64(trials) {
		shares := boundary.Draw(papers.Boundary{Chi: 2}, size, rand.New(rand.NewPCG(2, trial)))
		for i, x := range shares {
			shares[i] = mathext.GammaIncReg(1.5, x*x)
			positive += math.Copysign(1, x) / (size * trials)
		}
		slices.Sort(shares)
		floats.AddScaled(mean, 1.0/trials, shares)
	}
	for k, got := range mean {
		want := float64(k+1) / (size + 1)
		near(t, "the mean share", got, want, 4*math.Sqrt(want*(1-want)/(size*trials)))
	}
	near(t, "the mean sign", positive, 0, 4/math.Sqrt(size*trials))
}

// meanFit returns the mean predictor over draws of a large size, at each λ/P.
func meanFit(model papers.Boundary, size, trials int, at, perSample []float64, bandwidth float64) dense.Matrix {
	mean, ridges := dense.New(len(perSample), len(at)), slices.Clone(perSample)
	floats.Scale(float64(size), ridges)
	for trial := range uint64(trials) {
		x := boundary.Draw(model, size, rand.New(rand.NewPCG(3, trial)))
		floats.AddScaled(mean.Data, 1/float64(trials), boundary.Fit(x, targets(model, x), at, ridges, bandwidth).Data)
	}
	return mean
}

// As P grows at fixed λ/P, the predictor solves σ²f″ = f + 2σ(P/λ) p (f − f*).
func TestMeanPredictorSolvesItsDifferentialEquation(t *testing.T) {
	const bandwidth, perSample, step = 2.0, 0.02, 0.05
	model, at := papers.Boundary{Chi: 1}, floats.Span(make([]float64, 40), step, 2)
	f := meanFit(model, 100_000, 4, at, []float64{perSample}, bandwidth).Data
	var left, right []float64
	for i := 1; i+1 < len(at); i++ {
		left = append(left, bandwidth*bandwidth*(f[i-1]-2*f[i]+f[i+1])/(step*step))
		right = append(right, f[i]+2*bandwidth/perSample*model.Density(at[i])*(f[i]-1))
	}
	near(t, "the relative residual", floats.Distance(left, right, 2)/floats.Norm(right, 2), 0, 0.02)
}

func TestBoundaryLayerFollowsItsLaw(t *testing.T) {
	at := floats.LogSpan(make([]float64, 800), 1e-3, 1)
	for chi, perSample := range [][]float64{{1e-5, 1e-4}, {1e-6, 1e-5}, {1e-7, 1e-6}} {
		model := papers.Boundary{Chi: float64(chi)}
		f := meanFit(model, 100_000, 3, at, perSample, 100)
		width := func(r int) float64 { return at[slices.IndexFunc(f.Row(r), func(v float64) bool { return v > 0.5 })] }
		near(t, "the exponent of the layer's width", math.Log10(width(1)/width(0)), 1/(2+model.Chi), 0.02)
	}
}

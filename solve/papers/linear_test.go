package papers_test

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
	"github.com/krr-toolkit/krr/solve/papers"
)

var linearKernel = kernels.Options{Kernel: "linear"}

// closedForm is SI.3.3 of Canatar et al., with (κ′ + α)² for its misprinted α + κ′². At M = Ms = D it is their Eq. 15.
func closedForm(l papers.Linear, at setting) float64 {
	squares := func(from, to int) float64 { return floats.Dot(l.Beta[from:max(from, to)], l.Beta[from:max(from, to)]) }
	n := min(l.KernelDim, l.TrainDim)
	tested := min(n, l.TestDim)
	alpha, ridge := float64(at.samples)/float64(n), at.ridge*float64(l.KernelDim)/(l.Variance[0]*float64(n))
	kappa := (1 + ridge - alpha + math.Sqrt((1+ridge+alpha)*(1+ridge+alpha)-4*alpha)) / 2
	square := (kappa + alpha) * (kappa + alpha)
	gamma, left := alpha/square, kappa*kappa/square
	return l.TestVariance[0] * (float64(tested)/float64(n)*gamma/(1-gamma)*(at.noise/l.Variance[0]+left*squares(0, n)+squares(n, l.TrainDim)) +
		left*squares(0, tested) + squares(tested, l.TestDim))
}

func TestDiagonalFamilyMatchesItsClosedForm(t *testing.T) {
	beta := densetest.Random(t, rand.New(rand.NewPCG(1, 0)), 1, 60).Row(0)
	for _, dims := range [][3]int{{60, 60, 60}, {60, 30, 60}, {20, 40, 60}, {40, 20, 30}, {30, 50, 10}, {20, 30, 40}} {
		l := papers.Linear{Dim: 60, KernelDim: dims[0], TrainDim: dims[1], TestDim: dims[2], Variance: []float64{2}, TestVariance: []float64{0.7}, Beta: beta}
		asMatrix := l
		asMatrix.Variance, asMatrix.Covariance = nil, dense.New(60, 60)
		for i := range 60 {
			asMatrix.Covariance.Set(i, i, 2)
		}
		for _, at := range []setting{{5, 1e-3, 0}, {30, 1e-3, 0.1}, {45, 0.5, 0.1}, {500, 0, 0.2}} {
			near(t, fmt.Sprint(dims, at), predict(t, must(l.Spectrum(t.Context())), at), closedForm(l, at), 1e-9)
			near(t, fmt.Sprint(dims, at, " as a matrix"), predict(t, must(asMatrix.Spectrum(t.Context())), at), closedForm(l, at), 1e-9)
		}
	}
}

func randomCovariance(t *testing.T, rng *rand.Rand, dim, rank int) dense.Matrix {
	root, c := densetest.Random(t, rng, dim, rank), dense.New(dim, dim)
	dense.Mul(c, 1/float64(rank), root, root.T(), 0)
	return c
}

// equation12 is Eq. 12 and 13 of Canatar et al., with G = (PC + κD)⁻¹.
func equation12(c, tested *mat.Dense, beta *mat.VecDense, at setting) float64 {
	product := func(factors ...mat.Matrix) *mat.Dense {
		var out mat.Dense
		out.Product(factors...)
		return &out
	}
	dim, p, kappa := beta.Len(), float64(at.samples), 1.0
	var g mat.Dense
	for range 500 {
		g.Scale(p, c)
		g.Add(&g, mat.NewDiagDense(dim, slices.Repeat([]float64{kappa * float64(dim)}, dim)))
		if err := g.Inverse(&g); err != nil {
			panic(err)
		}
		kappa = at.ridge + kappa*product(c, &g).Trace()
	}
	gamma, gammaPrime := p*product(c, c, &g, &g).Trace(), p*product(tested, c, &g, &g).Trace()
	bias := func(under mat.Matrix) float64 {
		return math.Pow(kappa*float64(dim), 2) * mat.Inner(beta, product(&g, under, &g), beta)
	}
	matched := (gamma*at.noise + bias(c)) / (1 - gamma)
	return matched + (gammaPrime-gamma)/(1-gamma)*at.noise + bias(tested) - (1-gammaPrime)/(1-gamma)*bias(c)
}

func TestAnyCovariancesMatchEquation12(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for _, ranks := range [][2]int{{30, 30}, {7, 30}, {30, 1}} {
		l := papers.Linear{Covariance: randomCovariance(t, rng, 12, ranks[0]), TestCovariance: randomCovariance(t, rng, 12, ranks[1]),
			Beta: densetest.Random(t, rng, 1, 12).Row(0)}
		for _, at := range []setting{{4, 0.01, 0}, {40, 0.1, 0.3}} {
			want := equation12(densetest.Gonum(l.Covariance), densetest.Gonum(l.TestCovariance), mat.NewVecDense(12, l.Beta), at)
			near(t, fmt.Sprint(ranks, at), predict(t, must(l.Spectrum(t.Context())), at), want, 1e-9)
		}
	}
}

// Eq. 16: the best ridge is Mr·ε²/D at every size.
func TestBestRidge(t *testing.T) {
	l := papers.Linear{Dim: 90, TrainDim: 30, TargetDim: 20}
	spectrum, best := must(l.Spectrum(t.Context())), 30*0.3/90
	for _, samples := range []int{10, 30, 200} {
		at := func(ridge float64) float64 { return predict(t, spectrum, setting{samples, ridge, 0.3}) }
		if !(at(best) < at(best*1.01) && at(best) < at(best/1.01)) {
			t.Errorf("%d samples: the error is not least at the ridge %g", samples, best)
		}
	}
	fit := func(ridge float64) float64 { return measure(t, l, linearKernel, setting{30, ridge, 0.3}, 100) }
	if !(fit(best) < fit(2*best) && fit(best) < fit(best/2)) {
		t.Errorf("real fits are not best near the ridge %g", best)
	}
}

func TestRealFitsFollowTheLinearSpectrum(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for name, l := range map[string]papers.Linear{
		"matched":         {Dim: 30},
		"irreducible":     {Dim: 40, TrainDim: 30},
		"extrapolating":   {Dim: 30, TestVariance: []float64{4}, Inputs: papers.Rectangular},
		"unseen features": {KernelDim: 30, Covariance: randomCovariance(t, rng, 36, 72), TestCovariance: randomCovariance(t, rng, 36, 9)},
	} {
		spectrum := must(l.Spectrum(t.Context()))
		var measured []float64
		for _, samples := range []int{12, 30, 90} {
			at := setting{samples, 0.03, 0.3}
			measured = append(measured, measure(t, l, linearKernel, at, 200))
			near(t, fmt.Sprint(name, at), measured[len(measured)-1], predict(t, spectrum, at), 0.1)
		}
		if !(measured[1] > measured[0] && measured[0] > measured[2]) {
			t.Errorf("%s: no double descent in %v", name, measured)
		}
	}
}

func TestUntrainedDirectionsLeaveAnIrreducibleError(t *testing.T) {
	l, at := papers.Linear{Dim: 8, TrainDim: 6}, setting{40, 1e-6, 0}
	near(t, "the prediction", predict(t, must(l.Spectrum(t.Context())), at), 0.25, 1e-6)
	near(t, "real fits", measure(t, l, linearKernel, at, 100), 0.25, 0.06)
}

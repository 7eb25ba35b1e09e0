package solve

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/schemas"
)

// reduceCase is a kernel on 400 Gaussian points in three dimensions.
type reduceCase struct {
	kernel      func(a, b []float64) float64
	ridge       float64
	outputs     int
	train, test func(i int) float64 // nil for equal weights
	vectors     bool                // it needs them
}

func (c reduceCase) gram() schemas.Gram {
	const n = 400
	rng := rand.New(rand.NewPCG(3, 0))
	x := densetest.Fill(dense.New(n, 3), func(int, int) float64 { return rng.NormFloat64() })
	y := densetest.Fill(dense.New(n, c.outputs), func(i, j int) float64 { return math.Sin(x.At(i, j%3)) + 0.1*rng.NormFloat64() })
	g := schemas.Gram{Points: schemas.NewDataset(x, y).Points}
	g.K = densetest.Fill(dense.New(n, n), func(i, j int) float64 { return c.kernel(x.Row(i), x.Row(j)) })
	for i := 0; i < n && c.train != nil; i++ {
		g.TrainWeight, g.TestWeight = append(g.TrainWeight, c.train(i)), append(g.TestWeight, c.test(i))
	}
	return g
}

// The eigenvectors' side is checked against real fits and numpy in the packages of the mathematics.
func TestReduceGivesWhatEigenvectorsGive(t *testing.T) {
	laplace := func(scale float64) func(a, b []float64) float64 {
		return func(a, b []float64) float64 { return scale * math.Exp(-floats.Distance(a, b, 2)/2) }
	}
	rbf := func(a, b []float64) float64 { return math.Exp(-math.Pow(floats.Distance(a, b, 2), 2) / 32) }
	diagonal := func(a, b []float64) float64 { return 1 - math.Ceil(math.Tanh(floats.Distance(a, b, 2))) }
	most, rest := func(i int) float64 { return float64(min(i%7, 1)) }, func(i int) float64 { return float64((1 - min(i%7, 1)) * (1 + i%3)) }
	for name, c := range map[string]reduceCase{
		"laplace":             {kernel: laplace(1), outputs: 2},
		"tiny":                {kernel: laplace(1e-140), outputs: 1},
		"huge":                {kernel: laplace(1e140), outputs: 1},
		"diagonal":            {kernel: diagonal, outputs: 1},
		"smooth":              {kernel: rbf, ridge: 3e-5, outputs: 1},
		"rank 3":              {kernel: floats.Dot, ridge: 2e-5, outputs: 1},
		"rows left out":       {kernel: laplace(1), outputs: 1, train: most, test: most},
		"held-out rows":       {kernel: laplace(1), ridge: 1e-3, outputs: 2, train: most, test: rest},
		"held out and smooth": {kernel: rbf, ridge: 1e-3, outputs: 1, train: most, test: rest, vectors: true},
		"rank 3 at ridge 0":   {kernel: floats.Dot, outputs: 1, vectors: true},
		"zero":                {kernel: func(_, _ []float64) float64 { return 0 }, ridge: 1, outputs: 1, vectors: true},
		"many outputs":        {kernel: laplace(1), outputs: 30, vectors: true},
		"reweighted test":     {kernel: laplace(1), outputs: 1, train: func(int) float64 { return 1 }, test: rest, vectors: true},
	} {
		t.Run(name, func(t *testing.T) {
			gram := c.gram()
			wantSpectrum, wantModel, err := withModel(Eigen(t.Context(), gram, EigenOptions{}))
			if err != nil {
				t.Fatal(err)
			}
			scale := gram.MeanDiagonal()
			spectrum, model, err := reduce(t.Context(), gram, c.ridge)
			if err != nil || spectrum.Vector.Empty() == c.vectors {
				t.Fatalf("%d eigenvectors, error %v", spectrum.Vector.Rows, err)
			}
			var settings []schemas.Setting
			for _, size := range LogSizes(1, model.Rows(), 25) {
				for i, added := range []float64{0, 1e-4, 0.1, 30, 1e9} {
					settings = append(settings, schemas.Setting{Samples: size, Ridge: c.ridge + added*scale, Noise: float64(i % 2)})
				}
			}
			near := func(what string, at schemas.Setting, got, want float64) {
				if got != want && !(math.Abs(got-want) <= 1e-6*want) {
					t.Errorf("%s at %+v: got %.10g, want %.10g", what, at, got, want)
				}
			}
			got, err1 := model.Errors(t.Context(), settings)
			want, err2 := wantModel.Errors(t.Context(), settings)
			if err := errors.Join(err1, err2); err != nil {
				t.Fatal(err)
			}
			for i, at := range settings {
				near("eg_fresh", at, got[i], want[i])
			}
			settings = append(settings, schemas.Setting{Samples: 5000, Ridge: c.ridge})
			theory, err1 := theoryWith(spectrum, model)
			wantTheory, err2 := theoryOf(wantSpectrum)
			if err := errors.Join(err1, err2); err != nil {
				t.Fatal(err)
			}
			curve, err1 := theory.Curve(t.Context(), settings)
			wantCurve, err2 := wantTheory.Curve(t.Context(), settings)
			if err := errors.Join(err1, err2); err != nil {
				t.Fatal(err)
			}
			for i, at := range settings {
				near("bias", at, curve[i].Bias, wantCurve[i].Bias)
				near("variance", at, curve[i].Variance, wantCurve[i].Variance)
			}
		})
	}
}

package papers_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
	"github.com/krr-toolkit/krr/solve/papers"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, got, want, relative float64) {
	t.Helper()
	if !(math.Abs(got-want) <= relative*math.Abs(want)) {
		t.Errorf("%s: got %.12g, want %.12g within %g of it", what, got, want, relative)
	}
}

type setting struct {
	samples      int
	ridge, noise float64
}

// predict returns eg for a spectrum that has been through its table.
func predict(t *testing.T, s schemas.Spectrum, at setting) float64 {
	options := solve.CurveOptions{Samples: []int{at.samples}, Ridges: []float64{at.ridge}, Noise: at.noise}
	return must(solve.Curve(t.Context(), must(schemas.SpectrumFrom(s.Table())), options)).Rows[0].Eg
}

type model interface {
	Draw(context.Context, papers.Sample) (schemas.Dataset, error)
}

// measure returns the mean test error of real fits, each on a draw of its own.
func measure(t *testing.T, m model, options kernels.Options, at setting, trials int) float64 {
	const tested = 50
	sum, rng := 0.0, rand.New(rand.NewPCG(0, 1<<40))
	data := must(m.Draw(t.Context(), papers.Sample{Rows: trials * at.samples, TestRows: new(trials * tested)}))
	kernel := must(kernels.New(options, data.X.Cols, 0))
	for trial := range trials {
		train, test := trial*at.samples, trials*at.samples+trial*tested
		x := data.X.View(train, 0, at.samples, data.X.Cols)
		system, alpha, f := must(kernel.Matrix(t.Context(), x)), data.Y.View(train, 0, at.samples, 1), dense.New(tested, 1)
		for i := range at.samples {
			system.Set(i, i, system.At(i, i)+at.ridge)
			alpha.Data[i] += math.Sqrt(at.noise) * rng.NormFloat64()
		}
		if err := factor.Cholesky(t.Context(), system); err != nil {
			t.Fatal(err)
		}
		factor.CholeskySolve(system, alpha)
		dense.Mul(f, 1, must(kernel.Between(t.Context(), data.X.View(test, 0, tested, x.Cols), x)), alpha, 0)
		sum += math.Pow(floats.Distance(f.Data, data.Y.Data[test:][:tested], 2), 2) / tested
	}
	return sum / float64(trials)
}

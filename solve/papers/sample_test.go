package papers_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/solve/papers"
)

func ExampleLinear_Spectrum() {
	s, err := papers.Linear{Dim: 100, TrainDim: 80}.Spectrum(context.Background())
	fmt.Printf("%v %v %.2f %v\n", s.Eigenvalue, s.Multiplicity, s.UntrainedError, err)
	// Output: [0.01] [80] 0.20 <nil>
}

func ExampleSphere_Draw() {
	data, err := papers.Sphere{Dim: 3, TestRadius: 2}.Draw(context.Background(), papers.Sample{Rows: 2})
	fmt.Println(data.X.Rows, data.X.Cols, data.TrainWeight, data.TestWeight, err)
	// Output: 4 3 [1 1 0 0] [0 0 1 1] <nil>
}

func ExampleFourier_Spectrum() {
	s, err := papers.Fourier{Inputs: papers.Rectangular}.Spectrum(context.Background(), 2)
	fmt.Printf("%.3f %v\n", s.Eigenvalue[:5], err)
	// Output: [0.500 0.500 0.500 0.500 0.000] <nil>
}

func TestDrawsDependOnTheSeedAlone(t *testing.T) {
	for _, m := range []model{papers.Linear{Covariance: dense.FromRows([][]float64{{2, 1}, {1, 1}})}, papers.Sphere{Dim: 4}, papers.Fourier{}} {
		draw := func(sample papers.Sample) dense.Matrix { return must(m.Draw(t.Context(), sample)).X }
		x := draw(papers.Sample{Rows: 300})
		densetest.SameOnAnyThreads(t, "the draw", func() dense.Matrix { return draw(papers.Sample{}) })
		more := draw(papers.Sample{Rows: 600, TestRows: new(5)})
		densetest.Near(t, "a longer draw", more.View(0, 0, x.Rows, x.Cols), x, 0)
		if x.Rows != 300 || slices.Equal(x.Row(0), draw(papers.Sample{Seed: 1}).Row(0)) || slices.Equal(x.Row(0), more.Row(600)) {
			t.Errorf("%T: %d rows, or a stream is used twice", m, x.Rows)
		}
	}
}

func TestModelsRefuseBadParameters(t *testing.T) {
	ctx := job.WithMonitor(t.Context(), job.Monitor{MaxMemory: 1e9})
	failure := func(_ any, err error) error { return err }
	linear := func(l papers.Linear) error { return failure(l.Spectrum(ctx)) }
	square := func(a, b, c, d float64) dense.Matrix { return dense.Wrap(2, 2, []float64{a, b, c, d}) }
	for message, err := range map[string]error{
		"`Dim` is -3":                        linear(papers.Linear{Dim: -3}),
		"`TrainDim` asks for 9 of the 5":     linear(papers.Linear{Dim: 5, TrainDim: 9}),
		"`Beta` asks for 2 of the 1":         linear(papers.Linear{Dim: 1, Beta: []float64{1, 2}}),
		"`Beta` or `TargetDim`":              linear(papers.Linear{Beta: []float64{1}, TargetDim: 1}),
		"`Variance` has 2 values":            linear(papers.Linear{Dim: 5, Variance: []float64{1, 2}}),
		"`TestVariance` cannot hold -1":      linear(papers.Linear{TestVariance: []float64{-1}}),
		"no variance at all":                 linear(papers.Linear{Variance: []float64{0}}),
		"`Variance` or `Covariance`":         linear(papers.Linear{Variance: []float64{1}, Covariance: square(1, 0, 0, 1)}),
		"has the eigenvalue -1":              linear(papers.Linear{Covariance: square(1, 2, 2, 1)}),
		"`TestCovariance`: row 1 has 0.5":    linear(papers.Linear{TestCovariance: square(1, 0.5, 0, 1)}),
		"row 1 has NaN":                      linear(papers.Linear{Covariance: square(math.NaN(), 0, 0, 1)}),
		"is 2 × 2, and 3 dimensions":         linear(papers.Linear{Dim: 3, Covariance: square(1, 0, 0, 1)}),
		"too extreme":                        linear(papers.Linear{Beta: []float64{1e200}}),
		"try a lower `Dim`":                  linear(papers.Linear{Dim: 1 << 30}),
		"try fewer `Rows`":                   failure(papers.Linear{}.Draw(ctx, papers.Sample{Rows: 1 << 30})),
		"cannot be negative":                 failure(papers.Sphere{}.Draw(ctx, papers.Sample{TestRows: new(-1)})),
		"a sphere needs 2":                   failure(papers.Sphere{Dim: 1}.Draw(ctx, papers.Sample{})),
		"`Power` reaches degree 99":          failure(papers.Sphere{Power: make([]float64, 100)}.Draw(ctx, papers.Sample{})),
		"changes under rotation":             failure(papers.Sphere{}.Spectrum(ctx, kernels.Options{Kernel: "laplace-l1"})),
		"`TestInputs` \"flat\" is not known": failure(papers.Fourier{TestInputs: "flat"}.Grid(ctx, 0)),
		"`Width` is -1":                      failure(papers.Fourier{Width: -1}.Spectrum(ctx, 0)),
		"`Modes` is 1000":                    failure(papers.Fourier{}.Spectrum(ctx, 1000)),
		"a grid takes from 16":               failure(papers.Fourier{}.Grid(ctx, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got error %v, want one that says %q", err, message)
		}
	}
}

package synth_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/ingest/synth"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
)

func ExampleLinear_Spectrum() {
	s, err := synth.Linear{Dim: 100, TrainDim: 80}.Spectrum(context.Background())
	fmt.Printf("%v %v %.2f %v\n", s.Eigenvalue, s.Multiplicity, s.UntrainedError, err)
	// Output: [0.01] [80] 0.20 <nil>
}

func ExampleSphere_Draw() {
	data, err := synth.Sphere{Dim: 3, TestRadius: 2}.Draw(context.Background(), synth.Sample{Rows: 2})
	fmt.Println(data.X.Rows, data.X.Cols, data.TrainWeight, data.TestWeight, err)
	// Output: 4 3 [1 1 0 0] [0 0 1 1] <nil>
}

func ExampleFourier_Spectrum() {
	s, err := synth.Fourier{Inputs: synth.Rectangular}.Spectrum(context.Background(), 2)
	fmt.Printf("%.3f %v\n", s.Eigenvalue[:5], err)
	// Output: [0.500 0.500 0.500 0.500 0.000] <nil>
}

func TestDrawsDependOnTheSeedAlone(t *testing.T) {
	for _, m := range []model{synth.Linear{Covariance: dense.FromRows([][]float64{{2, 1}, {1, 1}})}, synth.Sphere{Dim: 4}, synth.Fourier{}} {
		draw := func(sample synth.Sample) dense.Matrix { return must(m.Draw(t.Context(), sample)).X }
		x := draw(synth.Sample{Rows: 300})
		densetest.SameOnAnyThreads(t, "the draw", func() dense.Matrix { return draw(synth.Sample{}) })
		more := draw(synth.Sample{Rows: 600, TestRows: new(5)})
		densetest.Near(t, "a longer draw", more.View(0, 0, x.Rows, x.Cols), x, 0)
		if x.Rows != 300 || slices.Equal(x.Row(0), draw(synth.Sample{Seed: 1}).Row(0)) || slices.Equal(x.Row(0), more.Row(600)) {
			t.Errorf("%T: %d rows, or a stream is used twice", m, x.Rows)
		}
	}
}

func TestModelsRefuseBadParameters(t *testing.T) {
	ctx := job.WithMonitor(t.Context(), job.Monitor{MaxMemory: 1e9})
	failure := func(_ any, err error) error { return err }
	linear := func(l synth.Linear) error { return failure(l.Spectrum(ctx)) }
	square := func(a, b, c, d float64) dense.Matrix { return dense.Wrap(2, 2, []float64{a, b, c, d}) }
	for message, err := range map[string]error{
		"--dim is -3":                       linear(synth.Linear{Dim: -3}),
		"--train-dim asks for 9 of the 5":   linear(synth.Linear{Dim: 5, TrainDim: 9}),
		"--beta asks for 2 of the 1":        linear(synth.Linear{Dim: 1, Beta: []float64{1, 2}}),
		"--beta or --target-dim":            linear(synth.Linear{Beta: []float64{1}, TargetDim: 1}),
		"--variance has 2 values":           linear(synth.Linear{Dim: 5, Variance: []float64{1, 2}}),
		"--test-variance cannot hold -1":    linear(synth.Linear{TestVariance: []float64{-1}}),
		"no variance at all":                linear(synth.Linear{Variance: []float64{0}}),
		"--variance or --covariance":        linear(synth.Linear{Variance: []float64{1}, Covariance: square(1, 0, 0, 1)}),
		"has the eigenvalue -1":             linear(synth.Linear{Covariance: square(1, 2, 2, 1)}),
		"--test-covariance: row 1 has 0.5":  linear(synth.Linear{TestCovariance: square(1, 0.5, 0, 1)}),
		"row 1 has NaN":                     linear(synth.Linear{Covariance: square(math.NaN(), 0, 0, 1)}),
		"is 2 × 2, and 3 dimensions":        linear(synth.Linear{Dim: 3, Covariance: square(1, 0, 0, 1)}),
		"too extreme":                       linear(synth.Linear{Beta: []float64{1e200}}),
		"try a lower --dim":                 linear(synth.Linear{Dim: 1 << 30}),
		"try fewer --rows":                  failure(synth.Linear{}.Draw(ctx, synth.Sample{Rows: 1 << 30})),
		"cannot be negative":                failure(synth.Sphere{}.Draw(ctx, synth.Sample{TestRows: new(-1)})),
		"a sphere needs 2":                  failure(synth.Sphere{Dim: 1}.Draw(ctx, synth.Sample{})),
		"--power reaches degree 99":         failure(synth.Sphere{Power: make([]float64, 100)}.Draw(ctx, synth.Sample{})),
		"changes under rotation":            failure(synth.Sphere{}.Spectrum(ctx, kernels.Options{Kernel: "laplace-l1"})),
		`--test-inputs "flat" is not known`: failure(synth.Fourier{TestInputs: "flat"}.Grid(ctx, 0)),
		"--width is -1":                     failure(synth.Fourier{Width: -1}.Spectrum(ctx, 0)),
		"--modes is 1000":                   failure(synth.Fourier{}.Spectrum(ctx, 1000)),
		"a grid takes from 16":              failure(synth.Fourier{}.Grid(ctx, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got error %v, want one that says %q", err, message)
		}
	}
}

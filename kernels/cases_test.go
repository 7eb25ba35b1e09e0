package kernels_test

import (
	"math"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

func width(sigma float64) kernels.Bandwidth { return kernels.Bandwidth{Value: sigma} }

func gram(t testing.TB, x dense.Matrix, options kernels.Options) schemas.Gram {
	t.Helper()
	g, err := kernels.Gram(t.Context(), schemas.NewDataset(x, dense.Matrix{}), options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestKnownValues(t *testing.T) {
	triangle := [][]float64{{0, 0}, {3, 4}}
	compass := [][]float64{{1, 0}, {0, 1}, {-1, 0}, {0, 0}, {3, 4}}
	for name, c := range map[string]struct {
		x       [][]float64
		options kernels.Options
		first   []float64
	}{
		"laplace":       {triangle, kernels.Options{Bandwidth: width(1)}, []float64{1, 0.006737946999}},
		"median":        {triangle, kernels.Options{}, []float64{1, 1 / math.E}},
		"half median":   {triangle, kernels.Options{Bandwidth: kernels.Bandwidth{Value: 0.5, OfMedian: true}}, []float64{1, math.Exp(-2)}},
		"laplace-l1":    {triangle, kernels.Options{Kernel: "laplace-l1", Bandwidth: width(1)}, []float64{1, 0.000911881966}},
		"l1 median":     {triangle, kernels.Options{Kernel: "laplace-l1"}, []float64{1, 1 / math.E}},
		"l1 gamma":      {triangle, kernels.Options{Kernel: "laplace-l1", Gamma: new(0.1)}, []float64{1, math.Exp(-0.7)}},
		"rbf gamma":     {triangle, kernels.Options{Kernel: "rbf", Gamma: new(0.1)}, []float64{1, math.Exp(-2.5)}},
		"rbf far out":   {[][]float64{{1e9}, {1e9 + 1}}, kernels.Options{Kernel: "rbf", Bandwidth: width(1)}, []float64{1, 0.606530659713}},
		"tiny rbf":      {triangle, kernels.Options{Kernel: "rbf", Bandwidth: width(1e-70)}, []float64{1, 0}},
		"tiny matern52": {triangle, kernels.Options{Kernel: "matern52", Bandwidth: width(1e-70)}, []float64{1, 0}},
		"linear":        {compass, kernels.Options{Kernel: "linear"}, []float64{0.5, 0, -0.5, 0, 1.5}},
		"poly":          {compass, kernels.Options{Kernel: "poly"}, []float64{3.375, 1, 0.125, 1, 15.625}},
		"fourier":       {[][]float64{{0}, {0.5}, {1}, {2}}, kernels.Options{Kernel: "fourier", Modes: new(5)}, []float64{5, 0, -1, 5}},
		"ntk":           {compass, kernels.Options{Kernel: "ntk"}, []float64{0.375, 0.085713579535, 0.039788735773, 0, 0.965260187923}},
		"erf ntk": {compass, kernels.Options{Kernel: "ntk", Activation: "erf", WeightStd: new(1.5), BiasStd: new(0.05)},
			[]float64{4.140204548379, 0.012893721422, -4.066702581605, 0.029286188532, 1.758668891314}},
	} {
		got := gram(t, dense.FromRows(c.x), c.options).K.Row(0)
		for j, want := range c.first {
			if !(math.Abs(got[j]-want) <= 1e-12) {
				t.Errorf("%s: entry %d is %.12f, want %.12f", name, j, got[j], want)
			}
		}
	}
}

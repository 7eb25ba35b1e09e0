package kernels_test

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
)

// definition is a kernel beside its formula, written out for one pair.
type definition struct {
	options kernels.Options
	value   func(x, y []float64) float64
}

func definitions(features int) []definition {
	const sigma = 3
	radial := func(name string, norm float64, profile func(z float64) float64) definition {
		return definition{kernels.Options{Kernel: name, Bandwidth: width(sigma)},
			func(x, y []float64) float64 { return profile(floats.Distance(x, y, norm) / sigma) }}
	}
	all := []definition{
		radial("laplace", 2, func(z float64) float64 { return math.Exp(-z) }),
		radial("laplace-l1", 1, func(z float64) float64 { return math.Exp(-z) }),
		radial("rbf", 2, func(z float64) float64 { return math.Exp(-z * z / 2) }),
		radial("matern32", 2, func(z float64) float64 { return (1 + math.Sqrt(3)*z) * math.Exp(-math.Sqrt(3)*z) }),
		radial("matern52", 2, func(z float64) float64 { return (1 + math.Sqrt(5)*z + 5*z*z/3) * math.Exp(-math.Sqrt(5)*z) }),
		{kernels.Options{Kernel: "linear"}, func(x, y []float64) float64 { return floats.Dot(x, y) / float64(len(x)) }},
		{kernels.Options{Kernel: "poly", Degree: new(5), Gamma: new(0.01), Coef0: new(0.7)},
			func(x, y []float64) float64 { return math.Pow(0.01*floats.Dot(x, y)+0.7, 5) }},
		{kernels.Options{Kernel: "cosine"}, func(x, y []float64) float64 { return floats.Dot(x, y) / floats.Norm(x, 2) / floats.Norm(y, 2) }},
		{kernels.Options{Kernel: "tanimoto"},
			func(x, y []float64) float64 {
				return floats.Dot(x, y) / (floats.Dot(x, x) + floats.Dot(y, y) - floats.Dot(x, y))
			}},
		network("ntk", "relu", 2, 1, 0), network("ntk", "relu", 3, 1.4, 0.3), network("nngp", "relu", 1, 1.2, 0.1),
		network("ntk", "erf", 2, 1.5, 0.05), network("nngp", "erf", 3, 1, 0),
	}
	if features == 1 {
		all = append(all, definition{kernels.Options{Kernel: "fourier", Modes: new(3)}, func(x, y []float64) float64 {
			t := math.Pi * (x[0] - y[0])
			return math.Cos(t) + math.Cos(2*t) + math.Cos(3*t)
		}})
	}
	return all
}

// network follows the recursion of neural-tangents.
func network(name, activation string, layers int, weight, bias float64) definition {
	// activate returns the covariance after the activation, and that of its derivative.
	activate := func(c, s, t float64) (float64, float64) {
		if activation == "erf" {
			n := math.Sqrt((1+2*s)*(1+2*t) - 4*c*c)
			return 2 / math.Pi * math.Atan2(2*c, n), 4 / (math.Pi * n)
		}
		n := math.Sqrt(max(float64(s*t)-float64(c*c), 0))
		d := 0.5 - math.Atan2(n, c)/(2*math.Pi)
		return n/(2*math.Pi) + d*c, d
	}
	options := kernels.Options{Kernel: name, Activation: activation, HiddenLayers: &layers, WeightStd: &weight, BiasStd: &bias}
	return definition{options, func(x, y []float64) float64 {
		through := func(c float64) float64 { return weight*weight*c + bias*bias }
		first := func(x, y []float64) float64 { return through(floats.Dot(x, y) / float64(len(x))) }
		c, s, t := first(x, y), first(x, x), first(y, y)
		tangent := c
		for range layers {
			next, slope := activate(c, s, t)
			s, _ = activate(s, s, s)
			t, _ = activate(t, t, t)
			c, s, t = through(next), through(s), through(t)
			tangent = c + weight*weight*slope*tangent
		}
		return map[string]float64{"ntk": tangent, "nngp": c}[name]
	}}
}

func TestEveryKernelMatchesItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, shape := range [][2]int{{1, 3}, {30, 1}, {250, 7}, {41, 17}, {33, 300}} {
		x := densetest.Random(t, rng, shape[0], shape[1])
		for _, d := range definitions(x.Cols) {
			kernel, err := kernels.New(d.options, x.Cols, 0)
			if err != nil {
				t.Fatal(err)
			}
			first := max(0, x.Rows-20)
			last := x.View(first, 0, x.Rows-first, x.Cols)
			want := densetest.Fill(dense.New(last.Rows, x.Rows), func(i, j int) float64 { return d.value(last.Row(i), x.Row(j)) })
			tolerance := 1e-13 * floats.Max(want.Data)
			if x.Cols == 1 && d.options.Activation == "relu" {
				tolerance *= 1e6 // every pair is parallel, where the plain formula loses half its digits
			}
			densetest.Near(t, d.options.Kernel, gram(t, x, d.options).K.View(first, 0, last.Rows, x.Rows), want, tolerance)
			between, err := kernel.Between(t.Context(), last, x)
			if err != nil {
				t.Fatal(err)
			}
			densetest.Near(t, d.options.Kernel+" between two sets", between, want, tolerance)
		}
	}
}

// repeated returns 70 rows that cycle through a few distinct ones, one of them zero.
func repeated(t *testing.T, rng *rand.Rand, distinct, features int) dense.Matrix {
	few := densetest.Random(t, rng, distinct, features)
	clear(few.Row(1))
	return densetest.Fill(dense.New(70, features), func(i, j int) float64 { return few.At(i%distinct, j) })
}

func TestRepeatedRowsGiveIdenticalRowsAndNoNegativeEigenvalue(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for _, shape := range [][2]int{{3, 1}, {3, 40}, {59, 2}, {59, 40}} {
		distinct, x := shape[0], repeated(t, rng, shape[0], shape[1])
		for _, d := range definitions(x.Cols) {
			k, what := gram(t, x, d.options).K, fmt.Sprint(d.options.Kernel, d.options.Activation, shape)
			for i := distinct; i < x.Rows; i++ {
				if !slices.Equal(k.Row(i), k.Row(i-distinct)) {
					t.Fatalf("%s: rows %d and %d differ", what, i, i-distinct)
				}
			}
			if got := k.At(0, distinct); d.options.Bandwidth.Value > 0 && got != 1 || d.options.Modes != nil && got != 3 {
				t.Errorf("%s: identical rows give %v", what, got)
			}
			var eigen mat.EigenSym
			eigen.Factorize(mat.NewSymDense(k.Rows, k.Data), false)
			if values := eigen.Values(nil); !(values[0] >= -20*densetest.Epsilon*floats.Max(values)) {
				t.Errorf("%s: eigenvalues run from %g to %g", what, values[0], floats.Max(values))
			}
		}
	}
}

func TestCloseRowsKeepTheirDigits(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for _, offset := range []float64{0, 1e9} {
		x := densetest.Fill(dense.New(60, 40), func(int, int) float64 { return offset + math.Round(64*rng.NormFloat64())/64 })
		copy(x.Row(50), x.Row(7))
		x.Set(50, 3, x.At(50, 3)+0x3p-20)
		x.Set(50, 39, x.At(50, 39)+0x4p-20)
		got, err := kernels.Distances(t.Context(), x)
		if err != nil || got.At(7, 50) != 0x5p-20 {
			t.Fatalf("offset %g: the close pair is %v apart, error %v", offset, got.At(7, 50), err)
		}
		want := densetest.Fill(dense.New(60, 60), func(i, j int) float64 { return floats.Distance(x.Row(i), x.Row(j), 2) })
		densetest.Near(t, "distances", got, want, 1e-13)
		got, err = kernels.DistancesBetween(t.Context(), x.View(0, 0, 9, 40), x)
		if err != nil {
			t.Fatal(err)
		}
		densetest.Near(t, "distances between two sets", got, want.View(0, 0, 9, 60), 1e-13)
	}
}

// With one hidden layer, unit rows at the angle θ give (sin θ + 2(π − θ) cos θ)/2πD.
// With two, a small θ gives 3(1 − θ/π)/4D + O(θ²).
func TestNearlyParallelRowsKeepTheirAngle(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for _, features := range []int{2, 40} {
		for _, small := range []float64{0, 1e-12, 1e-9, 1e-6} {
			x := densetest.Random(t, rng, 60, features)
			for i, row := range [][]float64{{1, 0}, {math.Cos(small), math.Sin(small)}, {-math.Cos(small), math.Sin(small)}} {
				clear(x.Row(i))
				copy(x.Row(i), []float64{0.6*row[0] - 0.8*row[1], 0.8*row[0] + 0.6*row[1]})
			}
			one, two := gram(t, x, kernels.Options{Kernel: "ntk", HiddenLayers: new(1)}).K, gram(t, x, kernels.Options{Kernel: "ntk"}).K
			for _, c := range [][3]float64{
				{one.At(0, 1), (math.Sin(small) + 2*(math.Pi-small)*math.Cos(small)) / (2 * math.Pi), 0},
				{one.At(0, 2), (math.Sin(small) - 2*small*math.Cos(small)) / (2 * math.Pi), 0},
				{two.At(0, 1), 0.75 * (1 - small/math.Pi), small * small},
			} {
				if got := c[0] * float64(features); !(math.Abs(got-c[1]) <= 1e-15+c[2]) {
					t.Errorf("%d features, angle %g: got %v, want %v", features, small, got, c[1])
				}
			}
		}
	}
}

func TestSameOnAnyThreads(t *testing.T) {
	x := densetest.Random(t, rand.New(rand.NewPCG(5, 0)), 1100, 20)
	for _, name := range []string{"laplace", "laplace-l1", "ntk"} {
		densetest.SameOnAnyThreads(t, name, func() dense.Matrix { return gram(t, x, kernels.Options{Kernel: name}).K })
	}
}

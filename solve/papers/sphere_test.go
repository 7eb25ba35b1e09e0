package papers_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/solve/papers"
)

var ntk = kernels.Options{Kernel: "ntk"}

func TestSphereSpectraKnownByAlgebra(t *testing.T) {
	// On the sphere of 3 dimensions, exp(t − 1) has modified spherical Bessel functions for its coefficients.
	sinh, cosh := math.Sinh(1)/math.E, math.Cosh(1)/math.E
	// On the circle, exp(−r) = exp(−2 sin(θ/2)) has the mean I₀(2) − L₀(2), with Struve's L.
	struve, term := 0.0, 1.0
	for k := 0.0; k < 30; k, term = k+1, -term {
		struve += term / math.Pow(math.Gamma(k/2+1), 2)
	}
	square := kernels.Options{Kernel: "poly", Degree: new(2), Gamma: new(1.0)}
	for name, c := range map[string]struct {
		sphere            papers.Sphere
		options           kernels.Options
		eta, multiplicity []float64
		whole             bool
	}{
		"linear":          {papers.Sphere{Dim: 50, Radius: 2}, linearKernel, []float64{4.0 / 2500}, []float64{50}, true},
		"linear, D = 2":   {papers.Sphere{Dim: 2}, linearKernel, []float64{0.25}, []float64{2}, true},
		"square":          {papers.Sphere{Dim: 10}, square, []float64{1.1, 0.2, 2.0 / 120}, []float64{1, 10, 54}, true},
		"square, large D": {papers.Sphere{Dim: 2000}, square, []float64{1.0005, 0.001, 2.0 / 2000 / 2002}, []float64{1, 2000, 1000*2001 - 1}, true},
		"rbf": {papers.Sphere{Dim: 3}, kernels.Options{Kernel: "rbf", Gamma: new(0.5)},
			[]float64{sinh, cosh - sinh, 4*sinh - 3*cosh}, []float64{1, 3, 5}, false},
		"laplace": {papers.Sphere{Dim: 2}, kernels.Options{Gamma: new(1.0)}, []float64{struve}, []float64{1}, false},
	} {
		s := must(c.sphere.Spectrum(t.Context(), c.options))
		if !slices.Equal(s.Multiplicity[:len(c.eta)], c.multiplicity) || c.whole && (s.Len() != len(c.eta) || s.TailTrace != 0) {
			t.Fatalf("%s: multiplicities %v, tail %g", name, s.Multiplicity, s.TailTrace)
		}
		for i, want := range c.eta {
			near(t, fmt.Sprint(name, " mode ", i), s.Eigenvalue[i], want, 1e-11)
		}
	}
}

func TestNTKKeepsItsTraceAndScalesWithTheRadii(t *testing.T) {
	for _, dim := range []int{2, 5, 100} {
		unit := must(papers.Sphere{Dim: dim}.Spectrum(t.Context(), ntk))
		moved := must(papers.Sphere{Dim: dim, Radius: 3, TestRadius: 1.5}.Spectrum(t.Context(), ntk))
		near(t, "the trace", floats.Dot(unit.Eigenvalue, unit.Multiplicity)+unit.TailTrace, 0.75/float64(dim), 1e-12)
		near(t, "the top eigenvalue", moved.Eigenvalue[0], 9*unit.Eigenvalue[0], 1e-12)
		if moved.Points != nil || floats.Min(moved.Overlap) != 0.25 || floats.Max(moved.Overlap) != 0.25 || unit.TailTrace <= 0 {
			t.Errorf("%d dimensions: overlap %v, tail %g", dim, moved.Overlap, unit.TailTrace)
		}
	}
}

// SI.4.5 at the stage that learns degree 1, with the power that its bias term leaves off.
// With one hidden layer and R = 1, degree 1 holds half of the trace 1/D, and as D grows degree 0 holds 1/2π of it.
func TestLargeDimensionLimit(t *testing.T) {
	const dim, power, higher, noise, testRadius = 2000, 0.8, 0.2, 0.1, 0.5
	s := must(papers.Sphere{Dim: dim, TestRadius: testRadius, Power: []float64{0, power, higher}}.
		Spectrum(t.Context(), kernels.Options{Kernel: "ntk", HiddenLayers: new(1)}))
	for _, alpha := range []float64{0.25, 1, 4} {
		ridge := 1 - 1/math.Pi
		kappa := (1 + ridge - alpha + math.Sqrt((1+ridge+alpha)*(1+ridge+alpha)-4*alpha)) / 2
		want := testRadius * testRadius * (((noise+higher)*alpha+power*kappa*kappa)/((kappa+alpha)*(kappa+alpha)-alpha) + higher)
		near(t, fmt.Sprint("α = ", alpha), predict(t, s, setting{int(alpha * dim), 0, noise}), want, 0.005)
	}
}

func TestRealFitsFollowTheSphereSpectrum(t *testing.T) {
	power := []float64{0.2, 1, 0.3}
	for name, c := range map[string]struct {
		sphere  papers.Sphere
		options kernels.Options
	}{
		"ntk":             {papers.Sphere{Power: power}, ntk},
		"ntk, inside":     {papers.Sphere{Radius: 2, TestRadius: 1, Power: power}, ntk},
		"rbf, outside":    {papers.Sphere{TestRadius: 1.5, Power: power}, kernels.Options{Kernel: "rbf", Gamma: new(0.5)}},
		"laplace, inside": {papers.Sphere{Dim: 15, TestRadius: 0.5, Power: power}, kernels.Options{Gamma: new(1.0)}},
	} {
		spectrum := must(c.sphere.Spectrum(t.Context(), c.options))
		for _, samples := range []int{15, 80} {
			at := setting{samples, 1e-3, 0.05}
			near(t, fmt.Sprint(name, at), measure(t, c.sphere, c.options, at, 100), predict(t, spectrum, at), 0.08)
		}
	}
}

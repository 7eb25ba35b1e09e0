package papers_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/papers"
)

// bessel returns Iₙ(1).
func bessel(n float64) (sum float64) {
	for k := 0.0; k < 20; k++ {
		sum += math.Pow(0.5, 2*k+n) / (math.Gamma(k+1) * math.Gamma(k+n+1))
	}
	return sum
}

// The target is 4 Σ Iₙ(1) cos nθ cos nπx, and on a whole period every wave has the eigenvalue ½.
func TestFourierSpectrumOnAWholePeriod(t *testing.T) {
	s := must(papers.Fourier{Inputs: papers.Rectangular, Theta: new(0.3)}.Spectrum(t.Context(), 3))
	var inside, outside float64
	for n := 1.0; n < 20; n++ {
		if power := 8 * math.Pow(bessel(n)*math.Cos(0.3*n), 2); n <= 3 {
			inside += power
		} else {
			outside += power
		}
	}
	near(t, "the first eigenvalue", s.Eigenvalue[0], 0.5, 1e-13)
	near(t, "the sixth", s.Eigenvalue[5], 0.5, 1e-13)
	near(t, "the rest", floats.Sum(s.Eigenvalue[6:]), 0, 0)
	near(t, "the power within the kernel's span", floats.Sum(s.Power[:6]), inside, 1e-12)
	near(t, "the power outside it", floats.Sum(s.Power[6:]), outside, 1e-10)
}

func TestGridsHaveTheirMeasuresCharacteristicFunction(t *testing.T) {
	for inputs, mean := range map[papers.Inputs]func(z float64) float64{
		papers.Gaussian:    func(z float64) float64 { return math.Exp(-z * z / 2) },
		papers.Rectangular: func(z float64) float64 { return math.Sin(z) / z },
	} {
		for _, width := range []float64{0.01, 0.11, 0.12, 0.7, 1, 1.3, 2.6, 4} {
			f := papers.Fourier{Width: 0.5, TestInputs: inputs, TestWidth: width}
			for _, points := range []schemas.Points{*must(f.Spectrum(t.Context(), 20)).Points, must(f.Grid(t.Context(), 2000)).Points} {
				for _, n := range []float64{1, 2, 7, 40} {
					got := 0.0
					for i, q := range points.TestMeasure() {
						got += q * math.Cos(n*math.Pi*points.Carried[0].Floats[i])
					}
					if want := mean(n * math.Pi * width); !(math.Abs(got-want) <= 1e-12) {
						t.Errorf("%s of width %g on %d points: the mean of cos %gπx is %g, want %g", inputs, width, points.Len(), n, got, want)
					}
				}
			}
		}
	}
}

func TestExtrapolatingFromARectangleCostsMore(t *testing.T) {
	options, at := kernels.Options{Kernel: "fourier", Modes: new(6)}, setting{150, 1e-2, 0.05}
	var measured []float64
	for _, inputs := range []papers.Inputs{papers.Gaussian, papers.Rectangular} {
		f := papers.Fourier{Inputs: inputs, Width: 0.6, TestInputs: papers.Rectangular, TestWidth: 1}
		measured = append(measured, measure(t, f, options, at, 150))
		near(t, fmt.Sprint(inputs), measured[len(measured)-1], predict(t, must(f.Spectrum(t.Context(), 6)), at), 0.15)
	}
	if !(measured[1] > 10*measured[0]) {
		t.Errorf("the errors are %v", measured)
	}
}

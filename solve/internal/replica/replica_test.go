package replica

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

// With N equal eigenvalues η, κ is the positive root of κ² + (Pη − λ − Nη)κ − λPη.
func flatKappa(eta, modes, samples, ridge float64) float64 {
	b, c := (samples-modes)*eta-ridge, ridge*samples*eta
	root := math.Hypot(b, 2*math.Sqrt(c))
	if b > 0 {
		return 2 * c / (b + root)
	}
	return (root - b) / 2
}

func TestKappaOfAFlatSpectrum(t *testing.T) {
	const modes = 1000
	for _, eta := range []float64{1e-100, 1e-3, 1, 1e100} {
		for _, samples := range []float64{1, 500, 999, 1000, 1001, 1e9} {
			for _, ridge := range []float64{0, 1e-40, 1e-12, 1, 1e12} {
				got, want := Kappa(slices.Repeat([]float64{eta}, modes), samples, ridge*eta), flatKappa(eta, modes, samples, ridge*eta)
				if !near(got, want, 1e-12) {
					t.Errorf("η=%g P=%g λ=%gη: κ is %g, want %g", eta, samples, ridge, got, want)
				}
			}
		}
	}
}

func TestKappaSolvesItsEquation(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		eta, decades := make([]float64, 1+rng.IntN(50)), 40*rng.Float64()
		for i := range eta {
			eta[i] = float64(rng.IntN(4)) * math.Pow(10, -decades*rng.Float64())
		}
		samples, ridge := float64(1+rng.IntN(60)), float64(rng.IntN(2))*math.Pow(10, 2-40*rng.Float64())
		kappa := Kappa(eta, samples, ridge)
		if ridge == 0 && samples >= (Modes{Eigenvalue: eta}).Rank() {
			if kappa != 0 {
				t.Fatalf("κ is %g past the rank", kappa)
			}
			continue
		}
		sum := ridge / kappa
		for _, v := range eta {
			sum += v / (samples*v + kappa)
		}
		if !near(sum, 1, 1e-12) {
			t.Fatalf("η=%g P=%g λ=%g: κ=%g gives %g, want 1", eta, samples, ridge, kappa, sum)
		}
	}
}

// Ridgeless isotropic regression at α = P/N has the error (1 − α) + ε²α/(1 − α) below the peak and ε²/(α − 1) above it.
func TestDoubleDescent(t *testing.T) {
	modes := Modes{Eigenvalue: []float64{0.01}, Multiplicity: []float64{100}, Power: []float64{1}}
	for samples, want := range map[int]float64{20: 0.8 + 0.1*0.25, 99: 0.01 + 0.1*99, 101: 0.1 * 100, 300: 0.05} {
		if got := modes.Predict(schemas.Setting{Samples: samples, Noise: 0.1}).Error(); !near(got, want, 1e-12) {
			t.Errorf("P=%d: eg is %g, want %g", samples, got, want)
		}
	}
	if got := modes.Predict(schemas.Setting{Samples: 100, Noise: 0.1}); !math.IsInf(got.Variance, 1) || got.Bias != 0 {
		t.Errorf("at the peak: %+v", got)
	}
	if got := modes.Predict(schemas.Setting{Samples: 100}).Error(); got != 0 {
		t.Errorf("at the peak without noise eg is %g", got)
	}
}

func TestMultiplicityStandsForRepeatedModes(t *testing.T) {
	at := schemas.Setting{Samples: 3, Ridge: 0.01, Noise: 0.2}
	got := Modes{Eigenvalue: []float64{1, 0.1, 0}, Multiplicity: []float64{1, 3, 2}, Power: []float64{1, 0.6, 0.2}, Overlap: []float64{2, 0.5, 1}}.Predict(at)
	want := Modes{Eigenvalue: []float64{1, 0.1, 0.1, 0.1, 0, 0}, Power: []float64{1, 0.1, 0.2, 0.3, 0.2, 0}, Overlap: []float64{2, 0.5, 0.5, 0.5, 1, 1}}.Predict(at)
	if !near(got.Bias, want.Bias, 1e-13) || !near(got.Variance, want.Variance, 1e-13) || !near(got.Matched, want.Matched, 1e-13) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// A great many tiny modes cannot be learned, and act as a ridge of their sum.
func TestTailTraceIsTheLimitOfTinyModes(t *testing.T) {
	at := schemas.Setting{Samples: 5, Noise: 0.1}
	got := Modes{Eigenvalue: []float64{1}, Power: []float64{1}, TailTrace: 0.3}.Predict(at).Error()
	want := Modes{Eigenvalue: []float64{1, 0.3e-12}, Multiplicity: []float64{1, 1e12}, Power: []float64{1, 0}}.Predict(at).Error()
	if !near(got, want, 1e-9) {
		t.Errorf("eg is %g, want %g", got, want)
	}
}

// A fine grid is interpolated, and a setting alone is computed from its mean predictor.
func TestAFineGridHasTheBiasOfEachSettingAlone(t *testing.T) {
	const modes, points = 30, 40
	rng := rand.New(rand.NewPCG(2, 0))
	normal := func(rows, cols int) dense.Matrix {
		m := dense.New(rows, cols)
		for i := range m.Data {
			m.Data[i] = rng.NormFloat64()
		}
		return m
	}
	a, phi, y := normal(modes, 2), normal(modes, points), dense.New(points, 2)
	dense.Mul(y, 1, phi.T(), a, 0) // a target that can be learned, so that the bias spans many decades
	spectrum := Modes{Eigenvalue: floats.LogSpan(make([]float64, modes), 1, 1e-4), Power: slices.Repeat([]float64{2}, modes)}
	pool := NewPool(spectrum, a, phi, y, slices.Repeat([]float64{1.0 / points}, points))
	var settings []schemas.Setting
	for _, ridge := range append(floats.LogSpan(make([]float64, 20), 1e-5, 1e3), 0, 1e305) {
		for samples := range 40 {
			settings = append(settings, schemas.Setting{Samples: 1 + samples, Ridge: ridge})
		}
	}
	curve, err := pool.Curve(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	for i, at := range settings {
		alone, err := pool.ByPoint(t.Context(), []schemas.Setting{at})
		if want := floats.Sum(alone[0].Bias) / points; err != nil || !(math.Abs(curve[i].Bias-want) <= 1e-11*want+1e-25) {
			t.Errorf("%+v: the bias is %g, want %g (%v)", at, curve[i].Bias, want, err)
		}
	}
}

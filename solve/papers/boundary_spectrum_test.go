package papers_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/mercer"
	"github.com/krr-toolkit/krr/solve/internal/replica"
	"github.com/krr-toolkit/krr/solve/papers"
)

func exact(t *testing.T, model papers.Boundary, bandwidth float64) replica.Modes {
	t.Helper()
	s, err := model.Spectrum(bandwidth)
	if err != nil {
		t.Fatal(err)
	}
	return replica.Modes{Eigenvalue: s.Eigenvalue, Power: s.Power, Multiplicity: s.Multiplicity, TailTrace: s.TailTrace, UntrainedError: s.UntrainedError}
}

func exactError(m replica.Modes, samples, ridge float64) float64 {
	return m.Predict(schemas.Setting{Samples: int(samples), Ridge: ridge}).Error()
}

func TestSpectrumFollowsThePapersLaws(t *testing.T) {
	for _, model := range []papers.Boundary{{Xi: 0.3}, {Chi: 1}, {Chi: 2}, {Chi: 2, Xi: 0.5}} {
		m, chi, xi := exact(t, model, 100), model.Chi, model.Xi
		slope := func(v []float64) float64 { return math.Log(v[99]/v[49]) / math.Log(100.0/50) }
		within(t, "the exponent of the eigenvalues", slope(m.Eigenvalue), -2, 0.04)
		within(t, "the exponent of the target's power", slope(m.Power), -(3*chi+4-4*xi)/(chi+2), 0.06)
		for _, samples := range []float64{1e3, 1e8} {
			within(t, "the exponent of the ridgeless prediction", math.Log10(exactError(m, 10*samples, 0)/exactError(m, samples, 0)), -(2*chi+2-4*xi)/(chi+2), 0.005)
		}
		within(t, "the exponent of the prediction in a large ridge", math.Log10(exactError(m, 1e9, 10)/exactError(m, 1e9, 1)), (1+chi-2*xi)/(2+chi), 0.005)

		power := m.UntrainedError
		for _, p := range m.Power {
			power += p
		}
		within(t, "the trace", m.Trace(), 1, 1e-5)
		within(t, "the target's mean square", power*math.Gamma((1+chi)/2)/math.Gamma((1+chi)/2-xi), 1, 2e-4)
	}
}

// With χ = 0 the mean predictor misses by exp(−k|x|), so the bias is p(0)/k. Counting modes
// gives P = k√(2π)/2 and γ = ½, so the ridgeless prediction is √2/P.
func TestFlatDensityHasAClosedForm(t *testing.T) {
	within(t, "P times the prediction", 1e6*exactError(exact(t, papers.Boundary{}, 100), 1e6, 0), math.Sqrt2, 0.003)
}

func denseModes(t *testing.T, model papers.Boundary, bandwidth float64) (schemas.Dataset, mercer.Modes) {
	t.Helper()
	grid, err := model.Grid(t.Context(), 800)
	if err != nil {
		t.Fatal(err)
	}
	k := densetest.Fill(dense.New(grid.Len(), grid.Len()), func(i, j int) float64 { return math.Exp(-math.Abs(grid.X.Data[i]-grid.X.Data[j]) / bandwidth) })
	modes, err := mercer.Decompose(t.Context(), mercer.Pool{K: k, Y: grid.Y, Weight: grid.TrainMeasure()})
	if err != nil {
		t.Fatal(err)
	}
	return grid, modes
}

func TestSpectrumMatchesTheDenseGrid(t *testing.T) {
	model := papers.Boundary{Chi: 1, Xi: 0.2}
	for _, bandwidth := range []float64{0.1, 100} {
		got := exact(t, model, bandwidth)
		_, modes := denseModes(t, model, bandwidth)
		want := replica.Modes{Eigenvalue: modes.Eigenvalue}
		for _, a := range modes.Coefficient.Data {
			want.Power = append(want.Power, a*a)
		}
		for mode := range 12 {
			within(t, "an eigenvalue's ratio", got.Eigenvalue[mode]/want.Eigenvalue[mode], 1, 0.005)
		}
		within(t, "the ratio of the first odd mode's power", got.Power[1]/want.Power[1], 1, 0.001)
		within(t, "the predictions' ratio", exactError(got, 2000, 10)/exactError(want, 2000, 10), 1, 0.01)
	}
}

// A mode oscillates under the envelope p^(−1/4), which is |x|^(−χ/4) near the boundary.
func TestEigenfunctionsGrowTowardsTheBoundary(t *testing.T) {
	model := papers.Boundary{Chi: 2}
	grid, modes := denseModes(t, model, 100)
	x, phi := grid.X.Data, modes.Vector.Row(151)
	var logX, logPeak []float64
	for i := 1; x[i] < 0.6; i++ {
		if size := math.Abs(phi[i]); x[i] > 0 && size > math.Abs(phi[i-1]) && size > math.Abs(phi[i+1]) {
			logX, logPeak = append(logX, math.Log(x[i])), append(logPeak, math.Log(size)-x[i]*x[i]/4)
		}
	}
	_, slope := stat.LinearRegression(logX, logPeak, nil, false)
	within(t, "the envelope's exponent", slope, -model.Chi/4, 0.04)
}

func TestSpectrumNamesItsLimits(t *testing.T) {
	for cause, c := range map[string]struct {
		model     papers.Boundary
		bandwidth float64
	}{
		"below (chi + 1)/2 = 1": {papers.Boundary{Chi: 1, Xi: 1}, 0},
		"only `Dim` 1":          {papers.Boundary{Dim: 2}, 0},
		"from 0.1 to":           {papers.Boundary{}, 0.01},
		"`Chi` is NaN":          {papers.Boundary{Chi: math.NaN()}, 0},
	} {
		if _, err := c.model.Spectrum(c.bandwidth); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got error %v, want one that says %q", err, cause)
		}
	}
}

func TestSpectrumHoldsAtTheEndsOfItsRange(t *testing.T) {
	m := exact(t, papers.Boundary{Chi: 20, Xi: 1}, 1e6)
	within(t, "the trace", m.Trace(), 1, 1e-5)
	within(t, "the exponent of the ridgeless prediction", math.Log10(exactError(m, 1e9, 0)/exactError(m, 1e8, 0)), -38.0/22, 0.02)
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, tolerance)
	}
}

package solve_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/dense/densetest"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// noisySine is sin(x₁ + x₂) in so many dimensions, with noise of variance 0.09.
func noisySine(points, dimensions int) schemas.Dataset {
	rng := rand.New(rand.NewPCG(3, 0))
	x := densetest.Fill(dense.New(points, dimensions), func(int, int) float64 { return rng.NormFloat64() })
	y := densetest.Fill(dense.New(points, 1), func(i, _ int) float64 { return math.Sin(x.At(i, 0)+x.At(i, 1)) + 0.3*rng.NormFloat64() })
	return schemas.NewDataset(x, y)
}

func sineSpectrum(t *testing.T, points int, options solve.EigenOptions) schemas.Spectrum {
	gram := orFail(kernels.Gram(t.Context(), noisySine(points, 4), kernels.Options{}))(t)
	return orFail(solve.Eigen(t.Context(), gram, options))(t)
}

// isotropicSpectrum is the kernel x·x′/100 on white inputs, with a linear target of unit power.
func isotropicSpectrum() schemas.Spectrum {
	return schemas.Spectrum{Exact: true, Eigenvalue: []float64{0.01}, Multiplicity: []float64{100}, Power: []float64{1}}
}

func TestCurveExtrapolatesSmoothly(t *testing.T) {
	spectrum := sineSpectrum(t, 200, solve.EigenOptions{})
	curve := orFail(solve.Curve(t.Context(), spectrum, solve.CurveOptions{Samples: []int{199, 200, 201, 800, 1600}}))(t)
	for i, row := range curve.Rows {
		if row.Extrapolated != (row.Samples > 200) || !(row.EgFreshLow < row.EgFresh && row.EgFresh < row.EgFreshHigh) {
			t.Errorf("row %+v", row)
		}
		if i > 0 && !(row.EgFresh < curve.Rows[i-1].EgFresh) {
			t.Errorf("the error rises at %d samples", row.Samples)
		}
	}
	width := func(i int) float64 { return curve.Rows[i].EgFreshHigh / curve.Rows[i].EgFreshLow }
	if !(curve.Rows[2].EgFresh > 0.99*curve.Rows[1].EgFresh && width(2) < 1.01*width(1) && width(4) > width(3) && width(3) > width(2)) {
		t.Errorf("the forecast jumps at the pool's size, or its interval does not widen: %+v", curve.Rows)
	}
	if warnings := curve.History[2].Warnings; warnings != nil {
		t.Errorf("within reach, got %q", warnings)
	}
}

func TestCurveSaysWhyThereIsNoEgFresh(t *testing.T) {
	weighted := rankFiveGram(func(x []float64) float64 { return x[0] })
	weighted.TrainWeight = slices.Repeat([]float64{1, 2}, 150)
	for reason, spectrum := range map[string]schemas.Spectrum{
		"`ValuesOnly`": sineSpectrum(t, 300, solve.EigenOptions{ValuesOnly: true}),
		"same weight":  orFail(solve.Eigen(t.Context(), weighted, solve.EigenOptions{}))(t),
	} {
		curve := orFail(solve.Curve(t.Context(), spectrum, solve.CurveOptions{BestRidge: true}))(t)
		step := curve.History[len(curve.History)-1]
		if strings.Count(step.Summary, reason) != 1 || step.Warnings != nil {
			t.Errorf("%s: got %+v", reason, step)
		}
		for _, row := range curve.Rows {
			if !math.IsNaN(row.EgFresh) || !math.IsNaN(row.EgFreshLow) || !math.IsNaN(row.EgFreshHigh) || row.Samples > 30 || !(row.Eg >= 0) {
				t.Errorf("%s: got %+v", reason, row)
			}
		}
		_, err := solve.Plan(t.Context(), spectrum, solve.PlanOptions{Errors: []float64{0.1}})
		wantRefusal(t, err, reason)
	}
}

func TestBestRidgeBeatsAFineGrid(t *testing.T) {
	spectrum, sizes := sineSpectrum(t, 200, solve.EigenOptions{}), []int{150, 10, 200, 900}
	best := orFail(solve.Curve(t.Context(), spectrum, solve.CurveOptions{Samples: sizes, BestRidge: true, Noise: 0.2}))(t).Rows
	grid := solve.CurveOptions{Samples: sizes[:3], Ridges: append(solve.LogSpaced(1e-6, 1e3, 200), 0), Noise: 0.2}
	for i, row := range orFail(solve.Curve(t.Context(), spectrum, grid))(t).Rows {
		if b := best[i%3]; b.Samples != row.Samples || !(b.EgFresh <= row.EgFresh*(1+1e-6)) {
			t.Errorf("%+v is no better than %+v", b, row)
		}
	}
	if best[3].Ridge != best[2].Ridge {
		t.Errorf("past the pool the ridge is %g, want that of the whole pool, %g", best[3].Ridge, best[2].Ridge)
	}
}

// Canatar et al. 2021, Eq. 16: at every size, the best ridge is the variance of the noise.
func TestBestRidgeOfTheLinearModel(t *testing.T) {
	for _, noise := range []float64{0, 0.01, 3} {
		options := solve.CurveOptions{Samples: []int{10, 100, 5000}, BestRidge: true, Noise: noise}
		for _, row := range orFail(solve.Curve(t.Context(), isotropicSpectrum(), options))(t).Rows {
			if !(math.Abs(row.Ridge-noise) <= 1e-3*noise) || row.Extrapolated {
				t.Errorf("noise %g: got %+v", noise, row)
			}
		}
	}
}

// Past the peak at P = D, least squares has the error ε²D/(P − D). Before the peak it is also below 2.1.
func TestPlanOfTheLinearModel(t *testing.T) {
	options := solve.PlanOptions{Errors: []float64{0.3, 2.1, 3e-4, 0}, Ridges: []float64{0}, Noise: 0.5}
	plan := orFail(solve.Plan(t.Context(), isotropicSpectrum(), options))(t)
	wantClose(t, "samples", numbersOf(t, plan.Table(), "samples")[:3], 267, 124, 166_767)
	if last := plan.Rows[3]; last.Reachable || last.Samples != nil || plan.Rows[0].SamplesLow != nil || plan.Rows[0].SamplesHigh != nil {
		t.Errorf("got %+v", plan.Rows)
	}
}

func TestPlanReadsTheCurveBackwards(t *testing.T) {
	spectrum := sineSpectrum(t, 200, solve.EigenOptions{})
	for _, ridges := range [][]float64{nil, {0.01}} {
		at := func(sizes ...int) []schemas.CurveRow {
			return orFail(solve.Curve(t.Context(), spectrum, solve.CurveOptions{Samples: sizes, Ridges: ridges, BestRidge: ridges == nil}))(t).Rows
		}
		known := at(40, 41, 700, 701, 1600)
		targets := []float64{(known[0].EgFresh + known[1].EgFresh) / 2, (known[2].EgFresh + known[3].EgFresh) / 2, 0.999 * known[4].EgFresh, 0.01}
		rows := orFail(solve.Plan(t.Context(), spectrum, solve.PlanOptions{Errors: targets, Ridges: ridges}))(t).Rows
		if *rows[0].Samples != 41 || *rows[1].Samples != 701 || !(math.Abs(rows[0].Ridge-known[1].Ridge) <= 1e-2*known[1].Ridge) {
			t.Errorf("got sizes %d and %d, and ridge %g", *rows[0].Samples, *rows[1].Samples, rows[0].Ridge)
		}
		low, high := *rows[0].SamplesLow, *rows[0].SamplesHigh
		if ends := at(low-1, low, high-1, high); !(ends[0].EgFreshLow > targets[0] && targets[0] >= ends[1].EgFreshLow &&
			ends[2].EgFreshHigh > targets[0] && targets[0] >= ends[3].EgFreshHigh) {
			t.Errorf("the interval's ends do not cross %g at %d and %d: %+v", targets[0], low, high, ends)
		}
		// One is just out of reach, though the interval's low end gets there; the other is below the noise.
		if rows[2].Reachable || rows[2].Samples != nil || rows[2].SamplesLow == nil || rows[3].Reachable || rows[3].SamplesLow != nil {
			t.Errorf("got %+v", rows[2:])
		}
	}
}

func TestForecastsRefuseBadOptions(t *testing.T) {
	_, err := solve.Curve(t.Context(), isotropicSpectrum(), solve.CurveOptions{BestRidge: true, Ridges: []float64{1}})
	wantRefusal(t, err, "give one of the two")
	_, err = solve.Curve(t.Context(), isotropicSpectrum(), solve.CurveOptions{Samples: slices.Repeat([]int{1}, 1e5), Ridges: make([]float64, 1e5)})
	wantRefusal(t, err, "fewer sizes or ridges")
	_, err = solve.Plan(t.Context(), isotropicSpectrum(), solve.PlanOptions{})
	wantRefusal(t, err, "`Errors`")
	_, err = solve.Plan(t.Context(), isotropicSpectrum(), solve.PlanOptions{Errors: []float64{math.NaN()}})
	wantRefusal(t, err, "`Errors` is NaN")
}

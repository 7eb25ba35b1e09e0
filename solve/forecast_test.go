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
	}
	_, err := solve.Plan(t.Context(), sineSpectrum(t, 30, solve.EigenOptions{ValuesOnly: true}), solve.PlanOptions{Errors: []float64{0.1}})
	wantRefusal(t, err, "`ValuesOnly`")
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
	problem, spectrum := solve.FromData(noisySine(200, 4), kernels.Options{}), sineSpectrum(t, 200, solve.EigenOptions{})
	for _, ridges := range [][]float64{nil, {0.01}} {
		at := func(sizes ...int) []schemas.CheckedRow {
			return orFail(problem.Run(t.Context(), solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: sizes, Ridges: ridges, BestRidge: ridges == nil}}))(t).Rows
		}
		known := at(40, 700, 701, 1600)
		errors := []float64{known[0].Estimate, (known[1].Estimate + known[2].Estimate) / 2, 0.999 * known[3].Estimate, 0.01}
		rows := orFail(problem.Plan(t.Context(), solve.PlanOptions{Errors: errors, Ridges: ridges}))(t).Rows
		// Within the rows the plan interpolates between the sizes that it fits.
		if *rows[0].Samples < 38 || *rows[0].Samples > 42 || *rows[1].Samples != 701 {
			t.Errorf("got sizes %d and %d", *rows[0].Samples, *rows[1].Samples)
		}
		if ends := at(*rows[0].SamplesLow, *rows[0].SamplesHigh); !(math.Abs(ends[0].EstimateLow/errors[0]-1) < 0.03 && math.Abs(ends[1].EstimateHigh/errors[0]-1) < 0.03) {
			t.Errorf("the interval's ends do not cross %g at %+v", errors[0], ends)
		}
		// One is just out of reach, though the interval's low end gets there; the other is below the noise.
		if rows[2].Reachable || rows[2].Samples != nil || rows[2].SamplesLow == nil || rows[3].Reachable || rows[3].SamplesLow != nil {
			t.Errorf("got %+v", rows[2:])
		}
		// RMSE is the root of the error, and a spectrum gives the same kernel back.
		scores := orFail(solve.Plan(t.Context(), spectrum, solve.PlanOptions{Scores: []float64{math.Sqrt(errors[1])}, Ridges: ridges}))(t).Rows
		if *scores[0].Samples != 701 || *scores[0].Metric != "rmse" {
			t.Errorf("from the spectrum, got %d samples", *scores[0].Samples)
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

// Least squares on D Gaussian features has the error ε²(1 + D/(P − D − 1)).
func TestIntervalsCoverLeastSquares(t *testing.T) {
	const pilots, rows, dimension = 60, 150, 20
	sizes := []int{8 * rows, 50, 2 * rows, rows}
	var covered, bias, width [2][4]float64
	for seed := range uint64(pilots) {
		rng := rand.New(rand.NewPCG(seed, 0))
		x := densetest.Fill(dense.New(rows, dimension), func(int, int) float64 { return rng.NormFloat64() })
		y := densetest.Fill(dense.New(rows, 1), func(i, _ int) float64 { return x.At(i, 0) + rng.NormFloat64() })
		options := solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: sizes, Ridges: []float64{1e-7}}, Trials: new(16)}
		for i, row := range orFail(solve.Run(t.Context(), schemas.NewDataset(x, y), kernels.Options{Kernel: "linear"}, options))(t).Rows {
			truth := 1 + dimension/float64(sizes[i]-dimension-1)
			for k, e := range [][3]float64{{row.EgFreshLow, row.EgFresh, row.EgFreshHigh}, {row.EstimateLow, row.Estimate, row.EstimateHigh}} {
				if e[0] <= truth && truth <= e[2] {
					covered[k][i]++
				}
				bias[k][i] += e[1] / truth / pilots
				width[k][i] += (e[2] - e[0]) / 2 / e[1] / pilots
			}
		}
	}
	for k, name := range []string{"eg_fresh", "estimate"} {
		for i, size := range sizes {
			if covered[k][i] < 0.8*pilots || !(width[k][i] < 0.4) || !(math.Abs(bias[k][i]-1) <= 0.08) {
				t.Errorf("%s at %d: %g of %d intervals cover the truth, with mean half-width %.2f; the mean is %.2f of it", name, size, covered[k][i], pilots, width[k][i], bias[k][i])
			}
		}
	}
}

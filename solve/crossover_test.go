package solve_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
	"github.com/krr-toolkit/krr/solve/papers"
)

func ExampleCrossoverOfModel() {
	options := solve.CrossoverOptions{Samples: []int{100, 300, 1000}, Trials: new(20)}
	crossover, err := solve.CrossoverOfModel(context.Background(), papers.Boundary{Chi: 2}, 100, options)
	if err != nil {
		panic(err)
	}
	laws := crossover.Rows[0].ScalingLaws
	fmt.Printf("the error falls as P^%.1f, where the theory says P^%.1f\n", laws.ErrorExponent, laws.PredictedExponent)
	// Output: the error falls as P^-1.0, where the theory says P^-1.5
}

func ExampleCrossoverOfDataset() {
	ctx := context.Background()
	cylinder, _ := papers.Boundary{Dim: 2, Chi: 1}.Draw(ctx, papers.Sample{Rows: 400})
	crossover, err := solve.CrossoverOfDataset(ctx, cylinder, kernels.Options{}, solve.CrossoverOptions{Samples: []int{40}, Trials: new(10)})
	if err != nil {
		panic(err)
	}
	fmt.Printf("intrinsic dimension %.0f\n", crossover.Rows[0].IntrinsicDimension)
	// Output: intrinsic dimension 2
}

func ExampleCrossover() {
	ctx := context.Background()
	line, _ := papers.Boundary{Chi: 1}.Draw(ctx, papers.Sample{Rows: 300})
	gram, _ := kernels.Gram(ctx, line, kernels.Options{Bandwidth: kernels.Bandwidth{Value: 100}})
	crossover, err := solve.Crossover(ctx, gram, solve.CrossoverOptions{Samples: []int{20}, Trials: new(50)})
	if err != nil {
		panic(err)
	}
	fmt.Println("λ* is between 0.001 and 0.01:", 0.001 < crossover.Rows[0].RidgeStar && crossover.Rows[0].RidgeStar < 0.01)
	// Output: λ* is between 0.001 and 0.01: true
}

func wantWithin(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, tolerance)
	}
}

// KRR_SLOW takes the default trials; a tenth of them already meets the same bounds.
func TestCrossoverOnTheLineFollowsTheLaws(t *testing.T) {
	options := solve.CrossoverOptions{}
	if os.Getenv("KRR_SLOW") == "" {
		options.Trials = new(20)
	}
	for _, model := range []papers.Boundary{{}, {Chi: 1}, {Chi: 2}, {Chi: 2, Xi: 0.5}} {
		result, chi, xi := orFail(solve.CrossoverOfModel(t.Context(), model, 0, options))(t), model.Chi, model.Xi
		last := result.Rows[len(result.Rows)-1]
		wantClose(t, "sizes", []float64{float64(result.Rows[0].Samples), float64(last.Samples)}, 100, 10_000)
		wantWithin(t, "the ridge exponent", last.RidgeExponent, -1/(1+chi), 0.07)
		wantWithin(t, "the error exponent", last.ErrorExponent, -1+2*xi/(1+chi), 0.07)
		wantWithin(t, "the predicted exponent", last.PredictedExponent, -(2*chi+2-4*xi)/(chi+2), 0.07)
		wantWithin(t, "the dimension", last.Dimension, 1, 0.1)
		wantWithin(t, "χ", last.Chi, chi, 0.1*(1+chi))
		if chi > 0 && !(last.RidgeStar < last.RidgeAgrees && last.RidgeAgrees < 200*last.RidgeStar) {
			t.Errorf("χ = %g: λ* is %g, and the theory holds from %g", chi, last.RidgeStar, last.RidgeAgrees)
		}
	}
}

func TestCrossoverOnTheCylinderFollowsTheLaws(t *testing.T) {
	if os.Getenv("KRR_SLOW") == "" {
		t.Skip("takes most of a minute; set KRR_SLOW=1")
	}
	options := solve.CrossoverOptions{Samples: []int{250, 500, 1000, 2000}}
	result := orFail(solve.CrossoverOfModel(t.Context(), papers.Boundary{Dim: 2, Chi: 1}, 0, options))(t)
	wantWithin(t, "the ridge exponent", result.Rows[0].RidgeExponent, -1.0/3, 0.08)
	wantWithin(t, "the error exponent", result.Rows[0].ErrorExponent, -2.0/3, 0.08)
	wantCollapse(t, result)
}

// wantCollapse compares every size's scaled curves with the first's, for two decades on each side of λ*.
// Against the plain ridge, σ_f would differ by 0.16 of its ridgeless value.
func wantCollapse(t *testing.T, result schemas.Crossover) {
	t.Helper()
	first, ridges := result.Rows[0], len(result.Sweep.Rows)/len(result.Rows)
	star := math.Log(first.RidgeStar / math.Pow(float64(first.Samples), first.RidgeExponent))
	logErrors, shares := make([]interp.PiecewiseLinear, len(result.Rows)), make([]interp.PiecewiseLinear, len(result.Rows))
	for i, rows := range slices.Collect(slices.Chunk(result.Sweep.Rows, ridges)) {
		var x, logError, share []float64
		for _, row := range rows {
			x, logError = append(x, math.Log(row.RidgeScaled)), append(logError, math.Log(row.ErrorScaled))
			share = append(share, row.SigmaF/result.Rows[i].SigmaF)
		}
		if err := errors.Join(logErrors[i].Fit(x, logError), shares[i].Fit(x, share)); err != nil {
			t.Fatal(err)
		}
		for _, at := range floats.Span(make([]float64, 9), star-math.Log(100), star+math.Log(100)) {
			wantWithin(t, "the log of the scaled error", logErrors[i].Predict(at), logErrors[0].Predict(at), 0.05)
			wantWithin(t, "σ_f as a share of its ridgeless value", shares[i].Predict(at), shares[0].Predict(at), 0.04)
		}
	}
}

func lineGram(t *testing.T, model papers.Boundary) schemas.Gram {
	data := orFail(model.Draw(t.Context(), papers.Sample{Rows: 200}))(t)
	return orFail(kernels.Gram(t.Context(), data, kernels.Options{}))(t)
}

var fewFits = solve.CrossoverOptions{Samples: []int{10, 20, 40}, Trials: new(10)}

func TestCrossoverFollowsTheKernelsScale(t *testing.T) {
	gram := lineGram(t, papers.Boundary{Chi: 1})
	want := numbersOf(t, orFail(solve.Crossover(t.Context(), gram, fewFits))(t).Table(), "ridge_star")
	for _, scale := range []float64{1e-9, 1e12} {
		scaled := gram
		scaled.K = gram.K.Clone()
		floats.Scale(scale, scaled.K.Data)
		got := numbersOf(t, orFail(solve.Crossover(t.Context(), scaled, fewFits))(t).Table(), "ridge_star")
		floats.Scale(1/scale, got)
		wantClose(t, "λ* over the scale", got, want...)
	}
}

// One-hot outputs are (1 ± f)/2 but for the fit of a constant, which they share, so they dispute the same points.
func TestCrossoverTakesOneHotClasses(t *testing.T) {
	gram := lineGram(t, papers.Boundary{Chi: 1})
	want, oneHot := orFail(solve.Crossover(t.Context(), gram, fewFits))(t).Rows[2], dense.New(gram.Len(), 3)
	for i, y := range gram.Y.Data {
		oneHot.Set(i, int(1+y)/2, 1)
	}
	gram.Y = oneHot
	got := orFail(solve.Crossover(t.Context(), gram, fewFits))(t).Rows[2]
	wantWithin(t, "σ_f", got.SigmaF/want.SigmaF, 0.5, 0.01)
	wantWithin(t, "λ*", got.RidgeStar/want.RidgeStar, 1, 0.02)
}

func TestCrossoverOfARegressionHasNoStar(t *testing.T) {
	gram := lineGram(t, papers.Boundary{})
	floats.Scale(3, gram.Y.Data)
	for _, row := range orFail(solve.Crossover(t.Context(), gram, fewFits))(t).Rows {
		if !math.IsNaN(row.RidgeStar) || !math.IsNaN(row.SigmaF) || !math.IsNaN(row.Dimension) || !(row.RidgeAgrees >= 0) {
			t.Errorf("got %+v", row)
		}
	}
}

func TestCrossoverSaysWhyAValueIsNull(t *testing.T) {
	gram, narrow := lineGram(t, papers.Boundary{}), fewFits
	narrow.Ridges, gram.TrainWeight = []float64{1e-9, 1e-8}, floats.Span(make([]float64, 200), 1, 2)
	result := orFail(solve.Crossover(t.Context(), gram, narrow))(t)
	warnings := strings.Join(result.History[len(result.History)-1].Warnings, "\n")
	for _, want := range []string{"the same weight", "a wider `Ridge`", "dimension and chi are not resolved"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no warning says %q in:\n%s", want, warnings)
		}
	}
	if row := result.Rows[0]; !math.IsNaN(row.RidgeStar) || !math.IsNaN(row.RidgeAgrees) || !(row.ErrorRidgeless > 0) {
		t.Errorf("got %+v", row)
	}
}

func TestCrossoverRefusals(t *testing.T) {
	gram := lineGram(t, papers.Boundary{})
	_, err := solve.Crossover(t.Context(), gram, solve.CrossoverOptions{Samples: []int{100}})
	wantRefusal(t, err, "at most 99 of these 200")
	gram.TestWeight = append(make([]float64, 199), 1)
	_, err = solve.Crossover(t.Context(), gram, fewFits)
	wantRefusal(t, err, "took every point that has test weight")
	_, err = solve.Crossover(t.Context(), gramOfRows([][]float64{{1}}), fewFits)
	wantRefusal(t, err, "no targets")
	_, err = solve.Crossover(t.Context(), gramOfRows(slices.Repeat([][]float64{{0, 0, 0}}, 3), 1, 2, 3), solve.CrossoverOptions{})
	wantRefusal(t, err, "the kernel is zero")
	_, err = solve.CrossoverOfModel(t.Context(), papers.Boundary{Xi: 0.5}, 0, fewFits)
	wantRefusal(t, err, "below (chi + 1)/2 = 0.5")
	for _, dim := range []int{1, 2} {
		_, err = solve.CrossoverOfModel(t.Context(), papers.Boundary{Dim: dim}, 0, solve.CrossoverOptions{Samples: []int{1e14}})
		wantRefusal(t, err, "of memory")
	}
}
